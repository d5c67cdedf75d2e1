"""How much reading a good tagger takes: Fusen's simulations beside peers that get random sentences.

python effort.py [budgets] [accurate] [calibration] [long] [peers] [picture]

Each run is kept in results/kept, so that an interrupted one goes on; delete Fusen's files there after a change.
"""

import sys
import tempfile
from dataclasses import asdict
from pathlib import Path
from statistics import mean

from harness import HERE, kept, language_of, report, scratch_project, shuffled
from label_sets import BUDGETS, cost, dev_sample, random_sample, spans_of
from peer_taggers import crfsuite, spacy, transformer

from fusen import Project, simulate
from fusen.metrics import Scores
from fusen.metrics.calibration import calibration_error
from fusen.metrics.curves import curves_svg

SEEDS = (0, 1, 2)
HEADLINE_SETS = ("conll2003", "ja-wikipedia", "zh-resume")
SEARCH_SET, SEARCHED = "mit-restaurant", [(5e-5, 4), (1.5e-4, 4), (3e-4, 4), (1.5e-4, 8)]
RATE = 1.5e-4
SHARE = 0.35


def peer(learner, name, times, seed=0, *settings):
    def run():
        sample = random_sample(name, times * BUDGETS[name], seed)
        return next(learner(language_of(name), [sample], dev_sample(name), *settings))

    return kept("-".join(map(str, (learner.__name__, name, times, seed, *settings))), run)[0]


def fine_tuned(name, times):
    """The small samples get twice the epochs, which gives all a few hundred steps."""
    return peer(transformer, name, times, 0, RATE, 8 if BUDGETS[name] < 2000 else 4)


PEERS = {
    "fine-tuned DistilBERT": fine_tuned,
    "spaCy": lambda name, times: peer(spacy, name, times),
    "CRFsuite": lambda name, times: peer(crfsuite, name, times),
}


def share_vectors(folder):
    (HERE / ".vectors").mkdir(exist_ok=True)
    Path(folder, "cache").mkdir(exist_ok=True)
    Path(folder, "cache", "vectors").symlink_to((HERE / ".vectors").resolve())


def measures(project, records):
    """F1, and the calibration error of the spans' confidences."""
    model, workspace, scores, outcomes = project.model()[1], project._workspace, Scores(), []
    texts = workspace.features([each.document.text for each in records], model.open_encoder())
    for record, spans in zip(records, map(model.tagger.spans, texts), strict=True):
        scores.add_spans(record.annotation.spans, spans)
        outcomes += [(span.score, span in record.annotation.spans) for span in spans]
    return {"f1": scores.total.f1, "ece": calibration_error(*zip(*outcomes, strict=True))}


def dev_of(name):
    return spans_of(name, "dev") if name in HEADLINE_SETS else dev_sample(name)


def simulated(name, budget, seed, points=4, encoder=None):
    """Scored along the way on the peers' sample of dev, and at the end on `dev_of` too."""

    def run():
        with tempfile.TemporaryDirectory() as folder:
            share_vectors(folder)
            options = {"seed": seed, "points": points, "folder": folder, "encoder": encoder}
            result = simulate(spans_of(name, "train"), dev_sample(name), language_of(name), budget, **options)
            with Project(folder) as project:
                dev = dev_of(name)
                return result.to_json() | {"dev": measures(project, dev), "first": asdict(result.work[:500][-1])}

    return kept(f"fusen-{name}-coverage-{budget}-{seed}" + (f"-{encoder}" if encoder else ""), run)


def trained(name, records, key, **parts):
    def run():
        with scratch_project(language_of(name)) as project:
            share_vectors(project.folder)
            project.import_(records)
            project.train()
            return {part: measures(project, each) for part, each in parts.items()}

    return kept(f"fusen-{name}-{key}", run)


def at_random(name, times, seed):
    """What the random strategy ends with, in one training."""
    sample = random_sample(name, times * BUDGETS[name], seed)
    return trained(name, sample, f"random-{times}-{seed}", dev=dev_of(name))["dev"]["f1"]


def budgets():
    rows = []
    for name, budget in BUDGETS.items():
        runs = runs_of(name)
        scores = [100 * run["dev"]["f1"] for run in runs]
        chance = [100 * mean(at_random(name, times, seed) for seed in SEEDS) for times in (1, 2)]
        rows.append([name, budget, mean(scores), " ".join(f"{score:.1f}" for score in scores), *chance])
    report("F1 on dev", ["set", "budget", "Fusen", "by seed", "random choice", "random, 2× budget"], rows)


def runs_of(name):
    return [simulated(name, BUDGETS[name], seed) for seed in SEEDS]


def calibration():
    rows = []
    for name in HEADLINE_SETS:
        samples = {seed: shuffled(spans_of(name, "train"), seed)[:200] for seed in SEEDS}
        errors = [trained(name, each, f"200-{seed}", dev=dev_of(name))["dev"]["ece"] for seed, each in samples.items()]
        chosen = runs_of(name)
        rows.append(
            [name, mean(errors), mean(run["dev"]["ece"] for run in chosen), mean(run["documents"] for run in chosen)]
        )
    report("Expected calibration error", ["set", "200 random sentences", "at the budget", "sentences there"], rows)


def accurate():
    rows = [
        [name, *(100 * simulated(name, BUDGETS[name], 0, encoder=each)["dev"]["f1"] for each in (None, "accurate"))]
        for name in HEADLINE_SETS[:2]
    ]
    report("The accurate encoder, first seed", ["set", "default", "accurate"], rows)


def long_run(seed, name="conll2003"):
    return simulated(name, int(SHARE * sum(cost(name, each) for each in spans_of(name, "train"))), seed, points=1)


def long(name="conll2003"):
    whole = trained(name, spans_of(name, "train"), "all", dev=dev_of(name), test=spans_of(name, "test"))
    part = long_run(0)
    row = [100 * whole["dev"]["f1"], 100 * whole["test"]["f1"], 100 * part["dev"]["f1"], part["documents"]]
    report(name, ["all, dev", "all, test", f"{SHARE:.0%} of the reading, dev", "its documents"], [row])
    firsts = [simulated(name, 9000, seed, points=1)["first"] for seed in SEEDS]
    rows = [[each["documents"], each["actions"], 2 * (each["spans"] + each["documents"])] for each in firsts]
    report("Actions", ["documents", "Fusen", "doccano", "share"], [[*row, row[1] / row[2]] for row in rows])


def peers():
    rows = [[rate, epochs, peer(transformer, SEARCH_SET, 4, 0, rate, epochs)] for rate, epochs in SEARCHED]
    report(f"The transformer's settings on {SEARCH_SET}", ["rate", "epochs", "F1"], rows)
    rows = [
        [name, 100 * mean(run["f1"] for run in runs_of(name)), *(each(name, 4) for each in PEERS.values())]
        for name in BUDGETS
    ]
    report("Fusen, and the peers with 4× its budget", ["set", "Fusen", *PEERS], rows)


def picture():
    panels = []
    for name in HEADLINE_SETS:
        points = zip(*(run["curve"] for run in runs_of(name)), strict=True)
        curves = {"Fusen": [[mean(each[key] for each in point) for key in ("tokens", "f1")] for point in points]}
        for title, multiples in (("fine-tuned DistilBERT", (4,)), ("CRFsuite", (1, 2, 4))):
            curves[title] = [(times * BUDGETS[name], PEERS[title](name, times) / 100) for times in multiples]
        panels.append((f"F1 on {name}", "tokens read", curves))
    (HERE.parent / "docs" / "images" / "effort.svg").write_text(curves_svg(panels), encoding="utf-8")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (budgets, accurate, calibration, long, peers, picture)}
    for wanted in sys.argv[1:] or parts:
        parts[wanted]()
