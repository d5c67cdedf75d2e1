"""People, organisations, places and addresses in Latin letters: a pretrained model, and rules where it is weak."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import regex
from babel import Locale

from fusen.core import Span
from fusen.masking.finding.casing import MODAL_NAMES, Casing
from fusen.masking.finding.english_addresses import addresses, addresses_around
from fusen.masking.finding.names import NAME_WORD, NOT_A_NAME
from fusen.masking.finding.patterns import END, GUESS, LATIN, SHAPED, START, Pattern
from fusen.masking.finding.uniting import joined, unite
from fusen.masking.finding.vocabulary import any_of, listed, words
from fusen.sources.pretrained import TokenClassifier
from fusen.text.sentences import sentence_starts

MODEL = "dslim/distilbert-NER"
_HANDICAPS = {"O": 2.0, "B-MISC": 1.0, "I-MISC": 1.0}  # a miss costs more than a false find
_SURE = 0.97
_KINDS = {"PER": "PERSON", "ORG": "ORG", "LOC": "PLACE"}

_PASSAGE = regex.compile(rf"[{LATIN}\d][{LATIN}\d\p{{P}}\p{{Sc}}+ --[、。「」『』【】・]]*", regex.V1)
_CAPITALISED = regex.compile(rf"{START}\p{{Lu}}[{LATIN}']++")
_LEAD, _TRAIL = (
    regex.compile(r"(?r)(?:(?<!\S)\S{1,24} ){0,4}\S{0,4}"),
    regex.compile(r"\S{0,4}(?: \S{1,24}(?!\S)){0,3}"),
)
_WORD = regex.compile(rf"[{LATIN}]+")

_PROPER = rf"{NOT_A_NAME}(?=\p{{Lu}})(?:\p{{Lu}}\.(?= ?\p{{Lu}})|{NAME_WORD})(?![@\d])"
_MORE = rf"(?:(?: (?:{listed('en', 'particles')} ){{0,2}}|(?<=\.)){_PROPER}){{0,3}}"
_NAME = rf"(?P<value>{_PROPER}{_MORE})"
_ANY_CASE = rf"(?P<value>{NOT_A_NAME}{NAME_WORD}(?: {listed('en', 'ordinary_names')}{END})?{_MORE})"
_PLACES = words("en", "places") | {name.lower() for name in Locale("en").territories.values() if " " in name}
_CERTAIN = [
    Pattern("PERSON", rf"{START}(?i:{listed('en', 'titles')})\.? {_NAME}"),
    Pattern("PERSON", rf"{START}(?i:mrs?\.?|ms\.|dr\.) {_ANY_CASE}"),
    Pattern(
        "PERSON",
        rf"(?i:\b(?:my|his|her|first|last|full|maiden|family|given|'s) (?:sur)?name(?: is|'s| was|\?)) {_ANY_CASE}",
    ),
    Pattern(
        "PERSON",
        rf"(?i:\b(?:calls? me|named (?:him|her)|{listed('en', 'relatives')},?(?: (?:is|was) called)?)) {_NAME}",
    ),
    Pattern(
        "PERSON",
        rf"(?i:\b(?:regards|sincerely|cheers|thanks|thank you|best|yours truly|wishes)),?\s{{0,3}}\n\s{{0,3}}{_NAME}(?=\r?\n|$)",
    ),
    Pattern(
        "ORG",
        rf"{START}(?:{_PROPER},? (?:& |and )?){{1,4}}(?=\p{{Lu}}|inc|ltd|llc)(?i:{listed('en', 'company_endings')}){END}",
    ),
    Pattern("ORG", rf"(?i:\b(?:work(?:s|ed|ing)? (?:for|at)|employed (?:by|at))) {_NAME}"),
    Pattern("PERSON", rf"(?<![{LATIN}\d_@./-])(?=\p{{Lu}})(?i:{listed('en', 'given_names')}){END}(?![_@]|\.\w)", GUESS),
    Pattern("PLACE", rf"{START}(?i:{any_of(_PLACES)}){END}"),
    Pattern("NATIONALITY", rf"{START}(?=\p{{Lu}})(?i:{listed('en', 'nationalities')}){END}"),
]
# These places hold other words as well, so a find needs a word that is not everyday English.
_LIKELY = [
    Pattern(
        "PERSON",
        rf"(?i:\b(?:hi|hello|hey|dear|thanks|thank you|this is|it'?s|i'm|i am|(?:speak|spoke|talk|talked) (?:to|with)|ask for|said|cc)),? {_NAME}",
        GUESS,
    ),
    Pattern("PERSON", rf"(?m)(?:^|\] ?|^<|\d:\d\d )(?P<value>{_PROPER}{_MORE})(?=[:>] ?\S| \(\d)", GUESS),
    Pattern("PERSON", rf"{START}(?P<value>{_PROPER})'s (?!\p{{Lu}})", GUESS),
    Pattern(
        "PLACE",
        rf"(?i:\b(?:(?:live[sd]?|living|based|born|grew up|am|'m) in|(?:originally|moved here|am|'m) from|(?:moved|flew|travell?ing) to)) {_NAME}",
        GUESS,
    ),
]
_REST_OF_NAME = regex.compile(rf"(?:-{NAME_WORD})?(?:\.(?<=\b\p{{Lu}}\.))?(?: \p{{L}}\.?(?= \p{{Lu}}))?{_MORE}")
_INITIALS_BEFORE = regex.compile(rf"(?r){START}(?:\p{{Lu}}\. ?){{1,3}}")
_WORD_BEFORE = regex.compile(rf"(?r){START}(?P<word>{NAME_WORD})(?: \p{{L}}\.?)?[ -]")
_WORD_AFTER = regex.compile(rf" (?P<word>{NAME_WORD})")
_WITHIN_NAME = regex.compile(r"[ -]?| & |(?<=\b\p{L}{1,2})\. ?")
_LEADS_TO_NAME = regex.compile(r"(?i)(?<=\b(?:at|for|from|with|of|by|to|joined) |\n\W{0,4})")
_EPONYM = regex.compile(r"(?i)(?:'s)? (?:disease|syndrome|lymphoma|palsy|sign|score|scale|catheter|cyst|fracture)\b")
_TRIMMED = regex.compile(rf"(?:\W|(?i:{listed('en', 'titles')}){END}|\p{{Ll}}+ (?=\p{{Lu}}))*+(?P<value>\w.*\w)")


class English:
    def __init__(self) -> None:
        self._model = TokenClassifier(MODEL)
        self._casing = Casing(self._model.rank)

    def find_all(self, texts: Sequence[str], settled: Sequence[list[Span]], wants_addresses: bool) -> list[list[Span]]:
        """What is `settled` will be masked whatever it is, so the model need not read it."""
        typed, texts = texts, [self._casing.restore(text) for text in texts]
        found = [list(addresses(text)) if wants_addresses and _WORD.search(text) else [] for text in texts]
        passages = [list(self._passages(text, [*a, *b])) for text, a, b in zip(texts, settled, found, strict=True)]
        distinct = list({passage: None for each in passages for _, passage in each})
        entities = dict(zip(distinct, self._model.entities(distinct, _HANDICAPS), strict=True))
        for as_typed, text, spans, each in zip(typed, texts, found, passages, strict=True):
            guessed = [
                Span(offset + name.start("value"), offset + name.end(), _KINDS[entity.label], entity.score)
                for offset, passage in each
                for entity in entities[passage]
                if entity.label in _KINDS and (name := _TRIMMED.match(passage, entity.start, entity.end))
            ]
            guessed = [span for span in guessed if self._is_credible(as_typed, span)]
            spans += self._with_rules(as_typed, text, guessed) if _WORD.search(text) else ()
        return found

    def _passages(self, text: str, settled: list[Span]) -> Iterator[tuple[int, str]]:
        """The model takes most of the time, so it reads only the few words on each side of a possible name."""
        is_settled = bytearray(len(text))
        for span in unite(settled):
            is_settled[span.start : span.end] = b"\1" * span.length
        for run in _PASSAGE.finditer(text):
            edges = [run.start() + start for start in (*sentence_starts(run[0]), len(run[0]))]
            for first, last in pairwise(edges):
                for around in unite(
                    Span(_LEAD.match(text, first, word.start()).start(), _TRAIL.match(text, word.end(), last).end(), "")
                    for word in _CAPITALISED.finditer(text, first, last)
                    if not is_settled[word.start()] and self._may_be_proper(word[0].lower(), word.start() == first)
                ):
                    yield around.start, text[around.start : around.end]

    def _may_be_proper(self, word: str, opens_sentence: bool) -> bool:
        if word in words("en", "function") or word in words("en", "everyday") or word in words("en", "titles"):
            return False
        return not opens_sentence or word in words("en", "ordinary_names") or not self._casing.is_ordinary(word)

    def _is_everyday(self, phrase: str) -> bool:
        return all(
            self._casing.is_ordinary(word) and word not in words("en", "ordinary_names")
            for word in _WORD.findall(phrase.lower())
        )

    def _is_credible(self, as_typed: str, span: Span) -> bool:
        """The model takes title case, and any unknown word that was given a capital, for an organisation."""
        name, is_sure = as_typed[span.start : span.end], (span.score or 0) > _SURE
        is_led = bool(_LEADS_TO_NAME.match(as_typed, span.start))
        if self._is_everyday(name):
            return " " in name and (is_sure or is_led)
        return span.label != "ORG" or not name.islower() or is_led or bool(self._model.rank(name.title()))

    def _with_rules(self, as_typed: str, text: str, spans: list[Span]) -> Iterator[Span]:
        spans = joined(text, [replace(span, score=SHAPED) for span in spans], _WITHIN_NAME)
        spans += [span for pattern in _CERTAIN for span in pattern.find(text)]
        likely = (span for pattern in _LIKELY for span in pattern.find(text))
        spans += [span for span in likely if not self._is_everyday(text[span.start : span.end])]
        for span in spans:
            if _EPONYM.match(text, span.end):
                continue
            is_lower = as_typed[span.start : span.end].islower()
            yield self._whole_name(text, span, is_lower) if span.label == "PERSON" else span
        yield from addresses_around(text, [span for span in spans if span.label == "PLACE"])

    def _whole_name(self, text: str, span: Span, is_lower: bool) -> Span:
        """The model often stops at an initial, or takes one word of an unfamiliar name."""
        start, end = span.start, _REST_OF_NAME.match(text, span.end).end()
        if initials := _INITIALS_BEFORE.match(text, max(0, start - 12), start):
            start = initials.start()
        if (before := _WORD_BEFORE.match(text, max(0, start - 40), start)) and self._is_part(before["word"], is_lower):
            start = before.start()
        if (after := _WORD_AFTER.match(text, end)) and self._is_part(after["word"], is_lower):
            end = after.end()
        return Span(start, end, "PERSON", span.score)

    def _is_part(self, word: str, is_lower: bool) -> bool:
        if word.islower():  # "mark thompson"
            return is_lower and word in words("en", "ordinary_names") and word not in (*MODAL_NAMES, "best", "good")
        return word.lower() not in words("en", "titles") and not self._is_everyday(word)
