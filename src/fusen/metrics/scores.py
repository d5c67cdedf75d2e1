"""Precision, recall and F1 by exact match."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any

from fusen.core import Span


@dataclass(slots=True)
class Counts:
    tp: int = 0
    fp: int = 0
    fn: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.tp + other.tp, self.fp + other.fp, self.fn + other.fn)

    @property
    def precision(self) -> float:
        return self.tp / max(1, self.tp + self.fp)

    @property
    def recall(self) -> float:
        return self.tp / max(1, self.tp + self.fn)

    @property
    def f1(self) -> float:
        return 2 * self.tp / max(1, 2 * self.tp + self.fp + self.fn)

    def to_json(self) -> dict[str, Any]:
        ratios = {"precision": self.precision, "recall": self.recall, "f1": self.f1}
        return {**ratios, "tp": self.tp, "fp": self.fp, "fn": self.fn}


@dataclass(slots=True)
class Scores:
    """Counts per label over some documents."""

    labels: defaultdict[str, Counts] = field(default_factory=lambda: defaultdict(Counts))
    documents: int = 0
    wholly_right: int = 0

    def add(self, truth: set[tuple[str, Hashable]], found: set[tuple[str, Hashable]]) -> None:
        """Count one document. An item is a label and whatever tells it from others of that label."""
        self.documents += 1
        self.wholly_right += truth == found
        for label, _ in truth & found:
            self.labels[label].tp += 1
        for label, _ in found - truth:
            self.labels[label].fp += 1
        for label, _ in truth - found:
            self.labels[label].fn += 1

    def add_spans(self, truth: Iterable[Span], found: Iterable[Span]) -> None:
        self.add({(span.label, span) for span in truth}, {(span.label, span) for span in found})

    @property
    def accuracy(self) -> float:
        """The share of documents with no mistake."""
        return self.wholly_right / max(1, self.documents)

    @property
    def total(self) -> Counts:
        """The micro average."""
        return sum(self.labels.values(), Counts())

    def to_json(self) -> dict[str, Any]:
        labels = {label: counts.to_json() for label, counts in sorted(self.labels.items())}
        return {**self.total.to_json(), "accuracy": self.accuracy, "documents": self.documents, "labels": labels}
