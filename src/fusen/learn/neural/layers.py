"""Layers over padded batches: a tensor of sequences × tokens × width, beside the sequences' lengths."""

import torch
from torch import Tensor, nn


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def token_mask(padded: Tensor, lengths: Tensor) -> Tensor:
    """True for tokens, false for padding."""
    return torch.arange(padded.shape[1], device=padded.device) < lengths[:, None]


def reverse_gradient(values: Tensor) -> Tensor:
    """The same values, with their gradient negated (Ganin and Lempitsky 2015)."""
    return 2 * values.detach() - values


class BiLSTM(nn.Module):
    """Gives zeros for padding.

    Each direction is an LSTM of its own that meets the padding last. PyTorch's bidirectional LSTM would need
    packed sequences for that, which rule out its fused CPU kernel.
    """

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.rightward = nn.LSTM(inputs, outputs // 2, batch_first=True)
        self.leftward = nn.LSTM(inputs, outputs // 2, batch_first=True)

    def forward(self, padded: Tensor, lengths: Tensor) -> Tensor:
        count, longest, _ = padded.shape
        rows = torch.arange(count, device=padded.device)[:, None]
        mirrored = (
            rows * longest + (lengths[:, None] - 1 - torch.arange(longest, device=padded.device)) % longest
        ).ravel()

        def mirror(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, mirrored).view(count, longest, -1)

        both = torch.cat([self.rightward(padded)[0], mirror(self.leftward(mirror(padded))[0])], dim=2)
        return both * token_mask(padded, lengths)[..., None]
