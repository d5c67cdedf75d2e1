"""Choosing the tagger's regularisation, and calibrating its confidences, on labelled texts that it has not seen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from fusen.core import Span
from fusen.core.arrays import Floats
from fusen.core.batches import sample_within
from fusen.learn import chain
from fusen.learn.cross_fitting import assign_folds
from fusen.learn.features import Features
from fusen.learn.tagger import Tagger, Tuning, log_odds
from fusen.learn.tagger_training import TrainingSet, fit_tagger

_FEWEST_TEXTS, _FEWEST_TOKENS = 150, 6000
"""Below both, held-out texts say less than the defaults do."""
_GROWTH = 1.5  # tuning costs several trainings, so it waits until the texts have grown by this factor
_MOST_TOKENS, _HELD_OUT_TOKENS = 40_000, 5000
_FOLDS = 4
_STEP, _WEAKEST, _STRONGEST = 2.0, 0.5, 32.0
_EARLY = Tuning(intercept=0.3)  # from few texts, the tagger is right more often than it thinks
_PRIOR_PRECISION = 5.0  # holds the calibration near that while there are few spans
_CHOSEN_WEIGHT = 0.1


class Example(NamedTuple):
    """A text that was `chosen` for being hard says little about confidences on ordinary text."""

    features: Features
    spans: Sequence[Span]
    chosen: bool = False


class _Trial:
    """Folds of the examples, each with a tagger that was trained on the others."""

    def __init__(self, labels: Sequence[str], examples: Sequence[Example]) -> None:
        folds = assign_folds([each.features.tokens.text for each in examples], _FOLDS)
        self._parts: list[tuple[TrainingSet, list[Example]]] = []
        for held_out in range(max(folds) + 1):
            data, unseen = TrainingSet(labels), []
            for fold, example in zip(folds, examples, strict=True):
                if fold == held_out:
                    unseen.append(example)
                else:
                    data.add_spans(example.features, example.spans)
            self._parts.append((data, unseen))
            if sum(_size(each) for _, part in self._parts for each in part) >= _HELD_OUT_TOKENS:
                break

    def fit(self, strength: float, start: Sequence[Tagger | None] = ()) -> list[Tagger]:
        starts = start or [None] * len(self._parts)
        return [
            fit_tagger(data, each, tuning=Tuning(strength)) for (data, _), each in zip(self._parts, starts, strict=True)
        ]

    def likelihood(self, taggers: Sequence[Tagger]) -> float:
        return sum(_likelihood(tagger, each.features, each.spans) for tagger, each in self._unseen(taggers))

    def outcomes(self, taggers: Sequence[Tagger]) -> Floats:
        """A row for each predicted span: its probability, whether it is right, and its weight."""
        rows = []
        for tagger, each in self._unseen(taggers):
            truth, weight = set(each.spans), _CHOSEN_WEIGHT if each.chosen else 1.0
            rows += [(span.score, span in truth, weight) for span in tagger.spans(each.features)]
        return np.array(rows, float).reshape(-1, 3)

    def _unseen(self, taggers: Sequence[Tagger]) -> list[tuple[Tagger, Example]]:
        return [(tagger, each) for tagger, (_, unseen) in zip(taggers, self._parts, strict=True) for each in unseen]


def _size(example: Example) -> int:
    return len(example.features.tokens)


def _likelihood(tagger: Tagger, features: Features, spans: Sequence[Span]) -> float:
    features = features.split_for(spans)
    scores, tags = tagger.scores(features), tagger.tags.encode(features.tokens, spans)
    path = scores[np.arange(len(tags)), tags].sum() + tagger.transitions[np.append(0, tags), np.append(tags, 0)].sum()
    return float(path - chain.expectations(scores, tagger.moves, np.array([0, len(tags)]), np.ones(1))[0])


def _platt(outcomes: Floats) -> Floats:
    """The slope and intercept of a logistic regression on the log-odds (Platt 1999), by Newton's method."""
    probabilities, right, weights = outcomes.T
    inputs = np.stack([log_odds(probabilities), np.ones(len(right))], axis=1)
    prior = np.array([_EARLY.slope, _EARLY.intercept])
    line = np.zeros(2)  # from the origin, Newton's steps do not overshoot
    for _ in range(15):
        chances = expit(inputs @ line)
        curvature = inputs.T * (weights * chances * (1 - chances)) @ inputs + _PRIOR_PRECISION * np.eye(2)
        gradient = inputs.T @ (weights * (right - chances)) + _PRIOR_PRECISION * (prior - line)
        line += np.linalg.solve(curvature, gradient)
    return line


def tune(labels: Sequence[str], examples: Sequence[Example], earlier: Tuning) -> Tuning:
    """Climb from the earlier strength to the one under which held-out labels are likeliest."""
    examples = [each for each in examples if _size(each)]
    tokens, sample = sum(map(_size, examples)), sample_within(examples, _size, _MOST_TOKENS)
    texts = len({each.features.tokens.text for each in sample})
    if texts < _FOLDS or (texts < _FEWEST_TEXTS and tokens < _FEWEST_TOKENS):
        return _EARLY if examples else Tuning()
    if earlier.tokens / _GROWTH < tokens < earlier.tokens * _GROWTH:
        return earlier
    trial, strength = _Trial(labels, sample), earlier.strength
    taggers = trial.fit(strength)
    best = trial.likelihood(taggers)
    for step in (_STEP, 1 / _STEP):
        while _WEAKEST <= strength * step <= _STRONGEST:
            tried = trial.fit(strength * step, taggers)
            if (likelihood := trial.likelihood(tried)) <= best:
                break
            strength, taggers, best = strength * step, tried, likelihood
        if strength != earlier.strength:
            break
    slope, intercept = _platt(trial.outcomes(taggers)).tolist()
    return Tuning(strength, max(slope, 0.1), intercept, tokens)
