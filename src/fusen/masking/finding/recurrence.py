"""Finding known values again, whatever their letter case, kana, spacing and punctuation."""

from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np
import regex
from ahocorasick_rs import AhoCorasick, Implementation

from fusen.core import Language, Span
from fusen.core.arrays import Integers
from fusen.masking.finding.patterns import GUESS, LATIN
from fusen.masking.finding.segments import segment
from fusen.masking.finding.vocabulary import words
from fusen.text import tokenize

_SAME_LENGTH_FOLD = {ord("İ"): ord("i")} | {code: code + 0x60 for code in range(ord("ぁ"), ord("ゖ") + 1)}
_SIGNIFICANT = regex.compile(r"[\p{L}\p{N}]+")
_INSIDE_WORD = regex.compile(rf"[{LATIN}]{{2}}|\d\d")
_INSIDE_KATAKANA = regex.compile(r"[ァ-ー]{2}")
_NAME_PART = regex.compile(r"[\p{L}\p{M}]+(?:'\p{L}{2,})?")
_LONGEST_VALUE = 200


def _key(value: str) -> str:
    return "".join(_SIGNIFICANT.findall(value)).translate(_SAME_LENGTH_FOLD).lower().replace("ς", "σ")


class Haystack:
    """A text's letters and digits, folded, with the offset of each."""

    def __init__(self, text: str, language: Language) -> None:
        self.text, self.language, self.key = text, language, _key(text)

    @cached_property
    def offsets(self) -> Integers:
        insignificant = dict.fromkeys(map(ord, _SIGNIFICANT.sub("", self.text)), 0)
        return np.flatnonzero(np.frombuffer(self.text.translate(insignificant).encode("utf-32-le"), np.uint32))

    def cuts(self, word: regex.Pattern[str], start: int, end: int) -> bool:
        """Whether the two characters around either end of a range belong to one word."""
        return any(word.match(self.text, edge - 1) for edge in (start, end) if edge)

    def is_whole_noun(self, start: int, end: int) -> bool:
        """Japanese and Chinese have no spaces, so a segmenter says whether 林 stands alone or is part of 林檎."""
        first = max(0, start - 8)
        tokens = segment(self.text[first : end + 8], self.language)
        inside = tokens.covering(start - first, end - first)
        tag = tokens.tags[inside[0]]
        # jieba joins a lone surname and the next character into a name of its own making.
        ends_word = tokens.ends[inside[-1]] == end - first or tag.startswith(("nr", "x"))
        is_noun = end - start > 1 or tag.startswith(("n", "x", "名詞", "記号"))
        return tokens.starts[inside[0]] == start - first and ends_word and is_noun


class Values:
    """Values to look for, each with its kind. `literal` ones, which a user listed, count however they are used."""

    def __init__(self, kinds: Mapping[str, str], literal: bool = False) -> None:
        entries = {key: (value, kind) for value, kind in kinds.items() if (key := _key(value))}
        self._entries, self._literal = list(entries.values()), literal
        self._automaton = AhoCorasick(list(entries), implementation=Implementation.NoncontiguousNFA)

    def find(self, haystack: Haystack) -> Iterator[Span]:
        for entry, first, last in self._automaton.find_matches_as_indexes(haystack.key, overlapping=True):
            value, kind = self._entries[entry]
            start, end = int(haystack.offsets[first]), int(haystack.offsets[last - 1]) + 1
            if haystack.cuts(_INSIDE_WORD, start, end):
                continue
            # A short value must not be pieced together from scattered characters.
            if end - start > len(value) + (0 if len(value) < 4 else len(value) // 2 + 1):
                continue
            if self._literal or _is_same_use(value, kind, haystack, start, end):
                yield Span(start, end, kind, GUESS / 3)


def _is_same_use(value: str, kind: str, haystack: Haystack, start: int, end: int) -> bool:
    found = haystack.text[start:end]
    if found.islower() and found != value and " " not in value and value.isalpha():
        return kind == "PERSON" and found not in words("en", "ordinary_names")
    if len(found) == 1 or regex.fullmatch(r"[ぁ-ゖ]{2,3}", found):
        return haystack.is_whole_noun(start, end)
    return len(found) > 3 or not haystack.cuts(_INSIDE_KATAKANA, start, end)  # アン in アンケート


def recurring_values(text: str, span: Span, language: Language) -> Iterator[str]:
    """What to look for again, once a span is found: its text, and each part of a person's name."""
    value = text[span.start : span.end]
    # An age or a code of two digits would be found in every other sum.
    is_too_common = span.label == "AGE" or len(_key(value)) < (2 if value.isalpha() else 3)
    if span.length <= _LONGEST_VALUE and not is_too_common:
        yield value
    if span.length <= _LONGEST_VALUE and span.label == "PERSON":
        for part in _NAME_PART.findall(value):
            yield from _name_parts(part, language)


def _name_parts(name: str, language: Language) -> list[str]:
    """A run of letters within a name, and in Japanese and Chinese the surname and given name that it may hold."""
    if name < "ぁ":
        is_filler = any(name.lower() in words("en", each) for each in ("particles", "function", "titles"))
        return [] if is_filler or len(name) < 2 else [name]
    cut = _surname_length(name, language)
    return [name, name[:cut], *([name[cut:]] if len(name) - cut > 1 else [])]


def _surname_length(name: str, language: Language) -> int:
    if language == "zh":
        return next((length for length in (2, 1) if name[:length] in words("zh", "surnames")), 0)
    tokens = tokenize(name, "ja")
    if "人名" in tokens.tags[0]:
        return tokens.ends[0]
    return 2 if len(name) >= 4 and name >= "㐀" else 0  # most surnames are two kanji
