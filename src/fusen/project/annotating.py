"""Handing a person a document, and taking their answer."""

import time
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection

from fusen.consensus import settle
from fusen.core import Annotation, Document, FusenError, InputError, Vote
from fusen.formats.records import annotation_from_json, annotation_to_json
from fusen.project.workspace import Workspace
from fusen.store import documents, labels, offers, state, votes
from fusen.store.documents import Stored
from fusen.text import Tokens

if TYPE_CHECKING:
    from fusen.project.suggesting import Suggester


class ConflictError(FusenError):
    """An answer was changed elsewhere after it was read."""


@dataclass(frozen=True, slots=True)
class Task:
    """A document as a person gets it.

    `answer` is what stands already, and `revision` counts their own answers to it. `previous` and `following`
    are the ids of the documents that they answered before and after.
    """

    document: Document
    tokens: Tokens
    suggestions: Annotation
    answer: Annotation
    revision: int
    gold: bool
    previous: str | None
    following: str | None

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.document.id,
            "text": self.document.text,
            "meta": self.document.meta,
            "tokens": list(zip(self.tokens.starts, self.tokens.ends, strict=True)),
            "suggestions": annotation_to_json(self.suggestions),
            "answer": annotation_to_json(self.answer),
            "revision": self.revision,
            "gold": self.gold,
            "previous": self.previous,
            "following": self.following,
        }


def _own(cast: list[Vote], voter: str) -> Vote | None:
    return next((vote for vote in cast if (vote.voter, vote.kind) == (voter, "person")), None)


def _beside(suggestions: Annotation, answer: Annotation) -> Annotation:
    """Suggestions for the kinds of label that the answer leaves open."""
    return Annotation(suggestions.spans if answer.spans is None else None)


def open_task(workspace: Workspace, suggester: "Suggester", voter: str, id: str | None) -> Task | None:
    """The document with this id, or else the person's next one."""
    with workspace.database.read() as connection:
        stored = offers.choose(connection, voter) if id is None else documents.by_id(connection, id)
        if stored is None:
            return None
        cast = votes.current(connection, [stored.key])[stored.key]
        before, after = (_id_of(connection, key) for key in votes.neighbours(connection, voter, stored.key))
    own = _own(cast, voter)
    answer = settle(cast) if stored.gold or not own else own.annotation.over(settle(cast))
    tokens, suggestions = suggester.suggest(stored.document.text, cast)
    suggestions = _beside(suggestions, answer)
    if suggestions.judged or id is None:
        with workspace.database.write() as connection:
            offer = offers.Offer(time.time(), dict(annotation_to_json(suggestions)))
            offers.put(connection, votes.voter_key(connection, voter, "person"), stored.key, offer, id is None)
    return Task(stored.document, tokens, suggestions, answer, own.revision if own else 0, stored.gold, before, after)


def _id_of(connection: Connection, key: int | None) -> str | None:
    return documents.by_keys(connection, [key])[0].document.id if key else None


def _check(connection: Connection, stored: Stored, annotation: Annotation) -> None:
    annotation.check(stored.document.text)
    known = labels.keys(connection)
    for kind, name in annotation.labels():
        if (kind, name) not in known:
            raise InputError(f"There is no {kind} label called {name!r}." if name else "A span has no label.")
    if len(annotation.classes or ()) > 1 and not state.get(connection, "multiple_classes"):
        raise InputError("This project takes one class per document.")


def _as_offered(connection: Connection, offer: offers.Offer | None) -> Annotation | None:
    if offer is None or offer.suggested is None:
        return None
    suggested, known = annotation_from_json(offer.suggested), labels.keys(connection)  # type: ignore[arg-type]
    # A label may have been renamed or removed while the document was open.
    return suggested if all(used in known for used in suggested.labels() if used[1]) else None


def answer(workspace: Workspace, voter: str, id: str, annotation: Annotation | None, revision: int | None) -> int:
    """Store an answer, or with None a skip, and give its revision. Sending the same answer again stores nothing.

    With `revision`, the one that the person saw, an answer that was changed since is not overwritten.
    """
    if annotation and not annotation.judged:
        raise InputError('An answer needs spans, relations or a label. Send "spans": [] for "nothing here".')
    with workspace.database.write() as connection:
        stored = documents.by_id(connection, id)
        own = _own(votes.current(connection, [stored.key], ["person"])[stored.key], voter)
        offer = offers.take(connection, votes.voter_key(connection, voter, "person"), stored.key)
        earlier, current = (own.annotation, own.revision) if own else (Annotation(), 0)
        given = annotation.over(earlier) if annotation else earlier
        if annotation:
            _check(connection, stored, annotation)
        if own and given == earlier and (own.origin is None or stored.answers):
            return current
        if revision is not None and revision != current:
            raise ConflictError("This answer was changed in another tab or by an import. Reload to see that one.")
        now = time.time()
        suggested = own.suggested if own and own.suggested and not own.skipped else _as_offered(connection, offer)
        seconds = now - offer.time if offer else None
        vote = Vote(voter, _keeping_details(given, earlier), "person", now, suggested, seconds, annotation is None)
        votes.append(connection, [(stored.key, vote)])
        return current + 1


def _keeping_details(given: Annotation, earlier: Annotation) -> Annotation:
    """Spans that an edit leaves as they were keep the metadata that they were imported with."""
    details = {span: span.meta for span in earlier.spans or () if span.meta}
    if not details or given.spans is None:
        return given
    return replace(given, spans=tuple(replace(span, meta=span.meta or details.get(span)) for span in given.spans))
