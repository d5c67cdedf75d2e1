"""Offsets that count something other than code points, and telling from the spans which unit a file uses."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate

import regex

from fusen.core import InputError
from fusen.formats.options import OFFSET_UNITS, AmbiguityError, Choice
from fusen.text import Tokens, tokenize

Range = tuple[int, int]
UTF_16, GRAPHEMES, CODE_POINTS = OFFSET_UNITS

_ASTRAL = regex.compile(r"[\U00010000-\U0010ffff]")
_CLUSTER = regex.compile(r"\X")
_JOINING = regex.compile(
    r"\r\n|[\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}\p{GCB=Prepend}\p{GCB=RI}\p{GCB=L}\p{GCB=V}\p{GCB=T}]"
)
_IN_WORD = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Cyrillic}\p{M}])[\p{Latin}\p{Greek}\p{Cyrillic}\p{M}]|(?<=\d)\d")
_KANA, _HAN = regex.compile(r"[\p{Hiragana}\p{Katakana}]"), regex.compile(r"\p{Han}")
_IMPOSSIBLE, _CLEAR_FLAW = 6, 2
_WEIGHED_RECORDS = 300
_AROUND = 20


def boundaries(text: str, unit: str) -> Sequence[int | None] | None:
    """The code point at each offset in the unit; None inside one. None as a whole where the two are the same."""
    if unit == UTF_16 and not text.isascii() and _ASTRAL.search(text):
        pairs = ((at, None) if character > "\uffff" else (at,) for at, character in enumerate(text))
        return [*(at for pair in pairs for at in pair), len(text)]
    if unit == GRAPHEMES and ("\r\n" in text if text.isascii() else _JOINING.search(text)):
        return [0, *accumulate(map(len, _CLUSTER.findall(text)))]
    return None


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


def _cuts(tokens: Tokens, token: int, edge: int) -> bool:
    """Chinese tokens are characters, tagged with their place in a word."""
    return tokens.starts[token] < edge or tokens.tags[token].startswith(("I-", "E-"))


def _flaws(text: str, ranges: Iterable[Range]) -> int:
    """How unlike a person's selections some ranges are."""
    count = 0
    for start, end in (each for each in ranges if each[0] < each[1]):
        shift = max(0, start - _AROUND)
        near = text[shift : end + _AROUND]
        clusters = {0, *accumulate(map(len, _CLUSTER.findall(near)))}
        tokens = tokenize(near, "ja" if _KANA.search(near) else "zh") if _HAN.search(near) else None
        for edge, inner in ((start - shift, start - shift), (end - shift, end - shift - 1)):
            if near[inner].isspace() or edge not in clusters or _IN_WORD.match(near, edge):
                count += _CLEAR_FLAW
            elif unicodedata.category(near[inner])[0] in "PS":
                count += 1
            elif tokens:
                count += any(_cuts(tokens, at, edge) for at in tokens.covering(edge, edge + 1))
                count += any(tokens.tags[at].startswith("助詞") for at in tokens.covering(inner, inner + 1))
    return count


class UnitEvidence:
    """Weighs each unit by the spans on which the units disagree."""

    def __init__(self) -> None:
        self._flaws: Counter[str] = Counter()
        self._weighed: Counter[tuple[bool, ...]] = Counter()
        self._examples: dict[frozenset[str], tuple[str, dict[str, str]]] = {}

    def add(self, text: str, ranges: Sequence[Range], place: str) -> None:
        if not ranges or (text.isascii() and "\r" not in text):
            return
        if boundaries(text, UTF_16) is None and boundaries(text, GRAPHEMES) is None:
            return
        readings = {unit: from_unit(text, ranges, unit) for unit in OFFSET_UNITS}
        pairs = [frozenset(OFFSET_UNITS) - {unit} for unit in OFFSET_UNITS]
        differing = tuple(readings[min(pair)] != readings[max(pair)] for pair in pairs)
        if not any(differing) or self._weighed[differing] >= _WEIGHED_RECORDS:
            return
        self._weighed[differing] += 1
        # Spans that every unit reads alike tell nothing.
        telling = [at for at in range(len(ranges)) if len({each and each[at] for each in readings.values()}) > 1][:20]
        for unit, reading in readings.items():
            self._flaws[unit] += _flaws(text, [reading[at] for at in telling]) if reading else _IMPOSSIBLE
        shown = {
            unit: ", ".join(repr(text[slice(*reading[at])][:40]) for at in telling[:3]) if reading else "nothing"
            for unit, reading in readings.items()
        }
        for pair, differs in zip(pairs, differing, strict=True):
            if differs:
                self._examples.setdefault(pair, (place, shown))

    def unit(self) -> str:
        """The unit that reads clearly best, or any where it makes no difference."""
        best = min(OFFSET_UNITS, key=self._flaws.__getitem__)
        for other in OFFSET_UNITS:
            example = self._examples.get(frozenset((best, other)))
            if example and self._flaws[other] < 2 * self._flaws[best] + _CLEAR_FLAW:
                place, shown = example
                readings = "; ".join(f"as {unit} they give {shown[unit]}" for unit in OFFSET_UNITS)
                raise AmbiguityError(
                    f"{place}: the file does not say what its offsets count: {readings}. Choose with --offsets "
                    "utf-16 (doccano's page), graphemes (its grapheme mode) or code-points (a script).",
                    "offsets",
                    [Choice(unit, shown[unit]) for unit in OFFSET_UNITS],
                )
        return best
