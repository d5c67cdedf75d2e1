from dataclasses import fields
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from safetensors.numpy import load, save
from support import AWKWARD, span_of

from fusen import Span
from fusen.core import InputError
from fusen.learn import Featurizer
from fusen.learn.classifier import Classifier
from fusen.learn.classifier_training import fit_classifier
from fusen.learn.instances import Instances, describe
from fusen.project.demo import sample_records

TEXTS = ["rain and wind today", "goal in the match", "rain at the match", "nothing to report"]


def documents(texts, language="en", encoder=None):
    return describe((features, None, None) for features in Featurizer(language, encoder)(texts))


def pairs(rows, language="en", encoder=None):
    """Each row is a text, its head and its tail."""
    featurize = Featurizer(language, encoder)
    return describe((featurize([text])[0], *(span_of(text, end, "PER") for end in ends)) for text, *ends in rows)


def chosen(classifier, instances):
    return classifier.decide(classifier.probabilities(instances)).argmax(axis=1).tolist()


@pytest.mark.parametrize("language", ["en", "ja", "zh"])
def test_topics_are_learnt_from_few_examples_and_better_with_the_encoder(language, encoder):
    records = sample_records(language)[:140]
    labels = tuple(sorted({record.annotation.classes[0] for record in records}))
    truth = np.array([labels.index(record.annotation.classes[0]) for record in records])
    accuracies = []
    for reader in (None, encoder):
        instances = documents([record.document.text for record in records], language, reader)
        classifier = fit_classifier(instances.take(range(60)), labels, np.eye(len(labels))[truth[:60]])
        accuracies.append(np.mean(chosen(classifier, instances.take(range(60, 140))) == truth[60:]))
    assert 1 / len(labels) < accuracies[0] < accuracies[1]


@pytest.mark.parametrize("with_encoder", [False, True])
@pytest.mark.parametrize(
    ("language", "stated", "unrelated", "names"),
    [
        ("en", "{} hired {} today.", "{} walked past {} today.", ["Ada", "Boris", "Chen", "Dara", "Emil", "Fay"]),
        ("ja", "{}は{}を雇った。", "{}と{}が歩いた。", ["佐藤", "鈴木", "高橋", "田中", "山本", "中村"]),
        ("zh", "{}雇用了{}。", "{}路过了{}。", ["张伟", "王芳", "李娜", "刘洋", "陈静", "杨帆"]),
    ],
)
def test_a_relation_and_its_direction_carry_over_to_new_names(
    language, stated, unrelated, names, with_encoder, request
):
    encoder = request.getfixturevalue("encoder") if with_encoder else None

    def examples(people):
        rows = []
        for one, other in product(people, repeat=2):
            if one != other:
                text = stated.format(one, other)
                rows += [(text, one, other), (text, other, one), (unrelated.format(one, other), one, other)]
        return pairs(rows, language, encoder), [1, 0, 0] * (len(rows) // 3)

    (train, truth), (test, expected) = examples(names[:4]), examples(names[4:])
    assert chosen(fit_classifier(train, ("none", "hired"), np.eye(2)[truth], background=True), test) == expected


def test_soft_targets_and_weights_are_followed():
    instances = documents(["same words"] * 200)
    targets = np.repeat([[0.9, 0.1], [0.3, 0.7]], 100, axis=0)
    for weights, expected in ((None, 0.6), (np.repeat([0.0, 1.0], 100), 0.3), (np.repeat([2.0, 1.0], 100), 0.7)):
        classifier = fit_classifier(instances, ("a", "b"), targets, weights)
        assert classifier.probabilities(instances)[0, 0] == pytest.approx(expected, abs=0.01)


def test_multiple_labels_are_independent():
    instances, truth = documents(TEXTS * 5), np.array([[1, 0], [0, 1], [1, 1], [0, 0]] * 5)
    classifier = fit_classifier(instances, ("weather", "sport"), truth, multiple=True)
    assert (classifier.decide(classifier.probabilities(instances)) == truth).all()


def test_a_rare_outcome_needs_less_than_half_against_a_background():
    targets, doubtful = np.eye(2)[[1] + [0] * 19], np.array([[0.6, 0.4], [0.97, 0.03]])
    for background, expected in ((False, [0, 0]), (True, [1, 0])):
        classifier = fit_classifier(documents(TEXTS * 5), ("none", "rare"), targets, background=background)
        assert classifier.decide(doubtful).argmax(axis=1).tolist() == expected


def test_a_warm_start_ends_where_a_cold_one_does(encoder):
    instances, labels, targets = documents(TEXTS, encoder=encoder), ("a", "b"), np.eye(2)[[0, 1, 1, 0]]
    cold = fit_classifier(instances, labels, targets).probabilities(instances)
    for previous in (
        fit_classifier(instances.take([0, 1]), labels, targets[:2]),
        fit_classifier(documents(TEXTS), labels, targets),
        fit_classifier(instances, ("x",), np.ones((4, 1))),
    ):
        warm = fit_classifier(instances, labels, targets, previous=previous)
        assert np.allclose(warm.probabilities(instances), cold, atol=0.02)


@pytest.mark.parametrize("labels", [("only",), ("seen", "unseen")])
@pytest.mark.parametrize("multiple", [False, True])
def test_one_example_of_one_class(labels, multiple, encoder):
    instances = documents(["one example", ""], encoder=encoder)
    classifier = fit_classifier(instances.take([0]), labels, np.eye(len(labels))[:1], multiple=multiple)
    assert np.isfinite(classifier.probabilities(instances)).all()
    assert chosen(classifier, instances)[0] == 0
    assert classifier.probabilities(describe([])).shape == (0, len(labels))


def test_a_classifier_survives_safetensors(encoder):
    instances = documents(TEXTS, encoder=encoder)
    classifier = fit_classifier(instances, ("a", "b", "c"), np.eye(3)[[0, 1, 2, 0]])
    arrays = load(save({field.name: getattr(classifier, field.name) for field in fields(Classifier)[1:]}))
    assert (
        Classifier(classifier.labels, **arrays).probabilities(instances) == classifier.probabilities(instances)
    ).all()


def test_rows_can_be_taken_and_joined():
    instances = documents(TEXTS)
    joined = Instances.concatenate([instances.take([2]), describe([]), instances.take([]), instances.take([0, 2])])
    expected = documents([TEXTS[2], TEXTS[0], TEXTS[2]])
    for field in fields(Instances):
        assert np.array_equal(getattr(joined, field.name), getattr(expected, field.name))
    first, other, again = joined.embeddings()
    assert first @ again > first @ other


@given(AWKWARD)
def test_any_pair_of_spans_can_be_described(text):
    features = Featurizer("ja")([f" {text} "])[0]
    spans = [Span(0, 1, "A"), Span(0, len(text) + 2, "A"), Span(len(text) + 1, len(text) + 2, "A")]
    instances = describe((features, head, tail) for head, tail in product(spans, repeat=2))
    assert len(instances) == 9
    assert np.isfinite(instances.embeddings()).all()


def test_misfits_are_refused(encoder):
    plain, encoded = documents(TEXTS), documents(TEXTS, encoder=encoder)
    with pytest.raises(InputError, match="do not fit"):
        fit_classifier(plain, ("a", "b"), np.eye(2))
    with pytest.raises(InputError, match="nothing to learn"):
        fit_classifier(describe([]), ("a", "b"), np.empty((0, 2)))
    with pytest.raises(InputError, match="another encoder"):
        fit_classifier(plain, ("a",), np.ones((4, 1))).probabilities(encoded)
    with pytest.raises(InputError, match="two encoders"):
        Instances.concatenate([plain, encoded])
