"""Fit Snorkel's label model to vote matrices kept in .npy files; give its time, its memory and its probabilities."""

import json
import resource
import sys
import time

import numpy as np
from snorkel.labeling.model import LabelModel

results = []
for task in json.load(sys.stdin):
    train, test = np.load(task["train"]), np.load(task["test"], mmap_mode="r")
    started = time.perf_counter()
    model = LabelModel(cardinality=task["classes"], verbose=False)
    model.fit(train, n_epochs=task["epochs"], seed=0, progress_bar=False)
    probabilities = model.predict_proba(train if task["test"] == task["train"] else test)
    seconds = time.perf_counter() - started
    np.save(task["out"], probabilities)
    results.append({"seconds": seconds, "megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024})
print(json.dumps(results))
