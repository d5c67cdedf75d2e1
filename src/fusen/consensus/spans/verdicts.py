"""From candidate spans to a document's final ones, with the promises that no model may break."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from fusen.consensus.majority import majority_spans
from fusen.consensus.spans.values import INFERRED, Poll
from fusen.core import Span, are_apart, without_overlaps

FLOOR = 0.35
"""The probability above which a span is kept. It is shared with the span's variants, so F1 peaks below a half."""


def credited(poll: Poll, spans: Iterable[Span]) -> tuple[Span, ...]:
    """Name the voters who marked each span; a source that gave its extent but no type counts."""
    backers = poll.backers
    untyped = {(span.start, span.end): voters for span, voters in backers.items() if not span.label}
    metas = {span: span.meta for ballot in reversed(poll.people) for span in ballot.spans if span.meta}
    return tuple(
        Span(
            span.start,
            span.end,
            span.label,
            round(min(1.0, span.score or 0.0), 4),
            tuple(dict.fromkeys(backers.get(span, []) + untyped.get((span.start, span.end), []))) or INFERRED,
            metas.get(span) if metas else None,
        )
        for span in sorted(spans)
    )


def untouched(poll: Poll) -> tuple[Span, ...] | None:
    """A reviewer's spans, or those of the only person who saw the document. None if there is more to decide."""
    people = poll.people
    if poll.trusted is None and len(people) != 1:
        return None
    backers = poll.backers
    spans = people[0].spans if poll.trusted is None else poll.trusted
    return tuple(replace(span, score=1.0, sources=tuple(backers.get(span, span.sources))) for span in spans)


def unanimous(poll: Poll) -> list[Span]:
    return [span for span, voters in poll.backers.items() if span.label and len(voters) == len(poll.ballots)]


def by_priority(poll: Poll) -> list[Span]:
    """The typed spans that win their overlaps: the higher priority, then the longer span."""
    ranked = [(-(ballot.priority or 0), -span.length, span) for ballot in poll.ballots for span in ballot.spans]
    return without_overlaps(span for *_, span in sorted(ranked) if span.label)


def by_majority(poll: Poll) -> Iterable[Span]:
    """What most people marked. Without people, what most of the sources that speak at a place mark there."""
    if people := poll.people:
        return majority_spans([ballot.spans for ballot in people])
    speakers: list[set[str]] = [set() for _ in range(len(poll.tokens))]
    backers = {span: voters for span, voters in poll.backers.items() if span.label}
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

    The poll holds people or sources, not both. The vaguer people's edges are, the more a span's share of their
    exact votes counts beside the model.
    """
    people, text = poll.people, poll.tokens.text
    shares = {span: len(voters) / len(people) for span, voters in poll.backers.items()} if people else {}
    chances = {span: vagueness * share for span, share in shares.items()}
    padded = {
        _stripped(span, text): span
        for span in poll.backers
        if text[span.start].isspace() or text[span.end - 1].isspace()
    }
    for found in candidates:
        span = padded.get(found, found) if padded and found not in shares else found
        chances[span] = chances.get(span, 0) + (1 - vagueness) * (found.score or 0)
    # A chain holds one layer of spans. Those that people put under it are decided by their majority.
    nested = {
        span
        for ballot in people
        if not are_apart(ballot.spans)
        for span in _lower_layers(ballot.spans)
        if shares[span] > 0.5
    }
    for span in nested:
        chances[span] = max(chances[span], shares[span])
    likely = sorted((span for span in chances if chances[span] > floor), key=lambda span: (-chances[span], span))
    top = without_overlaps(span for span in (*standing, *likely) if span not in nested)
    return [
        Span(span.start, span.end, span.label, max(floor, chances.get(span, 0))) for span in {*standing, *nested, *top}
    ]


def _stripped(span: Span, text: str) -> Span:
    """The span as tokens see it, without white space at its edges."""
    words = text[span.start : span.end]
    return Span(span.end - len(words.lstrip()), span.start + len(words.rstrip()), span.label)


def _lower_layers(spans: Sequence[Span]) -> set[Span]:
    return set(spans).difference(without_overlaps(sorted(spans, key=lambda span: (-span.length, span))))
