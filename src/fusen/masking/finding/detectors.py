"""Which detectors a language and a choice of kinds need, and running them over a batch."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Protocol

import regex

from fusen.core import FusenError, Language, Span
from fusen.masking.finding import dates, internet, numbers
from fusen.masking.finding.labelled import Labelled, whole_cell
from fusen.masking.finding.labels import NUMBERED, THING, is_label, read_label
from fusen.masking.finding.patterns import GUESS

if TYPE_CHECKING:
    from fusen.masking.finding.east_asian import EastAsian
    from fusen.masking.finding.english import English

NAMED_KINDS = frozenset(["PERSON", "ORG", "PLACE", "ADDRESS", "NATIONALITY"])
"""The kinds that need a pretrained model."""

_KANA, _HAN = regex.compile(r"[ぁ-ゖァ-ヺ]"), regex.compile(r"\p{Han}")


class _Detector(Protocol):
    kinds: frozenset[str]

    def find(self, text: str) -> Iterator[Span]: ...


@contextmanager
def _needing_a_model() -> Iterator[None]:
    from fusen.encoder import EncoderError

    try:
        yield
    except EncoderError as error:
        raise FusenError(
            f"Names and addresses cannot be found. {error} Run again where huggingface.co can be reached, and the "
            f"model is downloaded once; or copy Fusen's cache from such a machine and point FUSEN_CACHE at it."
        ) from error


class Detectors:
    def __init__(self, language: Language, kinds: frozenset[str]) -> None:
        self._language, self._kinds = language, kinds
        patterns: list[_Detector] = [*internet.PATTERNS, *numbers.PATTERNS, dates.Dates(), *dates.AGES, Labelled()]
        self._patterns = [pattern for pattern in patterns if pattern.kinds & kinds]
        self._english: English | None = None
        self._east_asian: dict[Language, EastAsian] = {}
        if kinds & NAMED_KINDS:  # loaded now, so that a missing model stops the work before it starts
            from fusen.masking.finding import english

            with _needing_a_model():
                self._english = english.English()
            if language != "en":
                self._reader(language)

    def detect(self, texts: Sequence[str], headings: Sequence[str | None]) -> list[list[Span]]:
        """The spans may overlap."""
        if not self._kinds:
            return [[] for _ in texts]
        found = [self._wanted(self._by_pattern(text, head or "")) for text, head in zip(texts, headings, strict=True)]
        if self._english:
            for spans, more in zip(found, self._english.find_all(texts, found, "ADDRESS" in self._kinds), strict=True):
                spans += self._wanted(more)
            for language in ("ja", "zh"):
                self._add_east_asian(language, texts, found)
        return [
            [span for span in spans if not _is_idle_guess(text, heading, span)]
            for text, heading, spans in zip(texts, headings, found, strict=True)
        ]

    def _reader(self, language: Language) -> "EastAsian":
        if language not in self._east_asian:
            from fusen.masking.finding import east_asian

            with _needing_a_model():
                self._east_asian[language] = east_asian.EastAsian(language)
        return self._east_asian[language]

    def _wanted(self, spans: list[Span]) -> list[Span]:
        return [span for span in spans if span.label in self._kinds]

    def _add_east_asian(self, language: Language, texts: Sequence[str], found: list[list[Span]]) -> None:
        if not (positions := [at for at, text in enumerate(texts) if self._is_read_as(language, text)]):
            return
        more = self._reader(language).find_all([texts[at] for at in positions], [found[at] for at in positions])
        for at, spans in zip(positions, more, strict=True):
            found[at] += self._wanted(spans)

    def _by_pattern(self, text: str, heading: str) -> list[Span]:
        stored = () if _is_impersonal(heading) else numbers.stored_as_number(text, self._language)
        return [*(span for each in self._patterns for span in each.find(text)), *stored, *whole_cell(text, heading)]

    def _is_read_as(self, language: Language, text: str) -> bool:
        """A file in one language has a passage in another now and then."""
        if text.isascii():
            return False
        if language == "ja":
            return bool(_KANA.search(text) or (self._language != "zh" and _HAN.search(text)))
        return bool(self._language != "ja" and _HAN.search(text) and (self._language == "zh" or not _KANA.search(text)))


def _is_impersonal(heading: str | None) -> bool:
    return read_label(heading or "").meaning in (THING, NUMBERED)


def _is_idle_guess(text: str, heading: str | None, span: Span) -> bool:
    """A product's name is not taken for a firm's, nor a price or a record's id for a number of some other kind."""
    if not _is_impersonal(heading):
        return not heading and is_label(text)  # the text is itself a heading
    if span.label in NAMED_KINDS:
        return span.label in ("ORG", "PLACE") and span.length > len(text) / 2
    return (span.score or 0) <= GUESS and span.length == len(text.strip())
