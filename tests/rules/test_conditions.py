import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import AWKWARD, span_of

from fusen.core import Candidate, Document, InputError, Span
from fusen.rules import Corpus, Rule, named_list, places

STORY = "It rained. Last May, Dr Ada Byron-Lee met her ex-husband, Bo  Lee, and 2 NASA pilots. A midwife left."
LISTS = {
    "kin": named_list("kin", ["son", "Ex - Husband"]),
    "couples": named_list("couples", [("bo lee", "DR ADA BYRON-LEE")]),
    "cousins": named_list("cousins", [("Cy Lee", "Di Lee")]),
}


def pair(text, x, y, name="d"):
    return Candidate(Document(name, text), span_of(text, x, "PER"), span_of(text, y, "PER"))


def holds(condition, candidate, language="en", **options):
    rule = Rule.parse(condition, "relation" if candidate.tail else "class", "A", lists=LISTS)
    # The neighbours in the index must not leak into a candidate's windows.
    neighbours = [pair("husband Q wife Z husband", "Q", "Z", "before"), pair("wife Q Z.", "Q", "Z", "after")]
    return Corpus([neighbours[0], candidate, neighbours[1]], language, **options).matches(rule)[1]


def marks(text, rule, language="en"):
    corpus = Corpus([Candidate(Document("a", "Zed")), Candidate(Document("d", text))], language)
    return [text[span.start : span.end] for span in corpus.spans(Rule.parse(rule, "span", "A"))[1]]


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ('term("HER  ex-husband", search=between)', 'term("may", search=between)'),
        ("term(kin, search=between)", "term(kin, search=right)"),
        ('term("may", search=left)', 'term("rained", search=left)'),
        ('term("pilots")', 'term("midwife")'),
        ('term("her ex-husband", search=left, of=Y, window=1)', 'term("her", search=left, of=Y, window=2)'),
        ('term("her", search=left, of=Y, window=3, skip=2)', 'term("her", search=left, of=Y, skip=3)'),
        ('term("and", search=right, window=3, unit=characters)', 'term("2", search=right, window=3, unit=characters)'),
        ('term("met", search=near, of=X, window=1)', 'term("met", search=near, of=Y, window=2)'),
        ('term("2", search=left, of=["nasa"], window=1)', 'term("2", search=right, of=["nasa"])'),
        ('term("dr", search=start, of=X, window=1)', 'term("ada", search=start, of=X, window=1)'),
        ('term("pilots", search=end, window=1)', 'term("nasa", search=end, window=1)'),
        ('term("ada", search=X)', 'term("ada", search=Y)'),
        ('term("pil", match=prefix)', 'term("lots", match=prefix)'),
        ('term("lots", match=suffix)', 'term("ilo", match=suffix)'),
        ('term("ilo", match=anywhere)', 'term("ilo")'),
        ('term("met her")', 'term("mether")'),
        ('regex("^ met .*, $", search=between)', 'regex("MET", search=between)'),
        ("word(case=upper, search=right)", "word(case=upper, search=left)"),
        ("count(word(case=digits)) == 1", "count(word(search=right)) != 4"),
        ("distance == 4", "distance(unit=characters) < 21"),
        ("precedes(X, Y)", "precedes(Y, X)"),
        ("same(last_word(X), last_word(Y))", "same(X, Y)"),
        ("contains(X, last_characters(Y, 2))", "contains(X, Y)"),
        ('equals(Y, "bo lee")', 'equals(first_words(X, 2), "dr")'),
        ("is_capitalised(X)", "is_upper(X) or is_lower(X) or is_digits(X)"),
        ("length(Y) == 2", "length(first_word(Y), unit=characters) > 2"),
        ("known(couples)", "known(couples, ordered=true)"),
        ("known(cousins, by=last_word)", "known(cousins, by=first_word) or known(cousins)"),
        ('count(entity("PER")) == 2', 'entity(search=between) or entity("ORG")'),
        ('how_many(term("met"), term("x"), term("and")) == 2', 'not (term("x") or always)'),
    ],
)
def test_each_condition_tells_a_pair_apart(true, false):
    candidate = pair(STORY, "Dr Ada Byron-Lee", "Bo  Lee")
    assert holds(true, candidate)
    assert not holds(false, candidate)


def test_the_head_may_follow_the_tail():
    candidate = pair("so Bo wed Ada then", "Ada", "Bo")
    assert holds('term("wed", search=between) and precedes(Y, X) and distance == 1', candidate)
    assert holds('term("so", search=left) and term("then", search=right) and term("wed", search=left, of=X)', candidate)


@pytest.mark.parametrize(
    ("language", "text", "found", "absent"),
    [
        ("en", "The midwife’s ＣＡＲ", ["midwife's car"], ["wife", "mid"]),
        ("ja", "東京都のﾎﾃﾙで結婚した", ["ホテル", "結婚した", "東京"], ["京都", "婚"]),
        ("zh", "他的妻子在ＩＢＭ工作", ["妻子", "ibm工作"], ["BM"]),
    ],
)
def test_terms_are_folded_and_respect_token_boundaries(language, text, found, absent):
    for term in found + absent:
        assert holds(f'term("{term}")', Candidate(Document("d", text)), language) == (term in found)


def test_chinese_distances_count_words_not_characters():
    assert holds("distance == 2 and distance(unit=characters) == 3", pair("张三的妻子李四", "张三", "李四"), "zh")


def test_documents_with_one_text_keep_their_own_entities():
    text = "Ada met Bo at Acme"
    candidates = [pair(text, "Ada", "Bo", name) for name in "ab"]
    corpus = Corpus(candidates, "en", spans={"b": [span_of(text, "Acme", "ORG")]})
    assert corpus.matches(Rule.parse('entity("ORG", search=right)', "relation", "A")).tolist() == [False, True]


def test_a_class_rule_reads_every_sentence():
    assert holds('term("rained") and term("left", search=end, window=1)', Candidate(Document("d", STORY)))


def test_span_rules_propose_and_filter():
    text = "President Jean-Luc Roy met Mr. O'Hara of New York City, order 12345."
    assert marks(text, 'capitalised() where term("President", "Mr.", search=left, window=1)') == [
        "Jean-Luc Roy",
        "O'Hara",
    ]
    assert marks(text, 'term("new york", "new york city", "york")') == ["New York City"]
    assert marks(text, r'regex("\d+") where term("order", search=left, window=1)') == ["12345"]
    assert (
        marks("🎉𠮷田さんと田中さん", 'noun_phrases() where term("さん", search=right, window=1)', "ja")[-1] == "田中"
    )


def test_evidence_names_the_characters_that_fired():
    candidate = pair("🎉 Ada Lee, wife of Bo Lee", "Ada Lee", "Bo Lee")
    corpus = Corpus([pair("Q wife Z", "Q", "Z", "other"), candidate], "en")
    rule = Rule.parse(
        '(term("wife") or term("son")) and not term("x") and same(last_word(X), last_word(Y))', "relation", "A"
    )
    assert [candidate.document.text[slice(*each)] for each in corpus.evidence(rule, 1)] == ["Lee", "wife", "Lee"]
    assert corpus.evidence(rule, 0) == []


def test_a_span_outside_its_text_is_refused():
    with pytest.raises(InputError, match="outside document d"):
        Corpus([Candidate(Document("d", "Ada"), Span(0, 1, ""), Span(2, 9, ""))], "en")


def test_a_pattern_that_backtracks_elsewhere_is_fast():
    assert not holds('regex("^(a+)+$")', Candidate(Document("d", "a" * 50_000 + "!")))


@given(
    st.lists(st.lists(st.sampled_from(["a", "b", "ab", ","]), min_size=2, max_size=9), min_size=1, max_size=4),
    st.data(),
)
def test_windows_agree_with_counting_by_hand(sentences, data):
    window = data.draw(st.integers(1, 4))
    candidates, expected = [], []
    for number, words in enumerate(sentences):
        text = " ".join(words)
        x, y = data.draw(st.permutations(range(len(words))))[:2]
        spans = [Span(*found.span(), "") for found in re.finditer(r"\S+", text)]
        candidates.append(Candidate(Document(str(number), text), spans[x], spans[y]))
        before, after = ([word for word in side if word != ","] for side in (words[:x], words[y + 1 :]))
        between = words[min(x, y) + 1 : max(x, y)]
        expected.append(["a" in before[-window:], "a" in after[:window], between.count("a") >= window - 1])
    conditions = [
        f'term("a", search=left, of=X, window={window})',
        f'term("a", search=right, of=Y, window={window})',
        f'count(term("a", search=between)) >= {window - 1}',
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(places, "_COMPARISONS_AT_ONCE", 2)
        corpus = Corpus(candidates, "en")
        found = [corpus.matches(Rule.parse(each, "relation", "A")).tolist() for each in conditions]
    assert [list(row) for row in zip(*found, strict=True)] == expected


@given(st.lists(AWKWARD, max_size=3), st.sampled_from(["en", "ja", "zh"]))
def test_any_text_can_be_searched(texts, language):
    corpus = Corpus([Candidate(Document(str(number), text)) for number, text in enumerate(texts)], language)
    condition = 'term("a", "東京", match=anywhere) or length(text, unit=characters) > 3 or is_upper(last_word(text))'
    assert len(corpus.matches(Rule.parse(f"{condition} or entity()", "class", "A"))) == len(texts)
    for proposal in ('regex("\\S*")', "noun_phrases()", "capitalised()", 'term("ガ", "ss", match=prefix)', "word()"):
        rule = Rule.parse(f'{proposal} where not term("=", search=near, window=2)', "span", "A")
        for row, (text, spans) in enumerate(zip(texts, corpus.spans(rule), strict=True)):
            assert all(0 <= span.start < span.end <= len(text) for span in spans)
            assert {(span.start, span.end) for span in spans} <= set(corpus.evidence(rule, row))
