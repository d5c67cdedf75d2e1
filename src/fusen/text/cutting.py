"""Where a long document can be cut into parts. The parts tile the text: each keeps the white space after it."""

from itertools import pairwise
from typing import Literal

import regex

from fusen.text.sentences import sentence_starts

Unit = Literal["sentences", "paragraphs"]

_BLANK_LINE = regex.compile(r"(?>\r\n|[\n\r])(?:[^\S\r\n]*+(?>\r\n|[\n\r]))++|\u2029")
# Text that is wrapped at a margin breaks its lines inside sentences too, and those breaks are no cuts.
_LINE_AFTER_SENTENCE = regex.compile(r"""[.!?。．！？…」』]["'”’）)\]]{0,3}[^\S\r\n]*+(?>\r\n|[\n\r])""")
_WORD = regex.compile(r"\w")


def _ends(pattern: "regex.Pattern[str]", text: str) -> list[int]:
    return [match.end() for match in pattern.finditer(text)]


def cuts(text: str, unit: Unit) -> list[int]:
    """The offset of each part but the first. A piece with no letter or digit stays with its neighbour.

    Paragraphs end at blank lines; in a text that has none, at each line that ends a sentence.
    """
    if unit == "paragraphs":
        found = _ends(_BLANK_LINE, text.rstrip()) or _ends(_LINE_AFTER_SENTENCE, text)
    else:
        found = [*sentence_starts(text), *_ends(_BLANK_LINE, text), *_ends(_LINE_AFTER_SENTENCE, text)]
    worded = [start for start, end in pairwise(sorted({0, *found, len(text)})) if _WORD.search(text, start, end)]
    return worded[1:]
