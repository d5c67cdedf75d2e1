"""Slips of the keyboard, and the other forms of a word."""

import unicodedata
from collections import defaultdict
from functools import lru_cache
from string import ascii_lowercase

import regex

_ENDING = regex.compile(r"(?<=\w{3})(?:ies|ied|es|ed|ing|s|e|y)$")
_WORD = regex.compile(r"[\p{Latin}\p{M}\d]+")


@lru_cache(maxsize=256)
def meant_by(typed: str) -> frozenset[str]:
    """The words that one slip could have turned into `typed`.

    Short words differ from other real words by one letter, so the slips allowed grow with the length. Few slips
    fall on the first letter, and none is assumed in a digit.
    """
    if not typed.isascii() or not 3 <= len(typed) <= 20 or not typed[:2].isalpha():
        return frozenset()
    cuts = [(typed[:at], typed[at:]) for at in range(1, len(typed) + 1)]
    meant = {head + rest[1] + rest[0] + rest[2:] for head, rest in cuts if len(rest) > 1}
    if len(typed) >= 4:
        meant |= {head + letter + rest for head, rest in cuts for letter in ascii_lowercase}
    if len(typed) >= 6:
        meant |= {head + rest[1:] for head, rest in cuts if rest[:1].isalpha()}
    if len(typed) >= 7:
        meant |= {head + letter + rest[1:] for head, rest in cuts if rest[:1].isalpha() for letter in ascii_lowercase}
    return frozenset(meant - {typed})


def _bare(word: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFD", word.casefold()) if not unicodedata.combining(each))


def _is_form_of(typed: str, word: str) -> bool:
    shorter, longer = sorted((typed, word), key=len)
    stem, other = _ENDING.sub("", shorter), _ENDING.sub("", longer)
    is_inflected = longer not in (other, shorter + "e", shorter + "y") and other in (shorter, stem, stem + stem[-1])
    return typed == word or is_inflected or word in meant_by(typed)


class Spellings:
    """The words of one text, to look up other forms in."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._words = list(_WORD.finditer(text))
        self._places: dict[str, list[int]] = defaultdict(list)
        for at, word in enumerate(self._words):
            self._places[_bare(word[0])].append(at)

    def _places_of(self, typed: str) -> set[int]:
        forms = (word for word in self._places if word[:1] == typed[:1] and _is_form_of(typed, word))
        return {at for form in forms for at in self._places[form]}

    def of(self, string: str) -> list[str]:
        """The stretches of the text that are `string` but for accents, punctuation, English endings or a slip."""
        typed = [_bare(word) for word in _WORD.findall(string)]
        if not typed or any(map(str.isalpha, _WORD.sub("", string))):
            return []
        starts = set.intersection(*({at - shift for at in self._places_of(word)} for shift, word in enumerate(typed)))
        edges = ((self._words[at].start(), self._words[at + len(typed) - 1].end()) for at in sorted(starts))
        return list(dict.fromkeys(self._text[start:end] for start, end in edges))
