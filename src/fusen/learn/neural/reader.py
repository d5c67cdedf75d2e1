"""The part of the network that reads text, and the only one that prediction needs."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from fusen.core.arrays import Floats, Integers
from fusen.learn.features import SHAPE, WORD, Features, look_up
from fusen.learn.neural.layers import BiLSTM, best_device
from fusen.learn.neural.values import NeuralSettings

_SAMPLED_TEXTS = 500


def _word_keys(text: Features) -> Integers:
    """The word's key is folded, so its shape goes with it. Signed, as PyTorch has little support for unsigned."""
    return text.keys[:, [WORD, SHAPE]].astype(np.int64)


class Embeddings(nn.Module):
    """A learnt vector per token: per word, or in Chinese per character."""

    keys: Tensor

    def __init__(self, keys: Integers, width: int) -> None:
        super().__init__()
        self.width = width
        self.register_buffer("keys", torch.tensor(keys))
        self.table = nn.Embedding(len(keys) + 1, width)
        nn.init.normal_(self.table.weight, std=width**-0.5)

    @classmethod
    def for_texts(cls, texts: Sequence[Features], width: int) -> Self:
        """Words that occur once stay unknown, so that the row for unknown words is trained too."""
        keys, counts = np.unique(np.concatenate([_word_keys(text) for text in texts]), return_counts=True)
        return cls(keys[counts > 1], width)

    def forward(self, texts: Sequence[Features]) -> Tensor:
        known = self.keys.cpu().numpy()
        rows = pad_sequence([torch.from_numpy(look_up(known, _word_keys(text))) for text in texts], batch_first=True)
        embedded: Tensor = self.table(rows.to(self.keys.device)).sum(dim=2)
        return embedded


class EncoderVectors(nn.Module):
    """The frozen encoder's vector per token, standardised."""

    center: Tensor
    scale: Tensor

    def __init__(self, center: Floats, scale: Floats) -> None:
        super().__init__()
        self.width = len(center)
        self.register_buffer("center", torch.tensor(center))
        self.register_buffer("scale", torch.tensor(scale))

    @classmethod
    def for_texts(cls, texts: Sequence[Features]) -> Self:
        sample = np.concatenate([text.vectors for text in texts[:: 1 + len(texts) // _SAMPLED_TEXTS]], dtype=np.float32)
        return cls(sample.mean(axis=0), 1 / (sample.std(axis=0) + 1e-2))

    def forward(self, texts: Sequence[Features]) -> Tensor:
        vectors = pad_sequence([torch.tensor(text.vectors) for text in texts], batch_first=True)
        return (vectors.to(self.center) - self.center) * self.scale


class Reader(nn.Module):
    """BiLSTMs side by side over the same inputs: one alone, or the common one and then the private one."""

    def __init__(self, inputs: Embeddings | EncoderVectors, hidden: int, count: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.inputs = inputs
        self.width = count * hidden
        self.dropout = nn.Dropout(dropout)
        self.bilstms = nn.ModuleList(BiLSTM(inputs.width, hidden) for _ in range(count))

    @classmethod
    def for_texts(cls, texts: Sequence[Features], settings: NeuralSettings) -> Self:
        encoded = texts[0].vectors.shape[1] > 0
        inputs = EncoderVectors.for_texts(texts) if encoded else Embeddings.for_texts(texts, settings.embedding)
        return cls(inputs, settings.hidden, 2 if settings.adversarial else 1, settings.dropout)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> Self:
        """A reader for prediction, from what `arrays` gave. The sizes follow from their shapes."""
        inputs = (
            Embeddings(arrays["inputs.keys"].astype(np.int64), arrays["inputs.table.weight"].shape[1])
            if "inputs.keys" in arrays
            else EncoderVectors(arrays["inputs.center"], arrays["inputs.scale"])
        )
        recurrent = [array for name, array in arrays.items() if name.endswith("rightward.weight_hh_l0")]
        reader = cls(inputs, 2 * recurrent[0].shape[1], len(recurrent))
        reader.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
        return reader.to(best_device()).eval()

    def arrays(self) -> dict[str, Floats]:
        return {name: tensor.cpu().numpy().copy() for name, tensor in self.state_dict().items()}

    def forward(self, texts: Sequence[Features]) -> tuple[list[Tensor], Tensor]:
        """Each BiLSTM's padded output, and the texts' lengths."""
        inputs = self.dropout(self.inputs(texts))
        lengths = torch.tensor([len(text.tokens) for text in texts], device=inputs.device)
        return [self.dropout(bilstm(inputs, lengths)) for bilstm in self.bilstms], lengths

    def vectors(self, text: Features) -> Floats:
        if not len(text.tokens):
            return np.empty((0, self.width), np.float32)
        with torch.inference_mode():
            return torch.cat(self([text])[0], dim=2)[0].cpu().numpy()
