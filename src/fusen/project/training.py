"""Training a model on the current consensus."""

import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from fusen.consensus import settle
from fusen.core import FusenError, Progress, no_progress
from fusen.encoder import Encoder
from fusen.learn import Model, ModelError, TrainingSet, fit_tagger
from fusen.project.evaluation import Evaluation
from fusen.project.reading import with_votes
from fusen.project.workspace import Workspace
from fusen.store import documents, labels, state, trainings

_GOLD_SAMPLE = 300  # scored after every training, for the learning curve


class NothingToLearnError(FusenError):
    """There are no labels to train on yet."""


@dataclass(frozen=True, slots=True)
class TrainingReport:
    """`encoder` is None after training on sparse features alone, and `note` then says why."""

    version: int
    documents: int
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
            lines.append(f"F1 on gold documents: {100 * self.gold_f1:.1f}")
        return "\n".join(lines)


def previous_model(workspace: Workspace, encoder: Encoder | None) -> Model | None:
    """The current model, if it reads the same features."""
    with suppress(ModelError):  # training is how a damaged model is mended
        if (current := workspace.models.current()) and current[1].fingerprint == (encoder and encoder.fingerprint):
            return current[1]
    return None


def train(
    workspace: Workspace, encoder: Encoder | None, note: str | None = None, progress: Progress = no_progress
) -> TrainingReport:
    with workspace.models.training_lock():
        started = time.perf_counter()
        with workspace.database.read() as connection:
            changes = state.changes(connection)
            latest = trainings.latest(connection)
            names = [label.name for label in labels.all_labels(connection) if label.kind == "span"]
            voted = with_votes(connection, ~documents.having("gold"), documents.voted_by(*labels.HUMAN))
            labelled = [(stored.document.text, settle(cast).spans) for stored, cast in voted]
            gold = documents.sample(connection, _GOLD_SAMPLE, documents.having("gold"))
            gold_votes = list(with_votes(connection, documents.KEY.in_([each.key for each in gold]), kinds=["gold"]))
        examples = [(text, spans) for text, spans in labelled if spans is not None]
        used = {span.label for _, spans in examples for span in spans}
        data = TrainingSet(name for name in names if name in used)
        for features, (_, spans) in zip(
            workspace.features([text for text, _ in examples], encoder, True, progress), examples, strict=True
        ):
            data.add_spans(features, spans)
        if not used or not data.examples:
            raise NothingToLearnError(
                "There are no labels to learn from. Label some documents with `fusen serve`, or import labelled "
                "ones; gold documents only measure."
            )
        previous = previous_model(workspace, encoder)
        model = Model(
            workspace.language,
            workspace.encoder_spec if encoder else None,
            encoder.fingerprint if encoder else None,
            fit_tagger(data, previous.tagger if previous else None),
        )
        version = 1 + max(workspace.models.version(), latest["version"] if latest else 0)
        workspace.models.publish(version, model)
        seconds = time.perf_counter() - started
        gold_features = workspace.features([stored.document.text for stored, _ in gold_votes], encoder, True)
        on_gold = Evaluation.of(
            (settle(cast), model.annotate(features))
            for (_, cast), features in zip(gold_votes, gold_features, strict=True)
        )
        source = model.encoder.source if model.encoder else None
        report = TrainingReport(version, len(examples), seconds, source, note, on_gold.f1 if on_gold.kinds else None)
        with workspace.database.write() as connection:
            trainings.add(connection, version, report.to_json() | {"changes": changes})
        return report
