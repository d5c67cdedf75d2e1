"""What the text alone says of each token, from taggers trained on the consensus of the other documents."""

import numpy as np

from fusen.consensus.spans.grid import Grid, marked_spans
from fusen.core.arrays import Floats
from fusen.learn import Tagger, TrainingSet, chain
from fusen.learn.cross_fitting import assign_folds, fit_folds

FOLDS = 3


class TextPrior:
    """Every poll of the grid must have features."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._texts = [poll.features.split_for(marked_spans(poll)) for poll in grid.polls if poll.features]
        self._folds = assign_folds(self._texts, FOLDS)
        self._taggers: list[Tagger] = []

    def refit(self, scores: Floats, moves: Floats) -> tuple[Floats, Floats]:
        """Learn from the chain that `scores` and `moves` define, and give the scores and moves of the prior."""
        grid = self._grid
        beliefs = [
            chain.expectations(scores[rows], moves, np.array([0, rows.stop - rows.start]), np.ones(1))[1:]
            for rows in grid.slices
        ]

        def teach(data: TrainingSet, at: int) -> None:
            data.add_beliefs(self._texts[at], *beliefs[at])

        self._taggers = list(fit_folds(grid.tags.labels, self._folds, teach, self._taggers))
        prior = [self._taggers[fold].scores(text) for fold, text in zip(self._folds, self._texts, strict=True)]
        return np.concatenate(prior), np.mean([tagger.moves for tagger in self._taggers], axis=0)
