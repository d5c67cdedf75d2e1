"""Handing a person a document."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from hashlib import blake2b
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection

from fusen.consensus import by_hand
from fusen.core import IMPORTED, Annotation, Document, NotFoundError, Vote
from fusen.formats.records import annotation_to_json, span_to_json
from fusen.project.users import role_of
from fusen.project.workspace import Workspace
from fusen.store import accounts, comments, documents, offers, policy, state, votes
from fusen.store.comments import Comment
from fusen.store.documents import Stored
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


def open_task(workspace: Workspace, suggester: "Suggester", name: str, id: str | None) -> Task | None:
    """The document with this id, or else the person's next one."""
    with workspace.database.write() as connection:
        if (stored := _assign(connection, name) if id is None else visible(connection, name, id)) is None:
            return None
        voter, role = votes.voter_key(connection, name, "person"), role_of(connection, name)
        if not (offer := offers.get(connection, voter, stored.key)):
            offers.put(connection, voter, stored.key, offer := offers.Offer(time.time(), assigned=False))
    with workspace.database.read() as connection:
        history = votes.history(connection, [stored.key])[stored.key]
        said = comments.on(connection, stored.key)
        before, after = votes.neighbours(connection, name, stored.key)
        holds_pairs = state.get(connection, "pair_records", False)
        blind = offer.assigned and is_blind(connection, name, stored)
    cast = list({(vote.voter, vote.kind): vote for vote in history if vote.current}.values())
    own, imported = vote_of(cast, name), vote_of(history, IMPORTED)
    others = [
        vote
        for vote in cast
        if vote.kind not in ("rule", "consensus") and vote.annotation.judged and vote not in (own, imported)
    ]
    oversees = role != "annotator" and not offer.assigned
    review = oversees and bool(others)
    answer, offered = (own.annotation if own else Annotation()), Annotation()
    if review:
        answer = by_hand(cast)
    elif stored.gold and not answer.judged:
        # A hidden question must look like any other, and where those come with their pair, so does it.
        answer = Annotation(by_hand(cast).spans if holds_pairs else None)
    elif imported and not answer.judged:
        # What a file brought is the owner's own word. Others get it as suggestions, unless it is only the spans
        # between which they are asked for relations.
        if role == "owner" or (imported.annotation.relations is None and suggester.asks_for_relations()):
            answer = imported.annotation
        else:
            offered = imported.annotation
    tokens, suggestions, pairs = suggester.suggest(
        stored, cast, answer, offered, [each for each in others if each.kind != "gold"]
    )
    if suggestions.judged:
        with workspace.database.write() as connection:
            offers.note_suggestions(connection, voter, stored.key, annotation_to_json(suggestions))
    revision = sum(vote.kind == "reviewer" for vote in history) if review else own.revision if own else 0
    task = Task(
        stored.document,
        tokens,
        suggestions,
        answer,
        pairs,
        revision,
        stored.gold and oversees,
        review,
        said,
        before,
        after,
    )
    if not oversees:
        task = replace(task, comments=[each for each in said if name in (each.author, each.recipient)])
    return replace(task, suggestions=Annotation(), pairs=pairs if answer.spans else []) if blind else task
