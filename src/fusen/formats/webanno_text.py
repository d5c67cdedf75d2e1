"""The text of a WebAnno TSV file, put together from its sentences."""

import re

from fusen.core import InputError, limits
from fusen.formats.offsets import UTF_16, from_unit

_ESCAPE = re.compile(r"\\([\\\[\]|_;*tnrfb]|->)")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}


def unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: _CONTROLS.get(found[1], found[1]), text)


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


class Text:
    """The file's offsets are in UTF-16, and scripts get them wrong. So they only place the sentences, and each
    token is looked for in its sentence."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._lines: list[str] = []
        self._sentence, self._at, self._units = "", 0, 0
        self._token = 0, 0, ""
        self.length = 0

    def add_line(self, line: str) -> None:
        self._lines.append(line)

    def _start_sentence(self, offset: int) -> None:
        """The file does not keep what stood between sentences, only how long it was."""
        self._sentence, self._at = "\n".join(self._lines), 0
        gap = offset - self._units - _units(self._sentence[: len(self._sentence) - len(self._sentence.lstrip())])
        spaces = " " * (min(gap, limits.DOCUMENT_CHARACTERS + 1) if gap >= 0 else bool(self._pieces))
        self._pieces += [spaces, self._sentence]
        self._units += len(spaces) + _units(self._sentence)
        self.length += len(spaces) + len(self._sentence)
        self._lines.clear()

    def token(self, offset: int, cell: str) -> tuple[int, int]:
        if self._lines:
            self._start_sentence(offset)
        word = unescaped(cell)
        start = self._sentence.find(word, self._at, self._at + len(word) + 8)
        if start < 0 or self._sentence[self._at : start].strip():
            if not (found := re.compile(re.escape(word), re.IGNORECASE).search(self._sentence, self._at)):
                raise InputError("the token is not in its sentence's #Text line.")
            start = found.start()
        self._at, shift = start + len(word), self.length - len(self._sentence)
        self._token = offset, shift + start, word
        return shift + start, shift + self._at

    def part(self, start: int, end: int) -> tuple[int, int]:
        """A range within the last token. An empty one may lie outside it."""
        offset, position, word = self._token
        if start == end:
            return position, position
        if not (found := from_unit(word, [(start - offset, end - offset)], UTF_16)):
            raise InputError("the part is not within its token.")
        return position + found[0][0], position + found[0][1]

    def whole(self) -> str:
        if self._lines:
            self._start_sentence(0)
        return "".join(self._pieces)
