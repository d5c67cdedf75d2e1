"""The project's candidates of one kind, indexed and kept in memory, so that a rule can be tried as it is typed."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from sqlalchemy import Connection

from fusen.consensus import by_hand, settle
from fusen.core import Annotation, Candidate, LabelKind, Record, Span, Vote
from fusen.core.batches import batches
from fusen.project.reading import with_votes
from fusen.project.snapshot import pairing_of
from fusen.project.workspace import Workspace
from fusen.rules import Corpus, LabelMatrix, Verdict
from fusen.sources.rule_sources import candidates_of
from fusen.store import documents, labels, state, votes
from fusen.store.bulk import BATCH
from fusen.store.documents import Stored
from fusen.text.pairs import BACKWARD, FORWARD, Pair, Pairing

MOST_DOCUMENTS = 50_000
Truths = list[Verdict] | None
_SETTLING = (*labels.HUMAN, "gold", "consensus")


@dataclass(frozen=True, slots=True)
class Entry:
    """`checked` holds what people or gold say of each candidate; `usable` the consensus, and nothing on gold."""

    stored: Stored
    spans: tuple[Span, ...]
    checked_spans: tuple[Span, ...] | None
    candidates: list[Candidate]
    checked: list[Truths]
    usable: list[Truths]


def _span_labels(annotation: Annotation) -> tuple[str, ...] | None:
    return None if annotation.spans is None else tuple(span.label for span in annotation.spans)


def verdicts_in(
    annotation: Annotation, candidates: Sequence[Candidate], kind: LabelKind, pairing: Pairing
) -> list[Truths]:
    """What an annotation says of each candidate, in the terms of rules; None where it has not judged."""
    if kind != "relation":
        names = annotation.classes if kind == "class" else _span_labels(annotation)
        return [None if names is None else [Verdict(name) for name in dict.fromkeys(names)]] * len(candidates)
    if annotation.relations is None:
        return [None] * len(candidates)
    pairs: list[Pair] = [(each.head, each.tail) for each in candidates if each.head and each.tail]
    return [
        # A rule need not say `reverse` where the types allow one direction only.
        [
            Verdict(each[1:], reverse=each[0] == BACKWARD and FORWARD + each[1:] in pairing.outcomes(pair))
            for each in said
        ]
        for pair, said in zip(pairs, pairing.said(pairs, annotation.links()), strict=True)
    ]


@dataclass(frozen=True, slots=True)
class View:
    """One row per candidate of `matrix.corpus`."""

    matrix: LabelMatrix
    pairing: Pairing
    entries: list[Entry]
    checked: list[Truths]


class Bench:
    def __init__(self, workspace: Workspace, kind: LabelKind) -> None:
        self._workspace, self.kind = workspace, kind
        self.lock = threading.RLock()
        self._entries: dict[int, Entry] = {}
        self._changes: dict[str, int] = {}
        self._pairing = Pairing(())
        self._last_vote = self._last_document = 0
        self._view: View | None = None
        self._matrix: LabelMatrix | None = None

    def _entry(self, stored: Stored, cast: list[Vote]) -> Entry:
        settled, checked = settle(cast), by_hand(cast)
        record = Record(stored.document, Annotation(settled.spans))
        candidates = candidates_of(record, self._pairing if self.kind == "relation" else None)
        truths = (
            verdicts_in(each, candidates, self.kind, self._pairing)
            for each in (checked, Annotation() if stored.gold else settled)
        )
        return Entry(stored, settled.spans or (), checked.spans, candidates, *truths)

    def _catch_up(self, connection: Connection) -> None:
        changes = state.changes(connection)
        if self._changes.get("labels") != changes["labels"]:
            self._entries, self._last_vote, self._last_document = {}, 0, 0
            self._pairing, self._matrix, self._view = pairing_of(connection), None, None
        changed, self._last_vote = votes.changed_since(connection, self._last_vote, _SETTLING)
        count = documents.count(connection)
        wanted = set(changed).union(
            islice(range(self._last_document + 1, count + 1), max(0, MOST_DOCUMENTS - len(self._entries)))
        )
        for keys in batches(sorted(wanted), BATCH):
            for stored, cast in with_votes(connection, documents.KEY.in_(keys), kinds=_SETTLING):
                entry, before = self._entry(stored, cast), self._entries.get(stored.key)
                if before or len(self._entries) < MOST_DOCUMENTS or any(each is not None for each in entry.checked):
                    self._entries[stored.key], self._view = entry, None
                    if before is None or before.candidates != entry.candidates:
                        self._matrix = None
        self._changes, self._last_document = changes, count

    def view(self) -> View:
        """Hold `lock` while using it. The index is built again only when the candidates have changed."""
        with self.lock:
            with self._workspace.database.read() as connection:
                self._catch_up(connection)
            if self._view is None:
                entries = [entry for entry in self._entries.values() for _ in entry.candidates]
                if self._matrix is None:
                    spans = {entry.stored.document.id: entry.spans for entry in self._entries.values()}
                    candidates = (each for entry in self._entries.values() for each in entry.candidates)
                    self._matrix = LabelMatrix(Corpus(candidates, self._workspace.language, spans))
                checked = [truth for entry in self._entries.values() for truth in entry.checked]
                self._view = View(self._matrix, self._pairing, entries, checked)
            return self._view

    def usable_truths(self) -> list[Truths]:
        return [truth for entry in self._entries.values() for truth in entry.usable]
