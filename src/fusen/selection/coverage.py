"""Greedy coverage (facility location) of the most uncertain tokens, per token read.

Uncertainty alone picks very short texts and many copies of one doubt. Here a text is worth the uncertainty of
all the tokens, anywhere in the pool, that its own uncertain tokens resemble more than any chosen text's do.
"""

from collections.abc import Sequence

import numpy as np

from fusen.core.arrays import Floats, Integers
from fusen.learn import Features, Tagger
from fusen.learn.classifier import Classifier
from fusen.learn.features import WORD, look_up, sketch
from fusen.learn.instances import Instances
from fusen.text import Tokens
from fusen.text.speech import parts_of_speech

_DOCUMENT_COST = 5
_TOKENS = 2000
_PASSAGE = 50
_MOST_SHARED = 0.8
_GUESSES = {"PROPN": 1.0, "NOUN": 0.5, "NUM": 0.3, "ADJ": 0.3}


def reading_cost(tokens: Tokens) -> int:
    """A text's tokens, and a few more for turning to it."""
    return len(tokens) + _DOCUMENT_COST


def token_doubts(features: Features, tagger: Tagger | None, unmet: float = 0.0) -> Floats:
    """How unsure the tagger is of each token. Before there is one, names are the best guess.

    A tagger has no doubt about a label that it has never met. While a share of the labels is `unmet`, the guess
    counts too, for the words that are new to it.
    """
    if tagger is None:
        return np.array([_GUESSES.get(part, 0.05) for part in parts_of_speech(features.tokens)])
    doubts: Floats = 1 - tagger.expectations(tagger.scores(features))[0].max(axis=1)
    if unmet:
        is_new = look_up(tagger.keys, features.keys[:, WORD]) == len(tagger.keys)
        doubts = np.maximum(doubts, unmet * is_new * token_doubts(features, None))
    return doubts


def cover(
    vectors: Floats,
    doubts: Floats,
    owners: Sequence[int],
    pool: Sequence[Features],
    count: int,
    passages: Integers | int = 0,
) -> list[int]:
    """Choose greedily. Row i of `vectors` has `doubts[i]` and belongs to the text at `owners[i]`, which ascend.

    A long text is worth the sum of its `passages`. As a whole it would always lose to the shortest.
    """
    vectors = vectors - vectors.mean(axis=0)
    vectors /= vectors.std(axis=0) + 0.01  # or a few huge dimensions would decide what is alike
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    candidates, firsts = np.unique(owners, return_index=True)
    doubts = doubts.clip(min=0).astype(np.float32)
    # An answer teaches the more, the less it was expected.
    teaching = (vectors @ vectors.T).clip(min=0) ** 2 * np.sqrt(doubts)[:, None]
    starts = np.union1d(firsts, 1 + np.flatnonzero(np.diff(np.broadcast_to(passages, len(doubts)))))
    worth = np.add.reduceat(np.maximum.reduceat(teaching, starts, axis=0), np.searchsorted(starts, firsts)) * doubts
    cost = np.array([reading_cost(pool[at].tokens) for at in candidates])
    covered, gains = np.zeros(len(doubts), np.float32), (worth.sum(axis=1) + 1e-9) / cost
    chosen: list[int] = []
    while len(chosen) < min(count, len(candidates)):
        # A gain can only fall, so only the leader's has to be brought up to date (Minoux 1978).
        best = int(gains.argmax())
        gains[best] = (np.maximum(worth[best] - covered, 0).sum() + 1e-9) / cost[best]
        if gains.argmax() == best:
            chosen.append(int(candidates[best]))
            covered, gains[best] = np.maximum(covered, worth[best]), -1
    return _copies_last(chosen, pool)


def _copies_last(order: list[int], pool: Sequence[Features]) -> list[int]:
    """Among many copies of a text, their small differences add up to more doubt than they are worth."""
    firsts: dict[int, set[int]] = {}
    for at in order:
        words = set(pool[at].keys[:, WORD].tolist())
        if all(len(words & other) <= _MOST_SHARED * len(words | other) for other in firsts.values()):
            firsts[at] = words
    return sorted(order, key=lambda at: at not in firsts)


def texts_by_coverage(pool: Sequence[Features], tagger: Tagger | None, count: int, unmet: float) -> list[int]:
    """Positions in the pool, best first."""
    lengths = [len(features.tokens) for features in pool]
    if not sum(lengths):
        return []
    doubts = np.concatenate([token_doubts(features, tagger, unmet) for features in pool])
    shuffled = np.random.default_rng(0).permutation(len(doubts))  # so that ties favour no part of the pool
    top = np.sort(shuffled[np.argsort(-doubts[shuffled], kind="stable")[:_TOKENS]])
    owners = np.repeat(np.arange(len(pool)), lengths)[top]
    places = top - (np.cumsum(lengths) - lengths)[owners]
    if pool[0].vectors.shape[1]:
        vectors = np.array([pool[owner].vectors[at] for owner, at in zip(owners, places, strict=True)], np.float32)
    else:
        vectors = sketch(np.array([pool[owner].keys[at] for owner, at in zip(owners, places, strict=True)]))
    sizes = np.array(lengths)[owners]
    return cover(vectors, doubts[top], owners.tolist(), pool, count, places * (sizes // _PASSAGE) // sizes)


def owners_by_coverage(
    instances: Instances, owners: Sequence[int], pool: Sequence[Features], classifier: Classifier | None, count: int
) -> list[int]:
    """The same for classes and relations, where whole documents or pairs take the place of tokens."""
    doubts: Floats = np.ones(len(instances))
    if classifier:
        probabilities = classifier.probabilities(instances)
        doubts = np.minimum(probabilities, 1 - probabilities).max(axis=1)
    return cover(instances.embeddings(), doubts, owners, pool, count)
