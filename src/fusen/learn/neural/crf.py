"""A CRF over BIOE tags as a PyTorch layer, on the chain kernels that every tagger shares.

BIOE has no tag for a span of one token: that is a B that nothing continues. So a BIOE chain is the BIOES chain
in which S has B's weights.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from fusen.core.arrays import Floats, Integers
from fusen.learn import chain
from fusen.learn.neural.reader import Reader
from fusen.learn.neural.tagger import NeuralTagger
from fusen.learn.tags import BEGIN, SINGLE, TagSet


def bioe_indices(tags: TagSet) -> Integers:
    """Each BIOES tag's index among the BIOE tags."""
    merged = np.arange(len(tags)) - (tags.places == SINGLE) * (SINGLE - BEGIN)
    return np.unique(merged, return_inverse=True)[1]


class _LogPartition(torch.autograd.Function):
    """The weighted sum of log Z over sequences that lie end to end. Its gradient is the chain's expectations."""

    @staticmethod
    def forward(context: Any, scores: Tensor, transitions: Tensor, bounds: Integers, weights: Floats) -> Tensor:
        moves = np.exp(transitions.numpy(force=True), dtype=np.float64)
        log_z, marginals, expected = chain.expectations(scores.numpy(force=True), moves, bounds, weights)
        marginals[marginals < 1e-9] = 0  # denormal numbers would slow every layer below
        context.save_for_backward(torch.from_numpy(marginals).to(scores), torch.from_numpy(expected).to(scores))
        return scores.new_tensor(log_z)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None, None]:
        marginals, expected = context.saved_tensors
        return gradients[0] * marginals, gradients[0] * expected, None, None


class CRF(nn.Module):
    bioe: Tensor
    illegal: Tensor

    def __init__(self, tags: TagSet, inputs: int) -> None:
        super().__init__()
        self.tags = tags
        self.register_buffer("bioe", torch.from_numpy(bioe_indices(tags)))
        self.register_buffer("illegal", torch.from_numpy(~tags.legal_moves()))
        count = int(self.bioe.max()) + 1
        self.emissions = nn.Linear(inputs, count, bias=False)  # the transitions into a tag are its bias
        self.transitions = nn.Parameter(torch.zeros(count, count))

    def _as_bioes(self) -> tuple[Tensor, Tensor]:
        return self.emissions.weight[self.bioe].T, self.transitions[self.bioe][:, self.bioe]

    def forward(self, vectors: Tensor, bounds: Integers, tag_counts: Floats, move_counts: Floats) -> Tensor:
        """The negative log-likelihood of all the answers on some texts, whose tokens' `vectors` lie end to end.

        The answers enter through how often they give each token each tag, and how often they make each move.
        """
        emissions, transitions = self._as_bioes()
        scores = vectors @ emissions
        answers = tag_counts[bounds[:-1]].sum(axis=1, dtype=np.float64)
        log_z: Tensor = _LogPartition.apply(scores, transitions.masked_fill(self.illegal, -torch.inf), bounds, answers)  # type: ignore[no-untyped-call]
        answered = (scores * scores.new_tensor(tag_counts)).sum() + (transitions * scores.new_tensor(move_counts)).sum()
        return log_z - answered

    def tagger(self, reader: Reader) -> NeuralTagger:
        """A copy of the present weights. It has no sparse features, and none for a token's neighbours."""
        emissions, transitions = (each.numpy(force=True) for each in self._as_bioes())
        return NeuralTagger(
            labels=self.tags.labels,
            keys=np.empty(0, np.uint64),
            sparse=np.zeros((1, len(self.tags)), np.float32),
            center=np.zeros(reader.width, np.float32),
            dense=np.pad(emissions, ((0, 0), (0, 2 * len(self.tags)))),
            transitions=transitions,
            network=reader.arrays(),
        )
