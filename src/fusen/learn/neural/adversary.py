"""The worker classifier of Yang et al. 2018, "Adversarial Learning for Chinese NER from Crowd Annotations".

It guesses who gave an answer, from the answer's tags and the common BiLSTM's reading of the text. The common
BiLSTM receives its gradient reversed, and so learns to keep only what does not tell workers apart.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from fusen.learn.neural.crf import bioe_indices
from fusen.learn.neural.layers import BiLSTM, reverse_gradient, token_mask
from fusen.learn.neural.targets import Targets
from fusen.learn.neural.values import NeuralSettings
from fusen.learn.tags import TagSet


class Adversary(nn.Module):
    def __init__(self, tags: TagSet, workers: int, settings: NeuralSettings) -> None:
        super().__init__()
        hidden = settings.hidden
        self._bioe = bioe_indices(tags)
        self.tag_embeddings = nn.Embedding(self._bioe.max() + 1, settings.label_embedding)
        self.tag_bilstm = BiLSTM(settings.label_embedding, hidden)
        # A convolution over two joined outputs is the sum of one over each, and the text's is the same for all answers.
        self.text_filters = nn.Conv1d(hidden, hidden, settings.window, padding="same")
        self.tag_filters = nn.Conv1d(hidden, hidden, settings.window, padding="same", bias=False)
        self.dropout = nn.Dropout(settings.dropout)
        self.classifier = nn.Linear(hidden, workers)

    def forward(self, common: Tensor, lengths: Tensor, batch: Sequence[Targets]) -> Tensor:
        """The negative log-likelihood of the workers who gave the batch's answers."""
        paths = pad_sequence([torch.from_numpy(self._bioe[path]) for each in batch for path in each.paths], True)
        texts = lengths.new_tensor([at for at, each in enumerate(batch) for _ in each.paths])
        tagged = self.tag_bilstm(self.tag_embeddings(paths.to(common.device)), lengths[texts])
        filtered = self.text_filters(reverse_gradient(common).mT).index_select(0, texts) + self.tag_filters(tagged.mT)
        pooled = filtered.masked_fill(~token_mask(tagged, lengths[texts])[:, None], -torch.inf).max(dim=2).values
        givers = common.new_tensor(np.concatenate([each.givers for each in batch]))
        return cross_entropy(self.classifier(self.dropout(pooled.tanh())), givers, reduction="sum")
