"""Scoring a model against labelled records."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from fusen.core import Annotation, LabelKind
from fusen.metrics import Scores


@dataclass(slots=True)
class Evaluation:
    """Scores for each kind of label that both sides judged."""

    kinds: dict[LabelKind, Scores] = field(default_factory=dict)

    @classmethod
    def of(cls, pairs: Iterable[tuple[Annotation, Annotation]]) -> "Evaluation":
        evaluation = cls()
        for truth, found in pairs:
            evaluation.add(truth, found)
        return evaluation

    def add(self, truth: Annotation, found: Annotation) -> None:
        if truth.spans is not None and found.spans is not None:
            self.kinds.setdefault("span", Scores()).add_spans(truth.spans, found.spans)

    @property
    def f1(self) -> float:
        return next(iter(self.kinds.values()), Scores()).total.f1

    def to_json(self) -> dict[str, Any]:
        """The main kind's figures at the top, and every kind's under its name."""
        names = {"span": "spans", "relation": "relations", "class": "classes"}
        kinds = {names[kind]: scores.to_json() for kind, scores in self.kinds.items()}
        return next(iter(kinds.values()), {}) | kinds
