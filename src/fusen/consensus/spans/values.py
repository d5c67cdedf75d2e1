"""What goes into a consensus on spans, and what comes out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

from fusen.core import Span
from fusen.learn import Features
from fusen.metrics import Counts
from fusen.text import Tokens

SpanMethod = Literal["model", "majority", "dawid-skene"]
SPAN_METHODS: tuple[SpanMethod, ...] = get_args(SpanMethod)

INFERRED = ("inferred",)
"""The `sources` of a span that nobody marked."""


@dataclass(frozen=True, slots=True)
class Ballot:
    """One voter's spans on one document. What a person leaves unmarked is "nothing here"; a weak source abstains.

    A weak span with the empty label is an entity of unknown type. Registered sources have a `priority`, and the
    higher one wins an overlap for as long as there are no labelled documents to learn from.
    """

    voter: str
    spans: Sequence[Span]
    weak: bool = False
    priority: int | None = None


@dataclass(frozen=True)
class Poll:
    """A document with one ballot from each voter who saw it. `trusted` is a reviewer's decision."""

    tokens: Tokens
    ballots: Sequence[Ballot]
    features: Features | None = None
    trusted: Sequence[Span] | None = None

    @cached_property
    def backers(self) -> dict[Span, list[str]]:
        """Who marked each span."""
        backers: dict[Span, list[str]] = {}
        for ballot in self.ballots:
            for span in ballot.spans:
                if ballot.voter not in (voters := backers.setdefault(span, []))[-1:]:
                    voters.append(ballot.voter)
        return backers

    @cached_property
    def people(self) -> list[Ballot]:
        return [ballot for ballot in self.ballots if not ballot.weak]

    @property
    def checked(self) -> bool:
        return self.trusted is not None or bool(self.people)


@dataclass(frozen=True, slots=True)
class Verdict:
    """A document's spans, and the weight with which a tagger should learn them: 0 for not at all."""

    spans: tuple[Span, ...]
    weight: float


@dataclass(frozen=True, slots=True)
class Habits:
    """A voter's spans against the consensus, on the `documents` where it rests on more than their own word.

    `confusions` counts (the consensus's label, the voter's label) over spans that overlap. None stands for no
    span: (label, None) is a miss and (None, label) a spurious span. `counts` asks for exact boundaries too.
    """

    weak: bool
    documents: int
    counts: Counts
    confusions: Mapping[tuple[str | None, str | None], int]

    @property
    def reliability(self) -> float | None:
        """A person's F1, or a source's precision, since it may abstain. None with nothing to judge by."""
        if self.weak:
            return self.counts.precision if self.counts.tp + self.counts.fp else None
        return self.counts.f1 if self.confusions else None


@dataclass(frozen=True, slots=True)
class SpanConsensus:
    """A verdict for each poll, in order, and each voter's habits."""

    verdicts: list[Verdict]
    voters: dict[str, Habits]
