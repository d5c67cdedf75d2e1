"""The BiLSTM-CRF and its adversarial variant for crowds. Importing this package does not import PyTorch."""

from collections.abc import Sequence

from fusen.core import Progress, no_progress
from fusen.learn.neural.tagger import NeuralTagger, require_torch
from fusen.learn.neural.values import Answer, Example, NeuralSettings

__all__ = ["Answer", "Example", "NeuralSettings", "NeuralTagger", "fit_neural_tagger", "require_torch"]


def fit_neural_tagger(
    labels: Sequence[str],
    examples: Sequence[Example],
    settings: NeuralSettings | None = None,
    progress: Progress = no_progress,
) -> NeuralTagger | None:
    """A tagger for those labels that some answer uses, if any. `progress` counts texts, in every epoch anew."""
    require_torch()
    from fusen.learn.neural.training import fit

    examples = [example for example in examples if len(example.features.tokens) and example.answers]
    used = {span.label for example in examples for answer in example.answers for span in answer.spans}
    learnt = tuple(label for label in labels if label in used)
    return fit(learnt, examples, settings or NeuralSettings(), progress) if learnt else None
