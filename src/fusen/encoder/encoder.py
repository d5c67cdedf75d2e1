"""Running a converted encoder."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fusen.core.arrays import Floats, Integers
from fusen.core.cores import on_all_cores
from fusen.text import Tokens

WINDOW = 254
MARGIN = 24
"""Word pieces at a window's inner edges that serve only as context."""

_CAPITALS = re.compile(r"\b[A-Z]{4,}\b")


class Encoder:
    """Reads each text on its own, so that its vectors never depend on what it was batched with."""

    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self.folder = folder
        description = json.loads((folder / "encoder.json").read_bytes())
        self.fingerprint: str = description["fingerprint"]
        self.classes: list[str] = description["classes"]
        self._first, self._last = description["edges"]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._pieces = np.asarray(np.load(folder / "pieces.npy", mmap_mode="r"))
        self._scales = np.load(folder / "scales.npy")
        self._positions = np.load(folder / "positions.npy")
        self._window = min(WINDOW, len(self._positions) - 2)
        self.width: int = len(self.classes) or self._pieces.shape[1]
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a window per core beats splitting small matrices
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(folder / "graph.onnx", options, ["CPUExecutionProvider"])

    def encode(self, texts: Sequence[Tokens]) -> list[Floats]:
        """For each text, a float16 matrix with the mean of each token's word pieces."""
        return [
            _pool(tokens, offsets, states)
            for tokens, (offsets, states) in zip(texts, self.read([each.text for each in texts]), strict=True)
        ]

    def read(self, texts: Sequence[str]) -> list[tuple[Integers, Floats]]:
        """For each text, its word pieces' character ranges and their states."""
        results: list[tuple[Integers, Floats]] = []
        windows = []
        for text in texts:
            encoding = self._tokenizer.encode(_CAPITALS.sub(self._calm, text), add_special_tokens=False)
            ids = encoding.ids
            states = np.empty((len(ids), self.width), np.float32)
            results.append((np.array(encoding.offsets, np.int64).reshape(-1, 2), states))
            windows += [(ids[seen], kept, states[seen]) for seen, kept in _windows(len(ids), self._window)]
        on_all_cores(self._run, windows)
        return results

    def rank(self, word: str) -> int | None:
        """A word's place in the vocabulary, if it is a single piece."""
        rank: int | None = self._tokenizer.token_to_id(word)
        return rank

    def _calm(self, capitals: re.Match[str]) -> str:
        """A cased model reads "JAPAN" as meaningless fragments, so it gets "Japan"; "NATO" it knows."""
        word = capitals[0]
        return word if self._tokenizer.token_to_id(word) is not None else word.capitalize()

    def _run(self, window: tuple[list[int], slice, Floats]) -> None:
        inner, kept, states = window
        ids = np.array([self._first, *inner, self._last])
        embeddings = self._pieces[ids] * self._scales[ids, None] + self._positions[: len(ids)]
        states[kept] = self._session.run(None, {"embeddings": embeddings[None]})[0][0, 1:-1][kept]


def _windows(count: int, size: int) -> list[tuple[slice, slice]]:
    """Equal windows over `count` pieces: what each sees, and the part of that which it answers for."""
    margin = 0 if count <= size else min(MARGIN, size // 4)
    number = -(-count // (size - 2 * margin))
    windows = []
    for index in range(number):
        start, end = count * index // number, count * (index + 1) // number
        seen = max(0, start - margin)
        windows.append((slice(seen, end + margin), slice(start - seen, end - seen)))
    return windows


def _pool(tokens: Tokens, offsets: Integers, states: Floats) -> Floats:
    first = np.searchsorted(offsets[:, 1], tokens.starts, side="right")
    counts = np.searchsorted(offsets[:, 0], tokens.ends, side="left") - first
    pooled = np.zeros((len(tokens), states.shape[1]), np.float32)
    rows = np.flatnonzero(counts > 0)  # characters that the tokenizer drops have no piece
    depth = 0
    while len(rows):
        pooled[rows] += states[first[rows] + depth]
        depth += 1
        rows = rows[counts[rows] > depth]
    pooled /= np.maximum(counts, 1)[:, None]
    return pooled.astype(np.float16)
