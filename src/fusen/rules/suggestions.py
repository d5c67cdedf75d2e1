"""Terms that would make good rules, given the labels of some candidates."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from fusen.rules.conditions import Region, Term
from fusen.rules.corpus import Corpus
from fusen.rules.index import normal_form
from fusen.rules.votes import Gold, Truth, Verdict, as_verdict

_MOST_CANDIDATES = 5_000
# A term starts out with this many imaginary examples at the label's base rate, so one lucky hit ranks low.
_PRIOR_EXAMPLES = 5


@dataclass(frozen=True, slots=True)
class SuggestedTerm:
    """`term` is in `labelled` candidates with known labels, of which `right` support the vote; `matches` in all."""

    term: str
    probability: float
    right: int
    labelled: int
    matches: int

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def suggest_terms(
    corpus: Corpus,
    truths: Sequence[Truth],
    label: str | Verdict,
    region: Region | None = None,
    *,
    without: Collection[str] = (),
    limit: int = 20,
) -> list[SuggestedTerm]:
    """Words and word pairs in `region` (by default between the arguments, or anywhere), by smoothed P(label | term)."""
    gold = Gold(truths)
    rows = np.flatnonzero(gold.known)
    if not len(rows):
        return []
    if len(rows) > _MOST_CANDIDATES:
        rows = np.random.default_rng(0).choice(rows, _MOST_CANDIDATES, replace=False)
    region = region or Region("between" if corpus.candidates[0].tail else "sentence")
    supported, index = gold.supports(as_verdict(label))[rows], corpus.index
    present: set[tuple[int, str]] = set()
    for area in corpus.places[rows].areas(region):
        for owners, ranges in area.hits(index.words):
            words = list(zip(owners.tolist(), ranges.pairs(), strict=True))
            present.update((owner, normal_form(index.text[start:end])) for owner, (start, end) in words)
            present.update(
                (owner, normal_form(index.text[start:end]))
                for (owner, (start, stop)), (other, (resume, end)) in pairwise(words)
                if owner == other and not index.text[stop:resume].strip()
            )
    labelled = Counter(term for _, term in present)
    right = Counter(term for owner, term in present if supported[owner])
    base, excluded = float(supported.mean()), set(map(normal_form, without))
    scores = {
        term: (count + _PRIOR_EXAMPLES * base) / (labelled[term] + _PRIOR_EXAMPLES)
        for term, count in right.items()
        if term not in excluded and count > base * labelled[term]
    }
    return [
        SuggestedTerm(term, scores[term], right[term], labelled[term], int(corpus.holds(Term((term,), region)).sum()))
        for term in sorted(scores, key=lambda term: (-scores[term], len(term), term))[:limit]
    ]
