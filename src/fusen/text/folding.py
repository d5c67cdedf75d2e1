"""The view of a text in which width, compatibility forms and case do not matter."""

from bisect import bisect_left, bisect_right
from unicodedata import is_normalized, normalize

import regex

_GRAPHEME = regex.compile(r"\X")


def fold(text: str) -> str:
    return normalize("NFKC", text).casefold()


class FoldedText:
    """A folded text that maps its offsets back to the original's."""

    __slots__ = ("_folded_offsets", "_offsets", "text")

    def __init__(self, original: str) -> None:
        self.text = fold(original)
        self._offsets: list[int] = []
        self._folded_offsets: list[int] = []
        if len(self.text) == len(original) and (original.isascii() or _keeps_places(original)):
            return
        # Folding composes characters only within a grapheme, so graphemes can be folded one by one.
        graphemes = _GRAPHEME.findall(original)
        pieces = [fold(grapheme) for grapheme in graphemes]
        self.text = "".join(pieces)
        self._offsets, self._folded_offsets = [0], [0]
        for grapheme, piece in zip(graphemes, pieces, strict=True):
            self._offsets.append(self._offsets[-1] + len(grapheme))
            self._folded_offsets.append(self._folded_offsets[-1] + len(piece))

    def original(self, start: int, end: int) -> tuple[int, int]:
        """The smallest range of the original text that covers a range of the folded one."""
        if not self._offsets:
            return start, end
        first = bisect_right(self._folded_offsets, start) - 1
        return self._offsets[first], self._offsets[bisect_left(self._folded_offsets, end)]


def _keeps_places(text: str) -> bool:
    """With the length unchanged, characters shift only if one grew while two others merged."""
    return is_normalized("NFKC", text) or all(len(fold(character)) == 1 for character in set(text))
