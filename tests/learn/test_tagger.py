from itertools import pairwise, product

import numpy as np
import pytest
from support import span_of, spans_only

from fusen import Span
from fusen.learn import Features, Featurizer, TrainingSet, chain, fit_tagger
from fusen.learn.tagger import Tuning
from fusen.learn.tagger_training import Objective
from fusen.learn.tags import TagSet
from fusen.metrics import Scores
from fusen.text import tokenize

TAGS = TagSet(("A", "B"))


def every_path(scores, moves):
    """Each legal tag sequence with its unnormalised probability."""
    for path in product(range(len(moves)), repeat=len(scores)):
        weight = np.prod([moves[pair] for pair in pairwise((0, *path, 0))])
        if weight:
            yield path, weight * np.exp(scores[range(len(path)), path].sum(dtype=float))


def random_chain(length):
    generator = np.random.default_rng(length)
    scores = generator.normal(0, 2, (length, len(TAGS))).astype(np.float32)
    return scores, np.exp(generator.normal(size=(len(TAGS), len(TAGS)))) * TAGS.legal_moves()


@pytest.mark.parametrize("length", [1, 2, 4])
def test_marginals_match_brute_force(length):
    scores, moves = random_chain(length)
    paths = dict(every_path(scores, moves))
    total = sum(paths.values())
    marginals, counts = np.zeros(scores.shape), np.zeros(moves.shape)
    for path, weight in paths.items():
        marginals[range(length), path] += weight / total
        for pair in pairwise((0, *path, 0)):
            counts[pair] += weight / total
    log_z, found, found_counts = chain.expectations(scores, moves, np.array([0, length]), np.ones(1))
    assert log_z == pytest.approx(np.log(total), abs=1e-4)
    assert chain.best_path(scores, moves) == pytest.approx(np.log(max(paths.values()) / total), abs=1e-4)
    np.testing.assert_allclose(found, marginals, atol=1e-5)
    np.testing.assert_allclose(found_counts, counts, atol=1e-5)


def test_span_probabilities_match_brute_force():
    scores, moves = random_chain(4)
    paths, tokens = dict(every_path(scores, moves)), tokenize("a b c d", "en")
    found = chain.likely_spans(scores, moves, 0.0)
    assert len(found) == 10 * 2
    for probability, start, end, label in found:
        wanted = tuple(TAGS.encode(tokens, [tokens.span(start, end, TAGS.labels[label])])[start:end])
        share = sum(weight for path, weight in paths.items() if path[start:end] == wanted) / sum(paths.values())
        assert probability == pytest.approx(share, abs=1e-5)


def test_loss_and_gradient_match_brute_force():
    generator = np.random.default_rng(0)
    data = TrainingSet(TAGS.labels)
    for text, spans, weight in [("a b c", [Span(0, 3, "A")], 1.0), ("c d", [Span(2, 3, "B")], 0.5)]:
        [sparse] = Featurizer("en")([text])
        # Vectors of ±1 lose little to the training's int8, so the saved tagger scores as the objective does.
        vectors = generator.choice([-1, 1], (len(sparse.tokens), 3)).astype(np.float16)
        data.add_spans(Features(sparse.tokens, sparse.keys, vectors), spans, weight)
    objective = Objective(data)

    def brute_force(point):
        tagger, loss = objective.tagger(point), Tuning().strength * float(point.astype(float) @ point)
        for features, targets, weight in data.examples:
            paths = dict(every_path(tagger.scores(features), tagger.moves))
            loss -= weight * np.log(paths[tuple(targets.argmax(axis=1))] / sum(paths.values()))
        return loss

    point = generator.normal(0, 0.02, objective.size).astype(np.float32)
    loss, gradient = objective(point)
    assert loss == pytest.approx(brute_force(point), rel=1e-3)
    for index in [*generator.integers(objective.size, size=20), *range(objective.size - 162, objective.size, 5)]:
        step = np.eye(1, objective.size, index, np.float32)[0] * 0.01
        assert gradient[index] == pytest.approx(
            (brute_force(point + step) - brute_force(point - step)) / 0.02, abs=0.01
        )


def fitted(featurize, records, previous=None):
    data = TrainingSet(["PER", "ORG", "LOC", "DATE"])
    for record, features in zip(records, featurize([each.document.text for each in records]), strict=True):
        data.add_spans(features, record.annotation.spans)
    return fit_tagger(data, previous)


def f1(tagger, featurize, records):
    scores = Scores()
    for record, features in zip(records, featurize([each.document.text for each in records]), strict=True):
        scores.add_spans(record.annotation.spans, tagger.spans(features))
    return scores.total.f1


@pytest.mark.parametrize("language", ["en", "ja", "zh"])
def test_the_tagger_generalises_from_few_sentences(encoder, language):
    featurize = Featurizer(language, encoder)
    tagger = fitted(featurize, spans_only(language, slice(80)))
    assert f1(tagger, featurize, spans_only(language, slice(-60, None))) > 0.75


def test_a_warm_start_reaches_the_cold_result_in_fewer_steps(monkeypatch):
    featurize, records, calls = Featurizer("en"), spans_only("en"), []
    evaluate = Objective.__call__
    monkeypatch.setattr(Objective, "__call__", lambda *given: calls.append(1) or evaluate(*given))
    cold = fitted(featurize, records[:160])
    cold_steps, earlier = len(calls), fitted(featurize, records[:155])
    calls.clear()
    warm = fitted(featurize, records[:160], earlier)
    assert len(calls) < 0.7 * cold_steps
    assert f1(warm, featurize, records[160:]) == pytest.approx(f1(cold, featurize, records[160:]), abs=0.03)


def test_of_overlapping_spans_the_longest_is_learnt():
    text = "Bank of Japan rose"
    spans = [span_of(text, "Japan", "B"), span_of(text, "Bank of Japan", "A")]
    assert TAGS.encode(tokenize(text, "en"), spans).tolist() == [1, 2, 3, 0]
