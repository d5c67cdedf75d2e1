"""Match terms with spaCy's PhraseMatcher, ignoring case, and keep the longest matches."""

import json
import sys
import time

import spacy
from spacy.matcher import PhraseMatcher

job = json.load(sys.stdin)
nlp = spacy.blank(job["language"])
started = time.perf_counter()
matcher = PhraseMatcher(nlp.vocab, attr="LOWER")
matcher.add("TERM", list(nlp.tokenizer.pipe(job["terms"]) if job["language"] == "en" else map(nlp, job["terms"])))
built = time.perf_counter()
count = sum(len(spacy.util.filter_spans(matcher(nlp.make_doc(text), as_spans=True))) for text in job["texts"])
print(json.dumps({"build": built - started, "match": time.perf_counter() - built, "spans": count}))
