"""The label model and the classifier trained on its labels, beside Snorkel and majority vote.

    label_model.py [--dev] [SET...] [weather-crowd] [speed]

No gold label is read before scoring. `speed` alone runs only what is timed; --dev scores on dev instead of test.
"""

import gzip
import json
import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import groupby
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from harness import DATA, cached_featurizer, load, report, run_peer, timed
from spouse_rules import load_pairs, spouse_rules

from fusen.consensus.classes import METHODS, Ballots, LabelModel, consolidate_classes
from fusen.core import Candidate
from fusen.core.batches import batches
from fusen.learn.classifier_training import fit_classifier
from fusen.learn.instances import Instances, describe
from fusen.metrics import Counts
from fusen.rules import Corpus, LabelMatrix, Rule, Verdict

SETS = ["wrench-youtube", "wrench-sms", "wrench-trec", "wrench-chemprot", "spouse", "cdr"]
SCORED_BY_F1 = {"wrench-sms", "spouse", "cdr"}
SNORKEL_EPOCHS = (100, 500)

# Whether it votes against, and the condition. X is the chemical and Y the disease.
CDR_RULES = [
    (False, 'term("induced", "induce", "induces", "inducing", search=between) and distance <= 6'),
    (False, 'regex("\\b(caus|produc|provok|due to|secondary to|attribut)", search=between) and distance <= 10'),
    (False, 'term("associated", "related", "complication", search=between) and distance <= 6'),
    (False, 'precedes(Y, X) and term("after", "following", "during", "receiving", search=between) and distance <= 8'),
    (False, 'regex("\\b(develop|adverse|side.effect)")'),
    (True, 'regex("\\b(treatment of|treat |therapy for|for the)", search=between)'),
    (True, 'regex("\\b(prevent|protect|attenuat|ameliorat|revers|inhibit|block|reduc|improv)", search=between)'),
    (True, 'term("not", "no", "without", "neither", search=between)'),
    (True, 'term("induced", search=between) and distance > 6'),
    (True, "distance > 20"),
]


def cdr_rules():
    return [Rule.parse(text, "relation", "causes", name=text, against=against) for against, text in CDR_RULES]


RELATIONS = {"spouse": ("spouse", spouse_rules), "cdr": ("causes", cdr_rules)}


@dataclass
class Part:
    labels: tuple
    matrix: np.ndarray
    instances: Instances
    truth: np.ndarray


def described(candidates):
    featurize = cached_featurizer("en")

    def items():
        runs = ((text, list(run)) for text, run in groupby(candidates, lambda each: each.document.text))
        for batch in batches(runs, 200):
            for features, (_, run) in zip(featurize([text for text, _ in batch]), batch, strict=True):
                yield from ((features, each.head, each.tail) for each in run)

    return describe(items())


def load_part(name, part):
    if name in RELATIONS:
        relation, rules = RELATIONS[name]
        labels, (candidates, gold) = ("none", relation), load_pairs(name, part)
        matrix = LabelMatrix(Corpus(candidates, "en"), rules()).dense([Verdict(relation, against=True), relation])
    else:
        labels, records = tuple(json.loads((DATA / name / "classes.json").read_text())), load(name, part)
        candidates = [Candidate(each.document, *(each.annotation.spans or ())) for each in records]
        gold = [each.annotation.classes[0] for each in records]
        with gzip.open(DATA / name / f"{part}.jsonl.gz") as lines:
            matrix = np.array([json.loads(line)["votes"] for line in lines])
    return Part(labels, matrix, described(candidates), np.array([labels.index(label) for label in gold]))


def score(name, predicted, truth):
    if name not in SCORED_BY_F1:
        return 100 * float(np.mean(predicted == truth))
    found, right = predicted == 1, truth == 1
    return 100 * float(Counts((found & right).sum(), (found & ~right).sum(), (~found & right).sum()).f1)


def peer_choices(name, probabilities):
    """Ties go to "no relation" on pairs; else they are broken at random, as Snorkel's own scorer can do."""
    if name in RELATIONS:
        return (probabilities[:, 1] > 0.5 + 1e-5).astype(int)
    return (probabilities + 1e-5 * np.random.default_rng(0).random(probabilities.shape)).argmax(axis=1)


def snorkel(folder, class_count, epochs):
    """For each number of epochs: fit train.npy, and give time, memory and the probabilities for test.npy, if any."""
    train, test = folder / "train.npy", folder / "test.npy"
    paths = {"train": str(train), "test": str(test if test.exists() else train)}
    job = [{**paths, "classes": class_count, "epochs": each, "out": str(folder / f"{each}.npy")} for each in epochs]
    results = run_peer("snorkel", "snorkel_label_model", job)
    return [{**result, "probabilities": np.load(task["out"])} for task, result in zip(job, results, strict=True)]


def weak_supervision(name, scored):
    """A row of label model scores, and one of end model scores."""
    train, test = load_part(name, "dev" if name == "wrench-chemprot" else "train"), load_part(name, scored)
    size, background, count = len(train.labels), name in RELATIONS, len(train.matrix)
    both = np.concatenate([train.matrix, test.matrix])
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder, "train.npy"), train.matrix)
        np.save(Path(folder, "test.npy"), both)
        peers = [result["probabilities"] for result in snorkel(Path(folder), size, SNORKEL_EPOCHS)]
    peers.insert(0, consolidate_classes(Ballots.from_matrix(both), size, method="majority").probabilities)

    model = LabelModel(size, background).fit(train.matrix)
    from_votes = model.predict(test.matrix) if background else model.predict_proba(test.matrix).argmax(axis=1)
    texts = Instances.concatenate([train.instances, test.instances])
    with_text = consolidate_classes(Ballots.from_matrix(both), size, texts, background=background)
    choices = [peer_choices(name, each[count:]) for each in peers]
    choices += [from_votes, with_text.probabilities[count:].argmax(axis=1)]

    def end_model(targets, weights):
        classifier = fit_classifier(train.instances, train.labels, targets, weights, background=background)
        return score(name, classifier.decide(classifier.probabilities(test.instances)).argmax(axis=1), test.truth)

    voted = (train.matrix >= 0).any(axis=1).astype(float)
    ours = consolidate_classes(Ballots.from_matrix(train.matrix), size, train.instances, background=background)
    ends = [*(end_model(each[:count], voted) for each in peers), end_model(ours.targets, ours.weights)]
    title = f"{name}, {'F1' if name in SCORED_BY_F1 else 'accuracy'}"
    return [title, *(score(name, each, test.truth) for each in choices)], [title, *ends]


def crowd():
    answers, gold = load("weather-crowd", "crowd"), load("weather-crowd", "gold")
    documents = {each.document.id: each.document for each in answers}
    items, voters, classes = (
        {key: number for number, key in enumerate(dict.fromkeys(keys))}
        for keys in (documents, (each.worker for each in answers), (each.annotation.classes for each in answers))
    )
    rows = [(items[each.document.id], voters[each.worker], classes[each.annotation.classes], False) for each in answers]
    instances = described(map(Candidate, documents.values()))
    scored, truth = np.transpose([(items[each.document.id], classes[each.annotation.classes]) for each in gold])
    table = []
    for share in (1, 0.15):
        kept = np.compress(np.random.default_rng(0).random(len(rows)) < share, rows, axis=0)
        ballots = Ballots.from_rows(kept, len(items), [True] * len(voters))
        results = [consolidate_classes(ballots, len(classes), method=method) for method in METHODS]
        results.append(consolidate_classes(ballots, len(classes), instances))
        scores = [score("weather-crowd", each.probabilities[scored].argmax(axis=1), truth) for each in results]
        table.append([len(kept), *scores])
    report("weather-crowd, accuracy", ["answers", *METHODS, "model with the text"], table)


def plant(path, items=1_000_000, rules=50, coverage=0.3):
    """Save the votes of rules that are right 60 to 90 times in 100, and give the truth."""
    random = np.random.default_rng(0)
    truth, matrix = random.integers(0, 2, items), np.empty((items, rules), np.int64)
    for rule, accuracy in enumerate(np.linspace(0.6, 0.9, rules)):
        matrix[:, rule] = np.where(random.random(items) < coverage, truth ^ (random.random(items) > accuracy), -1)
    np.save(path, matrix)
    return truth


def fit_and_predict(path):
    matrix = np.load(path)
    probabilities, seconds = timed(lambda: LabelModel().fit(matrix).predict_proba(matrix))
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return {"seconds": seconds, "megabytes": megabytes, "probabilities": probabilities}


def speed():
    """Each side runs in a new process. Imports and reading the matrix are not timed; the matrix counts as memory."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "train.npy")
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
            truth = fresh.submit(plant, path).result()
            ours = fresh.submit(fit_and_predict, path).result()
        (theirs,) = snorkel(Path(folder), 2, SNORKEL_EPOCHS[:1])
    rows = [
        [
            name,
            each["seconds"],
            theirs["seconds"] / each["seconds"],
            round(each["megabytes"]),
            score("planted", each["probabilities"].argmax(axis=1), truth),
        ]
        for name, each in (("Fusen", ours), ("Snorkel", theirs))
    ]
    report("Fit and predict 1,000,000 × 50", ["label model", "seconds", "× Snorkel", "peak MB", "accuracy"], rows)


def main(arguments):
    scored = "dev" if "--dev" in arguments else "test"
    names = [each for each in arguments if each != "--dev"] or ["speed", "weather-crowd", *SETS]
    if "speed" in names:
        speed()
    if "weather-crowd" in names:
        crowd()
    if results := [weak_supervision(name, scored) for name in names if name in SETS]:
        label_models, end_models = zip(*results, strict=True)
        peers = ["set", "majority vote", *(f"Snorkel, {epochs} epochs" for epochs in SNORKEL_EPOCHS)]
        report(f"Label model on {scored}", [*peers, "Fusen from votes", "Fusen with the text"], label_models)
        report(f"Fusen's classifier on {scored}, by whose labels it learnt", [*peers, "Fusen"], end_models)


if __name__ == "__main__":
    main(sys.argv[1:])
