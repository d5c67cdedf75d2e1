"""Fitting the CRF to hard or soft targets, by L2-regularised likelihood."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from fusen.core import Span
from fusen.core.arrays import Floats, Integers
from fusen.core.batches import batches
from fusen.core.cores import CORES, on_all_cores
from fusen.learn import chain
from fusen.learn.compiled import kernel, one_blas_thread
from fusen.learn.features import Features, look_up
from fusen.learn.lbfgs import minimize
from fusen.learn.tagger import Tagger, Tuning, add_scores
from fusen.learn.tags import TagSet

VECTOR_SCALES = (0.33, 0.165, 0.165)
"""The prior size of a standardised vector's weights (own, previous, next token), beside 1 for sparse ones."""
ITERATIONS = 150
_UNTUNED = Tuning()
_TOLERANCE = 3e-3
_LEVELS_PER_DEVIATION = 24  # training holds vectors as int8: a quarter of the memory to read at each step
_CHUNK_TOKENS = 256  # a chunk's vectors stay in the processor's cache between the two passes over them


class TrainingSet:
    """Texts with target tag probabilities per token, and the target count of each move over all of them.

    `matrices` holds, by an example's position, a tag-by-tag matrix that its scores pass through.
    """

    def __init__(self, labels: Iterable[str]) -> None:
        self.tags = TagSet(tuple(labels))
        self.examples: list[tuple[Features, Floats, float]] = []
        self.moves = np.zeros((len(self.tags), len(self.tags)))
        self.matrices: dict[int, Floats] = {}

    def add_spans(self, features: Features, spans: Sequence[Span], weight: float = 1.0) -> None:
        """Add a fully labelled text."""
        features = features.split_for(spans)
        tags = self.tags.encode(features.tokens, spans)
        if len(tags):
            np.add.at(self.moves, (np.append(0, tags), np.append(tags, 0)), weight)
            self.examples.append((features, np.eye(len(self.tags), dtype=np.float32)[tags], weight))

    def add_beliefs(self, features: Features, marginals: Floats, moves: Floats, weight: float = 1.0) -> None:
        """Add a text whose tags are uncertain, as `Tagger.expectations` gives them."""
        if len(marginals):
            self.moves += weight * moves
            self.examples.append((features, marginals, weight))


@dataclass(frozen=True, slots=True)
class _Chunk:
    rows: Integers
    vectors: Integers
    targets: Floats
    bounds: Integers
    weights: Floats
    mixing: Floats


@kernel
def _add_gradients(errors: Floats, sparse: Floats, rows: Integers, projected: Floats, bounds: Integers) -> None:
    """The transpose of `add_scores`."""
    count = errors.shape[1]
    for sequence in range(len(bounds) - 1):
        for token in range(bounds[sequence], bounds[sequence + 1]):
            own = errors[token]
            for row in rows[token]:
                gradient = sparse[row]
                for tag in range(count):
                    gradient[tag] += own[tag]
            for block, seen in enumerate((token, token - 1, token + 1)):
                if bounds[sequence] <= seen < bounds[sequence + 1]:
                    gradient = projected[seen, block * count : (block + 1) * count]
                    for tag in range(count):
                        gradient[tag] = own[tag]


class Objective:
    """The loss and its gradient over one flat vector of weights whose prior is a unit sphere."""

    def __init__(self, data: TrainingSet, tuning: Tuning = _UNTUNED) -> None:
        self._tuning, self._tags, self._target_moves = tuning, data.tags, data.moves
        self._legal = data.tags.legal_moves()
        self._mixing = np.linalg.cholesky(data.tags.kinship()).T.astype(np.float32)
        self._scales = np.repeat(np.array(VECTOR_SCALES, np.float32), len(data.tags)) / _LEVELS_PER_DEVIATION
        texts = [features for features, _, _ in data.examples]
        self._keys, rows = np.unique(np.concatenate([text.keys for text in texts]), return_inverse=True)
        step = 1 + len(rows) // 4000
        sample = np.concatenate([text.vectors[at % step :: step] for at, text in enumerate(texts)], dtype=np.float32)
        self._center = sample.mean(axis=0)
        # The floor keeps a dimension that happens not to vary in a few tokens from being blown up.
        deviation = sample.std(axis=0)
        self._to_levels = _LEVELS_PER_DEVIATION / (deviation + 0.02 * deviation.sum() / max(1, len(deviation)) + 1e-3)
        sizes = [len(text.keys) for text in texts]
        runs = groupby(range(len(texts)), lambda at: id(data.matrices.get(at)))
        groups = [group for _, run in runs for group in batches(run, _CHUNK_TOKENS, sizes.__getitem__)]
        edges = np.cumsum([0, *sizes])
        chunks = on_all_cores(lambda ats: self._chunk(data, ats, rows[edges[ats[0]] : edges[ats[-1] + 1]]), groups)
        self._shards = [chunks[core::CORES] for core in range(min(CORES, len(chunks)))]
        count = len(data.tags)
        self._edges = np.cumsum([len(self._keys) * count, len(self._center) * 3 * count, count * count])
        self.size = int(self._edges[-1])

    def _chunk(self, data: TrainingSet, positions: list[int], rows: Integers) -> _Chunk:
        texts, targets, weights = zip(*(data.examples[at] for at in positions), strict=True)
        matrix = data.matrices.get(positions[0])
        levels = (np.concatenate([text.vectors for text in texts]) - self._center) * self._to_levels
        return _Chunk(
            rows,
            np.rint(levels.clip(-127, 127, out=levels), out=levels).astype(np.int8),
            np.concatenate([target * np.float32(weight) for target, weight in zip(targets, weights, strict=True)]),
            np.cumsum([0, *map(len, targets)]),
            np.array(weights, np.float64),
            self._mixing if matrix is None else self._mixing @ matrix,
        )

    def _parts(self, point: Floats) -> tuple[Floats, Floats, Floats]:
        count = len(self._tags)
        sparse, dense, transitions = np.split(point, self._edges[:2])
        return sparse.reshape(-1, count), dense.reshape(-1, 3 * count), transitions.reshape(count, count)

    def __call__(self, point: Floats) -> tuple[float, Floats]:
        sparse, dense, transitions = self._parts(point)
        dense, strength = dense * self._scales, self._tuning.strength
        moves = np.exp(transitions, dtype=np.float64) * self._legal

        def run(shard: list[_Chunk]) -> tuple[float, Floats]:
            first = shard is self._shards[0]
            loss = strength * float(point @ point) if first else 0.0
            gradient = point * (2 * strength) if first else np.zeros_like(point)
            sparse_gradient, dense_gradient, transition_gradient = self._parts(gradient)
            for chunk in shard:
                vectors = chunk.vectors.astype(np.float32)
                unmixed = np.zeros_like(chunk.targets)
                add_scores(unmixed, sparse, chunk.rows, vectors @ dense, chunk.bounds)
                scores = unmixed @ chunk.mixing
                log_z, marginals, expected = chain.expectations(scores, moves, chunk.bounds, chunk.weights)
                loss += log_z - float(np.vdot(scores, chunk.targets))
                projected = np.zeros((len(vectors), dense.shape[1]), np.float32)
                errors = (marginals - chunk.targets) @ chunk.mixing.T
                # Denormal numbers, from tags that are all but impossible, slow a matrix product many times over.
                errors[np.abs(errors) < 1e-9] = 0
                _add_gradients(errors, sparse_gradient, chunk.rows, projected, chunk.bounds)
                dense_gradient += vectors.T @ (projected * self._scales)
                transition_gradient += expected
            return loss, gradient

        (loss, gradient), *others = on_all_cores(run, self._shards)
        for other_loss, other_gradient in others:
            loss += other_loss
            gradient += other_gradient
        self._parts(gradient)[2][:] -= self._target_moves
        return loss - float(np.vdot(transitions, self._target_moves)), gradient

    def tagger(self, point: Floats) -> Tagger:
        sparse, dense, transitions = self._parts(point)
        dense = _mix(dense * self._scales * self._to_levels[:, None], self._mixing)
        sparse = np.pad(sparse @ self._mixing, ((0, 1), (0, 0)))
        tuned = np.array(self._tuning)
        return Tagger(self._tags.labels, self._keys, sparse, self._center, dense, transitions.copy(), tuned=tuned)

    def start(self, previous: Tagger | None) -> Floats:
        """The point at which an earlier tagger for the same labels stood, or else the origin."""
        point = np.zeros(self.size, np.float32)
        if previous and previous.labels == self._tags.labels and len(previous.center) == len(self._center):
            sparse, dense, transitions = self._parts(point)
            unmixing = np.linalg.inv(self._mixing)
            sparse[:] = previous.sparse[look_up(previous.keys, self._keys)] @ unmixing
            dense[:] = _mix(previous.dense, unmixing) / self._scales / self._to_levels[:, None]
            transitions[:] = previous.transitions
        return point


def _mix(dense: Floats, mixing: Floats) -> Floats:
    mixed: Floats = (dense.reshape(-1, len(mixing)) @ mixing).reshape(dense.shape)
    return mixed


def fit_tagger(
    data: TrainingSet, previous: Tagger | None = None, iterations: int = ITERATIONS, tuning: Tuning = _UNTUNED
) -> Tagger:
    with one_blas_thread():
        objective = Objective(data, tuning)
        return objective.tagger(minimize(objective, objective.start(previous), iterations, _TOLERANCE))
