"""Which pairs of spans could be related, and what could be said of each.

There is one candidate per pair. Its head is the span that a declared relation starts from, or else the one that
comes first. An outcome is NONE, or a label after an arrow that says whether it runs from head to tail or back.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from fusen.core import Label, Link, Relation, Span
from fusen.text.sentences import sentence_starts

NONE = ""
FORWARD, BACKWARD = ">", "<"
_NEIGHBOURS = 100  # so that the pairs of an endless sentence grow with its length, not with its square

Pair = tuple[Span, Span]


def _fits(label: Label, head: Span, tail: Span) -> bool:
    return label.head in (None, head.label) and label.tail in (None, tail.label)


def places(pair: Pair) -> frozenset[tuple[int, int]]:
    """What identifies a pair, whatever its order and whatever types its spans are given."""
    return frozenset((span.start, span.end) for span in pair)


@dataclass(frozen=True)
class Pairing:
    """`distance` is the most characters between two related spans; with None they must share a sentence."""

    labels: tuple[Label, ...]
    distance: int | None = None

    def oriented(self, one: Span, other: Span) -> Pair:
        first, second = sorted((one, other))
        for label in self.labels:
            if _fits(label, first, second):
                break
            if _fits(label, second, first):
                return second, first
        return first, second

    def outcomes(self, pair: Pair) -> list[str]:
        """The relations that the pair's types allow."""
        found = []
        for label in self.labels:
            forward, backward = _fits(label, *pair), _fits(label, *pair[::-1])
            found += [FORWARD + label.name] if forward or (backward and label.symmetric) else []
            found += [BACKWARD + label.name] if backward and not label.symmetric else []
        return found

    def pairs(self, text: str, spans: Iterable[Span]) -> list[Pair]:
        ordered = sorted({span for span in spans if span.label})
        if not self.labels or len(ordered) < 2:
            return []
        starts = sentence_starts(text) if self.distance is None else []
        found = []
        for at, first in enumerate(ordered):
            if self.distance is None:
                sentence = bisect_right(starts, first.end - 1)
                reach = starts[sentence] - 1 if sentence < len(starts) else len(text)
            else:
                reach = first.end + self.distance
            for second in ordered[at + 1 : at + 1 + _NEIGHBOURS]:
                if second.start > reach:
                    break
                if not first.overlaps(second) and self.outcomes(pair := self.oriented(first, second)):
                    found.append(pair)
        return found

    def is_symmetric(self, name: str) -> bool:
        return any(label.symmetric and label.name == name for label in self.labels)

    def outcome(self, pair: Pair, link: Link) -> str:
        """What a relation between the pair's spans says of the pair."""
        head, _, relation = link
        forward = (head.start, head.end) == (pair[0].start, pair[0].end) or self.is_symmetric(relation.label)
        return (FORWARD if forward else BACKWARD) + relation.label

    def said(self, pairs: Sequence[Pair], links: Iterable[Link]) -> list[list[str]]:
        """For each pair, the outcomes of the relations that join it."""
        by_place: dict[frozenset[tuple[int, int]], list[Link]] = {}
        for link in links:
            by_place.setdefault(places(link[:2]), []).append(link)
        return [[self.outcome(pair, link) for link in by_place.get(places(pair), ())] for pair in pairs]


def link_of(pair: Pair, outcome: str, score: float | None = None) -> Link:
    head, tail = pair if outcome[0] == FORWARD else pair[::-1]
    return head, tail, Relation(0, 1, outcome[1:], None if score is None else round(float(score), 4))
