"""Giving names their capitals in text that was typed without them, or all in them, so that a cased model sees them."""

from collections.abc import Callable
from functools import lru_cache

import regex

from fusen.masking.finding.patterns import LATIN
from fusen.masking.finding.vocabulary import words

MODAL_NAMES = ("can", "may", "will")

_LINE = regex.compile(r"[^\n]+")
_WORD = regex.compile(rf"(?<![{LATIN}\d_@/]|\w['.])[{LATIN}]{{2,}}+(?![\d_@]|\.\w|://|'t)")
_CAPITALISED = regex.compile(r"(?<=[\p{L},] )\p{Lu}\p{Ll}")
_PREFIX = regex.compile(r"^(?:re|un|pre|non|mis|dis|de|sub|over|under|out|up|in)")
_SUFFIX = regex.compile(r"(?:s|es|ed|d|ing|ly|er|ers|ness|ment|ments|able|ful|less|ation|ity|al|ive|ize|ized)$")


class Casing:
    """`rank` gives a word's place in a cased model's vocabulary, which serves as a dictionary of both cases."""

    def __init__(self, rank: Callable[[str], int | None]) -> None:
        self._rank = rank
        self.is_ordinary = lru_cache(maxsize=50_000)(self._is_ordinary)

    def restore(self, text: str) -> str:
        """The result has the same length as the text."""
        return str(_LINE.sub(self._line, text))

    def _line(self, line: regex.Match[str]) -> str:
        is_careful = bool(_CAPITALISED.search(line[0]))
        is_shouted = line[0].isupper()
        return str(_WORD.sub(lambda word: self._word(word[0], is_careful, is_shouted), line[0]))

    def _word(self, word: str, is_careful: bool, is_shouted: bool) -> str:
        lower, capitalised = word.lower(), word.capitalize()
        if not len(word) == len(lower) == len(capitalised):
            return word
        if word.isupper():
            if is_shouted and (lower in words("en", "function") or lower in MODAL_NAMES):
                return lower
            if (
                is_shouted
                and (self.is_ordinary(lower) or lower in words("en", "titles"))
                and lower not in words("en", "ordinary_names")
            ):
                return lower if lower not in words("en", "regions") else word
            is_acronym = (len(word) < 4 and self._rank(capitalised) is None) or len(word) == 2
            return word if is_acronym or (self._rank(word) is not None and not is_shouted) else capitalised
        if word != lower or self.is_ordinary(word):
            return word
        return capitalised if not is_careful or self._rank(capitalised) is not None else word

    def _is_ordinary(self, word: str) -> bool:
        """Whether a lower-case word is everyday English rather than a name."""
        if word in words("en", "function") or word in words("en", "everyday") or word in words("en", "things"):
            return True
        plain, capitalised = self._rank(word), self._rank(word.capitalize())
        if plain is not None or capitalised is not None:
            return plain is not None and word not in words("en", "given_names")
        stem = _SUFFIX.sub("", word)
        stems = {stem, stem + "e", stem[:-1], word[:-1] if word.endswith("s") else word}
        stems |= {_PREFIX.sub("", each) for each in (word, *stems)}
        return any(
            len(each) > 3 and (self._rank(each) is not None or each in words("en", "everyday")) for each in stems
        )
