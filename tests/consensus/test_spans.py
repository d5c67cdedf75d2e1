"""The promises that every method keeps."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import AWKWARD, span_of

from fusen import Span
from fusen.consensus.spans import INFERRED, SPAN_METHODS, Ballot, Poll, consolidate_spans
from fusen.core import InputError
from fusen.learn import Featurizer
from fusen.text import tokenize

LABELS = ["PER", "ORG", "LOC"]
TEXT = "Ada Lovelace left the Bank of Japan for Lisbon"
ADA, BANK = span_of(TEXT, "Ada Lovelace", "PER"), span_of(TEXT, "Bank of Japan", "ORG")
JAPAN, LISBON = span_of(TEXT, "Japan", "LOC"), span_of(TEXT, "Lisbon", "LOC")

every_method = pytest.mark.parametrize("method", SPAN_METHODS)


def poll(*ballots, text=TEXT, **options):
    return Poll(tokenize(text, "en"), ballots, **options)


def people(*answers):
    return [Ballot(f"person {at}", spans) for at, spans in enumerate(answers)]


def verdict(*ballots, method="model", **options):
    return consolidate_spans([poll(*ballots, **options)], LABELS, method).verdicts[0]


@st.composite
def random_polls(draw):
    text = draw(AWKWARD)
    ranges = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)

    def spans(labels):
        one = st.builds(lambda ends, label: Span(*ends, label), ranges, st.sampled_from(labels))
        return st.lists(one, max_size=3) if text else st.just([])

    common = draw(spans(LABELS))
    ballots = [
        Ballot(name, common + draw(spans(LABELS))) for name in draw(st.lists(st.sampled_from("abc"), unique=True))
    ]
    for name in draw(st.lists(st.sampled_from("xy"), unique=True)):
        ballots.append(Ballot(name, draw(spans([*LABELS, ""])), True, draw(st.none() | st.integers(0, 1))))
    [features] = Featurizer(draw(st.sampled_from(["en", "ja"])))([text])
    return Poll(features.tokens, ballots, draw(st.sampled_from([None, features])), draw(st.none() | spans(LABELS)))


@every_method
@given(polls=st.lists(random_polls(), max_size=4))
def test_any_votes_give_whole_spans_and_keep_what_everyone_marked(method, polls):
    for each, found in zip(polls, consolidate_spans(polls, LABELS, method).verdicts, strict=True):
        assert 0 <= found.weight <= 1
        for span in found.spans:
            assert 0 <= span.start < span.end <= len(each.tokens.text)
            assert span.label in LABELS and 0 < span.score <= 1
        if each.trusted is not None:
            assert list(found.spans) == each.trusted
        elif each.people:
            assert set.intersection(*(set(ballot.spans) for ballot in each.people)) <= set(found.spans)
        if each.trusted is None:
            for span in found.spans:
                assert {ballot.voter for ballot in each.people or each.ballots if span in ballot.spans} <= set(
                    span.sources
                )
            if not any(a.overlaps(b) for ballot in each.ballots for a, b in pairwise(sorted(set(ballot.spans)))):
                assert not any(a.overlaps(b) for a, b in pairwise(sorted(set(found.spans))))


@every_method
def test_a_lone_answer_comes_back_untouched(method):
    answer = [Span(BANK.start, BANK.end, "ORG", meta={"note": 1}), JAPAN, Span(1, 2, "PER")]
    found = verdict(*people(answer), Ballot("rule", [LISBON], weak=True), method=method)
    assert list(found.spans) == answer and found.spans[0].meta == {"note": 1} and found.weight == 1


@every_method
def test_two_against_one(method):
    found = verdict(*people([ADA, BANK], [ADA, BANK], [ADA, LISBON]), method=method)
    assert found.spans == (ADA, BANK)
    assert found.spans[1].sources == ("person 0", "person 1")


@every_method
def test_a_nested_span_stands_by_majority(method):
    assert verdict(*people([BANK, JAPAN], [BANK, JAPAN], [BANK]), method=method).spans == (BANK, JAPAN)


@every_method
def test_spans_keep_their_edges_inside_a_token_and_around_white_space(method):
    odd = [Span(0, 2, "PER"), Span(LISBON.start - 1, LISBON.end, "LOC")]
    assert list(verdict(*people(odd, odd, odd, []), method=method).spans) == odd


@pytest.mark.parametrize("method", ["model", "majority"])
def test_a_persons_silence_votes_against_and_a_sources_does_not(method):
    assert verdict(*people([ADA], [], [], []), method=method).spans == ()
    sources = [Ballot(f"rule {at}", [ADA] * (at < 6), weak=True) for at in range(15)]
    assert verdict(*sources, method=method).spans == (ADA,)
    assert verdict(*sources[5:9], method=method).spans == (ADA,)


@every_method
def test_a_document_that_nobody_saw_teaches_nothing(method):
    for found in (verdict(method=method), verdict(Ballot("rule", [], weak=True), method=method)):
        assert (found.spans, found.weight) == ((), 0)
    assert verdict(*people([]), method=method).weight == 1


def test_registered_sources_settle_by_priority_and_then_by_length():
    assert verdict(Ballot("terms", [JAPAN], True, 2), Ballot("ner", [ADA, BANK], True, 1)).spans == (ADA, JAPAN)
    assert verdict(Ballot("terms", [JAPAN], True, 1), Ballot("ner", [BANK], True, 1)).spans == (BANK,)


def test_an_untyped_span_backs_a_typed_one():
    [span] = verdict(Ballot("terms", [BANK], True), Ballot("chunks", [Span(BANK.start, BANK.end, "")], True)).spans
    assert span == BANK and span.sources == ("terms", "chunks")


def test_a_sources_habit_of_taking_in_the_article_is_undone():
    wide = span_of(TEXT, "the Bank of Japan", "ORG")
    both = poll(Ballot("wide", [wide], True), Ballot("exact", [BANK], True))
    alone = poll(Ballot("wide", [wide], True), Ballot("exact", [], True))
    [span] = consolidate_spans([alone, *[both] * 5], LABELS).verdicts[0].spans
    assert span == BANK and span.sources == INFERRED
    assert consolidate_spans([alone] * 5, LABELS).verdicts[0].spans == (wide,)


def test_habits_count_confusions_misses_and_spurious_spans():
    sloppy = [Span(BANK.start, BANK.end, "LOC"), span_of(TEXT, "left", "PER"), span_of(TEXT, "Ada", "PER")]
    polls = [poll(*people(sloppy), trusted=[ADA, BANK, LISBON]), poll(Ballot("alone", [ADA]))]
    voters = consolidate_spans(polls, LABELS).voters
    assert voters["person 0"].confusions == {("PER", "PER"): 1, ("ORG", "LOC"): 1, ("LOC", None): 1, (None, "PER"): 1}
    assert voters["person 0"].reliability == 0
    assert voters["alone"].reliability is None


def test_an_unknown_method_is_refused():
    with pytest.raises(InputError, match="dawid-skene"):
        consolidate_spans([], LABELS, "guess")
