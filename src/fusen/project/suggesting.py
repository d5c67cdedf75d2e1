"""What to suggest for a document."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from sqlalchemy import Connection

from fusen.consensus import settle
from fusen.core import Annotation, Span, Vote, without_overlaps
from fusen.core.batches import batches
from fusen.encoder import EncoderError, is_prepared
from fusen.learn import ModelError
from fusen.project.reading import with_votes
from fusen.project.workspace import Workspace
from fusen.sources.memory import Memory
from fusen.sources.noun_phrases import FrequentPhrases
from fusen.store import documents, labels, state, votes
from fusen.store.bulk import BATCH
from fusen.text import Tokens, tokenize

MODEL = "model"
_PHRASE_SAMPLE = 2000
_PHRASE_CHARACTERS = 100_000


def merge(proposals: Sequence[Span]) -> list[Span]:
    """One suggestion per place. Those that agree add up; of rivals the likelier wins, and a typed one always."""
    agreed: dict[Span, Span] = {}
    for span in proposals:
        if other := agreed.get(span):
            score = 1 - (1 - (span.score or 0)) * (1 - (other.score or 0)) if span.label else None
            span = replace(span, score=score and round(score, 4), sources=other.sources + span.sources)
        agreed[span] = span
    # The model has read the context, which a term that was only looked up has not: 東京 within 東京大学.
    ranked = sorted(
        agreed.values(), key=lambda span: (not span.label, -(span.score or 0) - 0.4 * (MODEL in span.sources))
    )
    return without_overlaps(ranked)


class Suggester:
    """Keeps the dictionary of labelled spans and the phrase counts in step with the database."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._lock = threading.Lock()
        self._changes: dict[str, int] = {}
        self._memory, self._last_vote = Memory(), 0
        self._phrases = FrequentPhrases([])
        self._labels: set[tuple[str, str]] = set()
        self._warmed = -1

    def warm(self) -> None:
        """Load whatever is new now, so that the next request does not have to."""
        self._catch_up()
        if self._warmed != (version := self._workspace.models.version()):
            self._warmed = version
            self._predict("Fusen")

    def suggest(self, text: str, cast: Sequence[Vote]) -> tuple[Tokens, Annotation]:
        self._catch_up()
        tokens, predicted = self._predict(text)
        proposals = [replace(span, sources=(MODEL,)) for span in predicted.spans or ()]
        with self._lock:
            proposals += self._memory.spans(tokens)
            hints = [
                span for span in self._phrases.spans(tokens) if not self._memory.distrusts(text[span.start : span.end])
            ]
        known = [span for span in proposals if ("span", span.label) in self._labels]
        return tokens, Annotation(tuple(merge(known + hints)))

    def _predict(self, text: str) -> tuple[Tokens, Annotation]:
        """Labelling goes on without the model while that, or its encoder, is not to be had."""
        with suppress(ModelError, EncoderError):
            _, model = self._workspace.models.current() or (0, None)
            if model and (model.encoder is None or is_prepared(model.encoder)):
                [features] = self._workspace.features([text], model.open_encoder())
                return features.tokens, model.annotate(features)
        return tokenize(text, self._workspace.language), Annotation()

    def _catch_up(self) -> None:
        with self._lock, self._workspace.database.read() as connection:
            changes = state.changes(connection)
            changed = {name for name, count in changes.items() if self._changes.get(name) != count}
            if "labels" in changed:
                self._labels = set(labels.keys(connection))
                self._memory, self._last_vote = Memory(), 0
            if changed & {"labels", "votes"}:
                self._learn(connection)
            if "documents" in changed:
                texts = (
                    each.document.text[:_PHRASE_CHARACTERS] for each in documents.sample(connection, _PHRASE_SAMPLE)
                )
                sample = next(batches(texts, _PHRASE_CHARACTERS, len), [])
                self._phrases = FrequentPhrases(tokenize(text, self._workspace.language) for text in sample)
            self._changes = changes

    def _learn(self, connection: Connection) -> None:
        kinds = (*labels.HUMAN, "gold")
        keys, self._last_vote = votes.changed_since(connection, self._last_vote, kinds)
        for batch in batches(keys, BATCH):
            for stored, cast in with_votes(connection, documents.KEY.in_(batch), kinds=kinds):
                answers = [] if stored.gold else [vote for vote in cast if vote.annotation.spans is not None]
                suggested = [span for vote in answers if vote.suggested for span in vote.suggested.spans or ()]
                self._memory.learn(stored.key, stored.document.text, settle(answers).spans or (), suggested)
