"""Taking a person's answer."""

import time
from dataclasses import replace
from typing import cast

from sqlalchemy import Connection

from fusen.core import IMPORTED, Annotation, FusenError, InputError, Label, LabelKind, Vote
from fusen.formats.records import AnnotationJson, annotation_from_json
from fusen.project.tasks import is_blind, visible, vote_of
from fusen.project.workspace import Workspace
from fusen.store import labels, offers, state, votes
from fusen.store.documents import Stored
from fusen.text.pairs import FORWARD, Pairing


class ConflictError(FusenError):
    """An answer was changed elsewhere after it was read."""

    def __init__(self) -> None:
        super().__init__("This answer was changed elsewhere in the meantime. Reload to see it; yours was not saved.")


def checked_answer(connection: Connection, stored: Stored, annotation: Annotation) -> Annotation:
    """The annotation in the project's spelling of its labels."""
    spellings = labels.Spellings(connection)

    def spelt(kind: LabelKind, given: str) -> str:
        if name := given if (kind, given) in spellings.known else spellings.existing(kind, given):
            return name
        raise InputError(f"There is no {kind} label called {given!r}." if given else "A span has no label.")

    if not annotation.judged:
        raise InputError('An answer needs spans, relations or a label. Send "spans": [] for "nothing here".')
    annotation.check(stored.document.text)
    if len(annotation.classes or ()) > 1 and not state.get(connection, "multiple_classes"):
        raise InputError("This project takes one class per document.")
    annotation = annotation.relabelled(spelt)
    if annotation.relations:
        _check_ends(annotation, labels.all_labels(connection))
    return annotation


def _check_ends(annotation: Annotation, declared: list[Label]) -> None:
    relations = {label.name: label for label in declared if label.kind == "relation"}
    for head, tail, link in annotation.links():
        label = relations[link.label]
        if FORWARD + label.name not in Pairing((label,)).outcomes((head, tail)):
            ends = f"{label.head or 'any span'} to {label.tail or 'any span'}"
            raise InputError(f"{label.name} runs from {ends}, not from {head.label} to {tail.label}.")


def as_own(given: Annotation, earlier: Annotation) -> Annotation:
    """An answer completed from the earlier one. A suggestion's score and sources are not the person's to give,
    but a span that stays as it was keeps the metadata that it was imported with."""
    whole, details = given.over(earlier), {span: span.meta for span in earlier.spans or ()}
    spans = whole.spans and tuple(
        replace(each, score=None, sources=(), meta=each.meta or details.get(each)) for each in whole.spans
    )
    relations = whole.relations and tuple(replace(each, score=None) for each in whole.relations)
    return Annotation(spans, relations, whole.classes)


def _as_offered(connection: Connection, offer: offers.Offer | None) -> Annotation | None:
    if offer is None or offer.suggested is None:
        return None
    suggested, known = annotation_from_json(cast(AnnotationJson, offer.suggested)), labels.keys(connection)
    # A label may have been renamed or removed while the document was open.
    return suggested if all(used in known for used in suggested.labels() if used[1]) else None


def answer(workspace: Workspace, name: str, id: str, annotation: Annotation | None, revision: int | None) -> int:
    """Store an answer, or with None a skip, and give its revision. Sending the same answer again stores nothing.

    With `revision`, the one that the person saw, an answer that was changed since is not overwritten.
    """
    with workspace.database.write() as connection:
        stored = visible(connection, name, id)
        history = votes.history(connection, [stored.key])[stored.key]
        own, imported = vote_of(history, name), vote_of(history, IMPORTED)
        offer = offers.take(connection, votes.voter_key(connection, name, "person"), stored.key)
        earlier, current = (own.annotation, own.revision) if own else (Annotation(), 0)
        given = earlier
        if annotation:
            annotation = checked_answer(connection, stored, annotation)
            given = as_own(annotation, earlier.over(imported.annotation) if imported else earlier)
        if own and given == earlier and (earlier.judged or (own.skipped and not offer)):
            return current
        if revision is not None and revision != current and earlier.judged:
            raise ConflictError
        now = time.time()
        suggested = own.suggested if own and earlier.judged else _as_offered(connection, offer)
        blind = offer and offer.assigned and is_blind(connection, name, stored)
        meta = own.meta if own and earlier.judged else {"blind": True} if blind else None
        seconds = now - offer.time if offer and not offer.returned else None
        if annotation and imported and imported.current:  # the person has checked what the file said
            votes.retire(connection, stored.key, IMPORTED)
        votes.append(
            connection, [(stored.key, Vote(name, given, "person", now, suggested, seconds, not annotation, meta=meta))]
        )
        return current + 1
