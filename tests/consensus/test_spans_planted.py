"""Noisy voters are simulated over a known truth, which the models must recover."""

import random
from dataclasses import replace

import pytest
from support import spans_only

from fusen.consensus.spans import INFERRED, Ballot, Poll, consolidate_spans, consolidation
from fusen.learn import Featurizer, TrainingSet, fit_tagger
from fusen.metrics import Scores

LABELS = ["PER", "ORG", "LOC", "DATE"]
RECORDS = spans_only("en")
TRUTH = [record.annotation.spans for record in RECORDS]
TEXTS = Featurizer("en")([record.document.text for record in RECORDS])


def noisy(generator, spans, recall, confusion=0.0, swap=None):
    labels = [generator.choice(LABELS) if generator.random() < confusion else span.label for span in spans]
    marked = [replace(span, label=(swap or {}).get(label, label)) for span, label in zip(spans, labels, strict=True)]
    return [span for span in marked if generator.random() < recall]


def polls_of(ballots, read=True):
    generator = random.Random(0)
    return [
        Poll(text.tokens, ballots(generator, at, TRUTH[at]), text if read else None) for at, text in enumerate(TEXTS)
    ]


def scored(found, part=slice(None)):
    scores = Scores()
    for truth, spans in zip(TRUTH[part], found[part], strict=True):
        scores.add_spans(truth, spans)
    return scores.total


def spans_of(polls, method="model"):
    return [verdict.spans for verdict in consolidate_spans(polls, LABELS, method).verdicts]


def crowd(generator, at, truth):
    skills = {"good": (0.9, 0.05), "lazy": (0.3, 0.1), "wild": (0.8, 0.7), "odd": (0.8, 0.1, {"ORG": "LOC"})}
    return [Ballot(name, noisy(generator, truth, *skills[name])) for name in generator.sample(list(skills), 3)]


def test_voters_tables_beat_the_majority_and_the_text_adds_to_them():
    votes = polls_of(crowd, read=False)
    majority, tokens, chain = (scored(spans_of(votes, method)).f1 for method in ("majority", "dawid-skene", "model"))
    assert min(tokens, chain) > majority + 0.1
    assert scored(spans_of(polls_of(crowd))).f1 > chain


def test_habits_and_scores_tell_the_good_from_the_bad():
    result = consolidate_spans(polls_of(crowd), LABELS)
    voters = result.voters
    assert voters["good"].reliability > voters["odd"].reliability > voters["lazy"].reliability
    assert voters["odd"].confusions["ORG", "LOC"] > 3 * voters["odd"].confusions.get(("ORG", "ORG"), 0)
    assert voters["lazy"].confusions["PER", None] > voters["lazy"].confusions["PER", "PER"]
    found = [(span, span in truth) for each, truth in zip(result.verdicts, TRUTH, strict=True) for span in each.spans]
    sure, unsure = ([right for span, right in found if (span.score > 0.8) == high] for high in (True, False))
    assert sum(sure) / len(sure) > 0.9 > sum(unsure) / len(unsure)


def test_copies_of_a_source_share_one_vote():
    def sources(generator, at, truth):
        poor = noisy(generator, truth, 0.8, 0.6)
        copies = [Ballot(f"copy {copy}", poor, True) for copy in range(5)]
        return copies + [Ballot(name, noisy(generator, truth, 0.7, 0.05), True) for name in "ab"]

    polls = polls_of(sources, read=False)
    assert scored(spans_of(polls)).f1 > scored(spans_of(polls, "majority")).f1 + 0.15


def test_what_a_lone_dictionary_misses_is_inferred_from_the_text():
    polls = polls_of(lambda generator, at, truth: [Ballot("terms", noisy(generator, truth, 0.5), True, 1)])
    found = spans_of(polls)
    assert all(set(poll.ballots[0].spans) <= set(spans) for poll, spans in zip(polls, found, strict=True))
    assert scored(found).f1 > scored([poll.ballots[0].spans for poll in polls]).f1 + 0.05
    assert any(span.sources == INFERRED for spans in found for span in spans)


def taught(generator, at, truth):
    """Forty answers, a source that calls every ORG a LOC, and one that gives no types."""
    sources = [
        Ballot("coarse", noisy(generator, truth, 0.8, swap={"ORG": "LOC"}), True, 2),
        Ballot("untyped", noisy(generator, truth, 0.7, swap=dict.fromkeys(LABELS, "")), True, 1),
    ]
    return sources + [Ballot("person", truth)] * (at < 40)


def test_a_few_answers_and_a_pool_teach_more_than_either():
    polls, pool, test = polls_of(taught)[:200], slice(40, 200), slice(200, None)

    def learnt(polls):
        data = TrainingSet(LABELS)
        for poll, verdict in zip(polls, consolidate_spans(polls, LABELS).verdicts, strict=True):
            data.add_spans(poll.features, verdict.spans, verdict.weight)
        return scored(list(map(fit_tagger(data).spans, TEXTS)), test).f1

    verdicts = consolidate_spans(polls, LABELS).verdicts
    assert [verdict.spans for verdict in verdicts[:40]] == TRUTH[:40]
    assert all(0 < verdict.weight < 1 for verdict in verdicts[pool])
    assert learnt(polls) > max(learnt(polls[:40]), learnt(polls[pool])) + 0.03


def test_a_label_that_people_never_met_is_left_to_its_source():
    polls = polls_of(taught)[:80]
    new = polls[-1].tokens.span(0, 1, "CODE")
    polls[-1] = replace(polls[-1], ballots=[*polls[-1].ballots, Ballot("codes", [new], True, 3)])
    assert new in consolidate_spans(polls, [*LABELS, "CODE"]).verdicts[-1].spans


@pytest.mark.parametrize("batch", [10**6, 500])
def test_documents_without_features_are_decided_but_teach_nothing(monkeypatch, batch):
    monkeypatch.setattr(consolidation, "_BATCH_TOKENS", batch)
    polls = [poll if at < 100 else replace(poll, features=None) for at, poll in enumerate(polls_of(taught))]
    verdicts = consolidate_spans(polls, LABELS).verdicts
    assert [verdict.weight > 0 for verdict in verdicts] == [at < 100 for at in range(len(polls))]
    assert scored([verdict.spans for verdict in verdicts], slice(100, None)).f1 > 0.6
