"""Putting a snapshot's votes on spans to the span consensus."""

from dataclasses import dataclass, replace
from typing import Any, cast

from fusen.consensus.spans import INFERRED, Ballot, Habits, Poll, SpanMethod, consolidate_spans
from fusen.consensus.spans.text_prior import FEWEST_TEXTS
from fusen.core import Progress, Span, Vote
from fusen.core.batches import sample_within
from fusen.project.snapshot import Snapshot
from fusen.project.workspace import EncoderGetter, Workspace
from fusen.store.documents import Stored
from fusen.text import Tokens, tokenize

_READ_TOKENS = 300_000  # of the documents that no person has checked, so many are read by the encoder and learnt from
_LEAST_VOTERS = 3


@dataclass(frozen=True, slots=True)
class SpanResult:
    """`spans` is the consensus. A tagger learns them with `weight`, and with the `unvoted` ones added."""

    spans: tuple[Span, ...] | None
    weight: float
    unvoted: tuple[Span, ...] = ()


def _ballots(snapshot: Snapshot, stored: Stored, cast: list[Vote]) -> list[Ballot]:
    given = {(vote.voter, vote.kind): vote.annotation.spans for vote in cast if vote.annotation.spans is not None}
    ballots = [Ballot(voter, spans) for (voter, kind), spans in given.items() if kind == "person"]
    ballots += [
        Ballot(name, spans, True)
        for (name, kind), spans in given.items()
        if kind == "rule" and name not in snapshot.sources
    ]
    ruled_out = {
        span
        for vote in cast
        if (against := vote.annotation.against) and not against.relations
        for span in against.spans or ()
    }
    for name, source in snapshot.sources.items():
        if "span" in source.votes_on and stored.key <= source.applied_document:
            spans = [span for span in given.get((name, "rule"), ()) if span not in ruled_out]
            ballots.append(Ballot(name, tuple(spans), True, source.options.get("priority", 1)))
    return ballots


def decide_spans(
    workspace: Workspace, snapshot: Snapshot, encoder: EncoderGetter, for_training: bool, progress: Progress
) -> tuple[dict[int, SpanResult], dict[str, Habits], bool]:
    """Results by document key, each voter's habits, and whether the results are complete enough to train on."""
    entries = []
    for stored, cast_votes in snapshot.rows:
        reviews = [
            vote.annotation.spans
            for vote in cast_votes
            if vote.kind == "reviewer" and vote.annotation.spans is not None
        ]
        if (ballots := _ballots(snapshot, stored, cast_votes)) or reviews:
            entries.append((stored, Poll(Tokens("", [], [], [], []), ballots, None, reviews[-1] if reviews else None)))
    if not any(len(poll.people) != 1 and poll.ballots for _, poll in entries):
        return {}, {}, True
    weak = {ballot.voter for _, poll in entries for ballot in poll.ballots if ballot.weak}
    # With nothing to tell how far each source can be trusted, the consensus is just what they said, by priority.
    literal = sum(poll.checked for _, poll in entries) < FEWEST_TEXTS and (
        weak <= snapshot.sources.keys() or len(weak) < _LEAST_VOTERS
    )
    crowded = any(len(poll.people) > 1 for _, poll in entries)
    read = snapshot.method == "model" and (for_training or crowded or not literal)
    key = hash((read, snapshot.method, *((stored.key, poll.trusted, *poll.ballots) for stored, poll in entries)))

    def decide() -> Any:
        return _decide(workspace, snapshot, entries, encoder if read else None, literal, progress)

    results, habits = workspace.memo("spans", (key, read and encoder()), decide)
    return results, habits, read or snapshot.method != "model"


def _decide(
    workspace: Workspace,
    snapshot: Snapshot,
    entries: list[tuple[Stored, Poll]],
    encoder: EncoderGetter | None,
    literal: bool,
    progress: Progress,
) -> tuple[dict[int, SpanResult], dict[str, Habits]]:
    tokens = [tokenize(stored.document.text, workspace.language) for stored, _ in entries]
    pool = [at for at, (_, poll) in enumerate(entries) if not poll.checked]
    learnt = {
        *sample_within(pool, lambda at: len(tokens[at]), _READ_TOKENS),
        *set(range(len(entries))).difference(pool),
    }
    features = {}
    if encoder:
        texts = [tokens[at].text for at in sorted(learnt)]
        features = dict(zip(sorted(learnt), workspace.features(texts, encoder(), True, progress), strict=True))
    polls = [replace(poll, tokens=tokens[at], features=features.get(at)) for at, (_, poll) in enumerate(entries)]
    if literal:
        polls = [
            replace(
                poll,
                ballots=[replace(each, priority=each.priority or 0) if each.weak else each for each in poll.ballots],
            )
            for poll in polls
        ]
    consensus = consolidate_spans(polls, snapshot.names("span"), cast(SpanMethod, snapshot.method))
    results = {}
    for at, ((stored, poll), verdict) in enumerate(zip(entries, consensus.verdicts, strict=True)):
        result = SpanResult(verdict.spans, verdict.weight * (at in learnt))
        if literal and not poll.checked:
            voted = tuple(span for span in verdict.spans if span.sources != INFERRED)
            result = SpanResult(
                voted or None, result.weight, tuple(span for span in verdict.spans if span.sources == INFERRED)
            )
        results[stored.key] = result
    return results, consensus.voters
