"""Majority vote on one document: the baseline, which needs no other document."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from fusen.core import Annotation, Link, Relation, Span, without_overlaps

T = TypeVar("T", bound=Hashable)


def _shares(ballots: Sequence[Iterable[T]]) -> dict[T, float]:
    counts = Counter(item for ballot in ballots for item in dict.fromkeys(ballot))
    return {item: count / len(ballots) for item, count in counts.most_common()}


def majority_spans(ballots: Sequence[Sequence[Span]]) -> tuple[Span, ...]:
    """Spans that more than half marked, and those of exactly half where nothing stands yet."""
    scored = [replace(span, score=share) for span, share in _shares(ballots).items() if share >= 0.5]
    return tuple(sorted({*without_overlaps(scored), *(span for span in scored if span.score != 0.5)}))


def majority_classes(ballots: Sequence[Sequence[str]]) -> tuple[str, ...]:
    shares = _shares(ballots)
    if all(len(ballot) == 1 for ballot in ballots):
        return (next(iter(shares)),)
    return tuple(name for name, share in shares.items() if share >= 0.5)


def majority_links(ballots: Sequence[Annotation]) -> list[Link]:
    linked = [[(head, tail, relation.label) for head, tail, relation in each.links()] for each in ballots]
    shares = _shares(linked).items()
    return [(head, tail, Relation(0, 1, label, share)) for (head, tail, label), share in shares if share >= 0.5]


def majority(annotations: Sequence[Annotation]) -> Annotation:
    """Each kind of label is decided by those who judged it. A lone voter's labels come back untouched."""
    if len(annotations) == 1:
        return replace(annotations[0], against=None)
    spans = [each.spans for each in annotations if each.spans is not None]
    related = [each for each in annotations if each.relations is not None]
    classes = [each.classes for each in annotations if each.classes is not None]
    joined = Annotation.linking(
        majority_spans(spans) if len(spans) > 1 else next(iter(spans), None),
        majority_links(related) if len(related) > 1 else related[0].links() if related else None,
    )
    return replace(joined, classes=majority_classes(classes) if classes else None)
