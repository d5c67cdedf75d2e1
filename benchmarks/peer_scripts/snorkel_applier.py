"""Apply the ten spouse rules as Snorkel labelling functions; give the times and the label matrix.

The fields that the functions read are worked out once beforehand, as Snorkel's memoised preprocessors would, and
timed apart. Both of Snorkel's single-process appliers are run.
"""

import json
import re
import sys
import time
from functools import cache
from types import SimpleNamespace

import pandas as pd
from snorkel.labeling import LabelingFunction, LFApplier, PandasLFApplier

ABSTAIN, NONE, SPOUSE = -1, 0, 1
WORD = re.compile(r"(?<!['’])\b\w+")

job = json.load(sys.stdin)
SPOUSES, FAMILY, OTHERS = (set(job["words"][name].split()) for name in ("spouses", "family", "others"))
MARRIAGE = SPOUSES | {"married", "marriage", "wedding"}


@cache
def tokenised(text):
    return [(found.start(), found[0]) for found in WORD.finditer(text.lower())]


def prepared(text, x, y):
    tokens = tokenised(text)
    first, second = sorted([x, y])

    def within(start, end):
        return [word for at, word in tokens if start <= at < end]

    return {
        "x": text[slice(*x)].lower(),
        "y": text[slice(*y)].lower(),
        "x_last": "".join(within(*x)[-1:]),
        "y_last": "".join(within(*y)[-1:]),
        "middle": within(first[1], second[0]),
        "left": within(0, x[0])[-3:] + within(0, y[0])[-3:],
        "tokens": [word for _, word in tokens],
    }


started = time.perf_counter()
points = [prepared(*each) for each in job["pairs"]]
couples = {(a.lower(), b.lower()) for pair in job["couples"] for a, b in (pair, pair[::-1])}
last_names = {tuple("".join(WORD.findall(name)[-1:]) for name in pair) for pair in couples}
result = {"preparing": time.perf_counter() - started}

TESTS = [
    (SPOUSE, lambda p: not SPOUSES.isdisjoint(p.middle)),
    (SPOUSE, lambda p: not SPOUSES.isdisjoint(p.left)),
    (SPOUSE, lambda p: p.x_last and p.x_last == p.y_last and p.x != p.y),
    (SPOUSE, lambda p: "married" in p.middle),
    (NONE, lambda p: not FAMILY.isdisjoint(p.middle)),
    (NONE, lambda p: not FAMILY.isdisjoint(p.left)),
    (NONE, lambda p: not OTHERS.isdisjoint(p.middle)),
    (NONE, lambda p: MARRIAGE.isdisjoint(p.tokens)),
    (SPOUSE, lambda p: (p.x, p.y) in couples),
    (SPOUSE, lambda p: (p.x_last, p.y_last) in last_names and p.x_last != p.y_last),
]
functions = [
    LabelingFunction(str(number), lambda p, label=label, test=test: label if test(p) else ABSTAIN)
    for number, (label, test) in enumerate(TESTS)
]
for applier, data in ((PandasLFApplier, pd.DataFrame(points)), (LFApplier, [SimpleNamespace(**p) for p in points])):
    started = time.perf_counter()
    matrix = applier(functions).apply(data, progress_bar=False)
    result[applier.__name__] = time.perf_counter() - started
print(json.dumps(result | {"matrix": matrix.tolist()}))
