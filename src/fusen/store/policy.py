"""How many answers each document should get, and how many it still lacks."""

from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Literal

from sqlalchemy import ColumnElement, Connection, case, func, select

from fusen.core import InputError
from fusen.store import state, tallies
from fusen.store.prepared import Prepared, among, given
from fusen.store.schema import JUDGED, documents, labels, voters, votes

_MOST_ANSWERS = 50
_KINDS = Prepared(select(labels.c.kind).distinct())


@dataclass(frozen=True, slots=True)
class Policy:
    """How documents are handed out. docs/teams.md describes each setting."""

    answers: int = 1
    share: float = 1.0
    extra_if_unsure: int = 0
    lease_minutes: float = 30
    gold_share: float = 0.0
    blind_share: float = 0.0
    mode: Literal["useful", "all"] = "useful"

    def __post_init__(self) -> None:
        ranges = {"answers": (1, _MOST_ANSWERS), "extra_if_unsure": (0, _MOST_ANSWERS), "lease_minutes": (0.001, 10**6)}
        for name, (low, high) in (ranges | dict.fromkeys(("share", "gold_share", "blind_share"), (0, 1))).items():
            if not low <= getattr(self, name) <= high:
                raise InputError(f"{name.replace('_', ' ').capitalize()} must be between {low} and {high}.")
        if self.mode not in ("useful", "all"):
            raise InputError("The mode is 'useful' or 'all'.")

    @property
    def wanted(self) -> ColumnElement[int]:
        """The low digits of `shuffle` choose the share; its high ones give the order."""
        return case((documents.c.shuffle % 1000 < round(1000 * self.share), self.answers), else_=1)


def get(connection: Connection) -> Policy:
    return Policy(**state.get(connection, "policy", {}))


def put(connection: Connection, policy: Policy) -> None:
    state.put(connection, "policy", asdict(policy))
    recount(connection)


def asked_for(connection: Connection) -> int:
    """The `judged` bits of a complete answer."""
    return sum(JUDGED[kind] for (kind,) in _KINDS(connection))


def recount(connection: Connection, document_keys: list[int] | None = None) -> None:
    """Bring `answers` and `missing` up to date, for some documents or for all that have votes."""
    with tallies.counting_answered(connection, document_keys):
        for update in _recounts(get(connection), asked_for(connection), document_keys is None):
            update(connection, keys=document_keys)


@lru_cache(maxsize=8)
def _recounts(policy: Policy, needed: int, everything: bool) -> tuple[Prepared, Prepared]:
    key = documents.c["key"]

    def complete(*kinds: str) -> ColumnElement[int]:
        return (
            select(func.count(voters.c.name.distinct()))
            .select_from(votes.join(voters))
            .where(votes.c.document == key, votes.c.current, voters.c.kind.in_(kinds))
            .where(votes.c.judged.bitwise_and(needed) == needed, votes.c.judged > 0)
            .scalar_subquery()
        )

    these = documents.update().where(key.in_(select(votes.c.document)) if everything else among(key, given("keys")))
    answers = documents.c.answers
    missing = case(
        ((answers == 0) | documents.c.gold, 0),
        (answers >= policy.wanted + policy.extra_if_unsure, 0),
        (complete("reviewer") > 0, 0),
        (answers < policy.wanted, policy.wanted - answers),
        (documents.c.unsure, 1),
        else_=0,
    )
    return Prepared(these.values(answers=complete("person", "reviewer"))), Prepared(these.values(missing=missing))
