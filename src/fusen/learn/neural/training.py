"""Training a BiLSTM-CRF (Huang et al. 2015; Lample et al. 2016), alone or against an adversary."""

import random
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from fusen.core import Progress
from fusen.core.batches import batches
from fusen.learn.compiled import one_blas_thread
from fusen.learn.neural.adversary import Adversary
from fusen.learn.neural.crf import CRF
from fusen.learn.neural.layers import best_device, token_mask
from fusen.learn.neural.reader import Reader
from fusen.learn.neural.tagger import NeuralTagger
from fusen.learn.neural.targets import Targets
from fusen.learn.neural.values import Example, NeuralSettings
from fusen.learn.tags import TagSet
from fusen.metrics import Scores

_LEAST_BATCHES = 16  # with fewer steps in an epoch, patience would run out before a small set is learnt


class Network(nn.Module):
    def __init__(self, tags: TagSet, data: Sequence[Targets], settings: NeuralSettings) -> None:
        super().__init__()
        self.reader = Reader.for_texts([each.features for each in data], settings)
        self.crf = CRF(tags, self.reader.width)
        self.adversary = Adversary(tags, data[0].givers.shape[1], settings) if settings.adversarial else None

    def forward(self, batch: Sequence[Targets]) -> Tensor:
        """The loss, summed over the batch's answers."""
        outputs, lengths = self.reader([each.features for each in batch])
        joined = torch.cat(outputs, dim=2)
        tag_counts, move_counts = zip(*(each.counts(self.crf.tags) for each in batch), strict=True)
        bounds = np.cumsum([0, *map(len, batch)])
        loss: Tensor = self.crf(
            joined[token_mask(joined, lengths)], bounds, np.concatenate(tag_counts), sum(move_counts)
        )
        return loss + self.adversary(outputs[0], lengths, batch) if self.adversary else loss


def hold_out(examples: Sequence[Example], share: float, chance: random.Random) -> tuple[list[Example], list[Example]]:
    """Examples to train on and to stop by. Copies of a text stay together; too few to spare any serve as both."""
    texts = list(dict.fromkeys(example.features.tokens.text for example in examples))
    held = set(chance.sample(texts, int(share * len(texts))))
    train = [example for example in examples if example.features.tokens.text not in held]
    return train, [example for example in examples if example.features.tokens.text in held] or train


def agreement(tagger: NeuralTagger, examples: Sequence[Example]) -> float:
    """The tagger's F1 against all the answers."""
    scores = Scores()
    with one_blas_thread():
        for example in examples:
            found = tagger.spans(example.features)
            for answer in example.answers:
                scores.add_spans(answer.spans, found)
    return scores.total.f1


def _shuffled_batches(data: Sequence[Targets], tokens: int, chance: random.Random) -> list[list[Targets]]:
    """Texts of like length go together, as padding costs as much as text."""
    by_length = sorted(data, key=lambda each: len(each) * chance.uniform(0.9, 1.1), reverse=True)
    found = list(batches(by_length, tokens, len))
    return chance.sample(found, len(found))


def _epochs(
    tags: TagSet, train: Sequence[Example], settings: NeuralSettings, chance: random.Random, progress: Progress
) -> Iterator[NeuralTagger]:
    """The tagger after each epoch."""
    workers = {name: at for at, name in enumerate(sorted({answer.worker for each in train for answer in each.answers}))}
    data = [Targets.of(example, tags, workers) for example in train]
    network = Network(tags, data, settings).to(best_device())
    optimizer = torch.optim.RMSprop(network.parameters(), settings.learning_rate)
    batch_tokens = min(settings.batch_tokens, sum(map(len, data)) // _LEAST_BATCHES)
    for _ in range(settings.epochs):
        for batch in _shuffled_batches(data, batch_tokens, chance):
            optimizer.zero_grad()
            network(batch).backward()  # RMSprop divides out the loss's scale
            optimizer.step()
            progress(len(batch))
        yield network.crf.tagger(network.reader)


def fit(
    labels: tuple[str, ...], examples: Sequence[Example], settings: NeuralSettings, progress: Progress
) -> NeuralTagger | None:
    """The tagger of the epoch that agreed best with the held-out answers."""
    chance = random.Random(settings.seed)
    train, dev = hold_out(examples, settings.dev_share, chance)
    best, best_f1, waited = None, 0.0, 0
    with torch.random.fork_rng(range(torch.accelerator.device_count())):  # dropout takes no generator of its own
        torch.manual_seed(settings.seed)
        for tagger in _epochs(TagSet(labels), train, settings, chance, progress):
            f1 = agreement(tagger, dev)
            # A network starts by finding nothing, and patience is not spent on that.
            waited = waited + 1 if 0 < best_f1 >= f1 else 0
            if f1 >= best_f1:
                best, best_f1 = tagger, f1
            if waited >= settings.patience:
                break
    return best
