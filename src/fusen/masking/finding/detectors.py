"""Which detectors a language and a choice of kinds need, and running them over a batch."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import regex

from fusen.core import FusenError, Language, Span
from fusen.encoder import EncoderError
from fusen.masking.finding import dates, internet, numbers
from fusen.masking.finding.east_asian import EastAsian
from fusen.masking.finding.english import English
from fusen.masking.finding.labelled import Labelled, whole_cell
from fusen.masking.finding.labels import NUMBERED, THING, read_label
from fusen.masking.finding.patterns import GUESS

NAMED_KINDS = frozenset(["PERSON", "ORG", "PLACE", "ADDRESS", "NATIONALITY"])
"""The kinds that need a pretrained model."""

_KANA, _HAN = regex.compile(r"[ぁ-ゖァ-ヺ]"), regex.compile(r"\p{Han}")


@contextmanager
def _needing_a_model() -> Iterator[None]:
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
        patterns = [*internet.PATTERNS, *numbers.PATTERNS, dates.Dates(), *dates.AGES, Labelled()]
        self._patterns = [pattern for pattern in patterns if pattern.kinds & kinds]
        self._english: English | None = None
        self._east_asian: dict[Language, EastAsian] = {}
        if kinds & NAMED_KINDS:  # loaded now, so that a missing model stops the work before it starts
            with _needing_a_model():
                self._english = English()
                self._east_asian = {} if language == "en" else {language: EastAsian(language)}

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
        return found

    def _wanted(self, spans: list[Span]) -> list[Span]:
        return [span for span in spans if span.label in self._kinds]

    def _add_east_asian(self, language: Language, texts: Sequence[str], found: list[list[Span]]) -> None:
        if not (positions := [at for at, text in enumerate(texts) if self._is_read_as(language, text)]):
            return
        if language not in self._east_asian:
            with _needing_a_model():
                self._east_asian[language] = EastAsian(language)
        for at, spans in zip(
            positions, self._east_asian[language].find_all([texts[at] for at in positions]), strict=True
        ):
            found[at] += self._wanted(spans)

    def _by_pattern(self, text: str, heading: str) -> list[Span]:
        spans = [span for pattern in self._patterns for span in pattern.find(text)]
        if read_label(heading).meaning in (THING, NUMBERED):  # a price or a record's id is not guessed to be more
            return [span for span in spans if (span.score or 0) > GUESS or span.length < len(text.strip())]
        return [*spans, *numbers.stored_as_number(text, self._language), *whole_cell(text, heading)]

    def _is_read_as(self, language: Language, text: str) -> bool:
        """A file in one language has a passage in another now and then."""
        if text.isascii():
            return False
        if language == "ja":
            return bool(_KANA.search(text) or (self._language != "zh" and _HAN.search(text)))
        return bool(self._language != "ja" and _HAN.search(text) and (self._language == "zh" or not _KANA.search(text)))
