"""Personal models, and out-of-fold predictions."""

from dataclasses import replace

import numpy as np
import pytest
from support import spans_only

from fusen.core import InputError
from fusen.learn import Featurizer, TrainingSet, fit_tagger
from fusen.learn.cross_fitting import out_of_fold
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


def test_out_of_fold_predictions_do_not_repeat_a_wrong_label():
    texts, spans = map(list, zip(*ANSWERS[:100], strict=True))
    wrong = texts[0].tokens.span(len(texts[0].tokens) - 1, len(texts[0].tokens), "PER")
    done = []
    found = out_of_fold([*texts, *[texts[0]] * 9], [[wrong], *spans[1:], *[[wrong]] * 9], LABELS, 3, 0, done.append)
    assert wrong not in found[0].spans and found[0].fold == found[-1].fold
    assert sum(done) == len(found) and {each.fold for each in found} == {0, 1, 2}
    np.testing.assert_allclose(found[1].marginals.sum(axis=1), np.ones(len(texts[1].tokens)), atol=1e-4)


def test_one_text_cannot_be_cross_validated():
    with pytest.raises(InputError, match="two different"):
        out_of_fold([TEXTS[0]] * 2, [[], []], LABELS)
