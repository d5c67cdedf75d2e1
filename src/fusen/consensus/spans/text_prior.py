"""What the text alone says of each token, from taggers trained on the consensus of the other documents.

A tagger that had seen a document would only repeat its votes. The taggers are small and stopped early, which makes
them quick, and leaves them too little room to learn the voters' mistakes by heart.
"""

from dataclasses import replace

import numpy as np

from fusen.consensus.spans.grid import Grid
from fusen.core.arrays import Floats
from fusen.learn import Features, Tagger, TrainingSet
from fusen.learn.cross_fitting import assign_folds, fit_folds

FEWEST_TEXTS = 20
"""Below this many different texts a tagger has nothing to add to the votes."""

_FOLDS = 3
_ITERATIONS = 15
_DIMENSIONS = 128
_SAMPLE_TOKENS = 8000
_WORTH_IN_TOKENS = 20_000  # however many noisy labels there are, they weigh as this many against the prior


class TextPrior:
    """Every poll of the grid must have features."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._texts = _reduced(grid.texts(), len(grid))
        self._folds = assign_folds([each.tokens.text for each in self._texts], _FOLDS)
        self._taggers: list[Tagger] = []

    def refit(self, scores: Floats, moves: Floats) -> tuple[Floats, Floats]:
        """Learn from the chain that `scores` and `moves` define, and give the scores and moves of the prior."""
        grid = self._grid
        beliefs = [grid.expectations(scores, moves, range(at, at + 1))[1:] for at in range(len(self._texts))]

        def teach(data: TrainingSet, at: int) -> None:
            data.add_beliefs(self._texts[at], *beliefs[at], min(1, _WORTH_IN_TOKENS / len(grid)))

        self._taggers = list(fit_folds(grid.tags.labels, self._folds, teach, self._taggers, _ITERATIONS))
        prior = [self._taggers[fold].scores(text) for fold, text in zip(self._folds, self._texts, strict=True)]
        return np.concatenate(prior), np.mean([tagger.moves for tagger in self._taggers], axis=0)


def _reduced(texts: list[Features], tokens: int) -> list[Features]:
    """Keep the vectors' principal components."""
    if texts[0].vectors.shape[1] <= _DIMENSIONS:
        return texts
    step = 1 + tokens // _SAMPLE_TOKENS
    sample = np.concatenate([text.vectors[at % step :: step] for at, text in enumerate(texts)], dtype=np.float32)
    deviation = sample.std(axis=0) + 1e-3
    axes = np.linalg.eigh(np.cov(sample / deviation, rowvar=False))[1][:, -_DIMENSIONS:]
    projection = (axes / deviation[:, None]).astype(np.float32)
    return [replace(text, vectors=text.vectors @ projection) for text in texts]
