"""Replaying a labelled file as the annotator of a real project, to see what its model costs."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from fusen.core import Annotation, Document, InputError, LabelKind, Progress, Record, no_progress
from fusen.core.batches import batches
from fusen.encoder import open_encoder
from fusen.formats import ReadOptions
from fusen.learn.features import BATCH_CHARACTERS
from fusen.metrics import Evaluation
from fusen.metrics.actions import count_actions
from fusen.project import planning, training
from fusen.project.estimating import refresh_estimate
from fusen.project.evaluating import evaluate
from fusen.project.inputs import PathLike, Records, records_of
from fusen.project.pair_records import read_as_pair
from fusen.project.project import Project
from fusen.project.simulation import Effort, Simulation
from fusen.project.tasks import Task
from fusen.project.workspace import Workspace
from fusen.selection import DEFAULT_STRATEGY, Strategy, check_strategy, reading_cost
from fusen.store import state

_GROWTH = 0.1
"""The model is retrained whenever the answers have grown by this share, and so after each of the first ten."""


def simulate(
    source: Records,
    test: Records,
    lang: str,
    budget: int,
    *,
    strategy: str = DEFAULT_STRATEGY,
    seed: int = 0,
    points: int = 10,
    encoder: PathLike | None = None,
    folder: PathLike | None = None,
    progress: Progress = no_progress,
    **reading: Any,
) -> Simulation:
    """Answer what Fusen asks with the labels of `source`, until the next document would exceed `budget` tokens.

    The model is scored on `test` at about so many `points`. With a `folder`, the project is kept there.
    """
    chosen = check_strategy(strategy)
    if min(budget, points) < 1:
        raise InputError("The budget and the number of points must be at least 1.")
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        # Importing reads the file as any project would: its labels, its pairs, its several answers to one text.
        labelled = stack.enter_context(Project.init(scratch / "labelled", lang, encoder="none"))
        labelled.import_(source, **reading)
        truth = list(_judged(labelled, seed))
        tests = [each for each in records_of(test, ReadOptions(labelled.language, **reading)) if each.annotation.judged]
        kind = _measured_kind(labelled, tests)
        project = stack.enter_context(Project.init(folder or scratch / "project", lang, encoder=encoder))
        trainer = Workspace(project.folder)  # the trainer shares only the folder with the page, as in a server
        stack.enter_context(closing(trainer.database))
        _set_up(project, trainer, labelled, truth)
        replay = _Replay(project, trainer, tests, chosen)
        replay.run(truth, budget, points, progress)
        estimate = refresh_estimate(trainer, replay.encoder)
        return Simulation(chosen, budget, kind, replay.work[1:], replay.curve, estimate)


def _judged(labelled: Project, seed: int) -> Iterator[Record]:
    """A document's id decides its place in every random order, so the seed goes into the ids."""
    relations, classes = ([label.name for label in labelled.scheme.labels(kind)] for kind in ("relation", "class"))
    for number, record in enumerate(labelled.records()):
        if record.annotation.judged:
            annotation = read_as_pair(record.annotation, relations, classes) or record.annotation
            yield Record(Document(f"{seed}-{number}", record.document.text), annotation)


def _measured_kind(labelled: Project, tests: Sequence[Record]) -> LabelKind:
    """The first of spans, relations and classes that both files have. A file of pairs is about its relations."""
    if not (taught := {label.kind for label in labelled.scheme.labels()}):
        raise InputError("The file to replay has no labels. Give one whose records have spans, relations or classes.")
    tested = {kind for each in tests for kind, _ in each.annotation.labels()}
    kinds: tuple[LabelKind, ...] = ("relation",) if labelled.scheme.holds_pairs else ("span", "relation", "class")
    for kind in kinds:
        if kind in taught & tested:
            return kind
    raise InputError("The test file has no labels of a kind that the file to replay teaches.")


def _set_up(project: Project, trainer: Workspace, labelled: Project, truth: Sequence[Record]) -> None:
    """The same labels, and the texts without their answers. A file of pairs brings each pair's two spans."""
    for label in sorted(labelled.scheme.labels(), key=lambda label: label.kind != "span"):
        project.scheme.save(label)
    project.scheme.multiple_classes = labelled.scheme.multiple_classes
    project.scheme.relation_distance = labelled.scheme.relation_distance
    pairs = labelled.scheme.holds_pairs
    project.import_(replace(each, annotation=Annotation(each.annotation.spans if pairs else None)) for each in truth)
    with trainer.database.write() as connection:
        state.put(connection, "pair_records", pairs)


class _Replay:
    """Takes the turns of the person and of the trainer. The last of `work` is the effort so far."""

    def __init__(self, project: Project, trainer: Workspace, tests: Sequence[Record], strategy: Strategy) -> None:
        self._project, self._trainer, self._tests, self._strategy = project, trainer, tests, strategy
        self._multiple_classes = project.scheme.multiple_classes
        self._learnt = 0
        self.encoder = open_encoder(trainer.encoder_spec) if trainer.encoder_spec else None
        self.work = [Effort()]
        self.curve: list[tuple[Effort, Evaluation]] = []

    def run(self, truth: Sequence[Record], budget: int, points: int, progress: Progress) -> None:
        answers = {record.document.id: record.annotation for record in truth}
        planning.plan(self._trainer, self.encoder, strategy=self._strategy)
        while (task := self._project.next()) and self.work[-1].tokens + reading_cost(task.tokens) <= budget:
            self._answer(task, answers[task.document.id])
            progress(1)
            before, now = self.work[-2:]
            measuring = before.tokens * points // budget < now.tokens * points // budget < points
            if measuring or now.documents - self._learnt >= min(_GROWTH * self._learnt, planning.QUEUE_LENGTH):
                self._train(measuring)
                planning.plan(self._trainer, self.encoder, strategy=self._strategy)
        if not self.work[-1].documents:
            raise InputError(f"A budget of {budget:,} tokens does not cover one document. Give a larger one.")
        if not self.curve or self.curve[-1][0] != self.work[-1]:
            self._train(measuring=True)

    def _answer(self, task: Task, truth: Annotation) -> None:
        places = list(zip(task.tokens.starts, task.tokens.ends, strict=True))
        actions = count_actions(truth, task.suggestions.over(task.answer), places, self._multiple_classes)
        self._project.answer(task.document.id, truth)
        self.work.append(self.work[-1].after(reading_cost(task.tokens), actions, len(truth.spans or ())))

    def _train(self, measuring: bool) -> None:
        if self._learnt < self.work[-1].documents:
            self._learnt = self.work[-1].documents
            with suppress(training.NothingToLearnError):
                training.train(self._trainer, self.encoder, quick=True, bounded=True)
        if measuring:
            self.curve.append((self.work[-1], self._score()))

    def _score(self) -> Evaluation:
        if not (current := self._trainer.models.current()):
            return Evaluation()
        groups = batches(self._tests, BATCH_CHARACTERS, lambda each: len(each.document.text))
        read = ((each, self._trainer.features([one.document.text for one in each], self.encoder)) for each in groups)
        return evaluate(current[1], read)
