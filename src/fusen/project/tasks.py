"""Handing a person a document."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from hashlib import blake2b
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection

from fusen.consensus import by_hand, settle
from fusen.core import IMPORTED, Annotation, Document, NotFoundError, Record, Vote
from fusen.core.highlighting import records_html
from fusen.formats.records import annotation_to_json, span_to_json
from fusen.project.users import role_of
from fusen.project.workspace import Workspace
from fusen.store import accounts, comments, documents, labels, offers, policy, state, votes
from fusen.store.accounts import Role
from fusen.store.comments import Comment
from fusen.store.documents import Stored
from fusen.store.labels import HUMAN
from fusen.text import Tokens
from fusen.text.pairs import Pair

if TYPE_CHECKING:
    from fusen.project.suggesting import Suggester


@dataclass(frozen=True, slots=True)
class Task:
    """A document as a person gets it.

    `answer` is what stands already, and `revision` counts the changes to it. With `review`, it is other people's,
    and saving it is a reviewer's decision. `pairs` are the candidates for relations, with their possible outcomes.
    `previous` and `following` are the ids of the documents that the person answered before and after.
    """

    document: Document
    tokens: Tokens
    suggestions: Annotation
    answer: Annotation
    pairs: Sequence[tuple[Pair, Sequence[str]]]
    revision: int
    gold: bool
    review: bool
    comments: Sequence[Comment]
    previous: str | None
    following: str | None

    def _repr_html_(self) -> str:
        return records_html([Record(self.document, self.answer.over(self.suggestions))])

    def to_json(self) -> dict[str, Any]:
        plain = ("revision", "gold", "review", "previous", "following")
        return {
            "id": self.document.id,
            "text": self.document.text,
            "meta": self.document.meta,
            "tokens": list(zip(self.tokens.starts, self.tokens.ends, strict=True)),
            "suggestions": annotation_to_json(self.suggestions),
            "answer": annotation_to_json(self.answer),
            "pairs": [{"spans": list(map(span_to_json, pair)), "outcomes": outcomes} for pair, outcomes in self.pairs],
            "comments": list(map(asdict, self.comments)),
            **{name: getattr(self, name) for name in plain},
        }


def vote_of(cast: Sequence[Vote], name: str) -> Vote | None:
    """A person's newest vote."""
    return next((vote for vote in reversed(cast) if (vote.voter, vote.kind) == (name, "person")), None)


def drawn(share: float, *what: object) -> bool:
    """A lot that always falls the same way for the same things, so that reloading does not draw again."""
    return int.from_bytes(blake2b(repr(what).encode(), digest_size=4).digest()) < share * 2**32


def is_blind(connection: Connection, name: str, stored: Stored) -> bool:
    return drawn(policy.get(connection).blind_share, "blind", name, stored.key)


def _assign(connection: Connection, name: str) -> Stored | None:
    voter, rules, account = (
        votes.voter_key(connection, name, "person"),
        policy.get(connection),
        accounts.find(connection, name),
    )
    if stored := offers.returned(connection, voter):
        return stored
    done = votes.answered_by(connection, voter) if rules.gold_share or (account and account.quota is not None) else 0
    if account and account.quota is not None and done >= account.quota:
        return None
    role = role_of(connection, name)
    if not (chosen := offers.choose(connection, voter, rules, checks_imports=role != "owner")):
        return None
    stored, held = chosen
    if not held and role == "annotator" and drawn(rules.gold_share, "gold", name, done):
        stored = offers.gold_question(connection, voter) or stored
    offers.put(connection, voter, stored.key, offers.Offer(time.time(), assigned=True))
    return stored


def visible(connection: Connection, name: str, id: str) -> Stored:
    """An annotator can open only what they were given; to them, no other document exists."""
    stored = documents.by_id(connection, id)
    if role_of(connection, name) == "annotator" and accounts.find(connection, name):
        own = votes.current(connection, [stored.key], ["person"], [name])[stored.key]
        if not own and not offers.get(connection, votes.voter_key(connection, name, "person"), stored.key):
            raise NotFoundError(f"There is no document with the id {id!r}.")
    return stored


def _starting_point(
    stored: Stored, history: list[Vote], role: Role, pairs_given: bool
) -> tuple[Annotation, Annotation]:
    """For someone who has not answered yet: the labels that stand already, and those that a file suggests."""
    if stored.gold:
        # A hidden question must look like any other, and where those come with their pair, so does it.
        gold = settle([vote for vote in history if vote.kind == "gold"])
        return Annotation(gold.spans if pairs_given else None), Annotation()
    imported = vote.annotation if (vote := vote_of(history, IMPORTED)) else Annotation()
    # What a file brought is the owner's own word. Others get it as suggestions, unless it is only the spans
    # between which they are asked for relations.
    if role == "owner" or (pairs_given and imported.relations is None):
        return imported, Annotation()
    return Annotation(), imported


def open_task(workspace: Workspace, suggester: "Suggester", name: str, id: str | None) -> Task | None:
    """The document with this id, or else the person's next one."""
    with workspace.database.write(durable=False) as connection:
        if (stored := _assign(connection, name) if id is None else visible(connection, name, id)) is None:
            return None
        voter, role = votes.voter_key(connection, name, "person"), role_of(connection, name)
        if not (offer := offers.get(connection, voter, stored.key)):
            offers.put(connection, voter, stored.key, offer := offers.Offer(time.time(), assigned=False))
    with workspace.database.read() as connection:
        history = votes.history(connection, [stored.key])[stored.key]
        said = comments.on(connection, stored.key)
        neighbours = votes.neighbours(connection, name, stored.key)
        pairs_given = (
            state.get(connection, "pair_records", False)
            if stored.gold
            else any(kind == "relation" for kind, _ in labels.keys(connection))
        )
        blind = offer.assigned and is_blind(connection, name, stored)
    cast = [vote for vote in history if vote.current]
    own, judged = vote_of(cast, name), (vote for vote in cast if vote.annotation.judged)
    others = [vote for vote in judged if vote.kind in HUMAN and vote is not own and vote.voter != IMPORTED]
    oversees = role != "annotator" and not offer.assigned
    review = oversees and (bool(others) or stored.gold)
    if review:
        answer, offered, revision = by_hand(cast), Annotation(), sum(vote.kind == "reviewer" for vote in history)
    elif own and own.annotation.judged:
        answer, offered, revision = own.annotation, Annotation(), own.revision
    else:
        (answer, offered), revision = _starting_point(stored, history, role, pairs_given), own.revision if own else 0
    tokens, suggestions, pairs = suggester.suggest(stored, cast, answer, offered, others)
    if suggestions.judged:
        with workspace.database.write(durable=False) as connection:
            offers.note_suggestions(connection, voter, stored.key, annotation_to_json(suggestions))
    if blind:
        suggestions, pairs = Annotation(), pairs if answer.spans else []
    said = [each for each in said if oversees or name in (each.author, each.recipient)]
    gold = stored.gold and oversees
    return Task(stored.document, tokens, suggestions, answer, pairs, revision, gold, review, said, *neighbours)
