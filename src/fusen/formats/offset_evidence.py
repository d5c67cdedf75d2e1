"""Telling from a file's spans what its offsets count: the right unit gives whole words."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, combinations

import regex

from fusen.formats.offsets import CLUSTER, Range, from_unit, has_other_units
from fusen.formats.options import OFFSET_UNITS, AmbiguityError, Choice
from fusen.text import Tokens, tokenize

_IN_WORD = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Cyrillic}\p{M}])[\p{Latin}\p{Greek}\p{Cyrillic}\p{M}]|(?<=\d)\d")
_KANA, _HAN = regex.compile(r"[\p{Hiragana}\p{Katakana}]"), regex.compile(r"\p{Han}")
_CLEAR_FLAW, _PLAINLY_WRONG, _IMPOSSIBLE = 2, 4, 6
_WEIGHED_RECORDS = 300
_WEIGHED_SPANS = 20
_AROUND = 20


def _cuts(tokens: Tokens, token: int, edge: int) -> bool:
    """Chinese tokens are characters, tagged with their place in a word."""
    return tokens.starts[token] < edge or tokens.tags[token].startswith(("I-", "E-"))


def _flaws(text: str, ranges: Iterable[Range]) -> int:
    """How unlike a person's selections some ranges are."""
    count = 0
    for start, end in (each for each in ranges if each[0] < each[1]):
        shift = max(0, start - _AROUND)
        near = text[shift : end + _AROUND]
        clusters = {0, *accumulate(map(len, CLUSTER.findall(near)))}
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


@dataclass(frozen=True, slots=True)
class _Readings:
    """Those of a record's spans on which the units disagree, in each unit. None where one cannot be in it."""

    text: str
    ranges: dict[str, list[Range] | None]

    @classmethod
    def of(cls, text: str, ranges: Sequence[Range]) -> "_Readings | None":
        if not (ranges and has_other_units(text)):
            return None
        found = {unit: from_unit(text, ranges, unit) for unit in OFFSET_UNITS}
        telling = [at for at in range(len(ranges)) if len({each and each[at] for each in found.values()}) > 1]
        chosen = {unit: each and [each[at] for at in telling[:_WEIGHED_SPANS]] for unit, each in found.items()}
        return cls(text, chosen) if telling else None

    def flaws(self, unit: str) -> int:
        return _flaws(self.text, ranges) if (ranges := self.ranges[unit]) else _IMPOSSIBLE

    def plain_unit(self) -> str | None:
        """The unit that reads with no flaw, where any other reading is plainly wrong."""
        flaws = {unit: self.flaws(unit) for unit in OFFSET_UNITS}
        best = min(flaws, key=flaws.__getitem__)
        rivals = (flaws[unit] for unit in flaws if self.ranges[unit] != self.ranges[best])
        return best if not flaws[best] and min(rivals) >= _PLAINLY_WRONG else None

    def shown(self, unit: str) -> str:
        return ", ".join(repr(self.text[start:end][:40]) for start, end in (self.ranges[unit] or ())[:3]) or "nothing"


def unit_of_record(text: str, ranges: Sequence[Range], usual: str) -> str:
    """One project can hold both a script's spans and the page's."""
    readings = _Readings.of(text, ranges)
    return (readings.plain_unit() or usual) if readings and readings.flaws(usual) >= _PLAINLY_WRONG else usual


class UnitEvidence:
    def __init__(self) -> None:
        self._flaws: Counter[str] = Counter()
        self._weighed: Counter[tuple[frozenset[str], ...]] = Counter()
        self._in_doubt: dict[frozenset[str], tuple[str, _Readings]] = {}

    def add(self, text: str, ranges: Sequence[Range], place: str) -> None:
        if (readings := _Readings.of(text, ranges)) is None:
            return
        pairs = combinations(OFFSET_UNITS, 2)
        differing = tuple(frozenset(pair) for pair in pairs if readings.ranges[pair[0]] != readings.ranges[pair[1]])
        if self._weighed[differing] < _WEIGHED_RECORDS:
            self._weighed[differing] += 1
            self._flaws.update({unit: readings.flaws(unit) for unit in OFFSET_UNITS})
            for pair in () if readings.plain_unit() else differing:
                self._in_doubt.setdefault(pair, (place, readings))

    def unit(self) -> str:
        """The unit that reads clearly best, or any where no record depends on the choice."""
        best = min(OFFSET_UNITS, key=self._flaws.__getitem__)
        for other in OFFSET_UNITS:
            example = self._in_doubt.get(frozenset((best, other)))
            if example and self._flaws[other] < 2 * self._flaws[best] + _CLEAR_FLAW:
                place, readings = example
                shown = "; ".join(f"as {unit} they give {readings.shown(unit)}" for unit in OFFSET_UNITS)
                raise AmbiguityError(
                    f"{place}: the file does not say what its offsets count: {shown}. Choose with --offsets "
                    "utf-16 (doccano's page), graphemes (its grapheme mode) or code-points (a script).",
                    "offsets",
                    [Choice(unit, readings.shown(unit)) for unit in OFFSET_UNITS],
                )
        return best
