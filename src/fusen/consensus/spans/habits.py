"""Each voter's record against the consensus."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from fusen.consensus.spans.values import Ballot, Habits, Poll, Verdict
from fusen.core import Span
from fusen.metrics import Counts


def _pairs(truth: Sequence[Span], marked: Sequence[Span]) -> Iterator[tuple[Span | None, Span | None]]:
    """Match spans one to one: equal ones first, then those that overlap. The rest pair with None."""
    same = set(truth).intersection(marked)
    yield from ((span, span) for span in same)
    waiting = sorted(set(marked) - same, reverse=True)
    for span in sorted(set(truth) - same):
        while waiting and waiting[-1].end <= span.start:
            yield None, waiting.pop()
        yield span, waiting.pop() if waiting and waiting[-1].overlaps(span) else None
    yield from ((None, span) for span in waiting)


def _measured(weak: bool, judged: Sequence[tuple[Ballot, Verdict]]) -> Habits:
    confusions: Counter[tuple[str | None, str | None]] = Counter()
    counts = Counts()
    for ballot, verdict in judged:
        for truth, marked in _pairs(verdict.spans, ballot.spans):
            confusions[truth.label if truth else None, marked.label if marked else None] += 1
            if truth and marked in (truth, Span(truth.start, truth.end, "")):
                counts.tp += 1
            else:
                counts.fp += marked is not None
                counts.fn += truth is not None
    return Habits(weak, len(judged), counts, dict(confusions))


def habits(polls: Sequence[Poll], verdicts: Sequence[Verdict]) -> dict[str, Habits]:
    """A voter is judged where other people checked. A source that nobody checked is judged by the other sources."""
    weak, by_people, by_sources = {}, defaultdict(list), defaultdict(list)
    for poll, verdict in zip(polls, verdicts, strict=True):
        checks = len(poll.people) + (poll.trusted is not None)
        for ballot in poll.ballots:
            weak[ballot.voter] = ballot.weak
            if checks > (0 if ballot.weak else 1):
                by_people[ballot.voter].append((ballot, verdict))
            elif ballot.weak and len(poll.ballots) > 1:
                by_sources[ballot.voter].append((ballot, verdict))
    return {voter: _measured(weak[voter], by_people[voter] or by_sources[voter]) for voter in weak}
