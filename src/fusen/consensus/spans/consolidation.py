"""Which documents are decided by whom, and by which method."""

from collections.abc import Sequence

from fusen.consensus.spans.dawid_skene import dawid_skene
from fusen.consensus.spans.grid import Grid, marked_spans
from fusen.consensus.spans.habits import habits
from fusen.consensus.spans.label_model import label_model
from fusen.consensus.spans.teacher import taught
from fusen.consensus.spans.values import SPAN_METHODS, Poll, SpanConsensus, SpanMethod, Verdict
from fusen.consensus.spans.verdicts import by_majority, by_priority, credited, decided, unanimous, untouched
from fusen.core import InputError
from fusen.learn.compiled import one_blas_thread

POOL_WEIGHT = 0.3


def consolidate_spans(polls: Sequence[Poll], labels: Sequence[str], method: SpanMethod = "model") -> SpanConsensus:
    """Decide each document's spans, and judge the voters by the result."""
    if method not in SPAN_METHODS:
        raise InputError(f"There is no method {method!r} for spans. Choose from {', '.join(SPAN_METHODS)}.")
    used = {span.label for poll in polls for span in marked_spans(poll)}
    labels = [label for label in labels if label in used]
    spans = {at: kept for at, poll in enumerate(polls) if (kept := untouched(poll)) is not None}
    checked = [at for at, poll in enumerate(polls) if poll.checked]
    pool = [at for at, poll in enumerate(polls) if poll.ballots and not poll.checked]
    with one_blas_thread():
        for group in (checked, pool):
            if all(at in spans for at in group):
                continue
            chosen = [polls[at] for at in group]
            if method == "majority" or not labels:
                spans = {at: credited(polls[at], by_majority(polls[at])) for at in group} | spans
                continue
            standing = [unanimous(poll.people or poll.ballots) for poll in chosen]
            if method == "dawid-skene":
                found = dawid_skene(Grid(chosen, labels))
            elif group is pool and len(checked) >= 20:
                found = taught([(polls[at], spans[at]) for at in checked], chosen, labels)
                standing = [[] for _ in chosen]
            else:
                found = label_model(chosen, labels)
                if group is pool and all(ballot.priority is not None for poll in chosen for ballot in poll.ballots):
                    standing = [by_priority(poll) for poll in chosen]
            for at, candidates, stands in zip(group, found, standing, strict=True):
                spans.setdefault(at, credited(polls[at], decided(polls[at], candidates, stands)))
    weight = POOL_WEIGHT if checked else 1.0
    verdicts = [
        Verdict(spans.get(at, ()), 1.0 if poll.checked else weight * bool(poll.ballots))
        for at, poll in enumerate(polls)
    ]
    return SpanConsensus(verdicts, habits(polls, verdicts))
