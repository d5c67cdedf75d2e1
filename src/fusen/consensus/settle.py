"""Whose word counts on one document."""

from collections.abc import Sequence

from fusen.consensus.majority import majority
from fusen.core import Annotation, Vote


def settle(votes: Sequence[Vote]) -> Annotation:
    """Gold beats a reviewer, who beats the people's majority; each decides only the kinds that they judged."""
    people = [vote.annotation for vote in votes if vote.kind == "person" and vote.annotation.judged]
    settled = majority(people) if people else Annotation()
    for kind in ("reviewer", "gold"):
        for vote in votes:
            if vote.kind == kind:
                settled = vote.annotation.over(settled)
    return settled
