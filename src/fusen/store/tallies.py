"""Totals that are kept up with every answer, so that reading them takes no longer in a large project."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import Connection, func, select, union_all

from fusen.core import Annotation, Vote
from fusen.metrics import Scores
from fusen.metrics.evaluation import all_items
from fusen.metrics.scores import Counts
from fusen.store import state
from fusen.store.bulk import insert_rows, last_key
from fusen.store.prepared import Prepared, among, given
from fusen.store.schema import ANSWERED, GIVEN, HUMAN, ITEMS, documents, labels, suggestion_totals, voters, votes

_ANSWERED = select(func.count()).select_from(documents).where(ANSWERED)
_ANSWERED_OF_ALL, _ANSWERED_OF_SOME = map(
    Prepared, (_ANSWERED, _ANSWERED.where(among(documents.c["key"], given("keys"))))
)
_USES = Prepared(
    union_all(
        *(
            select(items.c.label, func.count())
            .select_from(votes.join(voters).join(items))
            .where(
                among(votes.c["key"], given("keys")), votes.c.current, voters.c.kind.in_(HUMAN), items.c.role == GIVEN
            )
            .group_by(items.c.label)
            for items in ITEMS.values()
        )
    )
)
_ADD_USES = Prepared(
    labels.update().where(labels.c["key"] == given("label")).values(uses=labels.c.uses + given("step"))
)
_TOTALS = Prepared(
    select(*suggestion_totals.c["key", "tp", "fp", "fn"]).where(among(suggestion_totals.c["key"], given("keys")))
)


def answered(connection: Connection) -> int:
    return state.counted(connection).get("answered", 0)


@contextmanager
def counting_answered(connection: Connection, document_keys: list[int] | None) -> Iterator[None]:
    """For a block that may change whether some documents, or with None any, count as answered."""
    count = _ANSWERED_OF_ALL if document_keys is None else _ANSWERED_OF_SOME
    before = count.scalar(connection, keys=document_keys)
    yield
    if step := count.scalar(connection, keys=document_keys) - before:
        state.count(connection, "answered", step)


def count_uses(connection: Connection, vote_keys: list[int], sign: int) -> None:
    """Add the labels of those votes that are people's and current; or, just before they end, take them away."""
    for label, count in _USES(connection, keys=vote_keys):
        _ADD_USES(connection, label=label, step=sign * count)


def uses_by_people(connection: Connection) -> Counter[tuple[str, str]]:
    return Counter(
        {(kind, name): uses for kind, name, uses in connection.execute(select(*labels.c["kind", "name", "uses"]))}
    )


def _totals(connection: Connection, keys: list[int]) -> dict[int, tuple[int, int, int]]:
    return {0: (0, 0, 0)} | {key: (tp, fp, fn) for key, tp, fp, fn in _TOTALS(connection, keys=keys)}


def scored_answers(connection: Connection) -> int:
    return last_key(connection, suggestion_totals)


def score_suggestions(connection: Connection, answer: Vote) -> None:
    """Note how right the suggestions were that came with a person's first answer to a document."""
    scores, last = Scores(), scored_answers(connection)
    scores.add(all_items(answer.annotation), all_items(answer.suggested or Annotation()))
    (tp, fp, fn), new = _totals(connection, [last])[last], scores.total
    insert_rows(connection, suggestion_totals, [(last + 1, tp + new.tp, fp + new.fp, fn + new.fn, answer.seconds)])


def suggestion_scores(connection: Connection, ranges: Sequence[tuple[int, int]]) -> list[Counts]:
    """For each half-open range of the scored answers, in the order that they came."""
    totals = _totals(connection, [edge for edges in ranges for edge in edges])
    return [
        Counts(*(late - early for early, late in zip(totals[start], totals[end], strict=True))) for start, end in ranges
    ]


def recent_seconds(connection: Connection, count: int) -> list[float]:
    newest = select(suggestion_totals.c.seconds).order_by(suggestion_totals.c["key"].desc()).limit(count)
    return [seconds for seconds in connection.scalars(newest) if seconds]
