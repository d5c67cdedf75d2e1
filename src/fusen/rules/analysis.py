"""How each voter behaves beside the others, and against gold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np

from fusen.core.arrays import Integers
from fusen.metrics import Counts
from fusen.rules.votes import Gold, Mask, Truth, Verdict, Votes


@dataclass(frozen=True, slots=True, eq=False)
class Buckets:
    """The gold candidates by outcome.

    `tp` got a right vote and `fp` a wrong one. Of those with no vote, `fn` are where the voter would have been right.
    """

    tp: Integers
    fp: Integers
    tn: Integers
    fn: Integers

    @classmethod
    def of(cls, votes: Votes, gold: Gold) -> "Buckets":
        size = len(gold.known)
        wrong, reachable = np.zeros(size, bool), np.zeros(size, bool)
        for verdict in votes.verdicts:
            supported = gold.supports(verdict)
            reachable |= supported
            wrong |= votes.mask(size, verdict) & ~supported
        voted = votes.mask(size)
        masks = (voted & ~wrong, wrong, ~voted & ~reachable, ~voted & reachable)
        return cls(*(np.flatnonzero(mask & gold.known) for mask in masks))

    @property
    def counts(self) -> Counts:
        return Counts(len(self.tp), len(self.fp), len(self.fn))

    @property
    def accuracy(self) -> float:
        """The share of its votes that are right. To abstain is no mistake, so this is also the precision."""
        return self.counts.precision

    def to_json(self) -> dict[str, Any]:
        return {"accuracy": self.accuracy, **self.counts.to_json(), "tn": len(self.tn)}


@dataclass(frozen=True, slots=True, eq=False)
class RuleReport:
    """`coverage`, `overlap` and `conflict` are shares of all candidates."""

    name: str
    polarity: tuple[Verdict, ...]
    votes: int
    coverage: float
    overlap: float
    conflict: float
    gold: Buckets | None
    failures: int
    first_error: str | None

    def to_json(self) -> dict[str, Any]:
        plain = ("votes", "coverage", "overlap", "conflict", "failures", "first_error")
        return {
            "name": self.name,
            "polarity": list(map(str, self.polarity)),
            **{key: getattr(self, key) for key in plain},
            "gold": self.gold.to_json() if self.gold else None,
        }


@dataclass(frozen=True, slots=True, eq=False)
class Analysis:
    """`coverage` is the share of the candidates on which anyone votes."""

    rules: dict[str, RuleReport]
    candidates: int
    coverage: float

    def to_json(self) -> dict[str, Any]:
        rules = [report.to_json() for report in self.rules.values()]
        return {"candidates": self.candidates, "coverage": self.coverage, "rules": rules}

    def table(self) -> tuple[list[str], list[list[str]]]:
        """A header and rows of text, for a terminal or a notebook."""
        rows = []
        for report in self.rules.values():
            row: dict[str, object] = {"rule": report.name, "polarity": ", ".join(map(str, report.polarity))}
            row |= {"coverage": report.coverage, "overlap": report.overlap, "conflict": report.conflict}
            row |= report.gold.to_json() if report.gold else {}
            rows.append(row | {"failures": f"{report.failures}: {report.first_error}" if report.failures else 0})
        cells = [[f"{cell:.1%}" if isinstance(cell, float) else str(cell) for cell in row.values()] for row in rows]
        return list(rows[0]) if rows else [], cells

    def _repr_html_(self) -> str:
        def line(tag: str, cells: list[str]) -> str:
            return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        header, rows = self.table()
        return f"<table>{line('th', header)}{''.join(line('td', row) for row in rows)}</table>"


def _contradict(one: Verdict, other: Verdict, exclusive: bool) -> bool:
    if one.outcome == other.outcome:
        return one.against != other.against
    return exclusive and not one.against and not other.against


def analyse(
    voters: Mapping[str, Votes], size: int, gold: Sequence[Truth] | None = None, *, exclusive: bool = True
) -> Analysis:
    """Report on each voter of `size` candidates. Unless `exclusive`, a candidate can have several labels."""
    truth = Gold(gold) if gold is not None else None
    voter_counts = np.zeros(size, np.int32)
    tallies: dict[Verdict, Integers] = {}
    for votes in voters.values():
        voter_counts += votes.mask(size)
        for verdict in votes.verdicts:
            tallies[verdict] = tallies.get(verdict, 0) + votes.mask(size, verdict).astype(np.int32)

    def share(mask: Mask) -> float:
        return int(mask.sum()) / max(1, size)

    def report(name: str, votes: Votes) -> RuleReport:
        voted, conflicts = votes.mask(size), np.zeros(size, bool)
        for own in votes.verdicts:
            cast = np.flatnonzero(votes.mask(size, own))
            for other, tally in tallies.items():
                if _contradict(own, other, exclusive):
                    conflicts[cast] |= tally[cast] > votes.mask(size, other)[cast]
        shares = share(voted), share(voted & (voter_counts > 1)), share(conflicts)
        buckets = Buckets.of(votes, truth) if truth and truth.known.any() else None
        polarity = tuple(sorted(votes.verdicts))
        return RuleReport(name, polarity, int(voted.sum()), *shares, buckets, votes.failures, votes.first_error)

    return Analysis({name: report(name, votes) for name, votes in voters.items()}, size, share(voter_counts > 0))
