"""Giving names their capitals in text that was typed without them, or all in them, so that a cased model sees them."""

from collections.abc import Callable
from functools import lru_cache

import regex

from fusen.masking.finding.patterns import LATIN
from fusen.masking.finding.vocabulary import words

MODAL_NAMES = ("can", "may", "will")

_LINE = regex.compile(r"[^\n]+")
_LETTERS = regex.compile(rf"[{LATIN}]+")
_WORD = regex.compile(rf"(?<![{LATIN}\d_@/]|\w['.])[{LATIN}]{{2,}}+(?![\d_@]|\.\w|://|'t)")
_CAPITAL_IN_SENTENCE = regex.compile(r"(?<=[\p{L},] )\p{Lu}\p{Ll}")
_PREFIX = regex.compile(r"^(?:re|un|pre|non|mis|dis|sub|over|under|out|up)")
_DOUBLED = regex.compile(r"(?<=(.))\1$")
_SUFFIX = regex.compile(r"(?:i?es|s|i?ed|ing|ly|ers?|ness|ments?|able|ful|less|ation|ity|al|ive|ized?)$")


class Casing:
    """`rank` looks a word up in a cased model's vocabulary, which serves as a dictionary of both cases."""

    def __init__(self, rank: Callable[[str], int | None]) -> None:
        self._rank = rank
        self._is_ordinary = lru_cache(maxsize=50_000)(self._look_up)

    def restore(self, text: str) -> str:
        """The result has the same length as the text."""
        return str(_LINE.sub(self._line, text))

    def is_everyday(self, phrase: str) -> bool:
        """Whether no word of the phrase could be a name."""
        return all(
            self._is_ordinary(word) and word not in words("en", "ordinary_names")
            for word in _LETTERS.findall(phrase.lower())
        )

    def _knows(self, word: str) -> bool:
        return self._rank(word) is not None

    def _line(self, line: regex.Match[str]) -> str:
        is_careful = bool(_CAPITAL_IN_SENTENCE.search(line[0]))
        is_shouted = line[0].isupper() and line[0].strip().count(" ") > 1  # a word or two in capitals is often a name

        def recased(found: regex.Match[str]) -> str:
            word: str = found[0]
            new = self._calmed(word, is_shouted) if word.isupper() else self._raised(word, is_careful)
            return new if len(new) == len(word) else word

        return str(_WORD.sub(recased, line[0]))

    def _calmed(self, word: str, is_shouted: bool) -> str:
        lower = word.lower()
        if is_shouted and (lower in words("en", "function") or lower in MODAL_NAMES):
            return lower
        if is_shouted and self.is_everyday(word) and lower not in words("en", "regions"):
            return lower
        is_acronym = len(word) == 2 or (len(word) == 3 and not self._knows(word.capitalize()))
        return word if is_acronym or (self._knows(word) and not is_shouted) else word.capitalize()

    def _raised(self, word: str, is_careful: bool) -> str:
        """Someone who types capitals elsewhere in the line meant an unknown word to be in lower case."""
        if not word.islower() or self._is_ordinary(word):
            return word
        is_proper = not is_careful or self._knows(word.capitalize()) or word in words("en", "given_names")
        return word.capitalize() if is_proper else word

    def _look_up(self, word: str) -> bool:
        """Whether a word in lower case is ordinary English."""
        if any(word in words("en", name) for name in ("function", "everyday", "things")):
            return True
        if word in words("en", "given_names"):
            return False
        if word.endswith(tuple(words("en", "medical_endings"))):
            return True
        if self._knows(word) or self._knows(word.capitalize()):
            return self._knows(word)
        stem = _SUFFIX.sub("", word)
        stems = {word, stem} | ({stem + "e", stem + "y", _DOUBLED.sub("", stem)} if stem != word else set())
        stems |= {_PREFIX.sub("", each) for each in stems}
        return any(len(each) > 3 and (self._knows(each) or each in words("en", "everyday")) for each in stems)
