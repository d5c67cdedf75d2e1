"""Run crowd-kit's Dawid-Skene over BIO tags; give its time and each document's tags."""

import json
import sys
import time

import pandas as pd
from crowdkit.aggregation import DawidSkene

documents = json.load(sys.stdin)
began, rows, first = time.perf_counter(), [], 0
for document in documents:
    for worker, tags in document["tags"].items():
        rows += [(first + token, worker, tag) for token, tag in enumerate(tags)]
    first += len(document["words"])
answers = pd.DataFrame(rows, columns=["task", "worker", "label"])
started = time.perf_counter()
found = DawidSkene().fit_predict(answers)
seconds = time.perf_counter() - started
tags = iter(found.reindex(range(first), fill_value="O"))
print(
    json.dumps(
        {
            "seconds": seconds,
            "preparing": started - began,
            "tags": [[next(tags) for _ in document["words"]] for document in documents],
        }
    )
)
