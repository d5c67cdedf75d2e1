"""The neural learners on crowds, with the split and scoring of the taggers in consensus.py.

Usage: crowd_learning.py [SET ...] [--seeds SEED ...] [--epochs N]

They read the encoder's vectors, and stop early by the crowd's own answers: gold only scores the final tagger.
"""

import sys
import time
from argparse import ArgumentParser
from statistics import mean

from consensus import CROWDS, f1, split
from harness import cached_featurizer, language_of, report

from fusen.consensus.spans import consolidate_spans
from fusen.learn.neural import Answer, Example, NeuralSettings, fit_neural_tagger


def learners(polls, labels):
    """Each row's name, its examples, and whether it has the adversary."""
    everyone = [Example(poll.features, [Answer(each.spans, each.voter) for each in poll.ballots]) for poll in polls]
    majority = [
        Example(poll.features, [Answer(verdict.spans, weight=verdict.weight)])
        for poll, verdict in zip(polls, consolidate_spans(polls, labels, "majority").verdicts, strict=True)
    ]
    yield "BiLSTM-CRF, all answers", everyone, False
    yield "BiLSTM-CRF, majority vote", majority, False
    yield "adversarial", everyone, True


def train(labels, examples, settings):
    """The tagger, the epochs that ran, and their CPU seconds."""
    read, started = [], time.process_time()
    tagger = fit_neural_tagger(labels, examples, settings, read.append)
    return tagger, round(sum(read) / len(examples) / (1 - settings.dev_share)), time.process_time() - started


def rows(name, seeds, most_epochs):
    (crowd, test), featurize = split(name), cached_featurizer(language_of(name))
    texts = featurize([record.document.text for record in test])
    for learner, examples, adversarial in learners(crowd.polls(featurize), crowd.labels):
        runs = []
        for seed in seeds:
            settings = NeuralSettings(adversarial, epochs=most_epochs, seed=seed)
            tagger, epochs, seconds = train(crowd.labels, examples, settings)
            runs.append((f1(test, map(tagger.spans, texts)), epochs, seconds))
            print(name, learner, seed, *runs[-1], file=sys.stderr, flush=True)  # a table takes many minutes
        yield [learner, *map(mean, zip(*runs, strict=True)), ", ".join(f"{run[0]:.1f}" for run in runs)]


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=CROWDS)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--epochs", type=int, default=15, help="the most that a run may take")
    options = parser.parse_args()
    for name in options.sets:
        title = f"Neural taggers learnt from {name}, in at most {options.epochs} epochs"
        header = ["learner", "test F1", "epochs", "CPU s", "F1 by seed"]
        report(title, header, rows(name, options.seeds, options.epochs))
