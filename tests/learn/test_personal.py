"""Personal models, and out-of-fold predictions."""

from dataclasses import replace

import numpy as np
import pytest
from support import spans_only

from fusen.core import InputError
from fusen.learn import Featurizer, TrainingSet, fit_tagger
from fusen.learn.cross_fitting import assign_folds
from fusen.learn.personal import fit_matrix, fit_shared, personal_tagger
from fusen.learn.tagger_training import Objective
from fusen.metrics import Scores

LABELS = ["PER", "ORG", "LOC", "DATE"]
RECORDS = spans_only("en")
TEXTS = Featurizer("en")([record.document.text for record in RECORDS])
ANSWERS = [(text, record.annotation.spans) for text, record in zip(TEXTS, RECORDS, strict=True)]


def peculiar(answers):
    """The answers of someone who calls every ORG a LOC, and marks no dates."""
    return [
        (text, [replace(span, label=span.label.replace("ORG", "LOC")) for span in spans if span.label != "DATE"])
        for text, spans in answers
    ]


def training_set(answers):
    data = TrainingSet(LABELS)
    for text, spans in answers:
        data.add_spans(text, spans)
    return data


def f1(tagger, answers):
    scores = Scores()
    for text, spans in answers:
        scores.add_spans(spans, tagger.spans(text))
    return scores.total.f1


def test_a_personal_tagger_takes_on_its_owners_habits():
    shared = fit_tagger(training_set(ANSWERS[:120]))
    matrix = fit_matrix(shared, peculiar(ANSWERS[120:180]))
    personal = personal_tagger(shared, matrix)
    np.testing.assert_allclose(personal.scores(TEXTS[0]), shared.scores(TEXTS[0]) @ matrix, atol=1e-3)
    assert f1(personal, peculiar(ANSWERS[180:])) > f1(shared, peculiar(ANSWERS[180:])) + 0.1
    np.testing.assert_array_equal(fit_matrix(shared, []), np.eye(len(matrix)))


def test_training_through_matrices_keeps_one_persons_habits_out_of_the_shared_tagger():
    answers = {"a": ANSWERS[:70], "b": ANSWERS[70:140], "odd": peculiar(ANSWERS[:200])}
    pooled = fit_tagger(training_set(answer for own in answers.values() for answer in own))
    shared, matrices = fit_shared(pooled, answers)
    assert f1(shared, ANSWERS[200:]) > f1(pooled, ANSWERS[200:]) + 0.01
    assert f1(personal_tagger(shared, matrices["odd"]), peculiar(ANSWERS[200:])) > f1(shared, peculiar(ANSWERS[200:]))


def test_the_gradient_through_a_matrix_matches_the_loss():
    generator, data = np.random.default_rng(0), training_set(ANSWERS[:3])
    data.matrices[1] = generator.normal(0, 0.5, data.moves.shape).astype(np.float32)
    objective = Objective(data)
    point, step = generator.normal(0, 0.02, (2, objective.size)).astype(np.float32)
    slope = (objective(point + step / 10)[0] - objective(point - step / 10)[0]) * 5
    assert objective(point)[1] @ step == pytest.approx(slope, rel=0.02)


def test_copies_of_a_text_share_a_fold_and_one_text_cannot_be_cross_validated():
    folds = assign_folds(["a", "b", "c", "d", "a", "a"], 3)
    assert set(folds) == {0, 1, 2} and folds[0] == folds[4] == folds[5]
    with pytest.raises(InputError, match="two different"):
        assign_folds(["a", "a"], 3)
