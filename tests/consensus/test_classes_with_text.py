import numpy as np
import pytest

from fusen.consensus.classes import METHODS, Ballots, consolidate_classes
from fusen.core import InputError
from fusen.learn import Featurizer
from fusen.learn.classifier_training import fit_classifier
from fusen.learn.instances import describe

TOPICS = [
    ["rain", "wind", "cloud", "frost", "storm", "fog", "snow", "hail"],
    ["goal", "match", "team", "coach", "league", "score", "pitch", "cup"],
]


def documents(texts):
    return describe((features, None, None) for features in Featurizer("en")(texts))


@pytest.fixture(scope="module")
def corpus():
    random = np.random.default_rng(0)
    truth = (random.random(600) < 0.3).astype(int)
    texts = [" ".join(random.choice(TOPICS[label], 3, replace=False)) for label in truth]
    return texts, documents(texts), truth


def keyword_votes(texts, **labels):
    return np.array([[label if word in text else -1 for word, label in labels.items()] for text in texts])


def taught(result, instances, background=False):
    classifier = fit_classifier(instances, ("a", "b"), result.targets, result.weights, background=background)
    return classifier.decide(classifier.probabilities(instances)).argmax(axis=1)


def test_the_classifier_reaches_beyond_the_rules(corpus):
    texts, instances, truth = corpus
    matrix = keyword_votes(texts, rain=0, goal=1)
    result = consolidate_classes(Ballots.from_matrix(matrix), 2, instances)
    assert result.labelled.tolist() == (matrix >= 0).any(axis=1).tolist()
    assert result.labelled.mean() < 0.5
    assert np.mean(taught(result, instances) == truth) > 0.97


def test_the_text_overrules_a_rule_that_fires_on_anything(corpus):
    texts, instances, truth = corpus
    careless = np.where(np.random.default_rng(1).random(len(texts)) < 0.6, 0, -1)
    ballots = Ballots.from_matrix(np.c_[keyword_votes(texts, rain=0, fog=0, goal=1, cup=1), careless])
    blind, reading = (consolidate_classes(ballots, 2, each).probabilities.argmax(axis=1) for each in (None, instances))
    assert np.mean(blind == truth) < 0.92
    assert np.mean(reading == truth) > 0.97


@pytest.mark.parametrize("background", [False, True])
def test_the_text_settles_disputes_but_leaves_agreement(corpus, background):
    _, instances, truth = corpus
    matrix = truth[:, None] ^ (np.random.default_rng(1).random((len(truth), 2)) < 0.15)
    result = consolidate_classes(Ballots.from_matrix(matrix, people=True), 2, instances, background=background)
    chosen, agreed = result.probabilities.argmax(axis=1), matrix[:, 0] == matrix[:, 1]
    assert (chosen == matrix[:, 0])[agreed].all()
    assert np.mean((chosen == truth)[~agreed]) > 0.95
    assert (result.weights == 1).all()


@pytest.mark.parametrize("background", [False, True])
@pytest.mark.parametrize("copies", [1, 6])
def test_a_class_with_one_example_is_not_talked_down(corpus, background, copies):
    texts, instances, truth = corpus
    lone = np.where(np.arange(len(texts)) == truth.argmax(), 1, -1)
    for others in ([], [keyword_votes(texts, rain=0, wind=0)]):
        ballots = Ballots.from_matrix(np.column_stack([lone] * copies + others))
        assert consolidate_classes(ballots, 2, instances, background=background).probabilities[truth.argmax(), 1] > 0.5


@pytest.mark.parametrize("method", METHODS)
def test_silence_teaches_the_background_when_no_rule_does(corpus, method):
    texts, instances, truth = corpus
    matrix = keyword_votes(texts, goal=1, cup=1)
    result = consolidate_classes(Ballots.from_matrix(matrix), 2, instances, method=method, background=True)
    found = taught(result, instances, background=True)
    assert found[result.labelled].all()
    assert not found[truth == 0].any()


@pytest.mark.parametrize("background", [False, True])
@pytest.mark.parametrize("votes", [[], [-1], [1], [0, 1], [0, 1, -1], [1, 0, 0, -1]])
def test_a_handful_of_items(votes, background):
    instances = documents(["rain", "goal", "", "fog"][: len(votes)])
    ballots = Ballots.from_matrix(np.array(votes, int).reshape(-1, 1))
    result = consolidate_classes(ballots, 2, instances, background=background)
    assert np.where(result.labelled, result.probabilities.argmax(axis=1), -1).tolist() == votes
    assert np.allclose(result.targets.sum(axis=1), 1)
    assert np.isfinite(result.weights).all()


def test_instances_must_match_the_items():
    with pytest.raises(InputError, match="Describe every item"):
        consolidate_classes(Ballots.from_rows([], 2, []), 2, documents(["rain"]))
