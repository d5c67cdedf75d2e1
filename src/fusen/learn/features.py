"""What the learners see of a text: tokens, sparse features and the encoder's vectors.

Sparse features are 64-bit keys. Stored models hold them, so how they are made is part of the model format.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from zlib import crc32

import numpy as np
import regex

from fusen.core import Language, Span
from fusen.core.arrays import Floats, Integers
from fusen.encoder import Encoder, VectorCache
from fusen.text import Tokens, fold, tokenize

BATCH_CHARACTERS = 20_000
"""Enough text to keep every core busy, and little enough to hold its vectors."""

WORD, SHAPE, TAG, PREFIX1, PREFIX3, SUFFIX1, SUFFIX2, SUFFIX3, GAP, CONSTANT = range(10)
_EDGE = 1
_REACH = 2

# A feature joins two (attribute, distance) pairs; CONSTANT stands in where one is enough.
_SINGLES = [(attribute, 0) for attribute in range(10)]
_SINGLES += [(attribute, distance) for attribute in (WORD, SHAPE, TAG) for distance in (-2, -1, 1, 2)]
_SINGLES += [(GAP, 1)]
_TEMPLATES = np.array(
    [(single, (CONSTANT, 0)) for single in _SINGLES]
    + [((attribute, distance), (attribute, 0)) for attribute in (WORD, SHAPE, TAG) for distance in (-1, 1)]
)
FEATURES_PER_TOKEN = len(_TEMPLATES)

_SCRIPTS = {"X": r"\p{Lu}", "H": r"\p{Han}", "h": r"\p{Hiragana}", "K": r"\p{Katakana}ー", "d": r"\d"}
_RUNS = regex.compile(
    "|".join(f"(?P<{name}>[{script}]+)" for name, script in _SCRIPTS.items()) + r"|(?P<x>\p{Ll}+)|(?s:.)"
)


@lru_cache(maxsize=200_000)
def _attributes(word: str, tag: str) -> bytes:
    folded = fold(word)
    shape = "".join(run.lastgroup or run[0] for run in _RUNS.finditer(word[:24]))
    values = (folded, shape, tag, folded[:1], folded[:3], folded[-1:], folded[-2:], folded[-3:], "", "")
    return b"".join(crc32(value.encode()).to_bytes(4, "little") for value in values)


def feature_keys(tokens: Tokens) -> Integers:
    """A matrix of tokens × FEATURES_PER_TOKEN."""
    count = len(tokens)
    table = np.full((count + 2 * _REACH, CONSTANT + 1), _EDGE, np.uint64)
    own = table[_REACH : count + _REACH]
    own[:] = np.frombuffer(b"".join(map(_attributes, tokens.words, tokens.tags)), "<u4").reshape(own.shape)
    own[1:, GAP] = np.not_equal(tokens.starts[1:], tokens.ends[:-1]) * 2
    rows = np.arange(_REACH, count + _REACH)[:, None]
    first, second = (table[rows + part[:, 1], part[:, 0]] for part in (_TEMPLATES[:, 0], _TEMPLATES[:, 1]))
    return join_keys(join_keys(first, second), np.arange(FEATURES_PER_TOKEN, dtype=np.uint64))


def join_keys(first: Integers, second: Integers) -> Integers:
    joined: Integers = first * np.uint64(0x9E3779B97F4A7C15) + second
    return joined


def look_up(vocabulary: Integers, keys: Integers) -> Integers:
    """Each key's position in a sorted vocabulary; an unknown key gets the position after the last."""
    positions = np.searchsorted(vocabulary, keys)
    if len(vocabulary):
        positions[vocabulary.take(positions, mode="clip") != keys] = len(vocabulary)
    return positions


def sketch(keys: Integers, width: int = 256) -> Floats:
    """Hash each row's keys into a vector, to compare tokens when there is no encoder."""
    mixed = join_keys(keys, keys >> 32) >> 32
    vectors = np.zeros((len(keys), width), np.float32)
    np.add.at(vectors, (np.arange(len(keys))[:, None], (mixed >> 1) % width), (mixed & 1) * 2.0 - 1)
    return vectors


@dataclass(frozen=True, slots=True)
class Features:
    """One row of `keys` and of `vectors` per token. With no encoder, the vectors have no columns."""

    tokens: Tokens
    keys: Integers
    vectors: Floats

    def split_for(self, spans: Iterable[Span]) -> "Features":
        """Cut tokens where spans end inside them; the parts share the whole's vector."""
        tokens, parents = self.tokens.split_for(spans)
        return self if tokens is self.tokens else Features(tokens, feature_keys(tokens), self.vectors[parents])


@dataclass(frozen=True, slots=True)
class Featurizer:
    language: Language
    encoder: Encoder | VectorCache | None = None

    def __call__(self, texts: Sequence[str]) -> list[Features]:
        tokenized = [tokenize(text, self.language) for text in texts]
        if self.encoder:
            vectors = self.encoder.encode(tokenized)
        else:
            vectors = [np.empty((len(tokens), 0), np.float16) for tokens in tokenized]
        return [Features(each, feature_keys(each), rows) for each, rows in zip(tokenized, vectors, strict=True)]
