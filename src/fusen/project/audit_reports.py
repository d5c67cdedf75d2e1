"""What a round of the acceptance check comes to."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from fusen.masking.acceptance import PassMark, Plan, bounds

Verdict = Literal["open", "pass", "fail"]


@dataclass(frozen=True, slots=True)
class Rate:
    """Of the `checked` documents so many had `leaks`, which bounds the share among all."""

    checked: int
    leaks: int
    lower: float
    upper: float

    @classmethod
    def of(cls, leaking: Iterable[bool], confidence: float) -> "Rate":
        outcomes = list(leaking)
        return cls(len(outcomes), sum(outcomes), *bounds(sum(outcomes), len(outcomes), confidence))


@dataclass(frozen=True, slots=True)
class AuditReport:
    """A `sample` of the `population` is checked, and passes with up to `tolerated` leaks.

    Bounds are at `confidence`, which is higher than the mark's after a round that did not pass. `leaks` are by masked
    id. `withdrawn` counts those that were reported and taken back. It is `current` until the documents change.
    """

    round: int
    time: float
    verdict: Verdict
    mark: PassMark
    population: int
    sample: int
    tolerated: int
    confidence: float
    overall: Rate
    kinds: dict[str, Rate]
    workers: dict[str, Rate]
    leaks: list[dict[str, Any]]
    withdrawn: int
    current: bool
    earlier: list[dict[str, Any]]

    @property
    def rounds_without_a_pass(self) -> int:
        verdicts = [self.verdict, *(each["verdict"] for each in reversed(self.earlier))]
        return verdicts.index("pass") if "pass" in verdicts else len(verdicts)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def summary(self) -> str:
        mark, overall = self.mark, self.overall
        lines = [
            f"Round {self.round}: {self.verdict.upper()}",
            f"Pass mark: under {_percent(mark.leak_rate)} of documents with a leak, at {_percent(mark.confidence)} "
            f"confidence. That allows {self.tolerated} in a sample of {self.sample:,} of the {self.population:,}.",
            f"Checked {overall.checked:,} of {self.sample:,}; {overall.leaks:,} with a leak.",
        ]
        if overall.checked == self.population:
            lines.append(f"That is every document, so the share is exactly {overall.leaks / overall.checked:.2%}.")
        elif overall.checked:
            lines.append(
                f"The share with a leak is at least {overall.lower:.3%} and at most {overall.upper:.3%}, "
                f"each at {_percent(self.confidence)} confidence."
            )
        if self.withdrawn:
            lines.append(f"Leaks that were reported and then taken back: {self.withdrawn}.")
        if not self.current:
            lines.append("The documents have changed since the sample was drawn. This is about them as they were then.")
        lines += [
            f"Round {each['round']}, for under {_percent(each['leak_rate'])}: {each['verdict']}, "
            f"with {each['leaks']} leaks in {each['checked']} of {each['sample']} checked."
            for each in self.earlier
        ]
        return "\n".join(lines)


def _percent(share: float) -> str:
    return f"{100 * share:g}%"


def _as_earlier(report: AuditReport) -> dict[str, Any]:
    verdict = "abandoned" if report.verdict == "open" else report.verdict
    about = {"round": report.round, "time": report.time, "verdict": verdict, "sample": report.sample}
    return about | asdict(report.mark) | asdict(report.overall) | {"withdrawn": report.withdrawn}


def report_on(
    about: Mapping[str, Any],
    sample: Sequence[Mapping[str, Any]],
    checks: Sequence[Mapping[str, Any]],
    current: bool,
    before: AuditReport | None,
) -> AuditReport:
    """A round fails at the first leak too many, and passes only once the whole sample is checked."""
    plan, said = Plan(**about["plan"]), {each["position"]: each["leaks"] for each in checks}
    checked = [(sample[position - 1], leaks) for position, leaks in said.items()]
    overall = Rate.of((bool(leaks) for _, leaks in checked), plan.confidence)
    kinds = dict.fromkeys([*about["kinds"], *(kind for _, leaks in checked for kind in leaks)])
    workers = sorted({name for drawn in sample for name in drawn["workers"]})
    return AuditReport(
        round=before.round + 1 if before else 1,
        time=about["time"],
        verdict="fail" if overall.leaks > plan.tolerated else "pass" if overall.checked == plan.size else "open",
        mark=PassMark(**about["mark"]),
        population=plan.population,
        sample=plan.size,
        tolerated=plan.tolerated,
        confidence=plan.confidence,
        overall=overall,
        kinds={kind: Rate.of((kind in leaks for _, leaks in checked), plan.confidence) for kind in kinds},
        workers={
            name: Rate.of((bool(leaks) for drawn, leaks in checked if name in drawn["workers"]), plan.confidence)
            for name in workers
        },
        leaks=[
            {"position": position, "id": sample[position - 1]["id"], "kinds": leaks}
            for position, leaks in sorted(said.items())
            if leaks
        ],
        withdrawn=len({each["position"] for each in checks if each["leaks"] and not said[each["position"]]}),
        current=current,
        earlier=[*before.earlier, _as_earlier(before)] if before else [],
    )
