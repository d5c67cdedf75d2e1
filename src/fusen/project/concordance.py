"""`project.concordance`: every place where some words occur in the open documents, to be judged together."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from fusen.core import Annotation, InputError, Span, without_overlaps
from fusen.core.labels import check_name
from fusen.encoder import EncoderError, is_prepared
from fusen.learn import Featurizer, ModelError
from fusen.project.answering import checked_answer
from fusen.project.mentions import VOTER, Verdicts, as_vote, verdicts_in
from fusen.project.planning import pool_of
from fusen.project.source_building import labelled_examples
from fusen.project.workspace import OWNER, Workspace
from fusen.sources.memory import Memory
from fusen.sources.noun_phrases import noun_phrases
from fusen.store import documents, search, votes
from fusen.store.documents import Stored
from fusen.text import TermMatcher, fold, tokenize
from fusen.text.sentences import passages

_EXAMPLES = 1000
_SEARCHED, _SHOWN = 200, 50
"""A page ends after so many documents, or once it has so many mentions."""
_MOST_PER_DOCUMENT = 200
_PASSAGE, _CONTEXT = 2000, 100


Mention = Mapping[str, Any]
"""A document's `id`, and the `start` and `end` of a place in it."""


class Concordance:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def recurring(self, limit: int = 40) -> list[dict[str, Any]]:
        """The labelled words and the noun phrases that are commonest in a sample of the open documents."""
        memory, sample = Memory(), pool_of(self._workspace, 0.5)
        for key, example in enumerate(labelled_examples(self._workspace, _EXAMPLES)):
            memory.learn(key, example.document.text, example.annotation.spans or (), ())
        counts: Counter[tuple[str, str]] = Counter()
        spellings: dict[str, str] = {}
        for stored, judged in zip(sample, self._judged(sample), strict=True):
            tokens = tokenize(stored.document.text, self._workspace.language)
            for span in without_overlaps([*memory.spans(tokens), *noun_phrases(tokens)]):
                if not any(map(span.overlaps, judged)):
                    words = tokens.text[span.start : span.end]
                    counts[spellings.setdefault(fold(words), words), span.label] += 1
        found = sorted((item for item in counts.items() if item[1] > 1), key=lambda item: (not item[0][1], -item[1]))
        return [{"words": words, "label": label or None, "count": count} for (words, label), count in found[:limit]]

    def find(self, words: str, after: int = 0) -> dict[str, Any]:
        """A page of the `mentions` that nobody has judged, each with the span that the `model` sees there.

        Words match whole tokens, in any case or width. For the next page, pass `after` back until it is None.
        """
        check_name(words, "The phrase")
        with self._workspace.database.read() as connection:
            found = search.search(connection, words, "open", None, after, _SEARCHED)
        matcher, mentions = TermMatcher([fold(words.strip())]), []
        for stored, judged in zip(found, self._judged(found), strict=True):
            places = (span for span in self._places(matcher, stored) if not any(map(span.overlaps, judged)))
            mentions += [self._shown(stored, span) for span in islice(places, _MOST_PER_DOCUMENT)]
            if len(mentions) >= _SHOWN:
                return {"mentions": mentions, "after": stored.key}
        return {"mentions": mentions, "after": found[-1].key if len(found) == _SEARCHED else None}

    def judge(
        self, label: str, accepted: Iterable[Mention], rejected: Iterable[Mention] = (), voter: str = OWNER
    ) -> int:
        """Say that mentions have a label, or have not: all or nothing. Gives the number of documents."""
        said: defaultdict[str, Verdicts] = defaultdict(dict)
        for verdict, mentions in ((True, accepted), (False, rejected)):
            for mention in mentions:
                said[mention["id"]][Span(mention["start"], mention["end"], label)] = verdict
        with self._workspace.database.write() as connection:
            for id, verdicts in said.items():
                stored = documents.by_id(connection, id)
                if stored.gold:
                    raise InputError(f"{id} is a gold document, which only measures.")
                spelt = checked_answer(connection, stored, Annotation(tuple(verdicts))).spans or ()
                cast = votes.current(connection, [stored.key], ["rule"], [VOTER])[stored.key]
                whole = verdicts_in(cast) | dict(zip(spelt, verdicts.values(), strict=True))
                votes.append(connection, [(stored.key, as_vote(whole, voter))])
        return len(said)

    def _judged(self, found: Sequence[Stored]) -> list[list[Span]]:
        with self._workspace.database.read() as connection:
            cast = votes.current(connection, [each.key for each in found], ["rule"], [VOTER])
        return [list(verdicts_in(cast[each.key])) for each in found]

    def _places(self, matcher: TermMatcher, stored: Stored) -> Iterator[Span]:
        for offset, passage in passages(stored.document.text, _PASSAGE):
            if matcher.terms[0] in fold(passage):
                found = matcher.find(tokenize(passage, self._workspace.language))
                yield from without_overlaps(Span(offset + start, offset + end, "") for start, end, _ in found)

    def _shown(self, stored: Stored, span: Span) -> dict[str, Any]:
        text = stored.document.text
        before, after = text[max(0, span.start - _CONTEXT) : span.start], text[span.end : span.end + _CONTEXT]
        words = text[span.start : span.end]
        line = {"id": stored.document.id, "start": span.start, "end": span.end}
        return line | {"before": before, "words": words, "after": after, "model": self._opinion(before, words, after)}

    def _opinion(self, before: str, words: str, after: str) -> dict[str, Any] | None:
        """The model's span over the words, and whether it is `exact`ly those. The view works without a model too."""
        with suppress(ModelError, EncoderError):
            _, model = self._workspace.models.current() or (0, None)
            if model and model.tagger and (model.encoder is None or is_prepared(model.encoder)):
                line, place = before + words + after, (len(before), len(before + words))
                for span in model.tagger.spans(Featurizer(model.language, model.open_encoder())([line])[0]):
                    if span.overlaps(Span(*place, "")):
                        seen = {"words": line[span.start : span.end], "label": span.label, "score": span.score}
                        return seen | {"exact": (span.start, span.end) == place}
        return None
