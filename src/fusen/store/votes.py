"""Appending and reading votes. A voter's newest vote on a document is the current one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from sqlalchemy import BindParameter, ColumnElement, Connection, ScalarSelect, exists, func, select

from fusen.core import Annotation, Vote, VoterKind
from fusen.metrics.agreement import dispute
from fusen.metrics.evaluation import all_items
from fusen.store import labels, policy, state, tallies
from fusen.store.bulk import dumped, insert_rows, last_key
from fusen.store.prepared import Prepared, among, given
from fusen.store.schema import GIVEN, JUDGED, ZERO, classes, documents, relations, spans, voters, votes
from fusen.store.vote_rows import ItemRows, VoteQuery

KEY = votes.c["key"]
_ON_DOCUMENTS = among(votes.c.document, given("keys"))
_HISTORY = VoteQuery(_ON_DOCUMENTS)
_VOTER = Prepared(select(voters.c["key"]).where(voters.c.name == given("name"), voters.c.kind == given("kind")))
_EARLIER = Prepared(
    select(votes.c.document, votes.c.voter, votes.c.revision, KEY)
    .where(_ON_DOCUMENTS, among(votes.c.voter, given("voters")))
    .order_by(KEY)
)
_END = Prepared(votes.update().where(among(KEY, given("keys"))).values(current=False))
_REVISITED = Prepared(
    select(votes.c.document)
    .join(voters)
    .where(_ON_DOCUMENTS, voters.c.kind == "person")
    .group_by(votes.c.document)
    .having(func.count() > 1)
)
_DISPUTE = Prepared(
    documents.update().where(documents.c["key"] == given("which")).values(dispute=given("share"), unsure=given("doubt"))
)
_CHANGED = Prepared(
    select(votes.c.document)
    .join(voters)
    .where(KEY > given("after"), among(voters.c.kind, given("kinds")))
    .order_by(KEY)
)


def voter_key(connection: Connection, name: str, kind: VoterKind) -> int:
    """The voter's key; a new voter is added."""
    if not (key := _VOTER.scalar(connection, name=name, kind=kind)):
        insert_rows(connection, voters, [(key := last_key(connection, voters) + 1, name, kind)])
    return int(key)


def person(name: str | BindParameter[str]) -> ScalarSelect[int]:
    return select(voters.c["key"]).where(voters.c.name == name, voters.c.kind == "person").scalar_subquery()


def all_by(voter: int | ColumnElement[int]) -> ColumnElement[bool]:
    """For walking through one voter's votes in order."""
    return (votes.c.voter == voter) & (votes.c.revision > ZERO)


def all_voters(connection: Connection) -> list[tuple[str, VoterKind]]:
    return list(connection.execute(select(voters.c.name, voters.c.kind).order_by(voters.c["key"])))


def newest_key(connection: Connection) -> int:
    return max(last_key(connection, votes), int(state.get(connection, "deleted_vote", 0)))


def keep_keys_rising(connection: Connection) -> None:
    """Call before deleting votes: readers find what is new by its key, so none may be used twice."""
    state.put(connection, "deleted_vote", newest_key(connection))


def replace_consensus(connection: Connection, document_keys: Sequence[int], new: Sequence[tuple[int, Vote]]) -> None:
    """The consensus is derived, so unlike a vote it has no history."""
    keep_keys_rising(connection)
    derived = votes.c.voter.in_(select(voters.c["key"]).where(voters.c.kind == "consensus"))
    connection.execute(votes.delete().where(derived, votes.c.document.in_(document_keys)))
    append(connection, new)


def _judged(annotation: Annotation) -> int:
    return (
        JUDGED["span"] * (annotation.spans is not None)
        + JUDGED["relation"] * (annotation.relations is not None)
        + JUDGED["class"] * (annotation.classes is not None)
    )


def append(connection: Connection, new: Sequence[tuple[int, Vote]]) -> None:
    """Store votes on the documents with the given keys. The labels must exist."""
    if not new:
        return
    voter_keys = {voter: voter_key(connection, *voter) for voter in {(v.voter, v.kind): 0 for _, v in new}}
    document_keys = list({document for document, _ in new})
    earlier = _EARLIER(connection, keys=document_keys, voters=list(voter_keys.values()))
    latest = {(document, voter): (revision, key) for document, voter, revision, key in earlier}
    items = ItemRows(labels.keys(connection))
    rows, replaced = [], []
    for key, (document, vote) in enumerate(new, newest_key(connection) + 1):
        voter = voter_keys[vote.voter, vote.kind]
        revision, previous = latest.get((document, voter), (0, None))
        latest[document, voter] = revision + 1, key
        replaced += [previous] if previous else []
        flags = (True, _judged(vote.annotation), vote.skipped, vote.suggested is not None)
        rows.append(
            (
                key,
                document,
                voter,
                revision + 1,
                *flags,
                vote.time,
                vote.seconds,
                vote.origin,
                dumped(vote.meta),
            )
        )
        if vote.kind == "person" and vote.suggested is not None and not vote.skipped and not revision:
            tallies.score_suggestions(connection, vote)
        for role, annotation in enumerate((vote.annotation, vote.annotation.against, vote.suggested)):
            if annotation:
                items.add(key, role, annotation)
    for table, table_rows in (
        (votes, rows),
        (spans, items.spans),
        (relations, items.relations),
        (classes, items.classes),
    ):
        insert_rows(connection, table, table_rows)
    kinds = {kind for _, kind in voter_keys}
    if by_people := kinds.intersection(labels.HUMAN):
        tallies.count_uses(connection, [row[0] for row in rows], 1)
    _end(connection, replaced)
    if by_people:
        _note_disputes(connection, document_keys, new)
        policy.recount(connection, document_keys)
    if kinds != {"consensus"}:
        state.note_change(connection, "votes")


def _end(connection: Connection, vote_keys: list[int]) -> None:
    if vote_keys:
        tallies.count_uses(connection, vote_keys, -1)
        _END(connection, keys=vote_keys)


def _note_disputes(connection: Connection, document_keys: list[int], new: Sequence[tuple[int, Vote]]) -> None:
    """A document is unsure while a label leads by under two answers, or its one answer differs from the suggestions."""
    revisited = [key for (key,) in _REVISITED(connection, keys=document_keys)]
    overlap = False
    for key, cast in current(
        connection, [*revisited, *(key for key, vote in new if vote.suggested)], ["person"]
    ).items():
        answers = [vote for vote in cast if vote.annotation.judged]
        said = [all_items(vote.annotation) for vote in answers]
        margins = [abs(2 * sum(item in each for each in said) - len(said)) for item in set().union(*said)]
        if len(answers) == 1:
            unsure = said[0] != all_items(answers[0].suggested or answers[0].annotation)
        else:
            unsure = min(margins, default=2) < 2
        overlap |= len(answers) > 1
        _DISPUTE(connection, which=key, share=dispute(said), doubt=unsure)
    if overlap:
        state.put(connection, "overlap", True)


def retire(connection: Connection, document: int, name: str) -> None:
    """End a person's vote without a successor. It stays in the history."""
    own = select(KEY).where(votes.c.document == document, votes.c.voter == person(name))
    _end(connection, list(connection.scalars(own)))


def _grouped(found: Iterable[tuple[int, Vote]]) -> defaultdict[int, list[Vote]]:
    grouped = defaultdict(list)
    for document, vote in found:
        grouped[document].append(vote)
    return grouped


@cache
def _current(by_kind: bool, by_name: bool) -> VoteQuery:
    whose = [among(voters.c.kind, given("kinds"))] * by_kind + [among(voters.c.name, given("names"))] * by_name
    return VoteQuery(_ON_DOCUMENTS, votes.c.current, *whose)


def current(
    connection: Connection, document_keys: Sequence[int], kinds: Sequence[str] = (), names: Sequence[str] = ()
) -> defaultdict[int, list[Vote]]:
    """By document; of all voters, or of those with the given kinds and names."""
    return _grouped(
        _current(bool(kinds), bool(names))(connection, keys=list(document_keys), kinds=list(kinds), names=list(names))
    )


def history(connection: Connection, document_keys: Sequence[int]) -> defaultdict[int, list[Vote]]:
    return _grouped(_HISTORY(connection, keys=list(document_keys)))


def changed_since(connection: Connection, key: int, kinds: Sequence[str]) -> tuple[list[int], int]:
    """The documents that got a vote from such voters after the vote `key`, and the key to ask from next time."""
    return sorted({document for (document,) in _CHANGED(connection, after=key, kinds=list(kinds))}), newest_key(
        connection
    )


@cache
def _neighbours() -> Prepared:
    earlier, own = votes.alias(), person(given("name"))
    again = exists().where(earlier.c.document == votes.c.document, earlier.c.voter == votes.c.voter)
    firsts = votes.c.origin.is_(None) & ~again.where(earlier.c.revision < votes.c.revision, earlier.c.origin.is_(None))
    this = select(func.min(KEY)).where(firsts, votes.c.voter == own, votes.c.document == given("document"))
    here = this.correlate(None).scalar_subquery()
    id = select(documents.c.id).select_from(votes.join(documents)).where(firsts, all_by(own)).limit(1)
    before = id.where(KEY < func.coalesce(here, 2**62)).order_by(KEY.desc())
    return Prepared(select(before.scalar_subquery(), id.where(KEY > here).order_by(KEY).scalar_subquery()))


def neighbours(connection: Connection, name: str, document: int) -> tuple[str | None, str | None]:
    """The ids of the documents that a person first answered in the page just before and just after this one."""
    [(before, after)] = _neighbours()(connection, name=name, document=document)
    return before, after


def answered_by(connection: Connection, voter: int) -> int:
    query = select(func.count()).where(all_by(voter), votes.c.current, votes.c.judged > 0, votes.c.origin.is_(None))
    return connection.scalar(query) or 0


def spans_by_rules(connection: Connection) -> dict[str, tuple[int, int]]:
    """For each weak voter, its number of spans and of documents that hold any."""
    query = select(voters.c.name, func.count(), func.count(votes.c.document.distinct())).select_from(
        voters.join(votes).join(spans)
    )
    query = query.where(voters.c.kind == "rule", votes.c.current, spans.c.role == GIVEN).group_by(voters.c.name)
    return {name: (count, covered) for name, count, covered in connection.execute(query)}


def recently_answered(connection: Connection, voter: int, count: int) -> list[int]:
    query = select(votes.c.document).where(all_by(voter), votes.c.current, votes.c.judged > 0)
    return list(connection.scalars(query.order_by(KEY.desc()).limit(count)))
