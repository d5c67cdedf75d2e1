"""What one voter said about a list of candidates, as sparse arrays."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fusen.core.arrays import Integers

Mask = NDArray[np.bool_]
ABSTAIN = -1


@dataclass(frozen=True, slots=True, order=True)
class Verdict:
    """A vote for or against a label. With `reverse`, the label is a relation that runs from Y to X."""

    label: str
    against: bool = False
    reverse: bool = False

    def __str__(self) -> str:
        return "not " * self.against + "reverse " * self.reverse + self.label

    @property
    def outcome(self) -> "Verdict":
        """What is voted for or against."""
        return Verdict(self.label, reverse=self.reverse)


def against(label: str) -> Verdict:
    return Verdict(label, against=True)


def reverse(label: str) -> Verdict:
    return Verdict(label, reverse=True)


def as_verdict(vote: str | Verdict) -> Verdict:
    return Verdict(vote) if isinstance(vote, str) else vote


Truth = str | Verdict | Collection[str | Verdict] | None
"""A candidate's right label or labels. None is "not known"; an empty collection is "none of them"."""


@dataclass(frozen=True, slots=True, eq=False)
class Votes:
    """Candidate `rows[i]` got `verdicts[choices[i]]`; the voter abstained on the others."""

    rows: Integers
    choices: Integers
    verdicts: tuple[Verdict, ...]
    failures: int = 0
    first_error: str | None = None

    @classmethod
    def where(cls, matches: Mask, verdict: Verdict) -> "Votes":
        rows = np.flatnonzero(matches)
        return cls(rows, np.zeros(len(rows), np.int16), (verdict,))

    @classmethod
    def from_column(cls, column: Integers, labels: Sequence[str | Verdict]) -> "Votes":
        """From one index into `labels` per candidate, with -1 to abstain."""
        rows = np.flatnonzero(column != ABSTAIN)
        used, choices = np.unique(column[rows], return_inverse=True)
        return cls(rows, choices, tuple(as_verdict(labels[index]) for index in used))

    @classmethod
    def from_list(cls, votes: Iterable[Truth]) -> "Votes":
        """From each candidate's label, verdict, several of them, or None."""
        rows_by_vote: dict[str | Verdict, list[int]] = defaultdict(list)
        for row, vote in enumerate(votes):
            for each in (vote,) if isinstance(vote, str | Verdict) else vote or ():
                rows_by_vote[each].append(row)
        rows: dict[Verdict, Integers] = {}
        for each, own in rows_by_vote.items():
            verdict = as_verdict(each)
            rows[verdict] = np.union1d(rows.get(verdict, own), own)
        choices = np.repeat(np.arange(len(rows)), np.array([len(own) for own in rows.values()], np.int64))
        return cls(np.concatenate([np.zeros(0, np.int64), *rows.values()]), choices, tuple(rows))

    def mask(self, size: int, verdict: Verdict | None = None) -> Mask:
        """The candidates that got `verdict`, or any vote."""
        mask = np.zeros(size, bool)
        if verdict is None:
            mask[self.rows] = True
        elif verdict in self.verdicts:
            mask[self.rows[self.choices == self.verdicts.index(verdict)]] = True
        return mask


class Gold:
    """The labels that are known for some candidates."""

    def __init__(self, truths: Sequence[Truth]) -> None:
        self.known: Mask = np.array([truth is not None for truth in truths], bool)
        self._labels = Votes.from_list(truths)

    def supports(self, verdict: Verdict) -> Mask:
        """The known candidates on which `verdict` would be right."""
        labelled = self._labels.mask(len(self.known), verdict.outcome)
        return self.known & (~labelled if verdict.against else labelled)
