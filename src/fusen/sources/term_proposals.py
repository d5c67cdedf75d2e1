"""New terms for a dictionary: phrases of the pool that are used as its known terms are."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from fusen.core.arrays import Floats
from fusen.learn import Features
from fusen.learn.features import sketch
from fusen.sources.dictionary import Dictionary
from fusen.sources.noun_phrases import noun_phrases
from fusen.text import fold

_NEAREST = 3


@dataclass(frozen=True, slots=True)
class ProposedTerm:
    """`like` is the known term that it most resembles, and `context` the text around one of its `count` uses."""

    term: str
    label: str
    like: str
    count: int
    context: str


def propose_terms(
    dictionary: Dictionary, pool: Sequence[Features], rejected: Collection[str], limit: int
) -> list[ProposedTerm]:
    """Rank by likeness to a label's nearest terms, less the likeness to a rival label's or to rejected ones."""
    uses: defaultdict[str, list[Floats]] = defaultdict(list)
    labels: dict[str, str] = {}
    first_use: dict[str, tuple[str, str]] = {}
    for features in pool:
        tokens = features.tokens
        for span in dict.fromkeys([*dictionary.spans(tokens), *noun_phrases(tokens, lone_nouns=True)]):
            surface, at = tokens.text[span.start : span.end], tokens.covering(span.start, span.end)
            rows = features.vectors[at] if features.vectors.shape[1] else sketch(features.keys[at])
            uses[term := fold(surface)].append(rows.mean(axis=0, dtype=np.float32))
            first_use.setdefault(term, (surface, tokens.text[max(0, span.start - 40) : span.end + 40]))
            if span.label or term in rejected:
                labels[term] = span.label
    unknown = [term for term in uses if term not in labels and term not in dictionary]
    if not unknown or not any(labels.values()):
        return []
    vectors = np.array([np.mean(uses[term], axis=0) for term in [*labels, *unknown]])
    vectors = (vectors - vectors.mean(axis=0)) / (vectors.std(axis=0) + 1e-6)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    likeness = vectors[len(labels) :] @ vectors[: len(labels)].T
    known, owners, names = list(labels), np.array(list(labels.values())), sorted(set(labels.values()))
    nearness = np.stack([np.sort(likeness[:, owners == name])[:, -_NEAREST:].mean(axis=1) for name in names], axis=1)
    ranked = np.sort(np.pad(nearness, ((0, 0), (0, 1))), axis=1)
    proposals = []
    for row in np.argsort(0.5 * ranked[:, -2] - ranked[:, -1]):
        if label := names[nearness[row].argmax()]:
            like = known[np.where(owners == label, likeness[row], -1).argmax()]
            surface, context = first_use[unknown[row]]
            proposals.append(ProposedTerm(surface, label, first_use[like][0], len(uses[unknown[row]]), context))
    return proposals[:limit]
