"""Presidio's spans for each text: as it comes, or with organisations switched on and texts in batches."""

import json
import os
import sys
import time
from importlib.resources import files

os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""  # it would otherwise fetch the list

import yaml
from presidio_analyzer import AnalyzerEngine, BatchAnalyzerEngine
from presidio_analyzer.nlp_engine import NlpEngineProvider

job = json.load(sys.stdin)
settings = yaml.safe_load((files("presidio_analyzer") / "conf" / "default.yaml").read_text())
settings["models"][0]["model_name"] = job["pipeline"]
if job["tuned"]:
    settings["ner_model_configuration"]["labels_to_ignore"].remove("ORGANIZATION")
analyzer = AnalyzerEngine(nlp_engine=NlpEngineProvider(nlp_configuration=settings).create_engine())


def analyze(texts):
    if job["tuned"]:
        return BatchAnalyzerEngine(analyzer).analyze_iterator(texts, "en", batch_size=64)
    return [analyzer.analyze(text, "en") for text in texts]


analyze(job["warm_up"])
started, cpu_started = time.perf_counter(), time.process_time()
spans = [[(each.start, each.end) for each in results] for results in analyze(job["texts"])]
print(json.dumps({"seconds": time.perf_counter() - started, "cpu": time.process_time() - cpu_started, "spans": spans}))
