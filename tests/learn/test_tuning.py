import random

import pytest
from support import span_of

from fusen.learn import Featurizer, TrainingSet, fit_tagger
from fusen.learn.tagger import Tuning
from fusen.learn.tuning import Example, tune
from fusen.metrics.calibration import calibration_error


def examples(count, reliability, seed=0):
    """A made-up name after "met" is labelled with this probability, which nothing in the text reveals."""
    draw, made = random.Random(seed), []
    for _ in range(count):
        name, other = ("".join(draw.choices("bcdfghklmnprst", k=6)) for _ in range(2))
        text = f"{other} met {name} today"
        made.append(Example(Featurizer("en")([text])[0], [span_of(text, name, "PER")] * (draw.random() < reliability)))
    return made


def test_noisy_labels_get_stronger_regularisation_than_clean_ones():
    clean, noisy = (tune(["PER"], examples(200, reliability), Tuning()) for reliability in (1, 0.6))
    assert clean.strength < Tuning().strength < noisy.strength


def test_tuned_confidences_mean_what_they_say():
    seen, unseen, data = examples(400, 0.6), examples(1000, 0.6, seed=1), TrainingSet(["PER"])
    for each in seen:
        data.add_spans(each.features, each.spans)

    def error(tuning):
        tagger = fit_tagger(data, tuning=tuning)
        outcomes = [(span.score, span in each.spans) for each in unseen for span in tagger.spans(each.features)]
        return calibration_error(*zip(*outcomes, strict=True))

    assert error(tune(["PER"], seen, Tuning())) < 0.05 < error(Tuning())


def test_tuning_waits_for_enough_texts_and_then_for_growth():
    assert tune(["PER"], examples(20, 0.6), Tuning()).strength == Tuning().strength
    earlier = Tuning(strength=0.7, tokens=700)
    assert tune(["PER"], examples(200, 0.6), earlier) == earlier != tune(["PER"], examples(300, 0.6), earlier)


def test_the_calibration_error_is_the_mean_gap_over_bins():
    assert calibration_error([1.0, 0.9, 0.25, 0.25], [True, False, True, False]) == pytest.approx((0.9 + 0.5) / 4)
