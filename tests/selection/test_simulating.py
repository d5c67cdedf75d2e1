import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from support import couples, fusen, span_of, spans_only

from fusen import Annotation, FusenError, Project, Relation
from fusen.formats import write_records
from fusen.metrics.actions import count_actions
from fusen.project.demo import sample_records
from fusen.project.simulating import simulate
from fusen.text import tokenize

TRAIN, TEST = spans_only("en", slice(100)), spans_only("en", slice(200, 260))


def test_the_command_replays_a_file_through_a_real_project(tmp_path):
    train, test, kept, plot = (tmp_path / name for name in ("train.jsonl", "test.csv", "kept", "curve.svg"))
    write_records(TRAIN, train)
    write_records(TEST, test)
    options = ["--budget", 400, "--points", 3, "--encoder", "none", "--keep", kept, "--plot", plot, "--json"]
    done = fusen("simulate", train, "--test", test, "--lang", "en", *options)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert len(result["curve"]) == 3 and result["curve"][0]["f1"] < result["curve"][-1]["f1"] == result["f1"]
    with Project(kept) as project:
        assert project.evaluate(TEST).f1 == result["f1"]
        answered = [each for each in project.records() if each.annotation.judged]
    truth = {each.document.text: each.annotation for each in TRAIN}
    assert all(each.annotation == truth[each.document.text] for each in answered)
    assert 360 < result["tokens"] == sum(len(tokenize(each.document.text, "en")) + 5 for each in answered) <= 400
    assert len(answered) == result["documents"] < result["actions"] < 2 * (result["spans"] + result["documents"])
    assert len(ElementTree.parse(plot).findall(".//{*}polyline")) == 3


def test_a_seed_repeats_and_another_differs():
    first, again, other = (
        simulate(TRAIN, TEST, "en", 100, strategy="random", seed=seed, encoder="none").points() for seed in (1, 1, 2)
    )
    assert first == again != other


@pytest.mark.parametrize("strategy", ["coverage", "least-confidence"])
def test_relations_are_learnt_from_a_file_of_pairs(strategy):
    result = simulate(couples(48), couples()[60:], "en", 150, strategy=strategy, points=1, encoder="none").to_json()
    assert result["kind"] == "relation" and result["f1"] > 0.7
    assert result["actions"] < 2 * result["documents"], "the spans are given, and cost nothing"


@pytest.mark.parametrize("strategy", ["coverage", "mnlp"])
def test_classes_are_learnt_until_the_file_ends(strategy):
    records = [replace(each, annotation=Annotation(classes=each.annotation.classes)) for each in sample_records("en")]
    result = simulate(records[:12], records[:12], "en", 10**6, strategy=strategy, encoder="none").to_json()
    assert (result["kind"], result["documents"], result["f1"]) == ("class", 12, 1.0)


@pytest.mark.parametrize(
    ("train", "test", "budget", "message"),
    [
        (["no labels"], TEST, 100, "to replay has no labels"),
        (TRAIN, [{"text": "a", "label": "X"}], 100, "no labels of a kind"),
        (TRAIN, TEST, 3, "does not cover one document"),
    ],
)
def test_a_pointless_simulation_is_refused(train, test, budget, message):
    with pytest.raises(FusenError, match=message):
        simulate(train, test, "en", budget, encoder="none")


TEXT = "Ada King met Bo at the Bank of Japan"
ADA, BO, BANK = span_of(TEXT, "Ada King", "PER"), span_of(TEXT, "Bo", "PER"), span_of(TEXT, "Bank of Japan", "ORG")
STRAYS = [span_of(TEXT, words, "LOC") for words in ("met", "the", "of")]
KNOWS = Relation(0, 1, "knows")


@pytest.mark.parametrize(
    ("truth", "suggested", "actions"),
    [
        (Annotation((ADA, BO)), Annotation((ADA, BO)), 1),
        (Annotation((ADA, BO)), Annotation(), 5),
        (Annotation((ADA,)), Annotation((replace(ADA, label="ORG"),)), 2),
        (Annotation((ADA,)), Annotation((replace(ADA, label=""), replace(BO, label=""))), 2),
        (Annotation((ADA,)), Annotation((span_of(TEXT, "King", "PER"),)), 2),
        (Annotation((ADA,)), Annotation((span_of(TEXT, "Ada King met", "PER"),)), 2),
        (Annotation((BANK,)), Annotation((span_of(TEXT, "Japan", "ORG"), span_of(TEXT, "Bank", "LOC"))), 3),
        (Annotation((ADA, BO)), Annotation((ADA, BO, STRAYS[0])), 2),
        (Annotation((ADA,)), Annotation((ADA, *STRAYS)), 2),
        (Annotation((BANK, STRAYS[2])), Annotation((BANK,)), 4),
        (Annotation((ADA, BO), (KNOWS,)), Annotation((ADA, BO), ()), 3),
        (Annotation((ADA, BO), (KNOWS,)), Annotation((ADA, BO), (replace(KNOWS, label="met"),)), 2),
        (Annotation((ADA, BO), ()), Annotation((ADA, BO), (KNOWS,)), 2),
        (Annotation(classes=("A",)), Annotation(classes=("B",)), 2),
        (Annotation(classes=("A",)), Annotation(classes=("A",)), 1),
    ],
)
def test_actions_are_those_of_the_cheapest_way(truth, suggested, actions):
    tokens = tokenize(TEXT, "en")
    assert count_actions(truth, suggested, list(zip(tokens.starts, tokens.ends, strict=True))) == actions
