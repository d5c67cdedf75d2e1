"""Putting a snapshot's votes on classes or relations to the label model.

An item is a document or a pair of its spans; it takes one outcome (see `fusen.text.pairs`), or with multiple
classes any number.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from fusen.consensus.classes import Ballots, Method, consolidate_classes
from fusen.core import Annotation, Candidate, LabelKind, Progress, Span, Vote
from fusen.core.arrays import Floats
from fusen.learn.instances import Instances
from fusen.project.snapshot import Row, Snapshot
from fusen.project.workspace import EncoderGetter, Workspace
from fusen.text.pairs import NONE, Pair, places

READ_ITEMS = 40_000
"""Up to so many items, the label model reads their text too."""

Voter = tuple[str, str]


@dataclass(frozen=True)
class Result:
    """Matrices of items × outcomes. An item that nobody voted on is not `labelled`."""

    probabilities: Floats
    labelled: NDArray[np.bool_]
    targets: Floats
    weights: Floats
    voters: list[dict[str, Any]] = field(default_factory=list)


def _denies(vote: Vote) -> bool:
    """Whether a vote names one pair and says that it is unrelated, as a file of pairs does."""
    return len(vote.annotation.spans or ()) == 2 and vote.annotation.relations == ()


class Election:
    def __init__(self, snapshot: Snapshot, kind: LabelKind, spans_of: Callable[[Row], tuple[Span, ...] | None]) -> None:
        self.kind, self._snapshot = kind, snapshot
        self.multiple = kind == "class" and snapshot.multiple_classes
        self.items: list[Candidate] = []
        self.keys: list[int] = []
        self.gold: list[bool] = []
        # What each voter said of an item: the outcomes that they voted for, and against.
        self._said: list[tuple[int, Voter, tuple[str, ...], tuple[str, ...]]] = []
        voters = [[vote for vote in cast if self._takes_part(vote)] for _, cast in snapshot.rows]
        has_rules = any(vote.kind == "rule" for votes in voters for vote in votes)
        for row, votes in zip(snapshot.rows, voters, strict=True):
            if votes or has_rules:
                self._add(row, votes, spans_of)
        self.contested = has_rules or any(sum(vote.kind == "person" for vote in votes) > 1 for votes in voters)
        self.outcomes = self._outcomes()

    def _takes_part(self, vote: Vote) -> bool:
        def judged(annotation: Annotation | None) -> object:
            return annotation and (annotation.classes if self.kind == "class" else annotation.relations)

        if vote.kind in ("person", "reviewer"):
            return judged(vote.annotation) is not None
        said = judged(vote.annotation) or judged(vote.annotation.against)
        return self._snapshot.is_weak_on(vote, self.kind) and bool(said or (self.kind == "relation" and _denies(vote)))

    def _add(self, row: Row, votes: list[Vote], spans_of: Callable[[Row], tuple[Span, ...] | None]) -> None:
        stored, first = row[0], len(self.items)
        if self.kind == "class":
            self.items.append(Candidate(stored.document))
            for vote in votes:
                against = vote.annotation.against and vote.annotation.against.classes
                self._said.append((first, (vote.voter, vote.kind), vote.annotation.classes or (), against or ()))
        else:
            pairs = self._pairs(stored.document.text, spans_of(row) or (), votes)
            self.items += [Candidate(stored.document, *pair) for pair in pairs]
            for vote in votes:
                self._said += [
                    (first + at, (vote.voter, vote.kind), given, against)
                    for at, given, against in self._on_pairs(vote, pairs)
                ]
        self.keys += [stored.key] * (len(self.items) - first)
        self.gold += [stored.gold] * (len(self.items) - first)

    def _pairs(self, text: str, spans: tuple[Span, ...], votes: list[Vote]) -> list[Pair]:
        """The candidates, and any other two of the spans that somebody related."""
        pairing, standing = self._snapshot.pairing, {(span.start, span.end): span for span in spans}
        pairs = {places(pair): pair for pair in pairing.pairs(text, spans)}
        for vote in votes:
            for head, tail, _ in vote.annotation.links():
                if len(ends := places((head, tail))) == 2 and ends <= standing.keys():
                    pairs.setdefault(ends, pairing.oriented(*(standing[end] for end in ends)))
        return list(pairs.values())

    def _on_pairs(self, vote: Vote, pairs: list[Pair]) -> Iterator[tuple[int, tuple[str, ...], tuple[str, ...]]]:
        """A person has judged every pair of the spans that they marked; a rule only the pairs that it names."""
        pairing, annotation = self._snapshot.pairing, vote.annotation
        marked = {(span.start, span.end) for span in annotation.spans or ()}
        against = pairing.said(pairs, annotation.against.links() if annotation.against else ())
        for at, outcomes in enumerate(pairing.said(pairs, annotation.links())):
            if outcomes or against[at] or (vote.kind != "rule" and places(pairs[at]) <= marked):
                yield at, tuple(outcomes), tuple(against[at])
            elif _denies(vote) and places(pairs[at]) == marked:
                yield at, (NONE,), ()

    def _outcomes(self) -> list[str]:
        voted = {outcome for _, _, outcomes, _ in self._said for outcome in outcomes}
        if self.kind == "relation":
            return sorted({NONE, *voted})
        names = self._snapshot.names("class")
        # A class that nobody voted for is still what a vote against its only rival means.
        if not any(against for *_, against in self._said):
            names = [name for name in names if name in voted]
        nothing = any(not outcomes and not against for _, _, outcomes, against in self._said)
        return [NONE, *names] if (nothing or len(self._snapshot.names("class")) == 1) and not self.multiple else names

    @property
    def background(self) -> bool:
        return self.outcomes[:1] == [NONE]

    def decide(self, workspace: Workspace, encoder: EncoderGetter, progress: Progress) -> Result:
        read = self.contested and self._snapshot.method == "model" and len(self.items) <= READ_ITEMS

        def decide() -> Result:
            instances = workspace.instances(self.items, encoder(), progress) if read else None
            if not self.multiple:
                return self._run(self.outcomes, instances)
            each = [self._run([NONE, name], instances) for name in self.outcomes]
            voted = np.stack([one.labelled for one in each], axis=1)
            probabilities = np.stack([one.probabilities[:, 1] for one in each], axis=1) * voted
            targets = np.stack([one.targets[:, 1] for one in each], axis=1)
            return Result(probabilities, voted.max(axis=1), targets, np.mean([one.weights for one in each], axis=0))

        ends = tuple((key, item.head, item.tail) for key, item in zip(self.keys, self.items, strict=True))
        key = hash((ends, tuple(self._said), tuple(self.outcomes), self.multiple, self._snapshot.method))
        return workspace.memo(self.kind, (key, read and encoder()), decide)

    def _run(self, outcomes: list[str], instances: Instances | None) -> Result:
        index = {outcome: at for at, outcome in enumerate(outcomes)}
        voters: dict[Voter, int] = {}
        rows: list[tuple[int, int, int, bool]] = []
        answers: dict[int, list[int]] = {}
        reviewed = {}
        for item, voter, given, against in self._said:
            chosen, refused = ([index[each] for each in side if each in index] for side in (given, against))
            if voter[1] != "rule":
                chosen = chosen[:1] or [0]
                answers.setdefault(item, []).extend(chosen)
            if NONE in index and len(refused) == len(outcomes) - 1 > 0:  # against everything is for nothing
                chosen, refused = [0], []
            if voter[1] == "reviewer":
                reviewed[item] = chosen[0]
            else:
                number = voters.setdefault(voter, len(voters))
                rows += [(item, number, outcome, False) for outcome in chosen]
                rows += [(item, number, outcome, True) for outcome in refused]
        known = {item: given[0] for item, given in answers.items() if len(given) == 1} | reviewed
        if not self.contested:
            targets = np.zeros((len(self.items), len(outcomes)), np.float32)
            targets[list(known), list(known.values())] = 1
            return Result(targets, targets.sum(axis=1) > 0, targets, targets.sum(axis=1))
        ballots = Ballots.from_rows(rows, len(self.items), [kind == "person" for _, kind in voters])
        method = cast(Method, self._snapshot.method)
        found = consolidate_classes(ballots, len(outcomes), instances, known, method, outcomes[0] == NONE)
        names = [outcome[self.kind == "relation" :] or None for outcome in outcomes]
        reports = [
            {
                "name": name,
                "weak": kind == "rule",
                "reliability": float(found.reliabilities[at]),
                "confusions": [
                    {"truth": names[truth], "given": names[given], "count": round(count)}
                    for (truth, given), count in np.ndenumerate(found.confusions[at])
                    if count > 0.5
                ],
            }
            for (name, kind), at in voters.items()
        ]
        return Result(found.probabilities, found.labelled, found.targets, found.weights, reports)

    def chosen(self, result: Result) -> dict[int, list[tuple[Candidate, str, float]]]:
        """By the key of each document with a vote: its items' winning outcomes other than NONE, with probabilities."""
        winners: dict[int, list[tuple[Candidate, str, float]]] = {}
        for item in np.flatnonzero(result.labelled).tolist():
            row = result.probabilities[item]
            won = np.flatnonzero(row >= 0.5).tolist() if self.multiple else [int(row.argmax())]
            own = winners.setdefault(self.keys[item], [])
            own += [(self.items[item], self.outcomes[at], float(row[at])) for at in won if self.outcomes[at]]
        return winners
