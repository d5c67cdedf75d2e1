"""The peers that learn spans. Each yields, for every sample, its F1 on dev and its training time.

spaCy's English vectors are not on PyPI: set SPACY_VECTORS to the folder of an en_core_web_lg pipeline.
"""

import os

from harness import run_peer

from fusen import Span
from fusen.learn import Featurizer
from fusen.learn.tags import BEGIN, END, SINGLE, TagSet
from fusen.metrics import Scores
from fusen.text import tokenize

TRANSFORMER = "distilbert/distilbert-base-multilingual-cased"
_BATCH_TOKENS = 120


def f1(dev, found):
    scores = Scores()
    for record, spans in zip(dev, found, strict=True):
        scores.add_spans(record.annotation.spans, spans)
    return 100 * scores.total.f1


def plain(sample):
    return [(each.document.text, [(s.start, s.end, s.label) for s in each.annotation.spans]) for each in sample]


def spacy(language, samples, dev):
    job = {
        "language": language,
        "vectors": {"en": os.environ["SPACY_VECTORS"], "ja": "ja_ginza", "zh": None}[language],
        "samples": list(map(plain, samples)),
        "dev": [record.document.text for record in dev],
    }
    for result in run_peer("taggers", "spacy_ner", job):
        yield f1(dev, ([Span(*span) for span in spans] for spans in result["spans"])), result["seconds"]


def crfsuite(language, samples, dev):
    """CRFsuite gets Fusen's tokens and sparse features ready-made; making them is not counted."""
    featurize = Featurizer(language)
    tags = TagSet(tuple({span.label for sample in samples for each in sample for span in each.annotation.spans}))

    def example(record):
        features = featurize([record.document.text])[0].split_for(record.annotation.spans)
        return features.keys.astype(str).tolist(), list(map(str, tags.encode(features.tokens, record.annotation.spans)))

    def spans(tokens, predicted):
        start = 0
        for index, tag in enumerate(map(int, predicted)):
            start = index if tags.places[tag] in (BEGIN, SINGLE) else start
            if tags.places[tag] in (END, SINGLE):
                yield tokens.span(start, index + 1, tags.labels[tags.owners[tag]])

    seen = featurize([record.document.text for record in dev])
    job = {
        "samples": [list(map(example, each)) for each in samples],
        "dev": [f.keys.astype(str).tolist() for f in seen],
    }
    for result in run_peer("taggers", "crfsuite_tagger", job):
        yield f1(dev, map(spans, (each.tokens for each in seen), result["tags"])), result["seconds"]


def transformer(language, samples, dev, rate, epochs):
    for sample in samples:
        tokens = sum(len(tokenize(each.document.text, language)) for each in sample)
        job = {"model": TRANSFORMER, "language": language, "rate": rate, "epochs": epochs, "sample": plain(sample)}
        job |= {
            "batch": max(1, round(_BATCH_TOKENS * len(sample) / tokens)),
            "dev": [each.document.text for each in dev],
        }
        result = run_peer("transformers", "fine_tuned", job)
        yield f1(dev, ([Span(*span) for span in spans] for spans in result["spans"])), result["seconds"]
