import random
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest
from support import PEOPLE, marked, span_of

from fusen import Span
from fusen.core import FusenError, InputError
from fusen.learn import Featurizer, Model, ModelError, TrainingSet, fit_tagger, load_model, save_model
from fusen.learn.neural import Answer, Example, NeuralSettings, fit_neural_tagger
from fusen.learn.tags import TagSet
from fusen.project import neural_lessons
from fusen.project.snapshot import Snapshot

torch = pytest.importorskip("torch")

from fusen.learn.neural import adversary, training  # noqa: E402
from fusen.learn.neural.targets import Targets  # noqa: E402

LABELS = ("PER", "LOC")
TAGS = TagSet(LABELS)
WORKERS = {"ann": 0, "bob": 1, "cat": 2}
PLACES = ["Oslo", "New York", "Rio de Janeiro"]
SMALL = NeuralSettings(embedding=16, label_embedding=4, hidden=16, learning_rate=0.01, epochs=6)
featurize = Featurizer("en")


@pytest.fixture(autouse=True)
def one_thread():
    """Networks this small only lose by more."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def trips():
    """Texts with their true spans."""
    for person, verb, place in product(PEOPLE, ["left", "flew back to"], PLACES):
        text = f"{person} {verb} {place} today"
        yield text, [span_of(text, person, "PER"), span_of(text, place, "LOC")]


def with_vectors(features):
    """Stands in for an encoder: a fixed random vector per word."""
    vectors = [np.random.default_rng(key).normal(size=12) for key in features.keys[:, 0]]
    return replace(features, vectors=np.array(vectors, np.float16).reshape(-1, 12))


def crowd(read=lambda features: features):
    """Two careful workers, and one who takes everything for a person."""
    return [
        Example(
            read(featurize([text])[0]),
            [Answer(spans, "ann"), Answer(spans, "bob"), Answer([replace(s, label="PER") for s in spans], "cat")],
        )
        for text, spans in trips()
    ]


def network_for(examples, adversarial=True):
    torch.manual_seed(0)
    data = [Targets.of(example, TAGS, WORKERS) for example in examples]
    return training.Network(TAGS, data, replace(SMALL, adversarial=adversarial, dropout=0.0)), data


def gradients(network, loss):
    network.zero_grad()
    loss.backward()
    return {name: each.grad.clone() for name, each in network.named_parameters() if each.grad is not None}


@pytest.fixture(scope="module")
def tagger():
    return fit_neural_tagger(LABELS, crowd()[:6], replace(SMALL, epochs=1))


@pytest.mark.parametrize("adversarial", [False, True])
@pytest.mark.parametrize("read", [lambda features: features, with_vectors], ids=["embeddings", "vectors"])
def test_learns_what_most_workers_say_and_survives_saving(adversarial, read, tmp_path):
    examples = crowd(read)
    tagger = fit_neural_tagger([*LABELS, "UNUSED"], examples, replace(SMALL, adversarial=adversarial))
    save_model(Model("en", tagger=tagger), tmp_path)
    loaded = load_model(tmp_path).tagger
    assert loaded.labels == LABELS
    assert training.agreement(loaded, [replace(each, answers=each.answers[:1]) for each in examples]) > 0.9
    for text in map(read, featurize(["Zed flew to Lima", "Ada", " "])):
        np.testing.assert_allclose(loaded.scores(text), tagger.scores(text), atol=1e-6)
        assert loaded.spans(text) == tagger.spans(text)


def test_the_loss_is_that_of_a_crf_over_bioe_tags():
    text = featurize(["Ada left Oslo"])[0]
    network, data = network_for([Example(text, [Answer([Span(0, 3, "PER"), Span(4, 13, "LOC")], "ann", 0.5)])], False)
    torch.nn.init.normal_(network.crf.transitions)
    names = ["O", *(place + label for label in LABELS for place in "BIE")]
    scores = network.crf.emissions(network.reader([text])[0][0][0])

    def legal(before, after):
        return before[0] in "BI" and before[1:] == after[1:] if after[0] in "IE" else before[0] != "I"

    paths = {
        tuple(names[tag] for tag in path): scores[range(3), path].sum()
        + sum(network.crf.transitions[move] for move in pairwise((0, *path, 0)))
        for path in product(range(len(names)), repeat=3)
        if all(legal(names[before], names[after]) for before, after in pairwise((0, *path, 0)))
    }
    wanted = 0.5 * (torch.stack(list(paths.values())).logsumexp(0) - paths["BPER", "BLOC", "ELOC"])
    torch.testing.assert_close(network(data), wanted)
    torch.testing.assert_close(gradients(network, network(data)), gradients(network, wanted))
    served = network.crf.tagger(network.reader)
    probabilities = dict(zip(paths, torch.stack(list(paths.values())).softmax(0).tolist(), strict=True))
    outside = sum(share for path, share in probabilities.items() if path[1] == "O")
    assert served.expectations(served.scores(text))[0][1, 0] == pytest.approx(outside, abs=1e-5)


def test_the_worker_gradient_is_reversed_into_the_common_bilstm_alone(monkeypatch):
    network, data = network_for(crowd()[:6])
    opposed = gradients(network, network(data))
    monkeypatch.setattr(adversary, "reverse_gradient", lambda values: values)
    allied = gradients(network, network(data))
    network.adversary, classifier = None, network.adversary
    alone = gradients(network, network(data))
    for name, gradient in opposed.items():
        if name.startswith(("reader.bilstms.0", "reader.inputs")):
            assert not torch.allclose(gradient, alone[name], atol=1e-4)
            torch.testing.assert_close(gradient - alone[name], alone[name] - allied[name], atol=1e-4, rtol=0)
        else:
            torch.testing.assert_close(gradient, allied[name])
    assert all(each.grad.any() for each in classifier.parameters())


def test_a_padded_batch_with_shared_texts_has_the_gradient_of_its_answers_one_by_one():
    examples = crowd()[:6]
    network, data = network_for(examples)
    apart = [Targets.of(replace(each, answers=[answer]), TAGS, WORKERS) for each in examples for answer in each.answers]
    wanted = gradients(network, sum(network([each]) for each in apart))
    torch.testing.assert_close(gradients(network, network(data)), wanted, atol=1e-4, rtol=1e-4)


def test_stops_early_and_keeps_the_best_epoch(monkeypatch):
    scores, scored, read = iter([0, 0, 0, 0.5, 0.7, 0.6, 0.6, 0.9]), [], []
    monkeypatch.setattr(training, "agreement", lambda tagger, dev: scored.append(tagger) or next(scores))
    best = fit_neural_tagger(LABELS, crowd()[:10], replace(SMALL, epochs=20, patience=2), read.append)
    assert best is scored[4]
    assert sum(read) == 7 * 9


def test_copies_of_a_text_are_held_out_together():
    train, dev = training.hold_out(crowd() * 2, 0.25, random.Random(0))
    assert (len(train), len(dev)) == (72, 24)
    assert {each.features.tokens.text for each in train}.isdisjoint(each.features.tokens.text for each in dev)


def test_a_seed_repeats_a_run_and_leaves_the_global_generator_alone(tagger):
    state = torch.get_rng_state()
    again = fit_neural_tagger(LABELS, crowd()[:6], replace(SMALL, epochs=1))
    assert torch.equal(state, torch.get_rng_state())
    np.testing.assert_allclose(again.dense, tagger.dense, atol=1e-4)


def test_odd_examples():
    blank, word = featurize([" ", "Adaville"])
    nothing = [Example(blank, [Answer([])]), Example(word, []), Example(word, [Answer([])])]
    assert fit_neural_tagger(LABELS, nothing, SMALL) is None
    inside_a_token = Example(word, [Answer([Span(0, 3, "PER")])])
    assert fit_neural_tagger(LABELS, [*nothing, inside_a_token], replace(SMALL, adversarial=True)).labels == ("PER",)


def test_the_default_learner_can_follow_a_neural_one(tagger):
    data, examples = TrainingSet(LABELS), crowd()
    for example in examples:
        data.add_spans(example.features, example.answers[0].spans)
    assert len(fit_tagger(data, tagger).spans(examples[0].features)) == 2


def test_without_pytorch_a_model_loads_and_using_it_names_the_extra(tagger, tmp_path, monkeypatch):
    save_model(Model("en", tagger=tagger), tmp_path)
    monkeypatch.setitem(sys.modules, "torch", None)
    loaded = load_model(tmp_path)
    for use in (lambda: loaded.annotate(featurize(["Ada"])), lambda: fit_neural_tagger(LABELS, crowd())):
        with pytest.raises(FusenError, match="'neural' extra"):
            use()


def test_a_model_that_lost_its_network_is_refused(tagger, tmp_path):
    save_model(Model("en", tagger=replace(tagger, network={})), tmp_path)
    with pytest.raises(ModelError, match="Train again"):
        load_model(tmp_path)


def test_importing_does_not_import_pytorch():
    check = "import sys, fusen.project.neural_lessons; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_what_a_project_teaches_each_learner(project, monkeypatch):
    def taught(learner):
        workspace = project._workspace
        return neural_lessons.teach_neural_tagger(workspace, Snapshot.take(workspace), None, learner)

    def answer(worker, text, **labels):
        return {"id": text, "worker": worker, **marked(text, **labels)}

    def lessons(labels, examples, settings, progress):
        answers = [(each.features.tokens.text, a.worker, len(a.spans)) for each in examples for a in each.answers]
        return settings.adversarial, sorted(answers)

    monkeypatch.setattr(neural_lessons, "fit_neural_tagger", lessons)
    first = [answer("ann", "Ada left", PER=["Ada"]), answer("cat", "Bo left", PER=["Bo"])]
    project.import_(first)
    project.import_([{"id": "Bo left", **marked("Bo left")}], gold=True)
    assert taught("bilstm") == (False, [("Ada left", "", 1)])
    with pytest.raises(InputError, match="at least two people"):
        taught("alcrowd")
    project.import_([answer("bob", "Ada left")])
    assert taught("alcrowd") == (True, [("Ada left", "ann", 1), ("Ada left", "bob", 0)])
