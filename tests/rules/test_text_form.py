import json
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import AWKWARD

from fusen.core import LANGUAGES, InputError, Label
from fusen.explain import reads
from fusen.formats import ReadOptions
from fusen.rules import Rule, named_list, parse_condition, read_pairs, read_rules
from fusen.rules import conditions as c
from fusen.rules.functions import FUNCTIONS

KIN = named_list("kin", ["son", 'a "b"'])
COUPLES = named_list("couples", [("Ada", "Bo")])
LABELS = [Label("spouse", "relation"), Label("SPAM", "class"), Label("PER"), Label("a: b", "class")]


def one_of(literal):
    return st.sampled_from(get_args(literal))


STRINGS = st.lists(AWKWARD.filter(str.strip) | st.sampled_from([KIN, "\\", "“」"]), min_size=1, max_size=3).map(tuple)
REGIONS = st.builds(c.Region, st.sampled_from(["sentence", "between", "left", "X", "Y"])) | st.builds(
    c.Region,
    st.sampled_from(["left", "right", "near", "start", "end"]),
    st.none() | one_of(c.Argument) | STRINGS,
    st.integers(3, 9),
    st.integers(0, 2),
    one_of(c.Unit),
)
FINDINGS = st.one_of(
    st.builds(c.Term, STRINGS, REGIONS, one_of(c.Match)),
    st.builds(c.Regex, st.sampled_from([r"\d+\\", '"', "(?i)a|b"]), REGIONS),
    st.builds(c.Word, st.none() | one_of(c.Casing), REGIONS),
    st.builds(c.Entity, st.sampled_from([(), ("PER", "人 名")]), REGIONS),
)
WHOLES = st.sampled_from(["X", "Y", "text"])
PARTS = st.builds(c.Part, WHOLES) | st.builds(c.Part, WHOLES, st.sampled_from([-2, -1, 1, 2]), one_of(c.Unit))


def compared(measures):
    return st.builds(c.Compare, measures, one_of(c.Operator), st.integers(0, 99))


def nested(inner):
    several = st.lists(inner, min_size=2, max_size=3).map(tuple)
    return (
        st.builds(c.Not, inner)
        | st.builds(c.And, several)
        | st.builds(c.Or, several)
        | compared(st.builds(c.Tally, several))
    )


CONDITIONS = st.recursive(
    st.one_of(
        FINDINGS,
        st.just(c.ALWAYS),
        st.builds(c.Equals, PARTS, STRINGS),
        st.builds(c.Alike, PARTS, PARTS, st.booleans()),
        st.builds(c.Case, PARTS, one_of(c.Casing)),
        st.builds(c.Known, st.just(COUPLES), st.sampled_from(["whole", "first_word", "last_word"]), st.booleans()),
        st.builds(c.Precedes, one_of(c.Argument)),
        compared(st.builds(c.Count, FINDINGS)),
        compared(st.builds(c.Distance, one_of(c.Unit)) | st.builds(c.Length, PARTS, one_of(c.Unit))),
    ),
    nested,
    max_leaves=6,
)


@given(CONDITIONS, st.booleans(), st.booleans())
def test_any_rule_survives_text_and_json_and_can_be_said(condition, against, reverse):
    rule = Rule("", "relation", "A", condition, against, reverse)
    assert parse_condition(rule.text, rule.lists) == condition
    assert Rule.from_json(json.loads(json.dumps(rule.to_json()))) == rule
    assert all(reads(rule, language) for language in LANGUAGES)


PIECES = [*FUNCTIONS, *'(())[],=>"3XY', "==", "and", "or", "not", "where", "kin", "search", "of", "left", '"a"']


@given(st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join) | AWKWARD, st.sampled_from(["span", "relation"]))
def test_nonsense_is_refused_in_plain_words(text, kind):
    with suppress(InputError):
        Rule.parse(text, kind, "A", lists={"kin": KIN})


def test_full_width_marks_and_any_quotes_are_read():
    assert parse_condition("term（「妻」、'it''s'，“b”） AND NOT distance ＞ 3") == parse_condition(
        'term("妻", "it\'s", "b") and not distance > 3'
    )


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("relation", "", "The rule ends where"),
        ("relation", 'term("a', "quote at character 6 is not closed"),
        ("relation", 'trem("a")', "Try something like: term"),
        ("relation", "term(wife)", "Put a term in quotes"),
        ("relation", 'term(" ")', "blank"),
        ("relation", 'term("a", search=above)', "search must be one of"),
        ("relation", 'term("a", search=between, window=2)', "distance <= 5"),
        ("relation", 'term("a", windw=2)', "no windw="),
        ("relation", "distance", "need a comparison"),
        ("relation", "distance > " + "9" * 5000, "at most"),
        ("relation", 'regex("(?<=a)b")', "RE2"),
        ("relation", 'term(file("words.txt"))', "no function called file"),
        ("relation", '__import__("os")', "no function called"),
        ("relation", "(" * 500 + "always", "nested more than"),
        ("relation", "not " * 500 + "always", "nested more than"),
        ("relation", "how_many(" * 500, "nested more than"),
        ("relation", 'term("' + "a" * 30_000 + '")', "the limit is 20,000"),
        ("relation", 'regex("\ud800")', "surrogate"),
        ("class", 'term("a", search=between)', "no X or Y"),
        ("span", "names() where distance < 3", "no Y"),
        ("span", "is_upper(X)", "starts with what it marks"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_errors_give_the_way_out(kind, text, message):
    with pytest.raises(InputError, match=message):
        Rule.parse(text, kind, "A")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"kind": "pair"}, "span, relation or class"),
        ({"against": "yes"}, "true or false"),
        ({"rules": ""}, "no key 'rules'"),
        ({"lists": {"kin": [1]}}, "must hold one or more strings"),
        ({"reverse": True}, "Only a relation"),
    ],
)
def test_bad_json_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        Rule.from_json({"kind": "class", "label": "A", "rule": "always"} | change)


def test_a_rules_file_holds_its_lists_as_data(tmp_path):
    (tmp_path / "kin.txt").write_bytes("息子\r\n\r\n義理の娘\r\n".encode("cp932"))
    (tmp_path / "known.csv").write_text('X,Y\n"Lee, Ada",Bo\n')
    lines = [
        "# a comment",
        'words kin = file("kin.txt")',
        'words bait = "free", "win"',
        'pairs couples = file("known.csv")',
        "[table] spouse: known(couples)",
        "not spouse: term(kin, search=between)",
        'reverse spouse：term("a:b")',
        '"a: b": term(bait)',
        'PER: capitalised() where term("Mr.", search=left, window=1)',
    ]
    (tmp_path / "my.rules").write_text("\n".join(lines))
    rules = read_rules(tmp_path / "my.rules", ReadOptions("ja"), LABELS)
    assert [str(rule.verdict) for rule in rules] == ["spouse", "not spouse", "reverse spouse", "a: b", "PER"]
    assert [rule.kind for rule in rules] == ["relation"] * 3 + ["class", "span"]
    assert (rules[0].name, rules[0].lists["couples"].entries) == ("table", (("Lee, Ada", "Bo"),))
    assert rules[1].lists["kin"].entries == ("息子", "義理の娘")
    (tmp_path / "a.json").write_text(json.dumps([rule.to_json() for rule in rules], indent=1))
    (tmp_path / "a.jsonl").write_text("".join(json.dumps(rule.to_json()) + "\n" for rule in rules))
    assert read_rules(tmp_path / "a.json") == read_rules(tmp_path / "a.jsonl") == rules


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("r.txt", "\nHAM: always", "r.txt, line 2: The project has no label 'HAM'"),
        ("r.txt", 'term("a:b")', "LABEL: condition"),
        ("r.txt", 'words a = file("../outside.txt")', "rules file's folder"),
        ("r.txt", 'words a = file("none.txt")', "Cannot read none.txt"),
        ("r.txt", "SPAM: always\nSPAM: always", "Two rules are called"),
        ("r.txt", "# nothing", "there are no rules"),
        ("r.jsonl", '{"label": "SPAM", "rule": "always"}\n{', "line 2: this is not valid JSON"),
        ("r.json", '[{"label": "SPAM"}]', 'rule 1: The rule has no "rule"'),
    ],
)
def test_errors_in_a_file_name_the_place(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        read_rules(tmp_path / name, ReadOptions(), LABELS)


def test_a_name_in_a_table_is_not_taken_for_a_header(tmp_path):
    (tmp_path / "t.tsv").write_text("Ada\tBo\nHead\tCy\n")
    assert read_pairs(tmp_path / "t.tsv") == [("Ada", "Bo"), ("Head", "Cy")]


def test_the_manual_names_every_function_and_its_file_can_be_read(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "rule-language.md").read_text("utf-8")
    assert [name for name in FUNCTIONS if not re.search(rf"`{name}\b", manual)] == []
    (tmp_path / "my.rules").write_text(re.search(r"```text\n(.*?)```", manual, re.DOTALL)[1], "utf-8")
    (tmp_path / "couples.tsv").write_text("Ada\tBo\n")
    (tmp_path / "family.txt").write_text("son\n")
    assert read_rules(tmp_path / "my.rules", ReadOptions(), [*LABELS, Label("parent_of", "relation")])


def test_rules_and_explanations_load_without_numba():
    check = "import sys, fusen.explain; assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True)
