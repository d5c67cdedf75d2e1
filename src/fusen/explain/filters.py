"""Choosing among the readings of an explanation, with no more labels than the person's own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from fusen.core import Span
from fusen.core.arrays import Integers
from fusen.rules import Corpus, Rule, Votes

Filter = Literal["error", "example", "unlikely", "everything", "duplicate"]
Existing = Mapping[str, Votes | Rule]
"""The rules that there are already, or their votes on the corpus, by name. A span rule is given as the rule."""

_NEARLY = 0.95
_FEWEST_TO_JUDGE = 5


@dataclass(frozen=True, slots=True, eq=False)
class Footprint:
    """What a rule labels: rows of the corpus and, for a span rule, the spans in each candidate's document."""

    rows: Integers
    spans: Sequence[Sequence[Span]] = field(default=())

    @classmethod
    def of(cls, rule: Rule, corpus: Corpus) -> "Footprint":
        if rule.kind != "span":
            return cls(np.flatnonzero(corpus.matches(rule)))
        spans = corpus.spans(rule)
        return cls(np.flatnonzero([bool(each) for each in spans]), spans)

    def marks(self) -> set[tuple[int, Span]]:
        return {(row, span) for row in self.rows.tolist() for span in self.spans[row]}

    @property
    def size(self) -> int:
        return sum(map(len, self.spans)) if self.spans else len(self.rows)

    def likeness(self, other: "Footprint") -> float:
        """The share of what either labels that both do."""
        shared = len(self.marks() & other.marks() if self.spans else np.intersect1d(self.rows, other.rows, True))
        return shared / max(1, self.size + other.size - shared)


def agrees_with_example(rule: Rule, own: Corpus) -> bool:
    example = own.candidates[0]
    if rule.kind == "span" and example.head:
        return any((span.start, span.end) == (example.head.start, example.head.end) for span in own.spans(rule)[0])
    return bool(own.matches(rule)[0])


def labels_everything(footprint: Footprint, corpus: Corpus) -> bool:
    """A span rule may well mark something in every document; it fails if it marks nearly every word."""
    if len(corpus) < _FEWEST_TO_JUDGE:
        return False
    if not footprint.spans:
        return footprint.size >= _NEARLY * len(corpus)
    marked = sum(span.length for spans in footprint.spans for span in spans)
    words = corpus.index.words
    return bool(marked >= _NEARLY * (words.ends - words.starts).sum() * len(corpus) / len(corpus.index.tokenised))


def duplicated(rule: Rule, footprint: Footprint, existing: Existing, corpus: Corpus) -> str | None:
    """The name of a rule that already casts this vote on nearly the same candidates."""
    for name, other in existing.items():
        if isinstance(other, Votes):
            if rule.kind == "span" or rule.verdict not in other.verdicts:
                continue
            theirs = Footprint(np.flatnonzero(other.mask(len(corpus), rule.verdict)))
        elif (other.kind, other.verdict) == (rule.kind, rule.verdict):
            if other.text == rule.text:
                return name
            theirs = Footprint.of(other, corpus)
        else:
            continue
        if footprint.likeness(theirs) >= _NEARLY:
            return name
    return None
