"""The span sets on which labelling effort is measured, with their budgets and samples."""

from dataclasses import replace
from functools import cache

from harness import language_of, load, shuffled

from fusen import Annotation
from fusen.core.batches import batches
from fusen.text import tokenize

BUDGETS = {
    "conll2003": 1900,
    "ja-wikipedia": 4100,
    "zh-resume": 3700,
    "mit-restaurant": 1400,
    "ja-chabsa": 4700,
    "ncbi-disease": 3100,
    "bc5cdr": 3100,
}
"""The reading cost of 100 random sentences."""
DEV_TOKENS = 22_000


def cost(name, record):
    return len(tokenize(record.document.text, language_of(name))) + 5


@cache
def spans_of(name, part):
    """A file with its spans alone. Those of ja-chabsa lose their types, of which one range can have several."""
    records = []
    for record in load(name, part):
        spans = record.annotation.spans
        if name == "ja-chabsa":
            spans = tuple(sorted({replace(span, label="target", meta=None) for span in spans}))
        records.append(replace(record, annotation=Annotation(spans)))
    return records


def random_sample(name, budget, seed, part="train"):
    return next(batches(shuffled(spans_of(name, part), seed), budget, lambda record: cost(name, record)))


@cache
def dev_sample(name):
    """All of a small dev file, and a fixed sample of a large one."""
    return random_sample(name, DEV_TOKENS, 0, "dev")
