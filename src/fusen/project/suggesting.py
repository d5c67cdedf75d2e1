"""What to suggest for a document."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from fusen.consensus import majority, settle
from fusen.core import Annotation, FusenError, Span, Vote, without_overlaps
from fusen.core.batches import batches
from fusen.encoder import EncoderError, is_prepared
from fusen.learn import Features, Model, ModelError
from fusen.project.mentions import respecting
from fusen.project.snapshot import pairing_of
from fusen.project.workspace import Workspace
from fusen.sources.memory import Memory
from fusen.sources.noun_phrases import FrequentPhrases
from fusen.store import documents, labels, masking, state, votes
from fusen.store.bulk import BATCH
from fusen.store.documents import Stored
from fusen.text import Tokens, tokenize
from fusen.text.pairs import Pair, Pairing

if TYPE_CHECKING:
    from fusen.project.masking import Masking

MODEL = "model"
_PHRASE_SAMPLE = 2000
_PHRASE_CHARACTERS = 100_000
_MOST_PAIRS = 500


def merge(proposals: Sequence[Span]) -> list[Span]:
    """One suggestion per place. Those that agree add up; of rivals the likelier wins, and a typed one always."""
    agreed: dict[Span, Span] = {}
    for span in proposals:
        if other := agreed.get(span):
            score = 1 - (1 - (span.score or 0)) * (1 - (other.score or 0))
            span = replace(
                span, score=round(score, 4) or None, sources=tuple(dict.fromkeys(other.sources + span.sources))
            )
        agreed[span] = span
    # The model has read the context, which a term that was only looked up has not: 東京 within 東京大学.
    return without_overlaps(
        sorted(agreed.values(), key=lambda span: (not span.label, -(span.score or 0) - 0.4 * (MODEL in span.sources)))
    )


def _from_rules(cast: Sequence[Vote], with_consensus: bool) -> tuple[Annotation, list[Span]]:
    """What the rules come to, and their other spans, which are worth a look but not worth accepting unseen."""
    weak = [vote for vote in cast if vote.kind == "rule"]
    marked = [replace(span, sources=(vote.voter,)) for vote in weak for span in vote.annotation.spans or ()]
    derived = next((vote for vote in cast if vote.kind == "consensus" and with_consensus), None)
    if derived and all(vote.time <= derived.time for vote in weak):
        return derived.annotation, [replace(span, label="", score=None) for span in marked]
    typed = merge([replace(span, score=span.score or 0.5) for span in sorted(marked, key=lambda span: -span.length)])
    others = majority([vote.annotation for vote in weak]) if weak else Annotation()
    return replace(Annotation.linking(tuple(typed), others.links() or None), classes=others.classes), []


class Suggester:
    """Keeps the dictionary of labelled spans and the phrase counts in step with the database."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._lock = threading.Lock()
        self._changes: dict[str, int] = {}
        self._memory, self._last_vote = Memory(), 0
        self._phrases = FrequentPhrases([])
        self._labels: set[tuple[str, str]] = set()
        self._pairing = Pairing(())
        self._warmed = -1
        self._masks: Masking | None = None

    def warm(self) -> None:
        """Load whatever is new now, so that the next request does not have to."""
        self._catch_up()
        if self._warmed != (version := self._workspace.models.version()):
            self._warmed = version
            if read := self._read("Fusen"):
                read[0].annotate([read[1]])
            if self._masks:
                with suppress(FusenError):  # it is raised again for the person who asks for a document
                    self._masks.suggest("Fusen")

    def suggest(
        self, stored: Stored, cast: Sequence[Vote], answer: Annotation, offered: Annotation, others: Sequence[Vote]
    ) -> tuple[Tokens, Annotation, list[tuple[Pair, list[str]]]]:
        """The tokens, suggestions for the kinds that `answer` leaves open, and the candidate pairs.

        `offered` is suggested as it is. Once `others` have answered, the model and the dictionary have learnt their
        answer, and would give it away; the person then gets what the first of them was offered.
        """
        self._catch_up()
        text = stored.document.text
        read = None if others else self._read(text)
        tokens = read[1].tokens if read else tokenize(text, self._workspace.language)
        if offered.spans:
            offered = replace(offered, spans=tuple(replace(span, sources=("imported",)) for span in offered.spans))
        offered = offered.over(next((vote.suggested for vote in others if vote.suggested), Annotation()))
        ruled, hints = _from_rules(cast, with_consensus=not others)
        spans = offered.spans if answer.spans is None else answer.spans
        if spans is None:
            spans = respecting(cast, self._spans(tokens, read, [*(ruled.spans or ()), *hints], learnt=not others))
        if self._masks and answer.spans is None:
            spans = self._masks.suggest(text, spans)
        typed = tuple(span for span in spans if span.label)
        guess = (
            read[0].annotate([read[1]], [typed])[0] if read and (read[0].relations or read[0].classes) else Annotation()
        )
        related = next((each for each in (offered, guess, ruled) if each.relations is not None), None)
        classed = next((each for each in (offered, guess, ruled) if each.classes is not None), Annotation())
        links = [link for link in related.links() if ("relation", link[2].label) in self._labels] if related else None
        suggestions = Annotation.linking(spans, links if answer.relations is None else None)
        if answer.spans is not None and not suggestions.relations:
            suggestions = Annotation()
        if answer.classes is None and classed.classes is not None:
            classes = tuple(name for name in classed.classes if ("class", name) in self._labels)
            suggestions = replace(suggestions, classes=classes, class_score=classed.class_score)
        pairs = self._pairing.pairs(text, typed)[:_MOST_PAIRS]
        return tokens, suggestions, [(pair, self._pairing.outcomes(pair)) for pair in pairs]

    def _spans(
        self, tokens: Tokens, read: tuple[Model, Features] | None, ruled: list[Span], learnt: bool
    ) -> tuple[Span, ...]:
        if not any(kind == "span" for kind, _ in self._labels):
            return ()
        predicted = read[0].tagger.spans(read[1]) if read and read[0].tagger else []
        proposals = [*(replace(span, sources=(MODEL,)) for span in predicted), *ruled]
        with self._lock:
            proposals += self._memory.spans(tokens) if learnt else []
            hints = self._phrases.spans(tokens)
            proposals += [span for span in hints if not self._memory.distrusts(tokens.text[span.start : span.end])]
        return tuple(merge([span for span in proposals if not span.label or ("span", span.label) in self._labels]))

    def _read(self, text: str) -> tuple[Model, Features] | None:
        """Labelling goes on without the model while that, or its encoder, is not to be had."""
        with suppress(ModelError, EncoderError):
            _, model = self._workspace.models.current() or (0, None)
            if model and (model.encoder is None or is_prepared(model.encoder)):
                return model, self._workspace.features([text], model.open_encoder())[0]
        return None

    def _catch_up(self) -> None:
        with self._lock, self._workspace.database.read() as connection:
            changes = state.changes(connection)
            changed = {name for name, count in changes.items() if self._changes.get(name) != count}
            if "labels" in changed:
                self._labels, self._pairing = set(labels.keys(connection)), pairing_of(connection)
                self._memory, self._last_vote = Memory(), 0
                if masking.settings(connection):
                    from fusen.project.masking import Masking

                    self._masks = Masking(self._workspace)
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
            cast = votes.current(connection, batch, kinds)
            for stored in documents.by_keys(connection, batch):
                answers = (
                    [] if stored.gold else [vote for vote in cast[stored.key] if vote.annotation.spans is not None]
                )
                suggested = [span for vote in answers if vote.suggested for span in vote.suggested.spans or ()]
                self._memory.learn(stored.key, stored.document.text, settle(answers).spans or (), suggested)
