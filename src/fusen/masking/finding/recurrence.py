"""Finding known values again, whatever their letter case, kana, spacing and punctuation."""

from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np
import regex
from ahocorasick_rs import AhoCorasick, Implementation

from fusen.core import Language, Span
from fusen.core.arrays import Integers
from fusen.masking.finding.patterns import GUESS, LATIN
from fusen.masking.finding.vocabulary import words
from fusen.text import tokenize

_SAME_LENGTH_FOLD = {ord("İ"): "i", **{code: code + 0x60 for code in range(ord("ぁ"), ord("ゖ") + 1)}}
_SIGNIFICANT = regex.compile(r"[\p{L}\p{N}]+")
_INSIDE_WORD = regex.compile(rf"[{LATIN}]{{2}}|\d\d|[ァ-ー]{{2}}")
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
        return np.fromiter((at for run in _SIGNIFICANT.finditer(self.text) for at in range(*run.span())), np.int64)

    def splits_word(self, offset: int) -> bool:
        return offset > 0 and bool(_INSIDE_WORD.match(self.text, offset - 1))

    def is_whole_token(self, start: int, end: int) -> bool:
        """Japanese and Chinese have no spaces, so a segmenter says whether 林 stands alone or is part of 林檎."""
        first = max(0, start - 8)
        tokens = tokenize(self.text[first : end + 8], "zh" if self.language == "zh" else "ja")
        inside = tokens.covering(start - first, end - first)
        if not inside or (tokens.starts[inside[0]], tokens.ends[inside[-1]]) != (start - first, end - first):
            return False
        return self.language != "zh" or (tokens.tags[inside[0]][0] in "BS" and tokens.tags[inside[-1]][0] in "ES")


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
            if haystack.splits_word(start) or haystack.splits_word(end):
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
        return haystack.is_whole_token(start, end)
    return True


def recurring_values(text: str, span: Span, language: Language) -> Iterator[str]:
    """What to look for again, once a span is found: its text, and each part of a person's name."""
    value = text[span.start : span.end]
    if (
        span.label == "AGE"
        or span.length > _LONGEST_VALUE
        or (value.isascii() and len(_key(value)) < 3 - value.isalpha())
    ):
        return
    if span.label == "PERSON" or (span.length > 1 and span.label != "DATE"):
        yield value
    if span.label == "PERSON":
        for part in _NAME_PART.findall(value):
            yield from _name_parts(part, language)


def _name_parts(name: str, language: Language) -> Iterator[str]:
    if regex.match(rf"[{LATIN}]", name):
        if len(name) > 1 and name.lower() not in words("en", "particles") | words("en", "function"):
            yield name
        return
    yield name
    if language == "zh" and 2 <= len(name) <= 4:
        cut = 2 if name[:2] in words("zh", "surnames") else 1
        yield from (part for part in (name[:cut], name[cut:]) if len(part) > 1)
    elif language != "zh":
        parts = tokenize(name, "ja").words
        yield from (part for part in parts if len(part) > 1)
        if len(name) >= 4 and len(parts[0]) == 1:  # a surname that the dictionary lacks
            yield name[:2]
