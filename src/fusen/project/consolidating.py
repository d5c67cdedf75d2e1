"""Working out the consensus wherever rules vote or people overlap, and storing it."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any

from fusen.consensus import settle
from fusen.consensus.classes import METHODS
from fusen.consensus.spans import INFERRED, Habits
from fusen.core import Annotation, InputError, Progress, Span, Vote, no_progress
from fusen.core.batches import batches
from fusen.metrics import Evaluation
from fusen.project.elections import Election
from fusen.project.mentions import respecting, verdicts_in
from fusen.project.snapshot import Row, Snapshot, without_gold
from fusen.project.span_polls import decide_spans
from fusen.project.workspace import EncoderGetter, Workspace
from fusen.store import state, votes
from fusen.store.bulk import BATCH
from fusen.text.pairs import link_of


@dataclass(frozen=True, slots=True)
class ConsensusReport:
    """`documents` had several people or a rule voting. `gold` scores the consensus on gold documents with votes."""

    method: str
    documents: int
    inferred: int
    voters: list[dict[str, Any]]
    gold: dict[str, Any] | None

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def _on_spans(name: str, habits: Habits) -> dict[str, Any]:
    confusions = [
        {"truth": truth, "given": given, "count": count} for (truth, given), count in habits.confusions.items()
    ]
    return {
        "name": name,
        "weak": habits.weak,
        "kind": "span",
        "reliability": habits.reliability,
        "confusions": confusions,
    }


def derive(
    workspace: Workspace, snapshot: Snapshot, encoder: EncoderGetter, for_training: bool, progress: Progress
) -> tuple[dict[int, Vote], list[dict[str, Any]], bool]:
    """The consensus by document key where it is more than one person's word, a report on each voter, and whether
    a tagger can learn from it: for export alone, the text is not always read."""
    spans, habits, trainable = decide_spans(workspace, snapshot, encoder, for_training, progress)
    voters = [_on_spans(name, each) for name, each in habits.items()]

    def spans_of(row: Row) -> tuple[Span, ...] | None:
        found = spans[row[0].key].spans if row[0].key in spans else _by_people(row[1]).spans
        if verdicts_in(row[1]) and _by_people(row[1]).spans is None:
            return respecting(row[1], found or ()) or None
        return found

    elections = [Election(snapshot, kind, spans_of) for kind in ("relation", "class")]
    winners = []
    for election in elections:
        result = election.decide(workspace, encoder, progress) if election.contested and election.outcomes else None
        winners.append(election.chosen(result) if result else {})
        voters += [each | {"kind": election.kind} for each in result.voters] if result else []
    derived = {}
    for row in snapshot.rows:
        key, people = row[0].key, [vote for vote in row[1] if vote.kind == "person" and vote.annotation.judged]
        links, classes = winners[0].get(key), winners[1].get(key)
        annotation = Annotation.linking(
            spans_of(row),
            None
            if links is None
            else [
                link_of((each.head, each.tail), outcome, score)
                for each, outcome, score in links
                if each.head and each.tail
            ],
        )
        annotation = replace(annotation, classes=None if classes is None else tuple(name for _, name, _ in classes))
        annotation = annotation.over(_by_people(row[1]))
        if (key in spans or annotation.judged) and (len(people) != 1 or annotation != people[0].annotation):
            unvoted = Annotation(spans[key].unvoted) if key in spans and spans[key].unvoted else None
            meta = {"weight": spans[key].weight} if key in spans else None
            derived[key] = Vote("consensus", annotation, "consensus", snapshot.time, unvoted, meta=meta)
    return derived, voters, trainable


def consolidate(
    workspace: Workspace,
    encoder: EncoderGetter,
    method: str | None = None,
    for_training: bool = False,
    progress: Progress = no_progress,
) -> ConsensusReport:
    """A `method` that is given stays the project's, for export and training too."""
    if method is not None:
        if (method := method.lower().replace("_", "-")) not in METHODS:
            raise InputError(f"There is no method called {method!r}. Use one of: {', '.join(METHODS)}.")
        with workspace.database.write() as connection:
            state.put(connection, "method", method)
            state.note_change(connection, "labels")
    with workspace.lock("consensus"):
        snapshot = Snapshot.take(workspace)
        derived, voters, trainable = derive(workspace, snapshot, encoder, for_training, progress)
        report = _report(snapshot, derived, voters)
        _store(workspace, derived, {"changes": snapshot.changes, "trainable": trainable, "report": report.to_json()})
        return report


def _by_people(cast: Iterable[Vote]) -> Annotation:
    return settle([vote for vote in cast if vote.kind in ("person", "reviewer")])


def _report(snapshot: Snapshot, derived: dict[int, Vote], voters: list[dict[str, Any]]) -> ConsensusReport:
    on_gold = Evaluation({label.name for label in snapshot.labels if label.symmetric})
    for stored, cast in snapshot.rows:
        if stored.gold:
            others = [vote for vote in without_gold(cast) if vote.kind != "consensus"]
            on_gold.add(settle(cast), settle([*others, derived[stored.key]] if stored.key in derived else others))
    inferred = sum(span.sources == INFERRED for vote in derived.values() for span in vote.annotation.spans or ())
    count = sum(vote.annotation.judged for vote in derived.values())
    return ConsensusReport(snapshot.method, count, inferred, voters, on_gold.to_json() if on_gold.kinds else None)


def _store(workspace: Workspace, derived: dict[int, Vote], status: dict[str, Any]) -> None:
    """In short transactions, so that people's answers do not wait."""
    with workspace.database.read() as connection:
        earlier, _ = votes.changed_since(connection, 0, ["consensus"])
    for keys in batches(sorted({*earlier, *derived}), BATCH // 4):
        with workspace.database.write() as connection:
            if state.changes(connection)["labels"] != status["changes"]["labels"]:
                return  # a label may be gone; the status stays out of date, so the next reader consolidates again
            votes.replace_consensus(connection, keys, [(key, derived[key]) for key in keys if key in derived])
    with workspace.database.write() as connection:
        state.put(connection, "consolidated", status)
