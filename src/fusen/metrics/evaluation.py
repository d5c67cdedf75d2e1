"""Scoring annotations against the truth, for every kind of label."""

from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any

from fusen.core import Annotation, LabelKind
from fusen.metrics.scores import Scores

_PLURALS = {"span": "spans", "relation": "relations", "class": "classes"}


def items_of(annotation: Annotation, symmetric: Collection[str] = ()) -> dict[LabelKind, set[tuple[str, Hashable]]]:
    """For each kind that was judged, what was said, as (label, place). A relation's place is its ends' offsets."""
    items: dict[LabelKind, set[tuple[str, Hashable]]] = {}
    if annotation.spans is not None:
        items["span"] = {(span.label, (span.start, span.end)) for span in annotation.spans}
    if annotation.relations is not None:
        items["relation"] = set()
        for head, tail, relation in annotation.links():
            ends = [(head.start, head.end), (tail.start, tail.end)]
            items["relation"].add((relation.label, tuple(sorted(ends) if relation.label in symmetric else ends)))
    if annotation.classes is not None:
        items["class"] = {(name, None) for name in annotation.classes}
    return items


def all_items(annotation: Annotation) -> set[tuple[str, Hashable]]:
    """The items of every kind together, less spans with no type."""
    return {(label, (kind, place)) for kind, items in items_of(annotation).items() for label, place in items if label}


@dataclass(slots=True)
class Evaluation:
    """Scores for each kind of label that both sides judged. The first of spans, relations, classes is the main one."""

    symmetric: Collection[str] = ()
    kinds: dict[LabelKind, Scores] = field(default_factory=dict)

    @classmethod
    def of(cls, pairs: Iterable[tuple[Annotation, Annotation]], symmetric: Collection[str] = ()) -> "Evaluation":
        evaluation = cls(symmetric)
        for truth, found in pairs:
            evaluation.add(truth, found)
        return evaluation

    def add(self, truth: Annotation, found: Annotation, only: LabelKind | None = None) -> None:
        given = items_of(found, self.symmetric)
        for kind, true in items_of(truth, self.symmetric).items():
            if kind in given and only in (None, kind):
                self.kinds.setdefault(kind, Scores()).add(true, given[kind])

    @property
    def main(self) -> Scores:
        return self.kinds[min(self.kinds, key=list(_PLURALS).index)] if self.kinds else Scores()

    @property
    def f1(self) -> float:
        return self.main.total.f1

    def to_json(self) -> dict[str, Any]:
        """The main kind's figures at the top, and every kind's under its name."""
        return self.main.to_json() | {_PLURALS[kind]: scores.to_json() for kind, scores in self.kinds.items()}
