"""The label model with a teacher: trusted documents train the text's prior, and show how each source errs.

The pool's tags are a product of two experts (Hinton 2002), the teacher and the sources' tables. Both read the same
words and so repeat each other; the exponents that make up for it are those that best explain trusted documents
which the teacher has not seen.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np

from fusen.consensus.spans.grid import Grid
from fusen.consensus.spans.voters import Voters
from fusen.core import Span
from fusen.core.arrays import Floats
from fusen.learn import Features, Tagger, TrainingSet, fit_tagger

_TEXT_POWERS = (0.4, 0.6, 0.8, 1.0)
_VOTE_POWERS = (0.1, 0.2, 0.35, 0.5, 0.7, 1.0)
_HELD_OUT = 4  # one in so many
_TRIAL_LESSONS = 600
_TELLING_GAINS = (0.05, 0.15)
"""The share of the teacher's held-out loss that the sources must remove for the pool to count at all, and in full.
Below it, the pool's labels are the teacher's own guesses, and learning those again does more harm than good."""


def taught_model(grid: Grid, lessons: int) -> tuple[list[list[Span]], float]:
    """Each poll's candidate spans, and from 0 to 1 how much the sources know that the teacher does not.

    The first `lessons` polls are trusted and in no order; all have features.
    """
    texts, voters, clamps = grid.texts(), Voters(grid), grid.clamps()
    teacher = _teacher(grid, texts, range(lessons))
    prior = _scores(teacher, texts)
    beliefs = grid.expectations(prior + clamps, teacher.moves)[1]
    evidence = voters.evidence(beliefs)

    tried = min(lessons, _TRIAL_LESSONS)
    held_out = range(tried // _HELD_OUT)
    trial = _teacher(grid, texts, range(held_out.stop, tried))
    guesses = _scores(trial, texts[: held_out.stop])

    def likelihood(powers: tuple[float, float], evidence: Floats = evidence) -> float:
        scores, moves = powers[0] * guesses + powers[1] * evidence[: len(guesses)], trial.moves ** powers[0]
        truth = scores + clamps[: len(guesses)]
        return grid.expectations(truth, moves, held_out)[0] - grid.expectations(scores, moves, held_out)[0]

    text_power, vote_power = max(product(_TEXT_POWERS, _VOTE_POWERS), key=likelihood)
    beliefs[: len(guesses)] = 0  # to judge the sources' worth, their tables must not have seen these documents either
    unseen = voters.evidence(beliefs)
    aided, alone = (
        max(likelihood(each, unseen) for each in product(_TEXT_POWERS, powers)) for powers in (_VOTE_POWERS, [0.0])
    )
    worth = float(np.interp(1 - aided / min(alone, -1e-9), _TELLING_GAINS, (0, 1)))
    moves = teacher.moves**text_power
    for _ in range(2):
        beliefs = grid.expectations(text_power * prior + vote_power * evidence + clamps, moves)[1]
        evidence = voters.evidence(beliefs)
    return grid.candidates(text_power * prior + vote_power * evidence + clamps, moves), worth


def _teacher(grid: Grid, texts: Sequence[Features], lessons: range) -> Tagger:
    data = TrainingSet(grid.tags.labels)
    for at in lessons:
        data.add_spans(texts[at], grid.polls[at].trusted or ())
    return fit_tagger(data)


def _scores(tagger: Tagger, texts: Sequence[Features]) -> Floats:
    return np.concatenate([tagger.scores(text) for text in texts])
