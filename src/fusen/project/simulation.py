"""What a simulation found."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from fusen.core import LabelKind
from fusen.metrics import Evaluation
from fusen.metrics.curves import curves_svg
from fusen.project.estimating import Estimate

_UNITS = {"tokens": "tokens read", "documents": "documents", "actions": "clicks, drags and keys"}


@dataclass(frozen=True, slots=True)
class Effort:
    """The work so far. `tokens` include a few for turning to each document; `spans` are those in the answers."""

    tokens: int = 0
    documents: int = 0
    actions: int = 0
    spans: int = 0

    def after(self, tokens: int, actions: int, spans: int) -> "Effort":
        return Effort(self.tokens + tokens, self.documents + 1, self.actions + actions, self.spans + spans)


@dataclass(frozen=True, slots=True)
class Simulation:
    """`work` holds the effort after each document, `curve` the scores on the test file along the way, and `estimate`
    what the progress page would say at the end. `kind` is the kind of label that `f1` is about."""

    strategy: str
    budget: int
    kind: LabelKind
    work: Sequence[Effort]
    curve: Sequence[tuple[Effort, Evaluation]]
    estimate: Estimate | None

    @property
    def f1(self) -> float:
        return self.points()[-1]["f1"]

    def points(self) -> list[dict[str, float]]:
        return [
            asdict(effort) | {"f1": evaluation.kinds[self.kind].total.f1 if self.kind in evaluation.kinds else 0.0}
            for effort, evaluation in self.curve
        ]

    def to_json(self) -> dict[str, Any]:
        return {
            **self.points()[-1],
            "kind": self.kind,
            "strategy": self.strategy,
            "budget": self.budget,
            "scores": self.curve[-1][1].to_json(),
            "estimate": self.estimate and self.estimate.to_json(),
            "curve": self.points(),
        }

    def svg(self) -> str:
        return curves_svg(
            [
                (f"F1 by {unit}", words, {self.strategy: [(point[unit], point["f1"]) for point in self.points()]})
                for unit, words in _UNITS.items()
            ]
        )

    def _repr_svg_(self) -> str:
        return self.svg()
