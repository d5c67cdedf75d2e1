"""How good the model is, and whether more labels still make it better.

The documents that Fusen chooses are harder than average, so the measure is the random stream. Two models that never
saw it are scored on it: one taught all the other answers, and one taught only their earlier half. While the
stream is too short, chosen documents stand in for it.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from sqlalchemy import Connection

from fusen.consensus import by_hand
from fusen.core import Record
from fusen.core.batches import batches
from fusen.encoder import Encoder
from fusen.metrics.intervals import Interval, f1_interval, gain_interval
from fusen.metrics.scores import Counts
from fusen.project.evaluating import evaluate
from fusen.project.lessons import first_answered, teach
from fusen.project.pair_records import written_as_pair
from fusen.project.snapshot import Row, Snapshot
from fusen.project.workspace import Workspace
from fusen.store import documents, pool, state, trainings

Trend = Literal["rising", "flat", "unknown"]

_FEWEST_DOCUMENTS, _FEWEST_RANDOM, _MOST_CHARACTERS = 5, 10, 150_000
_GROWTH = 0.1  # the estimate costs two trainings, so it waits until the answers have grown by this share
WORTHWHILE_GAIN = 0.02
"""Labelling has stopped paying once the last doubling of the answers surely gained less F1 than this."""


@dataclass(frozen=True, slots=True)
class Estimate:
    """After `answered` documents, of which `measured` were held out. Unless those are `random`, F1 on ordinary
    documents is likely to be higher. `gain` is what the later half of the answers added."""

    answered: int
    measured: int
    random: bool
    f1: Interval
    gain: Interval

    @property
    def trend(self) -> Trend:
        if self.gain.high < WORTHWHILE_GAIN:
            return "flat"
        return "rising" if self.gain.low > 0 else "unknown"

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"trend": self.trend}


def is_due(workspace: Workspace) -> bool:
    with workspace.database.read() as connection:
        last, basis = state.get(connection, "estimated"), _basis(connection)
    if not last or last["model"] != basis["model"]:
        return bool(basis["answered"])
    return bool(abs(basis["answered"] - last["answered"]) > _GROWTH * last["answered"])


def _basis(connection: Connection) -> dict[str, Any]:
    model = [state.changes(connection)["labels"], (trainings.latest(connection) or {}).get("encoder")]
    return {"answered": documents.count(connection, "answered"), "model": model}


def refresh_estimate(workspace: Workspace, encoder: Encoder | None) -> Estimate | None:
    """Work out the estimate and keep it for the progress page. None while there are too few answers."""
    with workspace.database.read() as connection:
        basis = _basis(connection)
        # In a large pool that is labelled in random order, every answer is the stream's.
        most = min(pool.STREAM_LENGTH, basis["answered"] // 5)
        held_out = pool.stream(connection, most, answered=True)
        if not (random := len(held_out) >= _FEWEST_RANDOM):
            held_out = documents.sample(connection, most, documents.having("answered"))
    held_out = next(batches(held_out, _MOST_CHARACTERS, lambda each: len(each.document.text)), [])
    estimate = None
    try:
        if most >= _FEWEST_DOCUMENTS and (scores := _scores(workspace, encoder, {each.key for each in held_out})):
            estimate = Estimate(basis["answered"], len(held_out), random, *scores)
    finally:  # one that fails is not tried again and again
        with workspace.database.write(durable=False) as connection:
            state.put(connection, "estimated", basis)
            state.put(connection, "estimate", estimate and estimate.to_json())
    return estimate


def _scores(workspace: Workspace, encoder: Encoder | None, held_out: set[int]) -> tuple[Interval, Interval] | None:
    snapshot = Snapshot.take(workspace)
    truth = [Record(stored.document, by_hand(cast)) for stored, cast in snapshot.rows if stored.key in held_out]
    texts = {record.document.text for record in truth}
    rest = [row for row in snapshot.rows if row[0].document.text not in texts]
    in_order = sorted((row for row in rest if row[0].answers and not row[0].gold), key=first_answered)
    later = {stored.key for stored, _ in in_order[len(in_order) // 2 :]}
    with workspace.database.read() as connection:
        holds_pairs = state.get(connection, "pair_records", False)
    truth = list(map(written_as_pair, truth)) if holds_pairs else truth  # so that its relations are what is scored
    features = workspace.features([record.document.text for record in truth], encoder, remember=True)

    def counts(rows: Sequence[Row]) -> list[Counts]:
        model = teach(workspace, replace(snapshot, rows=list(rows)), encoder, quick=True, bounded=True)[0]
        return [evaluate(model, [([each], [text])]).main.total for each, text in zip(truth, features, strict=True)]

    after = counts(rest)
    if sum(after, Counts()) == Counts():
        return None
    before = counts([row for row in rest if row[0].key not in later])
    return f1_interval(after), gain_interval(before, after)
