"""Where sentences end. When in doubt there is no break: a missed one costs less than a false one."""

from bisect import bisect_right
from collections.abc import Iterator

import regex

_CLOSERS = r"""["'”’」』）)\]]*"""
_ABBREVIATIONS = (
    "mr|mrs|ms|messrs|dr|prof|st|mt|jr|sr|rev|gen|gov|sen|rep|lt|col|sgt|capt|det|inc|ltd|co|corp|bros|vs|etc|al|cf|fig"
)
_BREAK = regex.compile(
    # A full stop after a single letter is an initial.
    rf"(?:\.(?<!\b(?i:{_ABBREVIATIONS}|\p{{L}})\.)|[!?]){_CLOSERS}\s+(?=[\"'“‘(]?\p{{Lu}})"
    r"|[。！？][。！？]*+(?![」』”）)])\s*|\n\s*\n\s*"
)


def sentence_starts(text: str) -> list[int]:
    """The offset at which each sentence starts; the first is 0."""
    return [0, *(match.end() for match in _BREAK.finditer(text) if match.end() < len(text))]


def passages(text: str, size: int) -> Iterator[tuple[int, str]]:
    """Cut a text into pieces of at most `size` characters, between sentences where it can. Gives their offsets too."""
    starts, start = sentence_starts(text) if len(text) > size else [0], 0
    while start < len(text):
        end = start + size
        if end < len(text):
            last = starts[bisect_right(starts, end) - 1]
            end = last if last > start else text.rfind(" ", start + 1, end) + 1 or end
        if text[start:end].strip():
            yield start, text[start:end]
        start = end
