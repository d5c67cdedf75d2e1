"""Each voter's record against the consensus."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from fusen.consensus.spans.values import Ballot, Habits, Poll, Verdict
from fusen.core import Span
from fusen.metrics import Counts

_Mark = tuple[int, int, str]  # a span as a plain tuple, which hashes and sorts several times as fast


def _marks(spans: Sequence[Span]) -> set[_Mark]:
    return {(span.start, span.end, span.label) for span in spans}


def _mismatches(truth: set[_Mark], marked: set[_Mark]) -> Iterator[tuple[_Mark | None, _Mark | None]]:
    """Match one to one those that overlap. The rest pair with None."""
    waiting = sorted(marked, reverse=True)
    for mark in sorted(truth):
        while waiting and waiting[-1][1] <= mark[0]:
            yield None, waiting.pop()
        yield mark, waiting.pop() if waiting and waiting[-1][0] < mark[1] else None
    yield from ((None, mark) for mark in waiting)


def _measured(weak: bool, judged: Sequence[tuple[Ballot, set[_Mark]]]) -> Habits:
    met: list[tuple[_Mark | None, _Mark | None]] = []
    for ballot, truth in judged:
        marked = _marks(ballot.spans)
        met += [(mark, mark) for mark in truth & marked]
        if marked != truth:
            met += _mismatches(truth - marked, marked - truth)
    right = sum(true == given or bool(true and given == (*true[:2], "")) for true, given in met)
    counts = Counts(right, sum(bool(given) for _, given in met) - right, sum(bool(true) for true, _ in met) - right)
    confusions = Counter((true[2] if true else None, given[2] if given else None) for true, given in met)
    return Habits(weak, len(judged), counts, dict(confusions))


def habits(polls: Sequence[Poll], verdicts: Sequence[Verdict]) -> dict[str, Habits]:
    """A voter is judged where other people checked. A source that nobody checked is judged by the other sources."""
    weak, by_people, by_sources = {}, defaultdict(list), defaultdict(list)
    for poll, verdict in zip(polls, verdicts, strict=True):
        checks, truth = len(poll.people) + (poll.trusted is not None), _marks(verdict.spans)
        for ballot in poll.ballots:
            weak[ballot.voter] = ballot.weak
            if checks > (0 if ballot.weak else 1):
                by_people[ballot.voter].append((ballot, truth))
            elif ballot.weak and len(poll.ballots) > 1:
                by_sources[ballot.voter].append((ballot, truth))
    return {voter: _measured(weak[voter], by_people[voter] or by_sources[voter]) for voter in weak}
