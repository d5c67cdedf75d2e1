"""Votes as callers give them, and as the models read them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from fusen.core import InputError
from fusen.core.arrays import Floats, Integers


def normalised(counts: Floats) -> Floats:
    """Each row as shares of its sum; a row of zeros stays so."""
    shares: Floats = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-30)
    return shares


@dataclass(frozen=True)
class Ballots:
    """Parallel arrays with an entry per vote: on which item, by which voter, for or against which class.

    `people` has an entry per voter: True for a person, who has not seen what they did not vote on; False for a
    rule, which saw everything and abstained.
    """

    item_count: int
    items: Integers
    voters: Integers
    classes: Integers
    against: NDArray[np.bool_]
    people: NDArray[np.bool_]

    @classmethod
    def from_rows(
        cls, rows: Iterable[tuple[int, int, int, bool]], item_count: int, people: Sequence[bool]
    ) -> "Ballots":
        """Each row is (item, voter, class, against)."""
        items, voters, classes, against = np.array(list(rows), np.int64).reshape(-1, 4).T
        return cls(item_count, items, voters, classes, against.astype(np.bool_), np.array(people, np.bool_))

    @classmethod
    def from_matrix(cls, matrix: Integers, people: bool = False) -> "Ballots":
        """From items × voters, with -1 where there is no vote."""
        items, voters = np.nonzero(matrix >= 0)
        against, kinds = np.zeros(len(items), np.bool_), np.full(matrix.shape[1], people)
        return cls(len(matrix), items, voters, matrix[items, voters], against, kinds)

    def signals(self, class_count: int) -> "Signals":
        limits = {"item": self.item_count, "voter": len(self.people), "class": class_count}
        for (name, limit), given in zip(limits.items(), (self.items, self.voters, self.classes), strict=True):
            if len(given) != len(self.against):
                raise InputError("The ballots' arrays differ in length. Give an item, voter and class for each vote.")
            if len(given) and not 0 <= given.min() <= given.max() < limit:
                raise InputError(f"A vote's {name} is out of range. Number them from 0 to {limit - 1}.")
        classes, against = self.classes, self.against
        if class_count == 2:  # against one is for the other
            classes, against = classes ^ against, np.zeros_like(against)
        shape = (len(self.people), class_count, 2)
        said = np.ravel_multi_index((self.voters, classes, against), shape)
        used = np.bincount(said) > 0
        codes, columns = np.flatnonzero(used), (np.cumsum(used) - 1)[said]
        cast = csr_array((np.ones(len(columns), np.float32), (self.items, columns)), (self.item_count, len(codes)))
        cast.data[:] = 1  # a vote that is given twice counts once
        voters, classes, negated = np.unravel_index(codes, shape)
        return Signals(cast, voters, classes, negated.astype(np.bool_), class_count)


@dataclass(frozen=True)
class Signals:
    """A signal is one thing that one voter says, such as "voter 3 for class 1". `cast` is items × signals."""

    cast: csr_array
    voters: Integers
    classes: Integers
    against: NDArray[np.bool_]
    class_count: int

    @cached_property
    def supports(self) -> Floats:
        """Signals × classes: 1 where the signal would be right."""
        named = self.classes[:, None] == np.arange(self.class_count)
        supports: Floats = (named != self.against[:, None]).astype(np.float32)
        return supports

    @cached_property
    def voted(self) -> NDArray[np.bool_]:
        """Which items have a vote that leaves some class standing."""
        voted: NDArray[np.bool_] = self.cast @ self.supports.sum(axis=1) > 0
        return voted

    def select(self, chosen: NDArray[np.bool_]) -> "Signals":
        kept = np.flatnonzero(chosen)
        return Signals(self.cast[:, kept], self.voters[kept], self.classes[kept], self.against[kept], self.class_count)

    def tallies(self) -> Floats:
        """Votes per item and class. A vote against a class is shared among the others."""
        tallies: Floats = self.cast @ normalised(self.supports)
        return tallies

    def counts(self, beliefs: Floats) -> Floats:
        """How often each signal is given on each true class, going by `beliefs` about the items."""
        counts: Floats = self.cast.T @ beliefs
        return counts

    def confusion_counts(self, counts: Floats, voter_count: int) -> Floats:
        """`counts` as voters × true class × class voted for."""
        table = np.zeros((voter_count, self.class_count, self.class_count))
        table[self.voters[~self.against], :, self.classes[~self.against]] = counts[~self.against]
        return table
