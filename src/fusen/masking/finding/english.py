"""People, organisations, places and addresses in Latin letters: a pretrained model, and rules where it is weak."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import regex

from fusen.core import Span
from fusen.masking.finding.casing import Casing
from fusen.masking.finding.english_addresses import addresses, addresses_around
from fusen.masking.finding.english_rules import EPONYM, with_rules
from fusen.masking.finding.patterns import END, GUESS, LATIN, SHAPED, START
from fusen.masking.finding.uniting import joined, unite
from fusen.masking.finding.vocabulary import listed, words
from fusen.sources.pretrained import TokenClassifier
from fusen.text.sentences import sentence_starts

MODEL = "dslim/distilbert-NER"
_HANDICAPS = {"O": 2.0, "B-MISC": 1.0, "I-MISC": 1.0}  # a miss costs more than a false find
_SURE = 0.97
_KINDS = {"PER": "PERSON", "ORG": "ORG", "LOC": "PLACE"}

_LETTERS = regex.compile(rf"[{LATIN}]{{2}}")
_LATIN_RUN = regex.compile(rf"[{LATIN}\d][{LATIN}\d\p{{P}}\p{{Sc}}+ --[、。「」『』【】・]]*", regex.V1)
_CAPITALISED = regex.compile(rf"{START}\p{{Lu}}[{LATIN}']++")
_PROPER_WORD = regex.compile(r"(?m)(?<=[a-z,] )\p{Lu}\p{Ll}{3,}(?![\w@:]|\.\w)|(?<=^\W{0,4})\p{Lu}\p{Ll}{3,}(?=\r?\n)")
_WORDS_BEFORE = regex.compile(r"(?r)(?:(?<!\S)\S{1,24} ){0,4}\S{0,4}")
_WORDS_AFTER = regex.compile(r"\S{0,4}(?: \S{1,24}(?!\S)){0,3}")
_TRIMMED = regex.compile(rf"(?:\W|(?i:{listed('en', 'titles')}){END}|\p{{Ll}}+ (?=\p{{Lu}}))*+(?P<name>\w.*\w)")
_WITHIN_NAME = regex.compile(r"[ -]?| & |(?<=\b\p{L}{1,2})\. ?")
_LEADS_TO_NAME = regex.compile(r"(?i)(?<=\b(?:at|for|from|with|of|by|to|joined) |\n\W{0,4})")

Passage = tuple[int, str]


class English:
    def __init__(self) -> None:
        self._model = TokenClassifier(MODEL)
        self._casing = Casing(self._model.rank)

    def find_all(self, texts: Sequence[str], settled: Sequence[list[Span]], wants_addresses: bool) -> list[list[Span]]:
        """What is `settled` will be masked whatever it is, so the model need not read it."""
        cased = {at: self._casing.restore(text) for at, text in enumerate(texts) if _LETTERS.search(text)}
        found = [list(addresses(cased[at])) if wants_addresses and at in cased else [] for at in range(len(texts))]
        passages = {at: list(self._passages(text, [*settled[at], *found[at]])) for at, text in cased.items()}
        distinct = list({passage: None for each in passages.values() for _, passage in each})
        entities = dict(zip(distinct, self._model.entities(distinct, _HANDICAPS), strict=True))
        for at, text in cased.items():
            guessed = joined(text, self._guesses(texts[at], passages[at], entities), _WITHIN_NAME)
            named = list(with_rules(guessed, texts[at], text, self._casing))
            named += self._unheard_of(texts[at])
            found[at] += [*named, *addresses_around(text, [span for span in named if span.label == "PLACE"])]
        return found

    def _passages(self, text: str, settled: list[Span]) -> Iterator[Passage]:
        """The model takes most of the time, so it reads only a few words on each side of a possible name."""
        is_settled = bytearray(len(text))
        for span in unite(settled):
            is_settled[span.start : span.end] = b"\1" * span.length
        for run in _LATIN_RUN.finditer(text):
            for first, last in pairwise(run.start() + start for start in (*sentence_starts(run[0]), len(run[0]))):
                stretches = (
                    (_WORDS_BEFORE.match(text, first, word.start()), _WORDS_AFTER.match(text, word.end(), last))
                    for word in _CAPITALISED.finditer(text, first, last)
                    if not is_settled[word.start()] and self._may_be_proper(word[0], word.start() == first)
                )
                for stretch in unite(Span(before.start(), after.end(), "") for before, after in stretches):
                    yield stretch.start, text[stretch.start : stretch.end]

    def _may_be_proper(self, word: str, opens_sentence: bool) -> bool:
        is_strange_acronym = word.isupper() and len(word) <= 4 and self._model.rank(word) is None
        if is_strange_acronym or any(word.lower() in words("en", name) for name in ("function", "everyday", "titles")):
            return False
        return not (opens_sentence and self._casing.is_everyday(word))

    def _unheard_of(self, as_typed: str) -> Iterator[Span]:
        """A word that is written with a capital and is in no dictionary names something, whatever the model says."""
        for word in _PROPER_WORD.finditer(as_typed):
            is_known = self._model.rank(word[0]) is not None or self._casing.is_everyday(word[0])
            if not is_known and not EPONYM.match(as_typed, word.end()):
                yield Span(word.start(), word.end(), "ORG", GUESS / 2)

    def _guesses(
        self, as_typed: str, passages: list[Passage], entities: Mapping[str, Sequence[Span]]
    ) -> Iterator[Span]:
        for offset, passage in passages:
            for entity in entities[passage]:
                if entity.label in _KINDS and (trimmed := _TRIMMED.match(passage, entity.start, entity.end)):
                    span = Span(offset + trimmed.start("name"), offset + trimmed.end(), _KINDS[entity.label], SHAPED)
                    if self._is_credible(as_typed, span, is_sure=(entity.score or 0) > _SURE):
                        yield span

    def _is_credible(self, as_typed: str, span: Span, is_sure: bool) -> bool:
        """The model takes title case, and any unknown word that was given a capital, for an organisation."""
        name, is_led = as_typed[span.start : span.end], bool(_LEADS_TO_NAME.match(as_typed, span.start))
        if len(name) == 2 and name.isupper():
            return name in ("UK", "US", "NY", "LA", "DC")
        if len(name) <= 4 and name.isupper() and span.label != "PERSON":
            return is_sure or any(self._model.rank(form) is not None for form in (name, name.title()))
        if self._casing.is_everyday(name):
            return " " in name and (is_sure or is_led)
        return span.label != "ORG" or not name.islower() or is_led or self._model.rank(name.title()) is not None
