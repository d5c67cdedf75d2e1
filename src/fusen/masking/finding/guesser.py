"""A small network on the frozen multilingual encoder, which tells names in Japanese and Chinese by their context.

Its weights are fitted by `tools/name_guesser/fit.py`, on sentences made for the purpose.
"""

from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import groupby
from zlib import crc32

import numpy as np
from safetensors.numpy import load

from fusen.core import Language, Span
from fusen.core.arrays import Floats, Integers
from fusen.encoder import EncoderSpec, open_encoder
from fusen.masking.finding.vocabulary import words
from fusen.text import Tokens

ENCODER = EncoderSpec("distilbert/distilbert-base-multilingual-cased", layers=4)
CLASSES = ("", "PERSON", "ORG", "PLACE")
TRAITS = 512
_THRESHOLD = 0.35  # under a half, as a miss costs more than a false find


def traits(tokens: Tokens, language: Language) -> Integers:
    """For each token, hashes of what the dictionaries say of it: its tag, script and length, and the list it is on."""
    rows = []
    for word, tag in zip(tokens.words, tokens.tags, strict=True):
        script = sum(word[0] >= first for first in "0Aぁァ㐀")
        lists = [name for name in ("surnames", "honorifics", "job_titles", "roles") if word in words(language, name)]
        rows.append([crc32(trait.encode()) % TRAITS for trait in (tag, f"{script} {min(len(word), 4)}", str(lists))])
    return np.array(rows, np.int64).reshape(-1, 3)


class Guesser:
    """A linear layer over each token, then a convolution over five tokens, then a softmax."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._encoder = open_encoder(ENCODER)
        stored = load((files(__package__) / "weights" / f"{language}.safetensors").read_bytes())
        self._weights = {name: tensor.astype(np.float32) for name, tensor in stored.items()}

    def guess(self, sentences: Sequence[Tokens]) -> list[list[Span]]:
        return [
            list(_spans(tokens, self._chances(tokens, vectors)))
            for tokens, vectors in zip(sentences, self._encoder.encode(sentences), strict=True)
        ]

    def _chances(self, tokens: Tokens, vectors: Floats) -> Floats:
        weights = self._weights
        own = vectors.astype(np.float32) @ weights["vectors"] + weights["traits"][traits(tokens, self._language)].sum(1)
        padded = np.pad(own, ((2, 2), (0, 0)))
        around = np.hstack([padded[shift : shift + len(own)] for shift in range(5)])
        logits = (
            np.maximum(around @ weights["window"] + weights["window_bias"], 0) @ weights["classes"] + weights["bias"]
        )
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        chances: Floats = odds / odds.sum(axis=1, keepdims=True)
        return chances


def _spans(tokens: Tokens, chances: Floats) -> Iterator[Span]:
    classes = np.where(1 - chances[:, 0] > _THRESHOLD, chances[:, 1:].argmax(axis=1) + 1, 0).tolist()
    start = 0
    for best, run in groupby(classes):
        end = start + len(list(run))
        if best:
            yield tokens.span(start, end, CLASSES[best])
        start = end
