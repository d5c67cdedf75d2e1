"""Which documents are decided by whom, and by which model.

People come first. What they settle then teaches the model that decides the pool, where only sources voted.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from fusen.consensus.spans.dawid_skene import dawid_skene
from fusen.consensus.spans.edges import trimmed, vagueness
from fusen.consensus.spans.grid import Grid, marked_spans
from fusen.consensus.spans.habits import habits
from fusen.consensus.spans.label_model import label_model
from fusen.consensus.spans.taught_model import taught_model
from fusen.consensus.spans.text_prior import FEWEST_TEXTS
from fusen.consensus.spans.values import SPAN_METHODS, Poll, SpanConsensus, SpanMethod, Verdict
from fusen.consensus.spans.verdicts import (
    FLOOR,
    balanced_floor,
    by_majority,
    by_priority,
    credited,
    decided,
    unanimous,
    untouched,
)
from fusen.core import InputError, Span, without_overlaps
from fusen.core.batches import batches
from fusen.core.garbage import seldom_collecting
from fusen.learn.compiled import one_blas_thread

_MOST_POOL_WEIGHT = 0.3
_POOL_WORTH = 2.0  # however large, the pool weighs no more than this many times the documents that people checked
_LEAST_POOL_WORTH = 600  # in documents, so that a handful of answers does not silence good sources
_BATCH_TOKENS = 400_000  # documents without features are fitted in batches, which bounds the memory
_CONTEXT_TOKENS = 40_000  # of settled documents, which only inform the rest

Spans = dict[int, tuple[Span, ...]]


@seldom_collecting()
def consolidate_spans(polls: Sequence[Poll], labels: Sequence[str], method: SpanMethod = "model") -> SpanConsensus:
    """Decide each document's spans, and judge the voters by the result."""
    if method not in SPAN_METHODS:
        raise InputError(f"There is no method {method!r} for spans. Choose from {', '.join(SPAN_METHODS)}.")
    used = dict.fromkeys(span.label for poll in polls for span in marked_spans(poll) if span.label)
    labels = [label for label in dict.fromkeys([*labels, *used]) if label in used]
    spans = {at: kept for at, poll in enumerate(polls) if (kept := untouched(poll)) is not None}
    disputed = {at: poll for at, poll in enumerate(polls) if poll.checked and at not in spans}
    pool = {at: poll for at, poll in enumerate(polls) if poll.ballots and not poll.checked}
    worth = 1.0
    with one_blas_thread():
        if method == "majority" or not labels:
            spans |= {at: credited(poll, by_majority(poll)) for at, poll in (disputed | pool).items()}
        else:
            # Sources have no say here: one that marks nearly everything could otherwise overrule all who answered.
            people = {at: _people_alone(polls[at]) for at in (*disputed, *spans)}
            spans |= _among_people(
                {at: people[at] for at in disputed}, _shuffled([people[at] for at in spans]), labels, method
            )
            lessons = [
                replace(polls[at], ballots=[ballot for ballot in polls[at].ballots if ballot.weak], trusted=settled)
                for at, settled in spans.items()
            ]
            of_pool, worth = _among_sources(pool, _shuffled(lessons), labels, method)
            spans |= of_pool
    weights = _pool_weights(pool, spans, sum(poll.checked for poll in polls), method)
    weights = {at: worth * weight for at, weight in weights.items()}
    verdicts = [Verdict(spans.get(at, ()), weights.get(at, float(poll.checked))) for at, poll in enumerate(polls)]
    return SpanConsensus(verdicts, habits(polls, verdicts))


def _people_alone(poll: Poll) -> Poll:
    return poll if len(poll.people) == len(poll.ballots) else replace(poll, ballots=poll.people)


def _among_people(disputed: dict[int, Poll], settled: list[Poll], labels: list[str], method: SpanMethod) -> Spans:
    vague = vagueness(list(disputed.values())) if method == "model" else 0.0
    floor = FLOOR * (1 - vague / 2)  # vague edges spread a span's probability over more variants
    spans = {}
    for group, context in _groups(disputed, settled):
        grid = Grid([*group.values(), *_some(context)], labels)
        found = label_model(grid) if method == "model" else dawid_skene(grid)
        for (at, poll), candidates in zip(group.items(), found, strict=False):
            spans[at] = credited(poll, decided(poll, candidates, unanimous(poll), floor, vague))
    return spans


def _among_sources(
    pool: dict[int, Poll], lessons: list[Poll], labels: list[str], method: SpanMethod
) -> tuple[Spans, float]:
    """The pool's spans, and from 0 to 1 how much a tagger can learn from them."""
    trials = [poll for poll in lessons if poll.ballots]
    informed = len(trials) >= FEWEST_TEXTS
    tested = {span.label for poll in trials for span in marked_spans(poll)} if informed else set()
    registered = all(ballot.priority is not None for poll in pool.values() for ballot in poll.ballots)

    def standing(poll: Poll) -> list[Span]:
        """A source's word stands for as long as people have not shown what it is worth."""
        agreed = [span for span in unanimous(poll) if len(poll.ballots) > 1 or span.label not in tested]
        ranked = by_priority(poll) if method == "model" and (registered or informed) else []
        return agreed + without_overlaps([*agreed, *(span for span in ranked if span.label not in tested)])

    spans, worth = {}, 1.0
    for group, context in _groups(pool, lessons):
        polls, floor = list(group.values()), FLOOR
        if method == "dawid-skene":
            found = dawid_skene(Grid([*polls, *_some(context)], labels))
        elif polls[0].features and len(context) >= FEWEST_TEXTS:
            found, worth = taught_model(Grid([*context, *polls], labels), len(context))
            floor = balanced_floor(found := found[len(context) :])
        else:
            found = label_model(Grid([*(polls if registered else trimmed(polls)), *_some(context)], labels))
        for (at, poll), candidates in zip(group.items(), found, strict=False):
            spans[at] = credited(poll, decided(poll, candidates, standing(poll), floor))
    # Only the pool can teach a label that no trusted document has met.
    return spans, worth if all(span.label in tested for each in spans.values() for span in each) else 1.0


def _groups(polls: dict[int, Poll], settled: list[Poll]) -> Iterator[tuple[dict[int, Poll], list[Poll]]]:
    """Polls that are fitted together, with the settled ones that can inform them."""
    if read := {at: poll for at, poll in polls.items() if poll.features}:
        yield read, [poll for poll in settled if poll.features]
    unread = [at for at in polls if at not in read]
    count = -(-sum(len(polls[at].tokens) + 1 for at in unread) // _BATCH_TOKENS)
    for first in range(min(count, len(unread))):
        yield {at: polls[at] for at in unread[first::count]}, [replace(poll, features=None) for poll in settled]


def _shuffled(polls: list[Poll]) -> list[Poll]:
    worded = [poll for poll in polls if len(poll.tokens)]
    return random.Random(0).sample(worded, len(worded))


def _some(polls: list[Poll]) -> list[Poll]:
    return next(batches(polls, _CONTEXT_TOKENS, lambda poll: len(poll.tokens)), [])


def _pool_weights(pool: dict[int, Poll], spans: Spans, checked: int, method: SpanMethod) -> dict[int, float]:
    """Only where the text was read has silence been filled in, so those documents teach, if there are enough."""
    read = [at for at, poll in pool.items() if poll.features and method == "model"]
    teaching = read if len(read) >= FEWEST_TEXTS else [at for at in pool if spans[at]]
    if not teaching:
        return {}
    worth = max(_POOL_WORTH * checked, _LEAST_POOL_WORTH)
    return dict.fromkeys(teaching, min(_MOST_POOL_WEIGHT, worth / len(teaching)) if checked else 1.0)
