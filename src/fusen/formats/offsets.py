"""Offsets that count something other than code points."""

from collections.abc import Sequence
from itertools import accumulate

import regex

from fusen.core import InputError
from fusen.formats.options import OFFSET_UNITS

Range = tuple[int, int]
UTF_16, GRAPHEMES, CODE_POINTS = OFFSET_UNITS

_ASTRAL = regex.compile(r"[\U00010000-\U0010ffff]")
CLUSTER = regex.compile(r"\X")
_JOINING = regex.compile(
    r"\r\n|[\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}\p{GCB=Prepend}\p{GCB=RI}\p{GCB=L}\p{GCB=V}\p{GCB=T}]"
)


def boundaries(text: str, unit: str) -> Sequence[int | None] | None:
    """The code point at each offset in the unit; None inside one. None as a whole where the two are the same."""
    if unit == UTF_16 and not text.isascii() and _ASTRAL.search(text):
        pairs = ((at, None) if character > "\uffff" else (at,) for at, character in enumerate(text))
        return [*(at for pair in pairs for at in pair), len(text)]
    if unit == GRAPHEMES and ("\r\n" in text if text.isascii() else _JOINING.search(text)):
        return [0, *accumulate(map(len, CLUSTER.findall(text)))]
    return None


def has_other_units(text: str) -> bool:
    """Whether offsets in a text may depend on their unit."""
    return "\r\n" in text if text.isascii() else bool(_ASTRAL.search(text) or _JOINING.search(text))


def from_unit(text: str, ranges: Sequence[Range], unit: str) -> list[Range] | None:
    """Ranges in code points; None if one cannot be in that unit."""
    table = boundaries(text, unit) or range(len(text) + 1)
    found = [table[at] if 0 <= at < len(table) else None for pair in ranges for at in pair]
    edges = [at for at in found if at is not None]
    return list(zip(edges[::2], edges[1::2], strict=True)) if len(edges) == len(found) else None


def to_unit(text: str, ranges: Sequence[Range], unit: str) -> list[Range]:
    """A range that ends inside a grapheme grows to hold it."""
    if (table := boundaries(text, unit)) is None:
        return list(ranges)
    offsets = {at: offset for offset, at in enumerate(table)}
    return [
        (
            next(offsets[at] for at in range(start, -1, -1) if at in offsets),
            next(offsets[at] for at in range(end, len(text) + 1) if at in offsets),
        )
        for start, end in ranges
    ]


def _plain(words: str) -> str:
    return "".join(words.replace("\\n", "").split())  # Label Studio spells out the line breaks in a span's words


def anchored(text: str, start: int, end: int, words: str | None) -> Range:
    """The range of a span whose words the file repeats. Some tools count in UTF-16, or a CRLF as one."""
    if words is None or text[start:end] == words:
        return start, end
    readings = [
        found[0] for unit in (CODE_POINTS, UTF_16, GRAPHEMES) if (found := from_unit(text, [(start, end)], unit))
    ]
    for matches in (str.__eq__, lambda one, other: _plain(one) == _plain(other)):
        for first, last in readings:
            if matches(text[first:last], words):
                return first, last
    raise InputError(
        f"span {start}-{end} does not cover the words that the file gives for it, so the text has changed since it "
        "was labelled. Restore the text, or leave the labels out with --text-only."
    )
