"""Train CRFsuite on each sample of ready-made features; give its time and its tags on dev."""

import json
import sys
import tempfile
import time

import pycrfsuite

job = json.load(sys.stdin)
results = []
for sample in job["samples"]:
    with tempfile.NamedTemporaryFile() as model:
        started = time.perf_counter()
        trainer = pycrfsuite.Trainer(params={"c2": 0.05, "max_iterations": 100}, verbose=False)
        for features, tags in sample:
            trainer.append(features, tags)
        trainer.train(model.name)
        seconds = time.perf_counter() - started
        tagger = pycrfsuite.Tagger()
        tagger.open(model.name)
        results.append({"seconds": seconds, "tags": [tagger.tag(features) for features in job["dev"]]})
print(json.dumps(results))
