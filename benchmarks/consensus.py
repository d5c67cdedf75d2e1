"""The consensus on spans beside crowd-kit and skweak, and taggers learnt from crowds.

Usage: consensus.py [accuracy] [speed] [taggers] [SET ...]

Defaults were chosen on the documents whose `meta.split` is not "test", so the test part is also scored alone.
"""

import sys
import time
from collections import defaultdict
from dataclasses import dataclass, replace

from harness import cached_featurizer, language_of, load, report, run_peer, shuffled, timed
from peer_taggers import f1

from fusen.consensus.spans import Ballot, Poll, consolidate_spans
from fusen.encoder import default_encoder, open_encoder
from fusen.learn import Featurizer, TrainingSet, fit_tagger
from fusen.learn.personal import fit_shared
from fusen.learn.tags import BEGIN, OUTSIDE, SINGLE, TagSet

CROWDS = ["conll2003-crowd", "zh-oei-crowd"]
WEAK = ["wrench-wikigold", "wrench-mit-restaurants"]


@dataclass(frozen=True)
class Crowd:
    """Gold records, each with its ballots at the same position. Methods get the ballots and the texts only."""

    name: str
    records: list
    ballots: list

    @classmethod
    def load(cls, name):
        ballots = defaultdict(list)
        for answer in load(name, "crowd"):
            ballots[answer.document.id].append(Ballot(answer.worker, answer.annotation.spans, weak=name in WEAK))
        records = load(name, "gold")
        return cls(name, records, [ballots[record.document.id] for record in records])

    @property
    def labels(self):
        return sorted({span.label for ballots in self.ballots for ballot in ballots for span in ballot.spans})

    def polls(self, featurize):
        texts = featurize([record.document.text for record in self.records])
        return [Poll(text.tokens, ballots, text) for text, ballots in zip(texts, self.ballots, strict=True)]

    def votes_alone(self):
        return [replace(poll, features=None) for poll in self.polls(Featurizer(language_of(self.name)))]


def split(name):
    """The crowd that a tagger learns from, and the gold records that it is scored on.

    A set with no separate test file gives up half of its test part, whose answers are then not learnt from.
    """
    crowd = Crowd.load(name)
    if name == "conll2003-crowd":
        return crowd, load("conll2003", "test")
    test = shuffled([record for record in crowd.records if record.document.meta["split"] == "test"], 0)[::2]
    held_out = {record.document.id for record in test}
    kept = [pair for pair in zip(crowd.records, crowd.ballots, strict=True) if pair[0].document.id not in held_out]
    return Crowd(name, *map(list, zip(*kept, strict=True))), test


def fusen(polls, labels, method="model"):
    return [verdict.spans for verdict in consolidate_spans(polls, labels, method).verdicts]


def peer(script, polls, labels):
    """A peer's spans from BIO tags over Fusen's tokens; the seconds of its fit, and from spans to spans."""
    tags = TagSet(tuple(labels))
    names = [
        "O" if place == OUTSIDE else f"{'B' if place in (BEGIN, SINGLE) else 'I'}-{labels[owner]}"
        for place, owner in zip(tags.places, tags.owners, strict=True)
    ]
    started = time.perf_counter()
    job = [
        {
            "words": poll.tokens.words,
            "tags": {
                each.voter: [names[tag] for tag in tags.encode(poll.tokens, each.spans).tolist()]
                for each in poll.ballots
            },
        }
        for poll in polls
    ]
    tagging = time.perf_counter() - started
    result = run_peer("crowd", script, job)
    spans, decoding = timed(list, map(from_bio, (poll.tokens for poll in polls), result["tags"]))
    return spans, result["seconds"], tagging + result.get("preparing", 0) + result["seconds"] + decoding


def from_bio(tokens, tags):
    """An inside tag with no beginning starts a span, as in the CoNLL scorer."""
    ranges = []
    for at, tag in enumerate(tags):
        if tag.startswith("I-") and ranges and ranges[-1][1:] == [at, tag[2:]]:
            ranges[-1][1] += 1
        elif tag != "O":
            ranges.append([at, at + 1, tag[2:]])
    return [tokens.span(*each) for each in ranges]


def accuracy(names):
    rows = []
    for name in names:
        crowd = Crowd.load(name)
        votes, labels = crowd.votes_alone(), crowd.labels
        found = [peer(script, votes, labels)[0] for script in ("crowd_kit", "crowd_skweak")]
        found += [fusen(votes, labels, method) for method in ("majority", "dawid-skene", "model")]
        found.append(fusen(crowd.polls(cached_featurizer(language_of(name))), labels))
        test = [at for at, record in enumerate(crowd.records) if record.document.meta["split"] == "test"]
        for part, kept in (("all", range(len(votes))), ("test", test)):
            gold = [crowd.records[at] for at in kept]
            rows.append([name, part, *(f1(gold, [spans[at] for at in kept]) for spans in found)])
    methods = ["crowd-kit Dawid-Skene", "skweak HMM", "majority", "dawid-skene", "model, votes alone", "model"]
    report("Consensus on spans (F1)", ["set", "part", *methods], rows)


def speed(names):
    rows = []
    for name in names:
        crowd = Crowd.load(name)
        votes, labels = crowd.votes_alone(), crowd.labels
        fusen(crowd.polls(Featurizer(language_of(name)))[:50], labels)  # loading is counted for nobody
        ours, seconds = timed(fusen, votes, labels)
        theirs, fitting, whole = peer("crowd_kit", votes, labels)
        scores = [f1(crowd.records, ours), f1(crowd.records, theirs)]
        rows.append([name, seconds, whole, whole / seconds, fitting, fitting / seconds, *scores])
    header = ["set", "Fusen s", "crowd-kit s", "×", "its fit alone, s", "×", "Fusen F1", "crowd-kit F1"]
    report("From votes alone, spans in and spans out", header, rows)
    crowd = Crowd.load(names[0])
    featurize = Featurizer(language_of(crowd.name), open_encoder(default_encoder(language_of(crowd.name))))
    polls, encoding = timed(crowd.polls, featurize)
    found, seconds = timed(fusen, polls, crowd.labels)
    row = [crowd.name, encoding, seconds, encoding + seconds, f1(crowd.records, found)]
    report("With the text", ["set", "encoding s", "consensus s", "total s", "F1"], [row])


def on_consensus(polls, labels, method):
    data = TrainingSet(labels)
    for poll, verdict in zip(polls, consolidate_spans(polls, labels, method).verdicts, strict=True):
        data.add_spans(poll.features, verdict.spans, verdict.weight)
    return fit_tagger(data)


def on_all_answers(polls, labels):
    """A text's answers are averaged into one example of their total weight, which has the same likelihood."""
    data = TrainingSet(labels)
    for poll in polls:
        text = poll.features.split_for(span for ballot in poll.ballots for span in ballot.spans)
        answers = TrainingSet(labels)
        for ballot in poll.ballots:
            answers.add_spans(text, ballot.spans)
        count = len(answers.examples)
        data.add_beliefs(text, sum(tags for _, tags, _ in answers.examples) / count, answers.moves / count, count)
    return fit_tagger(data)


def through_matrices(polls, start):
    answers = defaultdict(list)
    for poll in polls:
        for ballot in poll.ballots:
            answers[ballot.voter].append((poll.features, ballot.spans))
    return fit_shared(start, answers)[0]


def taggers(names):
    """These learners are deterministic, so there is one run of each."""
    rows = []
    for name in (name for name in names if name in CROWDS):
        (crowd, test), featurize = split(name), cached_featurizer(language_of(name))
        polls, labels = crowd.polls(featurize), crowd.labels
        everyone = on_all_answers(polls, labels)
        learnt = [everyone, on_consensus(polls, labels, "majority"), through_matrices(polls, everyone)]
        learnt.append(on_consensus(polls, labels, "model"))
        texts = featurize([record.document.text for record in test])
        rows.append([name, *(f1(test, map(tagger.spans, texts)) for tagger in learnt)])
    learners = ["CRF, all answers", "CRF, majority vote", "personal matrices", "CRF, default consensus"]
    report("Taggers learnt from a crowd (test F1)", ["set", *learners], rows)


if __name__ == "__main__":
    parts = {"accuracy": accuracy, "speed": speed, "taggers": taggers}
    sets = [argument for argument in sys.argv[1:] if argument not in parts] or CROWDS + WEAK
    for part in [argument for argument in sys.argv[1:] if argument in parts] or parts:
        parts[part](sets)
