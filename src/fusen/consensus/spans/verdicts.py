"""From candidate spans to a document's final ones, with the promises that no model may break."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from fusen.consensus.majority import majority_spans
from fusen.consensus.spans.values import INFERRED, Ballot, Poll
from fusen.core import Span, without_overlaps

FLOOR = 0.35


def _backers(ballots: Iterable[Ballot]) -> dict[Span, list[str]]:
    backers = defaultdict(list)
    for ballot in ballots:
        for span in dict.fromkeys(ballot.spans):
            backers[span].append(ballot.voter)
    return backers


def credited(poll: Poll, spans: Iterable[Span]) -> tuple[Span, ...]:
    """Name the voters who marked each span; a source that gave its extent but no type counts."""
    backers = _backers(poll.ballots)
    metas = {span: span.meta for ballot in reversed(poll.people) for span in ballot.spans if span.meta}
    return tuple(
        Span(
            span.start,
            span.end,
            span.label,
            round(min(1.0, span.score or 0.0), 4),
            tuple(dict.fromkeys(backers.get(span, []) + backers.get(Span(span.start, span.end, ""), []))) or INFERRED,
            metas.get(span),
        )
        for span in sorted(spans)
    )


def untouched(poll: Poll) -> tuple[Span, ...] | None:
    """A reviewer's spans, or those of the only person who saw the document. None if there is more to decide."""
    people = poll.people
    if poll.trusted is None and len(people) != 1:
        return None
    backers = _backers(poll.ballots)
    spans = people[0].spans if poll.trusted is None else poll.trusted
    return tuple(replace(span, score=1.0, sources=tuple(backers.get(span, span.sources))) for span in spans)


def unanimous(ballots: Sequence[Ballot]) -> list[Span]:
    return [span for span, voters in _backers(ballots).items() if span.label and len(voters) == len(ballots)]


def by_priority(poll: Poll) -> list[Span]:
    """The typed spans that win their overlaps: the higher priority, then the longer span."""
    ranked = [(-(ballot.priority or 0), -span.length, span) for ballot in poll.ballots for span in ballot.spans]
    return without_overlaps(span for *_, span in sorted(ranked) if span.label)


def by_majority(poll: Poll) -> Iterable[Span]:
    """What most people marked. Without people, what most of the sources that speak at a place mark there."""
    if people := poll.people:
        return majority_spans([ballot.spans for ballot in people])
    speakers: list[set[str]] = [set() for _ in range(len(poll.tokens))]
    backers = {span: voters for span, voters in _backers(poll.ballots).items() if span.label}
    places = {span: poll.tokens.covering(span.start, span.end) for span in backers}
    for span, voters in backers.items():
        for token in places[span]:
            speakers[token].update(voters)
    shares = [
        replace(span, score=len(voters) / len(set(voters).union(*(speakers[token] for token in places[span]))))
        for span, voters in backers.items()
    ]
    return without_overlaps(sorted(shares, key=lambda span: (-(span.score or 0), -span.length, span)))


def decided(poll: Poll, candidates: Sequence[Span], standing: Sequence[Span]) -> list[Span]:
    """The spans that stand whatever the model says, and the likeliest candidates in the room that is left."""
    chances = {span: span.score for span in candidates}
    likely = sorted((span for span in candidates if (span.score or 0) > FLOOR), key=lambda span: -(span.score or 0))
    kept = {*standing, *without_overlaps([*standing, *likely])}
    return [replace(span, score=chances.get(span, FLOOR)) for span in kept]
