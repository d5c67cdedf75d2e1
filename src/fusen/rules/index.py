"""Many texts laid end to end, so that one array operation serves them all. Offsets here count from the first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import chain

import numpy as np
import regex
from ahocorasick_rs import BytesAhoCorasick
from numpy.typing import NDArray

from fusen.core import Language
from fusen.core.arrays import Integers
from fusen.rules.conditions import Casing, Match, Unit
from fusen.rules.votes import Mask
from fusen.text import fold, tokenize
from fusen.text.sentences import sentence_starts
from fusen.text.speech import parts_of_speech

_SPACED_LETTER = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}ー]]"
_IS_SPACED = regex.compile(_SPACED_LETTER, regex.VERSION1).match
_LOOSE_SPACE = regex.compile(rf"(?<!{_SPACED_LETTER}) | (?!{_SPACED_LETTER})", regex.VERSION1)

CASE_TESTS: dict[Casing, Callable[[str], bool]] = {
    "upper": str.isupper,
    "lower": str.islower,
    "capitalised": lambda text: text[:1].isupper(),
    "digits": lambda text: text[:1].isdigit() and not any(map(str.isalpha, text)),
}


@lru_cache(maxsize=2**17)
def normal_form(text: str) -> str:
    """Folded, with a space only where one divides two words: "Ex - Wife" and "ex-wife" are one term."""
    folded = " ".join(fold(text).replace("’", "'").split())
    is_plain = " " not in folded or (folded.isascii() and folded.replace(" ", "").isalnum())
    return folded if is_plain else str(_LOOSE_SPACE.sub("", folded))


def continues_word(tag: str) -> bool:
    """A Chinese token is a character, whose tag says where in a word it stands."""
    return tag.startswith(("I-", "E-"))


@dataclass(frozen=True, slots=True, eq=False)
class Ranges:
    """Half-open ranges of characters."""

    starts: Integers
    ends: Integers

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, rows: Integers | Mask) -> "Ranges":
        return Ranges(self.starts[rows], self.ends[rows])

    def pairs(self) -> list[tuple[int, int]]:
        return list(zip(self.starts.tolist(), self.ends.tolist(), strict=True))


class TextIndex:
    def __init__(self, texts: Sequence[str], language: Language) -> None:
        self.language = language
        self.text = "\n".join(texts)
        self.offsets = np.cumsum([0, *(len(text) + 1 for text in texts)])
        self.tokenised = [tokenize(text, language) for text in texts]
        shifts = np.repeat(self.offsets[:-1], np.array([len(tokens) for tokens in self.tokenised], np.int64))
        self.tokens = Ranges(
            np.fromiter(chain.from_iterable(tokens.starts for tokens in self.tokenised), np.int64) + shifts,
            np.fromiter(chain.from_iterable(tokens.ends for tokens in self.tokenised), np.int64) + shifts,
        )
        words = list(chain.from_iterable(tokens.words for tokens in self.tokenised))
        codes = {word: code for code, word in enumerate(dict.fromkeys(words))}
        self._vocabulary = list(codes)
        self._codes = np.fromiter(map(codes.__getitem__, words), np.int32, len(words))
        self.words = self._find_words()
        self._stream, self._stream_tokens = self._fold_tokens()
        self.in_case = cache(self._in_case)
        self.find_terms = lru_cache(maxsize=256)(self._find_terms)

    def tokens_where(self, test: Callable[[str], bool]) -> Mask:
        return np.array([test(word) for word in self._vocabulary], bool)[self._codes]

    def _in_case(self, case: Casing) -> Mask:
        return self.tokens_where(CASE_TESTS[case])

    def merged(self, members: Mask, continues: Mask) -> Ranges:
        """The member tokens, with each one that `continues` joined to a member just before it."""
        joined = members & continues & np.roll(members, 1)
        joined[:1] = False
        return Ranges(self.tokens.starts[members & ~joined], self.tokens.ends[members & ~np.roll(joined, -1)])

    def gaps(self) -> Integers:
        """The characters between each token and the one before it."""
        return self.tokens.starts - np.roll(self.tokens.ends, 1)

    def _find_words(self) -> Ranges:
        is_word = self.tokens_where(lambda word: word[0].isalnum())
        if self.language != "zh":
            return self.tokens[is_word]
        continues = np.array([continues_word(tag) for tokens in self.tokenised for tag in tokens.tags], bool)
        return self.merged(is_word, continues & (self.gaps() == 0))

    def _fold_tokens(self) -> tuple[bytes, Ranges]:
        """All tokens in normal form as one string to scan, and where each token lies in it."""
        forms = [normal_form(word) for word in self._vocabulary]
        opens = np.array([bool(_IS_SPACED(form[:1])) for form in forms], bool)[self._codes]
        closes = np.array([bool(_IS_SPACED(form[-1:])) for form in forms], bool)[self._codes]
        spaced = opens & np.roll(closes, 1) & (self.gaps() > 0)
        encoded = [form.encode(errors="replace") for form in forms]
        pieces = np.array([*encoded, *(b" " + each for each in encoded)], object)
        lengths = np.array([len(each) for each in encoded], np.int64)[self._codes]
        ends = np.cumsum(lengths + spaced)
        return b"".join(pieces[self._codes + spaced * len(encoded)].tolist()), Ranges(ends - lengths, ends)

    def _find_terms(self, terms: tuple[str, ...], match: Match) -> Ranges:
        """The tokens under each occurrence, overlapping ones included, in order."""
        patterns = list({normal_form(term).encode(errors="replace") for term in terms} - {b""})
        found = BytesAhoCorasick(patterns).find_matches_as_indexes(self._stream, overlapping=True)
        _, starts, ends = np.fromiter(chain.from_iterable(found), np.int64).reshape(-1, 3).T
        first = np.searchsorted(self._stream_tokens.ends, starts, "right")
        last = np.searchsorted(self._stream_tokens.starts, ends, "left") - 1
        kept = np.ones(len(starts), bool)
        if match in ("whole", "prefix"):
            kept &= self._stream_tokens.starts[first] == starts
        if match in ("whole", "suffix"):
            kept &= self._stream_tokens.ends[last] == ends
        size = max(1, len(self.tokens))
        first, last = np.divmod(np.unique(first[kept] * size + last[kept]), size)
        return Ranges(self.tokens.starts[first], self.tokens.ends[last])

    @cached_property
    def parts_of_speech(self) -> NDArray[np.str_]:
        return np.array([part for tokens in self.tokenised for part in parts_of_speech(tokens)], str)

    @cached_property
    def _sentence_starts(self) -> Integers:
        offsets = self.offsets.tolist()
        starts = (
            offset + start
            for offset, tokens in zip(offsets, self.tokenised, strict=False)
            for start in sentence_starts(tokens.text)
        )
        return np.array([*starts, offsets[-1]])

    def sentences_around(self, ranges: Ranges) -> Ranges:
        starts = self._sentence_starts
        text_ends = self.offsets[np.searchsorted(self.offsets, ranges.starts, "right")] - 1
        ends = np.minimum(starts[np.searchsorted(starts, ranges.ends, "left")], text_ends)
        return Ranges(starts[np.searchsorted(starts, ranges.starts, "right") - 1], ends)

    def step(self, offsets: Integers, count: int, unit: Unit) -> Integers:
        """The offsets `count` whole units further on, or further back if it is negative."""
        if unit == "characters" or count == 0:
            return offsets + count
        if count > 0:
            edges, at = self.words.ends, np.searchsorted(self.words.starts, offsets, "left") + count - 1
        else:
            edges, at = self.words.starts, np.searchsorted(self.words.ends, offsets, "right") + count
        stepped = np.full(len(offsets), len(self.text) + 1 if count > 0 else -1)
        exists = (at >= 0) & (at < len(edges))
        stepped[exists] = edges[at[exists]]
        return stepped

    def words_touching(self, ranges: Ranges) -> tuple[Integers, Integers]:
        """For each range, the first word that shares a character with it, and the word after the last."""
        first = np.searchsorted(self.words.ends, ranges.starts, "right")
        return first, np.maximum(first, np.searchsorted(self.words.starts, ranges.ends, "left"))

    def outer_words(self, ranges: Ranges, take: int) -> Ranges:
        """The first `take` words of each range, or the last if it is negative."""
        first, stop = self.words_touching(ranges)
        first, stop = (first, np.minimum(stop, first + take)) if take > 0 else (np.maximum(first, stop + take), stop)
        starts, ends, some = ranges.starts.copy(), ranges.starts.copy(), first < stop
        starts[some], ends[some] = self.words.starts[first[some]], self.words.ends[stop[some] - 1]
        return Ranges(np.maximum(starts, ranges.starts), np.minimum(ends, ranges.ends))

    def words_inside(self, ranges: Ranges) -> Integers:
        first = np.searchsorted(self.words.starts, ranges.starts, "left")
        return (np.searchsorted(self.words.ends, ranges.ends, "right") - first).clip(0)

    def strings(self, ranges: Ranges) -> list[str]:
        return [self.text[start:end] for start, end in ranges.pairs()]
