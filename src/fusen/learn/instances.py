"""What the classifier sees of a document or of a pair of spans: n-grams by zone, and pooled token vectors.

Stored models hold the n-grams' keys, so how they are made is part of the model format.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from fusen.core import InputError, Span
from fusen.core.arrays import Floats, Integers
from fusen.learn.compiled import kernel
from fusen.learn.features import TAG, WORD, Features, join_keys
from fusen.text import fold

_CONTEXT = 3
"""Tokens on either side of a span that count as its context."""
_SPELT_OUT = 500
"""Characters that are also read as character n-grams, which help short texts and would swamp long ones."""
_OPENING = np.exp(np.arange(16, dtype=np.float32) / -3)

_Zone = tuple[Integers, float]
"""The keys found in one part of the text, and the length of the vector that they form together."""


@dataclass(frozen=True, slots=True)
class Instances:
    """Row i has `vectors[i]`, and the `keys` and `values` from `bounds[i]` to `bounds[i + 1]`."""

    keys: Integers
    values: Floats
    bounds: Integers
    vectors: Floats

    def __len__(self) -> int:
        return len(self.vectors)

    def take(self, rows: Integers | Sequence[int]) -> "Instances":
        chosen = np.asarray(rows, np.intp)
        starts, lengths = self.bounds[:-1][chosen], np.diff(self.bounds)[chosen]
        bounds = np.append(0, np.cumsum(lengths))
        entries = np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], lengths)
        return Instances(self.keys[entries], self.values[entries], bounds, self.vectors[chosen])

    @classmethod
    def concatenate(cls, parts: Iterable["Instances"]) -> "Instances":
        filled = [part for part in parts if len(part)]
        if not filled:
            return cls(np.empty(0, np.uint64), np.empty(0, np.float32), np.zeros(1, np.int64), np.empty((0, 0)))
        if len({part.vectors.shape[1] for part in filled}) > 1:
            raise InputError("These instances mix documents with pairs, or two encoders. Describe each kind apart.")
        return cls(
            np.concatenate([part.keys for part in filled]),
            np.concatenate([part.values for part in filled]),
            np.append(0, np.cumsum(np.concatenate([np.diff(part.bounds) for part in filled]))),
            np.concatenate([part.vectors for part in filled]),
        )

    def embeddings(self, width: int = 256) -> Floats:
        """A float32 vector per row, to compare rows: the encoder's, or with none the keys hashed to `width`."""
        if self.vectors.shape[1]:
            return self.vectors.astype(np.float32)
        mixed = join_keys(self.keys, self.keys >> 32) >> 32
        hashed = np.zeros((len(self), width), np.float32)
        rows = np.repeat(np.arange(len(self)), np.diff(self.bounds))
        np.add.at(hashed, (rows, (mixed >> 1) % width), ((mixed & 1) * 2.0 - 1) * self.values)
        return hashed


def describe(items: Iterable[tuple[Features, Span | None, Span | None]]) -> Instances:
    """A row per text with its head and tail, which are None for a whole document. No item is kept."""
    return Instances.concatenate(
        _pair(features, head, tail) if head and tail else _document(features) for features, head, tail in items
    )


@kernel
def _ngrams(keys: Integers, longest: int) -> Integers:
    """Runs of up to `longest` keys. The zone's edges count as tokens, so that first and last words stand out."""
    padded = np.ones(len(keys) + 2, np.uint64)
    padded[1:-1] = keys
    found = np.empty(len(padded) * longest, np.uint64)
    count = 0
    for start in range(len(padded) - 1):
        key = np.uint64(0)
        for end in range(start, min(start + longest, len(padded))):
            key = key * np.uint64(0x9E3779B97F4A7C15) + padded[end]
            if end > 0:
                found[count] = key
                count += 1
    return found[:count]


def _row(zones: Sequence[_Zone], vectors: Sequence[Floats]) -> Instances:
    found, sizes = zip(*zones, strict=True)
    owners = np.repeat(np.arange(len(zones)), list(map(len, found)))
    keys, firsts = np.unique(join_keys(np.concatenate(found), owners.astype(np.uint64)), return_index=True)
    owners = owners[firsts]
    values = (np.array(sizes)[owners] / np.sqrt(np.bincount(owners)[owners])).astype(np.float32)
    vector = np.concatenate(vectors, dtype=np.float16)
    return Instances(keys, values, np.array([0, len(keys)]), vector[None])


def _mean(vectors: Floats) -> Floats:
    mean: Floats = vectors.sum(axis=0, dtype=np.float32) / max(1, len(vectors))
    return mean


def _document(features: Features) -> Instances:
    characters = np.array(list(map(ord, fold(features.tokens.text[:_SPELT_OUT]))), np.uint64)
    zones = [(_ngrams(features.keys[:, WORD], 2), 1.0), (_ngrams(characters, 4), 1.0)]
    # How a text opens often says what kind it is, and a mean over the whole drowns that.
    opening = features.vectors[: len(_OPENING)]
    fading = _OPENING[: len(opening)]
    return _row(zones, [_mean(features.vectors), fading @ opening / max(1, fading.sum())])


def _pair(features: Features, head: Span, tail: Span) -> Instances:
    words, tags, vectors = features.keys[:, WORD], features.keys[:, TAG], features.vectors
    ends = [features.tokens.covering(span.start, span.end) for span in (head, tail)]
    first, second = sorted(ends, key=lambda end: end.start)
    between = slice(first.stop, max(first.stop, second.start))
    order = np.array([head.start > tail.start], np.uint64)
    gap = between.stop - between.start
    lead_in = slice(max(0, second.start - _CONTEXT), second.start)
    one, other = (words[end.start : end.stop].tolist() for end in ends)
    likeness = (one == other) + 2 * (one[:1] == other[:1]) + 4 * (one[-1:] == other[-1:])
    zones = [
        (_ngrams(words[between], 2), 1.0),
        (join_keys(_ngrams(words[between], 2), order), 0.5),
        (_ngrams(tags[between], 3), 0.3),
        (join_keys(np.array([0, 1 + gap.bit_length()], np.uint64), order), 0.5),
        (_ngrams(words[lead_in], 2), 0.5),
        (np.array([likeness], np.uint64), 0.5),
        (words, 0.3),
    ]
    for end in ends:
        zones += [
            (words[end.start : end.stop], 0.3),
            (_ngrams(words[max(0, end.start - _CONTEXT) : end.start], 2), 0.4),
            (_ngrams(words[end.stop : end.stop + _CONTEXT], 2), 0.4),
        ]
    parts = [*(slice(end.start, end.stop) for end in ends), between, lead_in]
    return _row(zones, [_mean(vectors[part]) for part in parts])
