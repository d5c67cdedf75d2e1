"""Everything that consolidating and training read, taken in one transaction so that they hold no lock."""

import time
from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import Connection

from fusen.core import Label, LabelKind, Vote
from fusen.project.carried_sources import voting_sources
from fusen.project.reading import with_votes
from fusen.project.workspace import Workspace
from fusen.store import documents, labels, state, votes
from fusen.store.documents import Stored
from fusen.store.sources import Registered
from fusen.text.pairs import Pairing

Row = tuple[Stored, list[Vote]]
_SILENT_SAMPLE = 5000


def pairing_of(connection: Connection) -> Pairing:
    relations = tuple(label for label in labels.all_labels(connection) if label.kind == "relation")
    return Pairing(relations, state.get(connection, "relation_distance"))


@dataclass(frozen=True)
class Snapshot:
    """`rows` are the documents with votes and, where rules vote, a sample of those on which all are silent."""

    time: float
    changes: dict[str, int]
    labels: list[Label]
    pairing: Pairing
    multiple_classes: bool
    method: str
    sources: Mapping[str, Registered]
    rows: list[Row]

    @classmethod
    def take(cls, workspace: Workspace) -> "Snapshot":
        started = time.time()
        with workspace.database.read() as connection:
            chosen = documents.voted_by("person", "reviewer", "rule")
            if any(kind == "rule" for _, kind in votes.all_voters(connection)):
                chosen |= documents.among_first(_SILENT_SAMPLE)
            return cls(
                started,
                state.changes(connection),
                labels.all_labels(connection),
                pairing_of(connection),
                state.get(connection, "multiple_classes", False),
                state.get(connection, "method", "model"),
                voting_sources(connection),
                list(with_votes(connection, chosen)),
            )

    def names(self, kind: LabelKind) -> list[str]:
        return [label.name for label in self.labels if label.kind == kind]

    def is_weak_on(self, vote: Vote, kind: LabelKind) -> bool:
        """A relation rule's vote holds spans too, but only to say which pair it means."""
        return vote.kind == "rule" and (vote.voter not in self.sources or kind in self.sources[vote.voter].votes_on)


def without_gold(cast: list[Vote]) -> list[Vote]:
    return [vote for vote in cast if vote.kind != "gold"]
