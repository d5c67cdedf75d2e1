"""A text's answers in the form that the losses take."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from fusen.core.arrays import Floats, Integers
from fusen.learn.features import Features
from fusen.learn.neural.values import Example
from fusen.learn.tags import OUTSIDE, TagSet


@dataclass(frozen=True, slots=True)
class Targets:
    """`paths` has a row of tags per distinct answer, and `givers` a row with each worker's weight on that answer.

    Every answer counts in the loss, but what answers share, the text or all their tags, is computed once.
    """

    features: Features
    paths: Integers
    givers: Floats

    @classmethod
    def of(cls, example: Example, tags: TagSet, workers: Mapping[str, int]) -> Self:
        features = example.features.split_for([span for answer in example.answers for span in answer.spans])
        givers: defaultdict[tuple[int, ...], Floats] = defaultdict(lambda: np.zeros(len(workers), np.float32))
        for answer in example.answers:
            givers[tuple(tags.encode(features.tokens, answer.spans))][workers[answer.worker]] += answer.weight
        return cls(features, np.array(list(givers)), np.array(list(givers.values())))

    def __len__(self) -> int:
        return len(self.features.tokens)

    def counts(self, tags: TagSet) -> tuple[Floats, Floats]:
        """The weight of the answers that give each token each tag, and of those that make each move."""
        weights = self.givers.sum(axis=1, keepdims=True)
        tag_counts, move_counts = np.zeros((len(self), len(tags)), np.float32), np.zeros((len(tags), len(tags)))
        np.add.at(tag_counts, (np.arange(len(self)), self.paths), weights)
        enclosed = np.full((len(self.paths), len(self) + 2), OUTSIDE)
        enclosed[:, 1:-1] = self.paths
        np.add.at(move_counts, (enclosed[:, :-1], enclosed[:, 1:]), weights)
        return tag_counts, move_counts
