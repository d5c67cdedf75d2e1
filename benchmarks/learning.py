"""Accuracy and training time from few sentences, beside spaCy and CRFsuite."""

import sys
from statistics import mean, median

from harness import language_of, load, report, scratch_project, shuffled, timed
from peer_taggers import crfsuite, spacy

SETS = ["conll2003", "ja-wikipedia", "zh-resume"]
SAMPLES, SIZE, DEV_SIZE = 5, 100, 800
UPDATE_SIZES = [510, 520, 530]


def fusen(language, samples, dev):
    for sample in samples:
        with scratch_project(language) as project:
            project.import_(sample)
            _, seconds = timed(project.train)
            yield 100 * project.evaluate(dev).f1, seconds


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
