"""`fusen.Project`: one method per command.

Modules that load Numba are imported where they are needed, so that importing and exporting start quickly.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from fusen.core import Annotation, InputError, Label, LabelKind, NotFoundError, Progress, Record, no_progress
from fusen.core.batches import counted
from fusen.core.labels import check_name
from fusen.encoder import DEFAULT_ENCODER, Encoder, EncoderError, is_prepared, open_encoder
from fusen.formats import ReadOptions, write_records
from fusen.project import annotating, overview, reading, settings
from fusen.project.annotating import Task
from fusen.project.background import training_in_background
from fusen.project.evaluation import Evaluation
from fusen.project.importing import ImportOptions, ImportReport, import_records
from fusen.project.inputs import PathLike, Records, name_of, records_of
from fusen.project.scheme import Scheme
from fusen.project.workspace import DATABASE, OWNER, Workspace
from fusen.store import Database
from fusen.store.documents import Status

if TYPE_CHECKING:
    from fusen.learn import Model
    from fusen.project.suggesting import Suggester
    from fusen.project.training import TrainingReport


class NoModelError(NotFoundError):
    """Nothing has been trained yet."""


class Project:
    """An open project folder. Its methods can be called from several threads and processes."""

    def __init__(self, folder: PathLike) -> None:
        self._workspace = Workspace(Path(folder))
        self.folder = self._workspace.root
        self.language = self._workspace.language
        self.scheme = Scheme(self._workspace)

    @classmethod
    def init(
        cls,
        folder: PathLike,
        lang: str,
        *,
        spans: Iterable[str] = (),
        relations: Iterable[str] = (),
        classes: Iterable[str] = (),
        multiple_classes: bool = False,
        encoder: PathLike | None = None,
    ) -> Self:
        """Create a project. `encoder` is a Hugging Face name, a folder, or "none"."""
        root, language = Path(folder), settings.check_language(lang)
        declared = [
            *map(Label, spans),
            *map(Label.relation, relations),
            *(Label(name, "class") for name in classes),
        ]
        if (root / settings.FILE).exists() or (root / DATABASE).exists():
            raise InputError(f"{root} already holds a project.")
        root.mkdir(parents=True, exist_ok=True)
        Database(root / DATABASE).close()
        source = Path(encoder).resolve() if encoder and Path(encoder).is_dir() else encoder or DEFAULT_ENCODER
        settings.Settings(language, os.fspath(source)).write(root)
        project = cls(root)
        for label in {(label.kind, label.name): label for label in declared}.values():
            project.scheme.save(label)
        project.scheme.multiple_classes = multiple_classes
        return project

    def close(self) -> None:
        self._workspace.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _options(self, **reading: str | None) -> ReadOptions:
        return ReadOptions(self.language, **reading)

    def import_(
        self,
        *sources: Records,
        voter: str | None = None,
        weak: bool = False,
        gold: bool = False,
        text_only: bool = False,
        id_prefix: str = "",
        progress: Progress = no_progress,
        **reading: str | None,
    ) -> ImportReport:
        """Add documents and their labels: all or nothing, and safe to repeat.

        Here and below, `reading` takes `format`, `text_column` and `encoding`.
        """
        if voter is not None:
            check_name(voter, "The voter's name")
        options = self._options(**reading)
        files = [(name_of(source, options), records_of(source, options)) for source in sources]
        return import_records(self._workspace, files, ImportOptions(voter, weak, gold, text_only, id_prefix), progress)

    def records(self, *, votes: bool = False) -> Iterator[Record]:
        """Every document with its consensus, or with `votes` each voter's own labels."""
        return reading.vote_records(self._workspace) if votes else reading.consensus_records(self._workspace)

    def export(
        self,
        output: PathLike,
        *,
        format: str | None = None,
        votes: bool = False,
        progress: Progress = no_progress,
    ) -> None:
        """Write `records` to a file."""
        write_records(counted(self.records(votes=votes), progress), Path(output), format)

    @property
    def encoder_is_ready(self) -> bool:
        """False if training would first have to download or convert the encoder."""
        return self._workspace.encoder_spec is None or is_prepared(self._workspace.encoder_spec)

    def _encoder(self, wait: bool) -> tuple[Encoder | None, str | None]:
        """The encoder, or the reason why there is none."""
        if self._workspace.encoder_spec is None:
            return None, f"{settings.FILE} switches the encoder off."
        if not wait and not self.encoder_is_ready:
            return None, "The encoder has not been downloaded yet."
        try:
            return open_encoder(self._workspace.encoder_spec), None
        except EncoderError as error:
            return None, str(error)

    def train(self, *, wait_for_encoder: bool = True, progress: Progress = no_progress) -> "TrainingReport":
        """Train on the current consensus, starting from the previous model, and make the result current."""
        from fusen.project.training import train

        return train(self._workspace, *self._encoder(wait_for_encoder), progress)

    def plan(self) -> None:
        """Choose the documents that `next` hands out. A server does this by itself."""
        from fusen.project.planning import plan

        plan(self._workspace, self._encoder(wait=True)[0])

    def model(self) -> "tuple[int, Model]":
        """The current model and its version."""
        if current := self._workspace.models.current():
            return current
        raise NoModelError("There is no model yet. Label some documents, then run `fusen train`.")

    def predict(
        self,
        source: Records,
        output: PathLike | None = None,
        *,
        progress: Progress = no_progress,
        **reading: str | None,
    ) -> list[Record]:
        """Label a file or some texts. With `output`, the records stream to that file instead of being returned."""
        predicted = counted(self.model()[1].predict(records_of(source, self._options(**reading))), progress)
        if output is None:
            return list(predicted)
        if isinstance(source, str | os.PathLike) and Path(output).exists() and Path(output).samefile(source):
            raise InputError(f"{output} is the input file. Write the predictions to another.")
        write_records(predicted, Path(output))
        return []

    def evaluate(
        self,
        source: Records | None = None,
        *,
        progress: Progress = no_progress,
        **reading_options: str | None,
    ) -> Evaluation:
        """Score the current model on a labelled file, or else on the project's gold documents."""
        model = self.model()[1]
        if source is None:
            records = reading.gold_records(self._workspace)
        else:
            records = records_of(source, self._options(**reading_options))
        truths, inputs = tee(record for record in records if record.annotation.judged)
        predicted = counted(model.predict(inputs), progress)
        evaluation = Evaluation.of(
            (truth.annotation, found.annotation) for truth, found in zip(truths, predicted, strict=True)
        )
        if not evaluation.kinds:
            raise InputError(
                "There is nothing to score against. Give a file with labels of the kind that the model predicts, "
                "or import one with --gold."
            )
        return evaluation

    @cached_property
    def _suggester(self) -> "Suggester":
        from fusen.project.suggesting import Suggester

        return Suggester(self._workspace)

    def next(self, voter: str = OWNER) -> Task | None:
        """The document to label next, with suggestions; the same one until it is answered or skipped."""
        return annotating.open_task(self._workspace, self._suggester, voter, None)

    def task(self, id: str, voter: str = OWNER) -> Task:
        """One document, with its answer or suggestions."""
        task = annotating.open_task(self._workspace, self._suggester, voter, id)
        assert task is not None
        return task

    def answer(self, id: str, annotation: Annotation, voter: str = OWNER, revision: int | None = None) -> int:
        """Store a person's labels, and give the answer's revision."""
        return annotating.answer(self._workspace, voter, id, annotation, revision)

    def skip(self, id: str, voter: str = OWNER) -> int:
        """Pass over a document without judging it."""
        return annotating.answer(self._workspace, voter, id, None, None)

    def search(
        self,
        words: str = "",
        status: Status = "all",
        label: tuple[LabelKind, str] | None = None,
        after: int = 0,
        limit: int = 50,
    ) -> Sequence[overview.Listed]:
        """A page of the documents that hold all the words."""
        return overview.search(self._workspace, words, status, label, after, limit)

    def status(self) -> dict[str, Any]:
        """Counts of documents, the latest training's report, and what the trainer is doing."""
        return overview.status(self._workspace)

    def progress(self) -> dict[str, Any]:
        """`status`, with counts per label and the learning curves."""
        return overview.progress(self._workspace)

    def training_in_background(self) -> AbstractContextManager[None]:
        """Within the block, another process retrains and replans after every change."""
        return training_in_background(self._workspace, lambda: self._suggester.warm())

    def serve(
        self,
        host: str = "127.0.0.1",
        port: int = 8642,
        *,
        allow_hosts: Sequence[str] = (),
        open_browser: bool = False,
    ) -> None:
        """Serve the page and the API until interrupted."""
        from fusen.web.server import serve

        serve(self, host, port, allow_hosts, open_browser)
