import json
import time
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import AWKWARD, span_of

from fusen.core import LANGUAGES, Candidate, Document, InputError, Span
from fusen.explain import MOST_CHARACTERS, explain
from fusen.explain.grammar import data_file, grammar
from fusen.rules import Corpus, LabelMatrix

TEXTS = [
    "Ada and his wife Bo sailed",
    "Ada thanked his wife and then Bo",
    "Ada met the midwife Bo",
    "Ada and her son Bo",
    "The wife of Ada saw Bo",
    "Ada adores his wife, Bo",
]


def pair(text, x="Ada", y="Bo", labels=("PER", "PER")):
    return Candidate(Document(text, text), span_of(text, x, labels[0]), span_of(text, y, labels[1]))


CORPUS = Corpus(map(pair, TEXTS), "en")


def why(text, example=TEXTS[0], **options):
    return explain(text, "relation", "spouse", CORPUS, pair(example), **options)


def filters(explanation):
    return {each.filter for each in explanation.dropped}


def test_a_reason_labels_other_pairs_and_is_said_back():
    explanation = why('"his wife" is right before Y', gold=["spouse", "none", None, "none", "spouse", "none"])
    kept = explanation.kept
    assert (kept.reads, kept.matches.tolist(), kept.accuracy) == ('"his wife" is right before Y', [0, 5], 0.5)
    assert json.loads(json.dumps(explanation.to_json()))["kept"]["gold"]["fn"] == 1


def test_a_reason_for_no_votes_against():
    rule = why('"son" is between them', TEXTS[3], against=True).kept.rule
    assert (rule.label, rule.against) == ("spouse", True)


@pytest.mark.parametrize("text", ["XとYの間に「wife」がある", "X和Y之间有“wife”"])
def test_the_explanation_may_be_in_another_language_than_the_texts(text):
    kept = why(text).kept
    assert (kept.reads, kept.matches.tolist()) == (text, [0, 1, 5])


def test_the_most_specific_reading_is_kept_unless_the_example_rules_it_out():
    text = 'Y is preceded by "wife"'
    explanation = why(text)
    assert [each.matches.tolist() for each in (explanation.kept, *explanation.others)] == [[0, 5], [0, 1, 4, 5]]
    explanation = why(text, TEXTS[1])
    assert explanation.kept.reads == '"wife" is before Y' and filters(explanation) == {"example"}


def test_a_reason_that_is_false_of_its_example_is_not_watered_down():
    for text in ('"wife" is right after Y', '"wife" is between X and Y and "son" is before Y', 'X contains "wife"'):
        explanation = why(text)
        assert explanation.kept is None and filters(explanation) == {"example"}


def test_a_reading_that_labels_everything_is_dropped():
    assert filters(why("X is before Y")) == {"everything"}


def test_a_reading_that_cannot_run_is_dropped_with_the_reason():
    (dropped,) = explain('"a" is between X and Y', "class", "A", CORPUS).dropped
    assert dropped.filter == "error" and "no X or Y" in dropped.detail


def test_a_reading_that_votes_as_an_earlier_rule_is_dropped():
    earlier = why('"his wife" is between X and Y').kept.rule
    for existing in ({"old": earlier}, {"old": LabelMatrix(CORPUS, [earlier]).votes[earlier.name]}):
        explanation = why('"wife" is between X and Y', existing=existing)
        assert explanation.kept is None
        assert [(each.filter, each.detail) for each in explanation.dropped] == [("duplicate", "old")]
        assert why('"wife" is between X and Y', existing=existing, against=True).kept


def test_a_useless_reading_does_not_give_way_to_an_unlikely_one():
    text = '"wife" is within 1 word of Y'
    again = why(text, existing={"old": why(text).kept.rule})
    assert again.kept is None and filters(again) == {"duplicate", "unlikely"}


def test_unquoted_words_of_the_example_can_be_terms():
    assert why("his wife is right before Y").kept.rule.text == 'term("his wife", search=left, of=Y, window=1)'
    assert why("Ada adores Bo", TEXTS[5]).kept.rule.text == 'term("adores", search=between)'
    assert why("husband is right before Y").kept is None


@pytest.mark.parametrize(
    ("language", "text", "reason"),
    [("ja", "太郎の妻は花子だ", "XとYの間に妻がある"), ("zh", "太郎的妻子是花子", "X和Y之间有妻子")],
)
def test_unquoted_terms_without_spaces(language, text, reason):
    example = pair(text, "太郎", "花子")
    kept = explain(reason, "relation", "spouse", Corpus([example], language), example).kept
    assert kept.rule.condition.terms[0] in ("妻", "妻子") and kept.rule.condition.region.search == "between"


@pytest.mark.parametrize(
    ("text", "example", "rule"),
    [
        ("with is right before Y", "Ada lives with Bo", 'term("with", search=left, of=Y, window=1)'),
        ("married to is between them", "Ada is married to Bo", 'term("married to", search=between)'),
        ("son is not between them", TEXTS[0], 'not term("son", search=between)'),
        ("husband, bride or wife is between them", TEXTS[0], 'term("husband", "bride", "wife", search=between)'),
        ('"his wfie" is between them', TEXTS[0], 'term("his wfie", "his wife", search=between)'),
        ('"fiance" is between them', "Ada and her fiancé Bo", 'term("fiance", "fiancé", search=between)'),
        ('"marry" is between them', "Ada married Bo", 'term("marry", "married", search=between)'),
        ('"ex wife" is between them', "Ada and ex-wife Bo", 'term("ex wife", "ex-wife", search=between)'),
        ('"married to is between them', "Ada is married to Bo", 'term("married to", search=between)'),
        ('"yes/maybe" is between them', "Ada said yes/maybe to Bo", 'term("yes/maybe", search=between)'),
        ('Y is a "governor"', "Ada met governor Bo", 'term("governor", search=near, of=Y, window=5)'),
        ("X is 2 words before Y", "Ada thanks Bo", "precedes(X, Y) and distance == 1"),
    ],
)
def test_the_example_shows_what_was_meant(text, example, rule):
    assert why(text, example).kept.rule.text == rule


@pytest.mark.parametrize(
    ("term", "example"),
    [("wife", "Ada spent his life with Bo"), ("wife", TEXTS[2]), ("mother", "Ada and her brother Bo")],
)
def test_a_similar_word_is_not_the_term(term, example):
    assert why(f'"{term}" is between X and Y', example).kept is None


def test_a_title_inside_the_span_is_before_the_name():
    kept = explain('"Dr" is before Y', "relation", "met", CORPUS, pair("Ada met Dr Bo", y="Dr Bo")).kept
    assert kept.rule.text == 'term("Dr", search=left, of=Y) or term("Dr", search=start, of=Y, window=1)'


def test_the_same_person_may_go_by_a_shorter_name():
    example = Candidate(Document("d", "Ada Lee smiled, and Lee left"), Span(0, 7, "PER"), Span(20, 23, "PER"))
    kept = explain("they are the same person", "relation", "spouse", CORPUS, example, against=True).kept
    assert kept.rule.text == "contains(X, Y) or contains(Y, X)"


@pytest.mark.parametrize(
    "text",
    [
        "no words in the sentence suggest a wedding",
        "X and Y are in different sentences",
        "X and Y went to the same school",
        '"wife" is not the only word between X and Y',
        '"wife" is 2 or 5 words before Y',
        '"wife" is between them. Sons do not appear.',
        "XとYの間は「と」だけではない",
        "X和Y之间不只有“和”",
    ],
)
def test_what_no_rule_can_say_gives_none(text):
    assert explain(text, "relation", "spouse", CORPUS).kept is None


def test_an_argument_can_be_called_by_its_type():
    example = pair("rash due to aspirin", "aspirin", "rash", ("Drug", "Effect"))
    kept = explain("the effect comes before the drug", "relation", "causes", Corpus([example], "en"), example).kept
    assert kept.rule.text == "precedes(Y, X)"


def test_word_lists_are_named_and_travel_with_the_rule():
    rule = why("a partner word is between X and Y", word_lists={"partner": ["wife", "husband"]}).kept.rule
    assert rule.to_json()["lists"] == {"partner": ["wife", "husband"]}


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ('"wife" is between X and Y, or not', "not"),
        ('"wife" is 7 between X and Y', "7"),
        ('"wife" is within 2.5 words of Y', "2.5"),
        ('"wife" is the third name before Y and a fifth after it', "fifth"),
        ("XとYの間に「wife」が7ヘクタール分、8", "8"),
    ],
)
def test_a_negation_or_a_number_is_never_skipped(text, word):
    explanation = why(text)
    assert explanation.kept is None and word in explanation.unplaced


def test_what_is_left_out_is_reported():
    kept = why('"wife" is between X and Y, so they are not siblings').kept
    assert kept.rule.text == 'term("wife", search=between)' and {"are not", "siblings"} <= set(kept.skipped)


@pytest.mark.parametrize(
    ("text", "understood", "hint"),
    [
        ("something romantic goes on between them", ("between", "them"), '"wife" is between X and Y'),
        ("Yの直前が怪しい", ("Y", "直前"), "Yの直前に「wife」がある"),
        ("感觉很亲密", (), "句子中有“wife”"),
        ("", (), '"wife" is before X'),
    ],
)
def test_with_no_parse_come_the_words_understood_and_an_example_that_works(text, understood, hint):
    explanation = why(text)
    assert (explanation.kept, explanation.understood) == (None, understood)
    assert why(explanation.hint).kept
    assert not understood or explanation.hint == hint


def test_a_class_is_explained():
    texts = ["Who won", "whole milk", "I know who", "who else", "no idea"]
    corpus = Corpus([Candidate(Document(text, text)) for text in texts], "en")
    assert explain('it starts with "who"', "class", "Q", corpus, corpus.candidates[0]).kept.matches.tolist() == [0, 3]


@pytest.mark.parametrize(
    ("language", "texts", "names", "reason"),
    [
        ("en", ["We met Dr. Ada Lee today", "Ask Dr. Bo in Rome"], ["Ada Lee", "Bo"], 'it comes right after "Dr."'),
        ("ja", ["昨日、山田太郎さんに会った", "東京の佐藤さんです"], ["山田太郎", "佐藤"], "直後に「さん」がある"),
        ("zh", ["我见到了王小明先生", "北京的李华先生来了"], ["王小明", "李华"], "后面紧跟着“先生”"),
    ],
)
def test_a_span_is_explained(language, texts, names, reason):
    corpus = Corpus([Candidate(Document(text, text)) for text in texts], language)
    spans = [[span_of(text, name, "PER")] for text, name in zip(texts, names, strict=True)]
    kept = explain(reason, "span", "PER", corpus, Candidate(corpus.documents[0], spans[0][0]), gold=spans).kept
    assert corpus.spans(kept.rule) == spans and kept.accuracy == 1


def test_length_and_work_are_bounded():
    with pytest.raises(InputError, match="the limit is 500"):
        why("a" * (MOST_CHARACTERS + 1))
    for piece in ('"a" before X or ', "wife his ", "「a」と", "X在Y前面或", '" ', "betwen thre "):
        started = time.process_time()
        with suppress(InputError):
            why((piece * MOST_CHARACTERS)[:MOST_CHARACTERS])
        assert time.process_time() - started < 3


def test_a_long_list_is_read_whole():
    terms = ["wife", *(f"w{number}" for number in range(29))]
    kept = why(", ".join(f'"{term}"' for term in terms) + ' or "z" is between X and Y').kept
    assert kept.rule.condition.terms == (*terms, "z")


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_data_files_are_consistent(language):
    rules = grammar(language)
    productions = [each for group in rules.productions.values() for each in group]
    used = {symbol.category for each in productions for symbol in each.symbols}
    lexical = {category for senses in rules.words.values() for category, _ in senses}
    assert lexical - used - rules.skip_costs.keys() <= {"UNUSABLE"}
    wordings = [
        {(section, key) for section, keys in data_file(f"say_{each}").items() for key in keys}
        for each in ("en", language)
    ]
    assert wordings[0] == wordings[1]
    for kind in ("relation", "class", "span"):
        for example in data_file(language)["examples"][kind]:
            explanation = explain(example.format("a"), kind, "A", Corpus([], language))
            assert explanation.kept and not explanation.kept.skipped, example


ODD_PIECES = ['"wife"', "X", "Y", "2", "0", '"', "'", "「", "」", '"X and Y"', "wfie"]


@given(st.sampled_from(LANGUAGES), st.sampled_from(["relation", "class", "span"]), st.data())
def test_any_jumble_gives_an_answer(language, kind, data):
    words = st.sampled_from(sorted(grammar(language).words)) | st.sampled_from(ODD_PIECES) | AWKWARD
    text = " ".join(data.draw(st.lists(words, max_size=8)))[:MOST_CHARACTERS]
    document = CORPUS.documents[0]
    example = {"relation": pair(TEXTS[0]), "class": Candidate(document), "span": Candidate(document, Span(0, 3, ""))}
    explanation = explain(text, kind, "A", CORPUS, example[kind])
    assert explanation.kept or explanation.dropped or explanation.hint
