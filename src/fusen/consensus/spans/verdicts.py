"""From candidate spans to a document's final ones, with the promises that no model may break."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from fusen.consensus.majority import majority_spans
from fusen.consensus.spans.values import INFERRED, Ballot, Poll
from fusen.core import Span, without_overlaps

FLOOR = 0.35
"""The probability above which a span is kept. It is shared with the span's variants, so F1 peaks below a half."""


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


def balanced_floor(found: Sequence[Sequence[Span]]) -> float:
    """The floor that keeps as many spans as the model expects, so that a tagger trained on them gets no bias."""
    expected = sum(span.score or 0 for candidates in found for span in candidates)
    best = (without_overlaps(sorted(candidates, key=lambda span: -(span.score or 0))) for candidates in found)
    scores = sorted((span.score or 0 for spans in best for span in spans), reverse=True)
    return min(0.5, max(0.15, scores[round(expected)] if round(expected) < len(scores) else 0))


def decided(
    poll: Poll, candidates: Iterable[Span], standing: Sequence[Span], floor: float, vagueness: float = 0.0
) -> list[Span]:
    """The spans that stand whatever the model says, and the likeliest candidates in the room that is left.

    The vaguer people's edges are, the more a span's share of their exact votes counts beside the model.
    """
    people = poll.people
    shares = {span: len(voters) / len(people) for span, voters in _backers(people).items()}
    chances = {span: vagueness * share for span, share in shares.items()}
    padded = {_stripped(span, poll.tokens.text): span for ballot in poll.ballots for span in ballot.spans}
    for found in candidates:
        span = found if found in shares else padded.get(found, found)
        chances[span] = chances.get(span, 0) + (1 - vagueness) * (found.score or 0)
    # A chain holds one layer of spans. Those that people put under it are decided by their majority.
    nested = {span for ballot in people for span in _lower_layers(ballot.spans) if shares[span] > 0.5}
    for span in nested:
        chances[span] = max(chances[span], shares[span])
    likely = sorted((span for span in chances if chances[span] > floor), key=lambda span: (-chances[span], span))
    top = without_overlaps(span for span in (*standing, *likely) if span not in nested)
    return [replace(span, score=max(floor, chances.get(span, 0))) for span in {*standing, *nested, *top}]


def _stripped(span: Span, text: str) -> Span:
    """The span as tokens see it, without white space at its edges."""
    words = text[span.start : span.end]
    if len(words.strip()) == len(words):
        return span
    return Span(span.end - len(words.lstrip()), span.start + len(words.rstrip()), span.label)


def _lower_layers(spans: Sequence[Span]) -> set[Span]:
    return set(spans).difference(without_overlaps(sorted(spans, key=lambda span: (-span.length, span))))
