"""`project.review`: comparing answers, deciding, commenting and undoing."""

import time
from dataclasses import asdict, replace
from typing import Any

from sqlalchemy import Connection

from fusen.consensus import settle
from fusen.core import Annotation, InputError, NotFoundError, Record, Vote
from fusen.formats.records import annotation_to_json, record_to_json
from fusen.project.answering import ConflictError, as_own, checked_answer
from fusen.project.tasks import visible, vote_of
from fusen.project.workspace import OWNER, Workspace
from fusen.store import accounts, comments, documents, offers, review_queues, state, votes
from fusen.text import tokenize

LIKELY_ERRORS = "errors"
QUEUES = (*review_queues.QUEUES, LIKELY_ERRORS)
_COMMENT_CHARACTERS = 5000


def _suspects(connection: Connection) -> dict[str, Any]:
    return {each["id"]: each for each in state.get(connection, "result label_errors", [])}


def _change_to_json(vote: Vote) -> dict[str, Any]:
    about = {
        "voter": vote.voter,
        "kind": vote.kind,
        "revision": vote.revision,
        "time": vote.time,
        "current": vote.current,
    }
    author = (vote.meta or {}).get("changed_by", vote.voter) if vote.origin is None else vote.voter
    return about | {
        "author": author,
        "origin": vote.origin,
        "skipped": vote.skipped,
        **annotation_to_json(vote.annotation),
    }


class Review:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._database = workspace, workspace.database

    def queue(self, name: str = "disputed", limit: int = 100) -> list[str]:
        """The ids of the documents that wait in one of QUEUES, most urgent first."""
        if name not in QUEUES:
            raise InputError(f"There is no queue called {name!r}. Use one of: {', '.join(QUEUES)}.")
        with self._database.read() as connection:
            if name == LIKELY_ERRORS:
                found = review_queues.still_waiting(connection, list(_suspects(connection)))
            else:
                found = review_queues.waiting(connection, name, limit)
        return [each.document.id for each in found[:limit]]

    def open(self, id: str) -> dict[str, Any]:
        """The record with its consensus, and every answer, change and comment."""
        with self._database.read() as connection:
            stored = documents.by_id(connection, id)
            history = votes.history(connection, [stored.key])[stored.key]
            said, suspect = comments.on(connection, stored.key), _suspects(connection).get(id)
            members = {OWNER, *(each.name for each in accounts.all_accounts(connection))}
        cast = [vote for vote in history if vote.current]
        tokens = tokenize(stored.document.text, self._workspace.language)
        answers = [vote for vote in cast if vote.kind == "person" and vote.annotation.judged]
        return record_to_json(Record(stored.document, settle(cast), gold=stored.gold)) | {
            "tokens": list(zip(tokens.starts, tokens.ends, strict=True)),
            "answers": [_change_to_json(vote) | {"member": vote.voter in members} for vote in answers],
            "predicted": suspect and suspect["predicted"],
            "history": [_change_to_json(vote) for vote in history if vote.kind not in ("rule", "consensus")],
            "comments": list(map(asdict, said)),
            "revision": sum(vote.kind == "reviewer" for vote in history),
        }

    def decide(self, id: str, annotation: Annotation, reviewer: str = OWNER, revision: int | None = None) -> int:
        """Store the labels that stand, whatever anyone answers; on a gold document, correct the gold."""
        with self._database.write() as connection:
            stored = documents.by_id(connection, id)
            annotation = checked_answer(connection, stored, annotation)
            history = votes.history(connection, [stored.key])[stored.key]
            reviews = [vote for vote in history if vote.kind == "reviewer"]
            given = as_own(annotation, settle([vote for vote in history if vote.current]))
            if reviews and (reviews[-1].voter, reviews[-1].annotation) == (reviewer, given):
                return len(reviews)
            if revision is not None and revision != len(reviews):
                raise ConflictError
            new = [Vote(reviewer, given, "reviewer", time.time())]
            new += [replace(new[0], voter="gold", kind="gold", meta={"changed_by": reviewer})] if stored.gold else []
            votes.append(connection, [(stored.key, vote) for vote in new])
            return len(reviews) + 1

    def undo(self, id: str, voter: str, kind: str = "reviewer", reviewer: str = OWNER) -> None:
        """Take back a voter's last change to a document. That is a change too, and can be undone in turn."""
        with self._database.write() as connection:
            stored = documents.by_id(connection, id)
            history = votes.history(connection, [stored.key])[stored.key]
            own = [each for each in history if (each.voter, each.kind) == (voter, kind)]
            gold = [each for each in history if each.kind == "gold"]
            if not own or kind in ("rule", "consensus") or (kind == "gold" and len(own) < 2):
                raise NotFoundError(f"{voter} has made no change to this document that can be undone.")
            # A decision on a gold document corrected the gold too.
            for changes in [own, gold] if kind == "reviewer" and gold[1:] and gold[-1].origin is None else [own]:
                restored = changes[-2].annotation if changes[1:] else Annotation()
                vote = Vote(changes[-1].voter, restored, changes[-1].kind, time.time(), meta={"changed_by": reviewer})
                votes.append(connection, [(stored.key, vote)])

    def comment(self, id: str, text: str, author: str = OWNER, send_back_to: str | None = None) -> None:
        """Comment on a document. The person that it is sent back to gets it next, with the comment."""
        if len(text) > _COMMENT_CHARACTERS or not (text.strip() or send_back_to):
            raise InputError(f"A comment has 1 to {_COMMENT_CHARACTERS:,} characters.")
        with self._database.write() as connection:
            stored = visible(connection, author, id)
            if send_back_to:
                if not vote_of(votes.current(connection, [stored.key])[stored.key], send_back_to):
                    raise InputError(f"{send_back_to} has not answered this document.")
                voter = votes.voter_key(connection, send_back_to, "person")
                offers.put(connection, voter, stored.key, offers.Offer(time.time(), assigned=True, returned=True))
            comments.add(connection, stored.key, author, send_back_to, text.strip())
