import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fusen.consensus.classes import METHODS, Ballots, LabelModel, consolidate_classes
from fusen.core import InputError

every_method = pytest.mark.parametrize("method", METHODS)


def noisy_votes(truth, accuracies, coverage, seed=0):
    """Voters who see a random part of the items, and whose errors fall evenly."""
    random, size = np.random.default_rng(seed), truth.max() + 1
    shape = (len(truth), len(accuracies))
    wrong = (truth[:, None] + random.integers(1, size, shape)) % size
    votes = np.where(random.random(shape) < accuracies, truth[:, None], wrong)
    return np.where(random.random(shape) < coverage, votes, -1)


def one_label_votes(truth, rules, seed=0):
    """Each rule is its label, how often it fires on that class, and how often on any other."""
    random = np.random.default_rng(seed)
    fired = [random.random(len(truth)) < np.where(truth == label, hit, miss) for label, hit, miss in rules]
    return np.where(np.transpose(fired), [label for label, _, _ in rules], -1)


def planted(count, shares):
    return np.random.default_rng(1).choice(len(shares), count, p=shares)


def accuracy(result, truth):
    return np.mean((result.probabilities.argmax(axis=1) == truth)[result.labelled])


@every_method
def test_six_votes_stand_against_nine_abstentions(method):
    matrix = np.array([[1] * 6 + [-1] * 9] + [[-1] * 6 + [0] * 9] * 20)
    assert consolidate_classes(Ballots.from_matrix(matrix), 2, method=method).probabilities[0].argmax() == 1
    assert LabelModel().fit(matrix).predict(matrix)[0] == 1
    assert LabelModel().fit(matrix[:1]).predict(matrix[:1]).tolist() == [1]


@every_method
@pytest.mark.parametrize("label", [0, 1, 2])
@pytest.mark.parametrize("rules", [1, 2, 5])
@pytest.mark.parametrize("silent", [0, 1, 200])
def test_rules_of_one_label_give_it_and_silence_gives_none(method, label, rules, silent):
    matrix = np.array([[label] * rules] * 3 + [[-1] * rules] * silent)
    result = consolidate_classes(Ballots.from_matrix(matrix), 3, method=method)
    assert result.probabilities[:3].argmax(axis=1).tolist() == [label] * 3
    assert result.labelled.tolist() == (result.weights > 0).tolist() == [True] * 3 + [False] * silent
    assert LabelModel().fit(matrix).predict(matrix).tolist() == [label] * 3 + [-1] * silent


@every_method
@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (4, 0), (4, 3)])
@pytest.mark.parametrize("class_count", [1, 2, 3])
def test_no_votes(method, shape, class_count):
    matrix = np.full(shape, -1)
    result = consolidate_classes(Ballots.from_matrix(matrix), class_count, method=method)
    assert np.allclose(result.probabilities.sum(axis=1), 1)
    assert not result.labelled.any()
    assert np.isnan(result.reliabilities).all()
    assert LabelModel(class_count).fit(matrix).predict(matrix).tolist() == [-1] * shape[0]


@every_method
@pytest.mark.parametrize("person", [False, True])
def test_votes_against_leave_the_other_class(method, person):
    ballots = Ballots.from_rows([(0, 0, 0, True), (0, 1, 2, True), (1, 0, 2, False)], 2, [person, person])
    assert consolidate_classes(ballots, 3, method=method).probabilities.argmax(axis=1).tolist() == [1, 2]


@every_method
def test_known_classes_stand(method):
    result = consolidate_classes(
        Ballots.from_matrix(np.array([[0, 0], [-1, -1]])), 2, known={0: 1, 1: 0}, method=method
    )
    assert np.allclose(result.probabilities, [[0, 1], [1, 0]], atol=1e-6)
    assert result.labelled.all()


def test_rules_never_overrule_a_lone_person():
    rows = [(item, rule, 1, False) for item in range(50) for rule in range(6)] + [(0, 6, 2, False), (1, 6, 1, True)]
    probabilities = consolidate_classes(Ballots.from_rows(rows, 100, [False] * 6 + [True]), 3).probabilities
    assert probabilities[0].tolist() == [0, 0, 1]
    assert probabilities[1, 1] == 0


def test_an_unopposed_vote_beats_a_large_background():
    matrix = np.array([[1, -1]] * 40 + [[1, 0]] * 10 + [[-1, 0]] * 500 + [[-1, -1]] * 2000)
    assert LabelModel(background=True).fit(matrix).predict(matrix)[[0, 40, 50, -1]].tolist() == [1, 0, 0, -1]


def test_known_classes_expose_a_bad_rule():
    matrix = np.array([[0, -1]] * 30 + [[-1, 1]] * 40 + [[0, 1]] * 10 + [[-1, -1]] * 100)
    assert (
        consolidate_classes(Ballots.from_matrix(matrix), 2, known=dict.fromkeys(range(20), 1)).probabilities[75, 1]
        > 0.7
    )
    assert (
        consolidate_classes(Ballots.from_matrix(matrix), 2, known=dict.fromkeys(range(30, 50), 0)).probabilities[75, 0]
        > 0.7
    )


@pytest.mark.parametrize("people", [False, True])
@pytest.mark.parametrize("shares", [[0.5, 0.5], [0.85, 0.15], [0.5, 0.3, 0.1, 0.1]])
def test_planted_accuracies_are_recovered(people, shares):
    truth, accuracies = planted(5000, shares), np.linspace(0.5, 0.95, 12)
    ballots = Ballots.from_matrix(noisy_votes(truth, accuracies, 0.4), people)
    result = consolidate_classes(ballots, len(shares))
    assert np.abs(result.reliabilities - accuracies).max() < 0.06
    assert (
        accuracy(result, truth) > accuracy(consolidate_classes(ballots, len(shares), method="majority"), truth) + 0.01
    )


@pytest.mark.parametrize(("shares", "lead"), [([0.5, 0.5], 0.03), ([0.8, 0.2], -0.01)])
def test_rules_of_one_label_are_told_apart(shares, lead):
    truth = planted(5000, shares)
    rules = [(label, *rates) for label in (0, 1) for rates in ((0.3, 0.01), (0.4, 0.03), (0.2, 0.02), (0.4, 0.4))]
    ballots = Ballots.from_matrix(one_label_votes(truth, rules))
    result = consolidate_classes(ballots, 2)
    assert result.reliabilities.reshape(2, 4).argmin(axis=1).tolist() == [3, 3]
    assert accuracy(result, truth) > accuracy(consolidate_classes(ballots, 2, method="majority"), truth) + lead


@pytest.mark.parametrize("changed", [0, 0.05])
def test_copies_of_a_poor_rule_do_not_take_over(changed):
    truth = planted(4000, [0.5, 0.5])
    matrix = noisy_votes(truth, np.array([0.6, 0.85, 0.85, 0.8, 0.8]), 0.7)
    copies = np.where(np.random.default_rng(2).random((4000, 6)) < changed, -1, matrix[:, :1])
    alone, copied = (np.mean(LabelModel().fit(each).predict(each) == truth) for each in (matrix, np.c_[matrix, copies]))
    assert copied > alone - 0.015


def test_a_persons_habit_shows_in_their_confusions():
    truth = planted(1500, [0.4, 0.3, 0.3])
    matrix = noisy_votes(truth, np.full(30, 0.85), 0.15)
    matrix[matrix[:, 0] == 2, 0] = 1
    confusions = consolidate_classes(Ballots.from_matrix(matrix, people=True), 3).confusions
    assert confusions[0].argmax(axis=1).tolist() == [0, 1, 1]
    assert confusions[1].argmax(axis=1).tolist() == [0, 1, 2]


def test_a_sample_of_a_large_matrix_is_enough():
    truth, accuracies = planted(50_000, [0.5, 0.5]), np.linspace(0.55, 0.8, 50)
    matrix = noisy_votes(truth, accuracies, 0.8)
    model = LabelModel().fit(matrix)
    assert model.confusions.sum() < 0.6 * np.sum(matrix >= 0)
    assert np.abs(model.reliabilities - accuracies).max() < 0.02
    assert np.mean(model.predict(matrix) == truth) > 0.98


def test_the_matrix_and_the_ballots_give_one_answer():
    matrix = noisy_votes(planted(500, [0.5, 0.3, 0.2]), np.linspace(0.5, 0.9, 6), 0.5)
    result, model = consolidate_classes(Ballots.from_matrix(matrix), 3), LabelModel().fit(matrix)
    for form in (matrix, matrix.astype(np.int8), matrix.astype(float), matrix.tolist()):
        assert np.allclose(model.predict_proba(form), result.probabilities, atol=1e-5)
    assert np.allclose(model.reliabilities, result.reliabilities, atol=1e-5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: LabelModel().predict([[0]]), "Call fit first"),
        (lambda: LabelModel().fit([0, 1]), "matrix of integers"),
        (lambda: LabelModel().fit([[0.5]]), "matrix of integers"),
        (lambda: LabelModel().fit([[-2]]), "out of range"),
        (lambda: LabelModel().fit([[0]]).predict([[2]]), "out of range"),
        (lambda: LabelModel().fit([[0]]).predict([[0, 1]]), "2 columns"),
        (lambda: consolidate_classes(Ballots.from_rows([(0, 0, 2, False)], 1, [True]), 2), "class is out of range"),
        (lambda: consolidate_classes(Ballots.from_rows([], 1, []), 2, known={1: 0}), "out of range"),
        (lambda: consolidate_classes(Ballots.from_rows([], 1, []), 2, method="best"), "Choose from"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()


@given(
    st.lists(st.tuples(st.integers(0, 5), st.integers(0, 3), st.integers(0, 3), st.booleans()), max_size=40),
    st.lists(st.booleans(), min_size=4, max_size=4),
    st.integers(1, 4),
    st.sampled_from(METHODS),
    st.booleans(),
)
@pytest.mark.filterwarnings("error")
def test_any_ballots_give_probabilities(rows, people, class_count, method, background):
    rows = [(item, voter, label % class_count, against) for item, voter, label, against in rows]
    result = consolidate_classes(Ballots.from_rows(rows, 6, people), class_count, method=method, background=background)
    assert np.allclose(result.probabilities.sum(axis=1), 1)
    assert np.allclose(result.targets.sum(axis=1), 1)
    assert (result.weights[result.labelled] > 0).all()
