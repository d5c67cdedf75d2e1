"""Train spaCy's default entity recogniser on each sample; give its time and its spans on dev."""

import json
import random
import sys
import time

import spacy
from spacy.training import Example

job = json.load(sys.stdin)
vectors = spacy.load(job["vectors"]).vocab if job["vectors"] else None
results = []
for seed, sample in enumerate(job["samples"]):
    spacy.util.fix_random_seed(seed)
    nlp = spacy.blank(job["language"])
    if vectors:
        nlp.vocab.vectors = vectors.vectors
    nlp.add_pipe("ner", config={"model": {"tok2vec": {"pretrained_vectors": bool(vectors)}}})
    started = time.perf_counter()
    examples = [Example.from_dict(nlp.make_doc(text), {"entities": spans}) for text, spans in sample]
    optimizer = nlp.initialize(lambda examples=examples: examples)
    for _ in range(30):
        random.shuffle(examples)
        for batch in spacy.util.minibatch(examples, 8):
            nlp.update(batch, drop=0.2, sgd=optimizer)
    seconds = time.perf_counter() - started
    spans = [[(each.start_char, each.end_char, each.label_) for each in doc.ents] for doc in nlp.pipe(job["dev"])]
    results.append({"seconds": seconds, "spans": spans})
print(json.dumps(results))
