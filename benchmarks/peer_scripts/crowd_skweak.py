"""Run skweak's HMM over BIO tags; give its time and each document's tags."""

import json
import sys
import time

import spacy
from skweak.generative import HMM
from spacy.tokens import Doc, Span

vocabulary = spacy.blank("en").vocab
documents, labels = [], set()
for given in json.load(sys.stdin):
    document = Doc(vocabulary, words=given["words"])
    for worker, tags in given["tags"].items():
        marked = Doc(vocabulary, words=given["words"], ents=tags).ents
        document.spans[worker] = [Span(document, each.start, each.end, each.label_) for each in marked]
        labels.update(span.label_ for span in document.spans[worker])
    documents.append(document)
started = time.perf_counter()
model = HMM("consensus", sorted(labels))
model.fit(documents)
documents = list(model.pipe(documents))
seconds = time.perf_counter() - started
for document in documents:
    document.set_ents(list(document.spans["consensus"]))
tags = [[f"{token.ent_iob_}-{token.ent_type_}" if token.ent_type_ else "O" for token in each] for each in documents]
print(json.dumps({"seconds": seconds, "tags": tags}))
