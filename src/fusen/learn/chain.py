"""Inference in a linear chain (Lafferty et al. 2001), as Numba kernels that release the GIL.

Sequences lie end to end in `scores` (tokens × tags); `bounds` holds their edges. Each sequence is entered
from, and left to, the outside tag. `moves` holds exp(transition score), and 0 for an illegal move.
"""

import numpy as np

from fusen.core.arrays import Floats, Integers
from fusen.learn.compiled import kernel

# Keeps every legal path above zero, however sure the scores are.
_LOWEST_LOG = -60.0


@kernel
def _forward_backward(scores: Floats, moves: Floats, reverse: Floats) -> tuple[float, Floats, Floats, Floats]:
    """Give log Z and the scaled messages. Marginals are forward × backward; ahead[t] is backward[t]
    times token t's own factor, so that a move's marginal is forward[t - 1] × moves × ahead[t]."""
    length, count = scores.shape
    forward = np.zeros((length, count))
    backward = np.zeros((length, count))
    ahead = np.empty((length, count))
    log_z = 0.0
    for token in range(length):
        row, own = forward[token], ahead[token]
        if token == 0:
            row += moves[0]
        else:
            _spread(forward[token - 1], moves, row)
        peak = scores[token, 0]
        for tag in range(count):
            peak = max(peak, scores[token, tag])
        total = 0.0
        for tag in range(count):
            own[tag] = np.exp(max(scores[token, tag] - peak, np.float32(_LOWEST_LOG)))
            row[tag] *= own[tag]
            total += row[tag]
        for tag in range(count):
            row[tag] /= total
            own[tag] /= total
        log_z += np.log(total) + peak
    leaving = (forward[-1] * reverse[0]).sum()
    backward[-1] = reverse[0] / leaving
    for token in range(length - 1, -1, -1):
        for tag in range(count):
            ahead[token, tag] *= backward[token, tag]
        if token > 0:
            _spread(ahead[token], reverse, backward[token - 1])
    return log_z + np.log(leaving), forward, backward, ahead


@kernel
def _spread(message: Floats, moves: Floats, result: Floats) -> None:
    for source in range(len(message)):
        share, row = message[source], moves[source]
        for target in range(len(result)):
            result[target] += share * row[target]


@kernel
def expectations(scores: Floats, moves: Floats, bounds: Integers, weights: Floats) -> tuple[float, Floats, Floats]:
    """Give the sum of log Z, the tag marginals and the expected count of each move, all times `weights`."""
    count = scores.shape[1]
    reverse = moves.T.copy()
    marginals = np.empty_like(scores)
    pairs = np.zeros((count, count))
    edges = np.zeros((count, count))
    total = 0.0
    for sequence in range(len(weights)):
        start, end, weight = bounds[sequence], bounds[sequence + 1], weights[sequence]
        if start == end:
            continue
        log_z, forward, backward, ahead = _forward_backward(scores[start:end], moves, reverse)
        total += weight * log_z
        for token in range(end - start):
            for tag in range(count):
                marginals[start + token, tag] = weight * forward[token, tag] * backward[token, tag]
        for token in range(1, end - start):
            following = ahead[token]
            for source in range(count):
                if marginals[start + token - 1, source] > 1e-7:  # most tags are ruled out at most tokens
                    share, row = weight * forward[token - 1, source], pairs[source]
                    for target in range(count):
                        row[target] += share * following[target]
        for tag in range(count):
            edges[0, tag] += marginals[start, tag]
            edges[tag, 0] += marginals[end - 1, tag]
    return total, marginals, pairs * moves + edges


@kernel
def best_path(scores: Floats, moves: Floats) -> float:
    """The log-probability of one sequence's likeliest tags (Viterbi 1967)."""
    count, steps = scores.shape[1], np.log(moves)
    best = steps[0] + scores[0]
    for token in range(1, len(scores)):
        reached = np.full(count, -np.inf)
        for source in range(count):
            for target in range(count):
                reached[target] = max(reached[target], best[source] + steps[source, target])
        best = reached + scores[token]
    return float((best + steps[:, 0]).max() - _forward_backward(scores, moves, moves.T.copy())[0])


@kernel
def likely_spans(scores: Floats, moves: Floats, floor: float) -> list[tuple[float, int, int, int]]:
    """The probability, token range and label index of each BIOES span of one sequence above `floor`."""
    _, forward, backward, ahead = _forward_backward(scores, moves, moves.T.copy())
    spans = []
    for start in range(len(scores)):
        for label in range(scores.shape[1] // 4):
            begin, inside, end, single = 4 * label + 1, 4 * label + 2, 4 * label + 3, 4 * label + 4
            if forward[start, single] * backward[start, single] > floor:
                spans.append((forward[start, single] * backward[start, single], start, start + 1, label))
            tag, token, reached = begin, start + 1, forward[start, begin] * backward[start, begin]
            while reached > floor and token < len(scores):
                reached /= backward[token - 1, tag]
                closed = reached * moves[tag, end] * ahead[token, end]
                if closed > floor:
                    spans.append((closed, start, token + 1, label))
                reached *= moves[tag, inside] * ahead[token, inside]
                tag, token = inside, token + 1
    return spans
