"""People's verdicts on single mentions, from the concordance.

Judging one mention says nothing of the rest of its document. So it is kept as a weak voter's vote, whose silence
abstains, and the document stays open. But it is a person's word, which no model or source overrules.
"""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace

from fusen.core import Annotation, Span, Vote, without_overlaps

VOTER = "concordance"
Verdicts = dict[Span, bool]


def verdicts_in(cast: Iterable[Vote]) -> Verdicts:
    verdicts: Verdicts = {}
    for annotation in (vote.annotation for vote in cast if (vote.voter, vote.kind) == (VOTER, "rule")):
        verdicts |= dict.fromkeys(annotation.spans or (), True)
        verdicts |= dict.fromkeys((annotation.against or Annotation()).spans or (), False)
    return verdicts


def as_vote(verdicts: Verdicts, person: str) -> Vote:
    """Of accepted mentions that overlap, the later stands."""
    accepted = without_overlaps(span for span in reversed(verdicts) if verdicts[span])
    rejected = tuple(sorted(span for span in verdicts if not verdicts[span]))
    annotation = Annotation(tuple(accepted) or None, against=Annotation(rejected) if rejected else None)
    return Vote(VOTER, annotation, "rule", time.time(), meta={"by": person})


def respecting(cast: Iterable[Vote], spans: Sequence[Span]) -> tuple[Span, ...]:
    """The spans with the accepted mentions in place of their rivals, and without the rejected ones."""
    if not (verdicts := verdicts_in(cast)):
        return tuple(spans)
    accepted = [replace(span, score=1.0, sources=(VOTER,)) for span in verdicts if verdicts[span]]
    return tuple(
        sorted(accepted + [span for span in spans if span not in verdicts and not any(map(span.overlaps, accepted))])
    )
