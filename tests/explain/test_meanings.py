"""Explanations as people might phrase them, and what each means. The tables are model-written."""

from pathlib import Path

import pytest

from fusen.core import Candidate, Document, Span
from fusen.explain import explain, reads
from fusen.rules import Corpus, Rule, named_list, parse_condition

LISTS = {
    "family": named_list("family", ["son", "sister"]),
    "家族": named_list("家族", ["兄", "妹"]),
    "couples": named_list("couples", [("Ada", "Bo")]),
}
ROWS = [
    (language, *line.split("\t"))
    for language in ("en", "ja", "zh")
    for line in Path(__file__).with_name(f"{language}.tsv").read_text("utf-8").splitlines()[1:]
]


def understand(text, kind, language):
    """With nothing to choose by, the reading that is kept is the one that fits the wording best."""
    corpus = Corpus([Candidate(Document("d", "  "))], language, {"d": [Span(0, 1, "PER"), Span(1, 2, "ORG")]})
    return explain(text, kind, "A", corpus, word_lists=LISTS)


@pytest.mark.parametrize(("language", "kind", "text", "meaning"), ROWS, ids=[row[2] for row in ROWS])
def test_an_explanation_means_what_it_says(language, kind, text, meaning):
    explanation = understand(text, kind, language)
    assert explanation.language == language
    assert explanation.kept.rule.condition == parse_condition(meaning, LISTS)


@pytest.mark.parametrize("language", ["en", "ja", "zh"])
def test_what_is_said_back_can_be_typed_in(language):
    meanings = {(kind, meaning) for _, kind, _, meaning in ROWS if kind != "span"}
    # These are said back in words that the parser does not know.
    beyond = ("regex(", "how_many(", "unit=characters", "not word(", "equals(last_word")
    for kind, meaning in sorted(each for each in meanings if not any(part in each[1] for part in beyond)):
        rule = Rule.parse(meaning, kind, "A", lists=LISTS)
        said = reads(rule, language)
        kept = understand(said, kind, language).kept
        assert kept and kept.rule == rule, said


def test_the_manual_s_examples_are_read_in_full():
    manual = (Path(__file__).parents[2] / "docs" / "explanations.md").read_text("utf-8")
    rows = [line.strip("| ").split(" | ")[1:] for line in manual.splitlines() if line.count(" | ") == 3][1:]
    assert rows
    for row in rows:
        for language, text in zip(("en", "ja", "zh"), row, strict=True):
            kept = understand(text, "relation", language).kept
            assert kept and not kept.skipped, text
