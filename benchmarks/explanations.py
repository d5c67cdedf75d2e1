"""Real people's explanations: how many become rules, what a classifier learns from them, and how fast.

    explanations.py [--dev] [--plot FILE.svg] [coverage] [learning] [speed] [sample]

Each set is halved by a fixed seed. The parser was developed on one half; the other is reported, and classifiers
are scored on spouse test. --dev uses the first half and spouse dev instead. `speed` is the only timed part.
`sample` prints 50 explanations beside their rules, to be read.
"""

import argparse
import gzip
import json
from dataclasses import dataclass
from functools import cache

import numpy as np
from harness import DATA, report, shuffled, timed
from label_model import described, score
from spouse_rules import load_pairs

from fusen.consensus.classes import Ballots, consolidate_classes
from fusen.core import Candidate, Document, InputError, Span
from fusen.explain import explain
from fusen.learn.classifier_training import Regression, fit_classifier
from fusen.rules import Corpus, LabelMatrix, Verdict, Votes

RELATIONS = {"spouse": "spouse", "cdr": "causes"}
SETS = [("spouse", "gradturk"), ("spouse", "mturk"), ("cdr", "authors")]
DRAWS = 5
EXPLANATION_COUNTS = (10, 30, 60)
LABEL_COUNTS = (30, 100, 300, 1000, 3000)
LABELS = ("none", "spouse")

pairs = cache(load_pairs)


@dataclass
class Reason:
    name: str
    text: str
    against: bool
    example: Candidate
    is_about_test: bool

    def explained(self, **options):
        corpus, lists = train_corpus(self.name), word_lists(self.name)
        arguments = (self.text, "relation", RELATIONS[self.name], corpus, self.example)
        try:
            return explain(*arguments, against=self.against, word_lists=lists, **options)
        except InputError:  # too long
            return None


@cache
def word_lists(name):
    return json.loads((DATA / name / "aliases.json").read_text())


@cache
def explanation_records(name):
    with gzip.open(DATA / name / "explanations.jsonl.gz") as lines:
        return [json.loads(line) for line in lines]


@cache
def train_corpus(name):
    """The unlabelled train pairs. A text's entities are all the arguments that any pair has in it."""
    in_text, spans = {}, {}
    for part in ("train", "dev", "test"):
        for each in pairs(name, part)[0]:
            spans[each.document.id] = in_text.setdefault(each.document.text, set())
            spans[each.document.id].update((each.head, each.tail))
    spans |= {each["id"]: in_text.get(each.get("text"), ()) for each in explanation_records(name)}
    return Corpus(pairs(name, "train")[0], "en", spans)


def reasons(name, subset, dev):
    """One half of a set, less the explanations that have no example."""
    records = shuffled([each for each in explanation_records(name) if each["meta"]["set"] == subset], 0)
    return [
        Reason(
            name,
            each["explanation"],
            each["label"] == "none",
            Candidate(
                Document(each["id"], each["text"]), *(Span(s["start"], s["end"], s["label"]) for s in each["spans"])
            ),
            each["meta"].get("example", "").startswith("test"),
        )
        for each in (records[: len(records) // 2] if dev else records[len(records) // 2 :])
        if "text" in each
    ]


def readings_of(explanation):
    """Every rule that the parser offered, before any filter."""
    offered = [explanation.kept, *explanation.others, *explanation.dropped] if explanation else []
    return [each.rule for each in offered if each and each.rule]


def coverage(dev):
    rows = []
    for name, subset in SETS:
        results = [reason.explained() for reason in reasons(name, subset, dev)]
        parsed = [each for each in results if readings_of(each)]
        agreeing = [e for e in parsed if e.kept or any(d.filter in ("everything", "duplicate") for d in e.dropped)]
        shares = [100 * len(group) / len(results) for group in (parsed, agreeing, [e for e in agreeing if e.kept])]
        rows.append([f"{name}, {subset}", len(results), *shares])
    header = ["set", "with an example", "% parsed", "% agree with it", "% kept by all filters"]
    report(f"Explanations that give a rule, {'development' if dev else 'held-out'} half", header, rows)


def sample(dev):
    results = [(reason, reason.explained()) for reason in shuffled(reasons(*SETS[0], dev), 0)]
    for number, (reason, each) in enumerate([(reason, each) for reason, each in results if each and each.kept][:50], 1):
        print(f"{number}. {reason.text}\n    {each.kept.reads}")


def speed(dev):
    """From the typed text to the reading, its matches and five of them highlighted, with earlier rules in place."""
    for part in ("train", "dev", "test"):
        pairs("spouse", part)
    corpus, indexing = timed(train_corpus, "spouse")
    existing, times = {}, []

    def preview(reason):
        if (explanation := reason.explained(existing=existing)) and (kept := explanation.kept):
            existing[kept.rule.name] = Votes.where(corpus.matches(kept.rule), kept.rule.verdict)
            return [corpus.evidence(kept.rule, row) for row in kept.matches[:5]]
        return None

    for reason in reasons(*SETS[0], dev):
        times.append(1000 * timed(preview, reason)[1])
    row = [len(times), *np.percentile(times, [50, 95, 100]), indexing]
    report(
        "Explanation to preview on spouse train",
        ["explanations", "median ms", "p95 ms", "most ms", "indexing, once, s"],
        [row],
    )


def rules_from(drawn, filtered):
    if not filtered:
        return list({rule.name: rule for reason in drawn for rule in readings_of(reason.explained())}.values())
    rules = {}
    for reason in drawn:
        if (explanation := reason.explained(existing=rules)) and explanation.kept:
            rules[explanation.kept.rule.name] = explanation.kept.rule
    return list(rules.values())


def learning(dev, plot):
    (candidates, gold), (scored, truth) = pairs("spouse", "train"), pairs("spouse", "dev" if dev else "test")
    train, test, truth = described(candidates), described(scored), np.equal(truth, "spouse")
    pool = [reason for reason in reasons(*SETS[0], dev) if not reason.is_about_test]
    regression = Regression(train)  # what fit_classifier would prepare anew for every draw

    def f1(classifier):
        return score("spouse", classifier.decide(classifier.probabilities(test)).argmax(axis=1), truth)

    def from_explanations(count, seed, filtered):
        rules = rules_from(shuffled(pool, seed)[:count], filtered)
        matrix = LabelMatrix(train_corpus("spouse"), rules).dense([Verdict("spouse", against=True), "spouse"])
        consensus = consolidate_classes(Ballots.from_matrix(matrix), len(LABELS), train, background=True)
        return f1(regression.fit(LABELS, consensus.targets, consensus.weights, background=True))

    def from_labels(count, seed):
        weights = np.zeros(len(gold))
        weights[np.random.default_rng(seed).choice(len(gold), count, replace=False)] = 1
        targets = np.eye(len(LABELS))[list(map(LABELS.index, gold))]
        return f1(fit_classifier(train, LABELS, targets, weights, background=True))

    seeds = range(DRAWS)
    curves = {
        "explanations": {n: [from_explanations(n, seed, True) for seed in seeds] for n in EXPLANATION_COUNTS},
        "explanations, no filters": {
            n: [from_explanations(n, seed, False) for seed in seeds] for n in EXPLANATION_COUNTS
        },
        "plain labels": {n: [from_labels(n, seed) for seed in seeds] for n in LABEL_COUNTS},
    }
    rows = [[name, n, np.mean(f1s), min(f1s), max(f1s)] for name, curve in curves.items() for n, f1s in curve.items()]
    title = f"Spouse {'dev' if dev else 'test'} F1 of the classifier, {DRAWS} draws"
    report(title, ["learnt from", "how many", "mean", "lowest", "highest"], rows)
    if plot:
        draw(curves, title, plot)


def draw(curves, title, path):
    import matplotlib.pyplot as plt

    plt.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "fusen"}
    figure, axes = plt.subplots(figsize=(6.4, 3.8), layout="constrained")
    for (name, curve), style in zip(curves.items(), ("o-", "o--", "s-"), strict=True):
        f1s = np.array(list(curve.values()))
        axes.plot(list(curve), f1s.mean(axis=1), style, label=name)
        axes.fill_between(list(curve), f1s.min(axis=1), f1s.max(axis=1), alpha=0.12)
    ticks = sorted({*EXPLANATION_COUNTS, *LABEL_COUNTS})
    axes.set(xscale="log", xlabel="answers given", ylabel="F1 (mean and range)", title=title)
    axes.set_xticks(ticks, map(str, ticks))
    axes.legend(loc="lower right")
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--plot")
    options = parser.parse_args()
    parts = {
        "speed": speed,
        "coverage": coverage,
        "sample": sample,
        "learning": lambda dev: learning(dev, options.plot),
    }
    for name in options.parts or ["speed", "coverage", "learning"]:
        parts[name](options.dev)


if __name__ == "__main__":
    main()
