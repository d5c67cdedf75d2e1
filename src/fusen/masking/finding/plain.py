"""The view of a text that detectors read: ordinary widths, digits, hyphens and spaces. Letter case is kept."""

from bisect import bisect_left, bisect_right
from functools import lru_cache
from unicodedata import decimal, normalize

import regex

from fusen.core import Span

_HYPHENS = "‐‑‒–—―−⁃˗─━﹘﹣－➖"
_KANJI_DIGITS = str.maketrans("〇○◯零一二三四五六七八九幺", "00001234567891")
# A character with the marks and invisible characters that follow it, or one that normalising may change.
_UNUSUAL = regex.compile(r".[\p{M}\p{Cf}ﾞﾟ]{1,16}|[^\0-\x7fぁ-ゖァ-ー一-鿿、。]", regex.DOTALL)
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Variation_Selector}]")
_LOOKALIKE_HYPHEN = regex.compile(r"(?<=[0-9〇一二三四五六七八九] ?)ー(?= ?[0-9〇一二三四五六七八九])")
_SPELLED_NUMBER = regex.compile(r"(?:[〇○◯零一二三四五六七八九幺][- ]?){7,}")


@lru_cache(maxsize=20_000)
def _plain(cluster: str) -> str:
    if cluster[0] in _HYPHENS:
        return "-"
    if cluster[0].isdecimal():
        return str(decimal(cluster[0]))
    if "\ud800" <= cluster < "\ue000":  # half a surrogate pair, which the tokenizers refuse
        return "\ufffd"
    if cluster in "‘’":
        return "'"
    if "①" <= cluster <= "⑳":  # these number a list's items, and are no part of a number that follows
        return cluster
    return _INVISIBLE.sub("", normalize("NFKC", cluster)) or " "


class PlainText:
    """Maps offsets both ways. Only the places where the length changes are recorded."""

    __slots__ = ("_original_edges", "_plain_edges", "text")

    def __init__(self, original: str) -> None:
        self._original_edges, self._plain_edges = [0], [0]
        self.text = original
        if not original.isascii():
            text = _LOOKALIKE_HYPHEN.sub("-", _UNUSUAL.sub(self._replace, original))
            self.text = _SPELLED_NUMBER.sub(lambda number: number[0].translate(_KANJI_DIGITS), text)

    def _replace(self, cluster: regex.Match[str]) -> str:
        plain = _plain(cluster[0])
        if len(plain) != len(cluster[0]):
            start = cluster.start() + self._plain_edges[-1] - self._original_edges[-1]
            self._original_edges += cluster.span()
            self._plain_edges += start, start + len(plain)
        return plain

    def to_original(self, span: Span) -> Span:
        return _moved(span, self._plain_edges, self._original_edges)

    def from_original(self, span: Span) -> Span:
        return _moved(span, self._original_edges, self._plain_edges)


def _moved(span: Span, edges: list[int], new_edges: list[int]) -> Span:
    """Odd edges open a changed cluster and even ones close it. A span that ends inside one takes all of it."""
    if len(edges) == 1:
        return span
    first, last = bisect_right(edges, span.start) - 1, max(0, bisect_left(edges, span.end) - 1)
    start = new_edges[first] + (0 if first % 2 else span.start - edges[first])
    end = new_edges[last + 1] if last % 2 else new_edges[last] + span.end - edges[last]
    return Span(start, end, span.label, span.score)
