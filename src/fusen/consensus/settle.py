"""Whose word counts on one document."""

from collections.abc import Sequence

from fusen.consensus.majority import majority
from fusen.core import Annotation, Vote


def settle(votes: Sequence[Vote]) -> Annotation:
    """Gold beats a reviewer, who beats people, who beat rules; each decides only the kinds that they judged.

    Rules count through the stored consensus alone. That also stands for several people, until one answers again.
    """
    if len(votes) == 1 and votes[0].kind != "rule" and not votes[0].annotation.against:  # by far the commonest case
        return votes[0].annotation
    derived = next((vote for vote in votes if vote.kind == "consensus"), None)
    taken_back = (vote for vote in votes if vote.kind != "rule" and not (vote.annotation.judged or vote.skipped))
    if derived and any(vote.time > derived.time for vote in taken_back):
        derived = None
    settled = derived.annotation if derived else Annotation()
    people = [vote for vote in votes if vote.kind == "person" and vote.annotation.judged]
    if len(people) == 1 or any(not derived or vote.time > derived.time for vote in people):
        settled = majority([vote.annotation for vote in people]).over(settled)
    for kind in ("reviewer", "gold"):
        for vote in votes:
            if vote.kind == kind:
                settled = vote.annotation.over(settled)
    return settled


def by_hand(votes: Sequence[Vote]) -> Annotation:
    """The settled labels of those kinds that a person, a reviewer or gold has judged."""
    human = [vote for vote in votes if vote.kind not in ("rule", "consensus")]
    judged = settle(human)
    if sum(vote.kind == "person" for vote in human) < 2:
        return judged
    settled = settle(votes)
    return Annotation(
        None if judged.spans is None else settled.spans,
        None if judged.relations is None else settled.relations,
        None if judged.classes is None else settled.classes,
    )
