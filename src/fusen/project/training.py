"""Training a model on the current consensus."""

import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any, Literal, get_args

from fusen.core import FusenError, InputError, Progress, no_progress
from fusen.core.batches import batches
from fusen.encoder import Encoder
from fusen.learn import Model, ModelError
from fusen.project.evaluating import evaluate
from fusen.project.freshness import refresh_consensus
from fusen.project.lessons import teach
from fusen.project.neural_lessons import NeuralLearner, teach_neural_tagger
from fusen.project.reading import gold_records
from fusen.project.snapshot import Snapshot
from fusen.project.workspace import Workspace
from fusen.store import documents, trainings

Learner = Literal["crf"] | NeuralLearner

# So much of the gold is scored after every training, for the learning curve.
_GOLD_SAMPLE, _GOLD_CHARACTERS = 300, 100_000


class NothingToLearnError(FusenError):
    """There are no labels to train on yet."""


@dataclass(frozen=True, slots=True)
class TrainingReport:
    """`encoder` is None after training on sparse features alone, and `note` then says why.

    Of the `documents` that the model learnt from, people had `answered` so many.
    """

    version: int
    documents: int
    answered: int
    seconds: float
    encoder: str | None
    note: str | None
    gold_f1: float | None

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def summary(self) -> str:
        lines = [f"Trained model {self.version} on {self.documents:,} documents in {self.seconds:.1f} s."]
        if self.encoder is None:
            lines.append(f"It uses sparse features alone, which is less accurate. {self.note or ''}".strip())
        if self.gold_f1 is not None:
            lines.append(f"F1 on up to {_GOLD_SAMPLE} gold documents: {100 * self.gold_f1:.1f}")
        return "\n".join(lines)


def previous_model(workspace: Workspace, encoder: Encoder | None) -> Model | None:
    """The current model, if it reads the same features."""
    with suppress(ModelError):  # training is how a damaged model is mended
        if (current := workspace.models.current()) and current[1].fingerprint == (encoder and encoder.fingerprint):
            return current[1]
    return None


def _score_on_gold(workspace: Workspace, model: Model, encoder: Encoder | None) -> float | None:
    sample = documents.among_first(_GOLD_SAMPLE, documents.having("gold"))
    gold = next(batches(gold_records(workspace, sample), _GOLD_CHARACTERS, lambda each: len(each.document.text)), [])
    evaluation = evaluate(model, [(gold, workspace.features([each.document.text for each in gold], encoder, True))])
    return evaluation.f1 if evaluation.kinds else None


def train(
    workspace: Workspace,
    encoder: Encoder | None,
    note: str | None = None,
    quick: bool = False,
    learner: Learner = "crf",
    progress: Progress = no_progress,
    bounded: bool = False,
) -> TrainingReport:
    """A `quick` run takes the stored consensus on spans as it is, with people's newer answers laid over it.

    A `bounded` one learns from only part of a very large project.
    """
    if learner not in (known := ("crf", *get_args(NeuralLearner))):
        raise InputError(f"There is no learner called {learner!r}. Use one of: {', '.join(known)}.")
    with workspace.lock("training"):
        started = time.perf_counter()
        if not quick:
            refresh_consensus(workspace, lambda: encoder, True, progress)
        snapshot = Snapshot.take(workspace)
        neural = None if learner == "crf" else teach_neural_tagger(workspace, snapshot, encoder, learner, progress)
        previous = previous_model(workspace, encoder)
        model, count = teach(workspace, snapshot, encoder, previous, quick, neural, progress, bounded)
        if not count:
            raise NothingToLearnError(
                "There are no labels to learn from. Label some documents with `fusen serve`, import labelled ones, "
                "or add sources and run `fusen apply`; gold documents only measure."
            )
        with workspace.database.read() as connection:
            latest = trainings.latest(connection)
        version = 1 + max(workspace.models.version(), latest["version"] if latest else 0)
        workspace.models.publish(version, model)
        seconds, source = time.perf_counter() - started, model.encoder.source if model.encoder else None
        answered = sum(stored.answers > 0 and not stored.gold for stored, _ in snapshot.rows)
        report = TrainingReport(
            version, count, answered, seconds, source, note, _score_on_gold(workspace, model, encoder)
        )
        with workspace.database.write() as connection:
            trainings.add(connection, version, report.to_json() | {"changes": snapshot.changes})
        return report
