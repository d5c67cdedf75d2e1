"""What a neural learner is given."""

from collections.abc import Sequence
from dataclasses import dataclass

from fusen.core import Span
from fusen.learn.features import Features


@dataclass(frozen=True, slots=True)
class Answer:
    """All the spans of a text, according to one worker. Only the adversarial model asks who that is."""

    spans: Sequence[Span]
    worker: str = ""
    weight: float = 1.0


@dataclass(frozen=True, slots=True)
class Example:
    features: Features
    answers: Sequence[Answer]


@dataclass(frozen=True, slots=True)
class NeuralSettings:
    """`hidden` is the width of a BiLSTM's output, both directions together, and the number of the CNN's filters.

    Training ends after `epochs`, or sooner when `patience` in a row have done no better on the `dev_share`.
    """

    adversarial: bool = False
    embedding: int = 100
    label_embedding: int = 50
    hidden: int = 200
    window: int = 5
    dropout: float = 0.2
    learning_rate: float = 1e-3
    batch_tokens: int = 500
    epochs: int = 50
    patience: int = 5
    dev_share: float = 0.1
    seed: int = 0
