import json

import numpy as np
import pytest
from support import span_of

from fusen.core import Candidate, Document, InputError, Span
from fusen.rules import (
    Corpus,
    LabelMatrix,
    Rule,
    Verdict,
    View,
    Votes,
    against,
    analyse,
    load_python_rules,
    reverse,
    rule,
    suggest_terms,
)

TEXTS = ["Ada and wife Bo", "Ada , wife of Bo", "Ada and son Bo", "Ada saw midwife Bo", "Ada wife son Bo"]
GOLD = ["spouse", "spouse", "none", (), None]


@pytest.fixture
def corpus():
    ends = [(span_of(text, "Ada", "PER"), span_of(text, "Bo", "PER")) for text in TEXTS]
    return Corpus([Candidate(Document(text, text), *each) for text, each in zip(TEXTS, ends, strict=True)], "en")


def between(term, **options):
    return Rule.parse(f'term("{term}", search=between)', "relation", "spouse", **{"name": term} | options)


@rule(labels=["spouse"], kind="relation")
def fragile(view):
    if "son" in view.between:
        return against("spouse")
    return "spouse" if view.between.index("wife") == 1 else None


def test_a_python_rule_is_still_a_function():
    view = View.of("So Bo , her son , met Ada today .", x="Ada", y="Bo")
    assert fragile(view) == against("spouse")
    assert (view.x, view.y, view.left(), view.right(1)) == ("Ada", "Bo", ["So"], ["today"])
    assert view.left(2, of="X") == [",", "met"]
    assert fragile.__name__ == fragile.name == "fragile"


def test_a_raise_is_counted_and_the_rest_go_on(corpus):
    unlisted = rule(["spouse"], "relation", "unlisted")(lambda view: "friend")
    matrix = LabelMatrix(corpus, [fragile, unlisted, between("wife")])
    assert matrix.dense(["none", "spouse"]).T.tolist() == [[1, 1, 0, -1, 0], [-1] * 5, [1, 1, -1, -1, 1]]
    reports = analyse(matrix.votes, len(corpus)).rules
    assert (reports["fragile"].failures, reports["unlisted"].failures, reports["wife"].failures) == (1, 5, 0)
    assert reports["fragile"].first_error.startswith("ValueError") and "(line " in reports["fragile"].first_error
    assert "not among the rule's labels" in reports["unlisted"].first_error


def test_a_span_rule_that_fails_marks_nothing_there():
    @rule(labels=["A"])
    def first_four(document):
        yield Span(0, 4, "A")

    found = first_four.spans([Document("a", "long enough"), Document("b", "no")])
    assert (found.spans, found.failures) == ([[Span(0, 4, "A")], []], 1)
    assert "ends after the text" in found.first_error


def test_rules_are_loaded_from_a_file(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(
        "from fusen.rules import rule\n"
        "@rule(['A'], 'class')\ndef long(view): return 'A' if len(view.tokens) > 1 else None\n"
        "made = [rule(['A'], 'class', word)(lambda view: None) for word in 'xy']\n"
    )
    rules = load_python_rules(path)
    assert [each.name for each in rules] == ["long", "x", "y"]
    assert rules[0](View.of("two words")) == "A"
    for source, message in [("x = 1\n1 / 0", r"ZeroDivisionError.*line 2"), ("x = 1", "has no rules"), ("(", "Syntax")]:
        path.write_text(source)
        with pytest.raises(InputError, match=message):
            load_python_rules(path)


def test_only_the_rule_that_changed_is_run_again(corpus):
    matrix = LabelMatrix(corpus, [between("wife"), between("son"), fragile])
    kept = matrix.votes["wife"]
    assert matrix.update([fragile, between("wife"), between("and", name="son")]) == ["son"]
    assert matrix.votes["wife"] is kept
    assert matrix.update([between("wife")]) == [] and list(matrix.votes) == ["wife"]


def test_the_figures_of_each_rule(corpus):
    matrix = LabelMatrix(corpus, [between("wife"), between("and"), between("son", against=True)])
    analysis = analyse(matrix.votes, len(corpus), GOLD)
    wife, conjunction, son = analysis.rules.values()
    assert (wife.coverage, wife.overlap, wife.conflict, analysis.coverage) == (0.6, 0.4, 0.2, 0.8)
    buckets = conjunction.gold
    assert [each.tolist() for each in (buckets.tp, buckets.fp, buckets.fn, buckets.tn)] == [[0], [2], [1], [3]]
    assert (son.polarity, son.gold.accuracy, son.gold.counts.recall) == ((against("spouse"),), 1, 0.5)
    assert json.loads(json.dumps(analysis.to_json()))["rules"][1]["gold"]["f1"] == 0.5


def test_stored_votes_are_analysed_alike():
    voters = {
        "column": Votes.from_column(np.array([0, 1, -1]), ["A", "B"]),
        "<b>list</b>": Votes.from_list([["A", "B"], reverse("B"), against("A")]),
    }
    assert [each.conflict for each in analyse(voters, 3).rules.values()] == [2 / 3, 2 / 3]
    analysis = analyse(voters, 3, [["A", "B"], Verdict("B", reverse=True), "B"], exclusive=False)
    assert [(each.conflict, each.gold.accuracy) for each in analysis.rules.values()] == [(0, 0.5), (0, 1)]
    assert "&lt;b&gt;list" in analysis._repr_html_()
    assert analyse({}, 0)._repr_html_()


def test_terms_are_suggested_by_how_well_they_tell_the_label(corpus):
    best = suggest_terms(corpus, GOLD, "spouse")[0]
    assert (best.term, best.right, best.labelled, best.matches) == ("wife", 2, 2, 3)
    assert "wife" not in [each.term for each in suggest_terms(corpus, GOLD, "spouse", without=["Wife"])]
    assert "son" in [each.term for each in suggest_terms(corpus, GOLD, against("spouse"))]
    assert suggest_terms(corpus, [None] * 5, "spouse") == []
