"""Greedy coverage (facility location) of the most uncertain tokens, per token read.

Uncertainty alone picks very short texts and many copies of one doubt. Here a text is worth the uncertainty of
all the tokens, anywhere in the pool, that its own uncertain tokens resemble more than any chosen text's do.
"""

from collections.abc import Sequence

import numpy as np

from fusen.core.arrays import Floats
from fusen.learn import Features, Tagger
from fusen.learn.classifier import Classifier
from fusen.learn.features import sketch
from fusen.learn.instances import Instances
from fusen.text import Tokens
from fusen.text.speech import parts_of_speech

_DOCUMENT_COST = 5
_TOKENS = 2000


def reading_cost(tokens: Tokens) -> int:
    """A text's tokens, and a few more for turning to it."""
    return len(tokens) + _DOCUMENT_COST


def token_doubts(features: Features, tagger: Tagger | None) -> Floats:
    """How unsure the tagger is of each token. Before there is one, names are the best guess."""
    if tagger is None:
        guess = {"PROPN": 1.0, "NOUN": 0.5, "NUM": 0.3, "ADJ": 0.3}
        return np.array([guess.get(part, 0.05) for part in parts_of_speech(features.tokens)])
    doubts: Floats = 1 - tagger.expectations(tagger.scores(features))[0].max(axis=1)
    return doubts


def cover(vectors: Floats, doubts: Floats, owners: Sequence[int], costs: Sequence[float], count: int) -> list[int]:
    """Choose owners greedily. Row i of `vectors` has `doubts[i]` and belongs to `owners[i]`, which ascend."""
    vectors = vectors - vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    candidates, firsts = np.unique(owners, return_index=True)
    likeness = np.maximum.reduceat(vectors @ vectors.T, firsts, axis=0).clip(min=0) ** 2
    worth = likeness * doubts.astype(np.float32)
    cost = np.asarray(costs, np.float64)[candidates]
    chosen = []
    for _ in range(min(count, len(candidates))):
        best = int(np.argmax((worth.sum(axis=1) + 1e-9) / cost))
        chosen.append(int(candidates[best]))
        np.maximum(worth - worth[best], 0, out=worth)
        cost[best] = np.inf
    return chosen


def texts_by_coverage(pool: Sequence[Features], tagger: Tagger | None, count: int) -> list[int]:
    """Positions in the pool, best first."""
    lengths = [len(features.tokens) for features in pool]
    if not sum(lengths):
        return []
    doubts = np.concatenate([token_doubts(features, tagger) for features in pool])
    shuffled = np.random.default_rng(0).permutation(len(doubts))  # so that ties favour no part of the pool
    top = np.sort(shuffled[np.argsort(-doubts[shuffled], kind="stable")[:_TOKENS]])
    owners = np.repeat(np.arange(len(pool)), lengths)[top]
    places = top - (np.cumsum(lengths) - lengths)[owners]
    if pool[0].vectors.shape[1]:
        vectors = np.array([pool[owner].vectors[at] for owner, at in zip(owners, places, strict=True)], np.float32)
    else:
        vectors = sketch(np.array([pool[owner].keys[at] for owner, at in zip(owners, places, strict=True)]))
    return cover(vectors, doubts[top], owners.tolist(), [reading_cost(each.tokens) for each in pool], count)


def owners_by_coverage(
    instances: Instances, owners: Sequence[int], pool: Sequence[Features], classifier: Classifier | None, count: int
) -> list[int]:
    """The same for classes and relations, where whole documents or pairs take the place of tokens."""
    doubts: Floats = np.ones(len(instances))
    if classifier:
        probabilities = classifier.probabilities(instances)
        doubts = np.minimum(probabilities, 1 - probabilities).max(axis=1)
    return cover(instances.embeddings(), doubts, owners, [reading_cost(each.tokens) for each in pool], count)
