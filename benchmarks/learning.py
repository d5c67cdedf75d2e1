"""Accuracy and training time from few sentences, beside spaCy and CRFsuite.

spaCy's English vectors are not on PyPI: set SPACY_VECTORS to the folder of an en_core_web_lg pipeline.
"""

import os
import sys
from statistics import mean, median

from harness import language_of, load, report, run_peer, scratch_project, shuffled, timed

from fusen import Span
from fusen.learn import Featurizer
from fusen.learn.tags import BEGIN, END, SINGLE, TagSet
from fusen.metrics import Scores

SETS = ["conll2003", "ja-wikipedia", "zh-resume"]
SAMPLES, SIZE, DEV_SIZE = 5, 100, 800
UPDATE_SIZES = [510, 520, 530]


def f1(dev, found):
    scores = Scores()
    for record, spans in zip(dev, found, strict=True):
        scores.add_spans(record.annotation.spans, spans)
    return 100 * scores.total.f1


def fusen(language, samples, dev):
    for sample in samples:
        with scratch_project(language) as project:
            project.import_(sample)
            _, seconds = timed(project.train)
            yield 100 * project.evaluate(dev).f1, seconds


def spacy(language, samples, dev):
    job = {
        "language": language,
        "vectors": {"en": os.environ["SPACY_VECTORS"], "ja": "ja_ginza", "zh": None}[language],
        "samples": [
            [(each.document.text, [(s.start, s.end, s.label) for s in each.annotation.spans]) for each in sample]
            for sample in samples
        ],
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


def updates(language, train):
    with scratch_project(language) as project:
        for size in [500, *UPDATE_SIZES]:
            project.import_(train[:size])
            seconds = timed(project.train)[1]
            if size in UPDATE_SIZES:
                yield seconds


def main(names):
    accuracy, speed = [], []
    for name in names:
        language, train, dev = language_of(name), load(name, "train"), shuffled(load(name, "dev"), 0)[:DEV_SIZE]
        samples = [shuffled(train, seed)[:SIZE] for seed in range(SAMPLES)]
        list(fusen(language, [train[:5]], dev[:5]))  # loading is counted for nobody
        results = [list(zip(*learner(language, samples, dev), strict=True)) for learner in (fusen, spacy, crfsuite)]
        scores, seconds = ([mean(result[part]) for result in results] for part in (0, 1))
        accuracy.append([name, *scores, *seconds, seconds[1] / seconds[0]])
        order = shuffled(train, 0)
        ours = median(updates(language, order))
        theirs = median(seconds for _, seconds in crfsuite(language, [order[:size] for size in UPDATE_SIZES], dev[:1]))
        speed.append([name, ours, theirs, theirs / ours])
    header = ["set", "Fusen F1", "spaCy F1", "CRFsuite F1", "Fusen s", "spaCy s", "CRFsuite s", "× spaCy"]
    report("From 100 sentences", header, accuracy)
    report("Update after 10 more, at 500 sentences", ["set", "Fusen s", "CRFsuite s", "× CRFsuite"], speed)


if __name__ == "__main__":
    main(sys.argv[1:] or SETS)
