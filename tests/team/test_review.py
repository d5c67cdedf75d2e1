import random

import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score
from support import fusen, marked, spans_only

from fusen import Annotation, Record, Span
from fusen.project.answering import ConflictError
from fusen.project.planning import personal_taggers
from fusen.project.workspace import Workspace

pytestmark = pytest.mark.on_both_databases

TEXT = "Ada met Bo in Rome"


@pytest.fixture
def disputed(project):
    for name in "ab":
        project.users.add(name)
    answers = {
        "agreed": [{"PER": ["Ada"]}, {"PER": ["Ada"]}],
        "slightly": [{"PER": ["Ada"]}, {"PER": ["Ada", "Bo"]}],
        "badly": [{"PER": ["Ada"]}, {"ORG": ["Ada"], "LOC": ["Rome"]}],
    }
    project.import_(
        {"id": id, "worker": name, **marked(TEXT, **spans)}
        for id, both in answers.items()
        for name, spans in zip("ab", both, strict=True)
    )
    return project


def test_a_decision_beats_the_consensus_and_can_be_undone(disputed):
    review, decision = disputed.review, Annotation((Span(8, 10, "PER"),))
    assert review.queue() == ["badly", "slightly"]
    assert review.decide("badly", decision, "r", 0) == review.decide("badly", decision, "r", 0) == 1
    with pytest.raises(ConflictError):
        review.decide("badly", Annotation(()), "other", 0)
    assert (review.queue(), list(disputed.records())[2].annotation) == (["slightly"], decision)
    review.undo("badly", "r")
    assert review.queue() == ["badly", "slightly"] and list(disputed.records())[2].annotation != decision
    assert [(each["author"], each["voter"]) for each in review.open("badly")["history"]] == [
        *zip("abr", "abr", strict=True),
        ("owner", "r"),
    ]


def test_sending_back(disputed):
    disputed.review.comment("badly", "between reviewers")
    disputed.review.comment("badly", "Ada is a person", send_back_to="b")
    assert disputed.review.queue() == ["slightly"] and disputed.next("a") is None
    task = disputed.next("b")
    assert [each.text for each in task.comments] == ["Ada is a person"] and len(task.answer.spans) == 2
    disputed.answer("badly", Annotation((Span(0, 3, "PER"),)), "b", task.revision)
    assert disputed.next("b") is None and disputed.review.queue() == ["slightly"]


def test_agreement_on_spans(disputed, tmp_path):
    agreement = disputed.team()["agreement"]["span"]
    first, second = ["P", "O", "O", "O", "O"] * 3, [*"POOOO", *"POPOO", *"GOOOL"]
    assert (agreement["f1"], agreement["kappa"]) == pytest.approx((0.5, cohen_kappa_score(first, second)))
    assert "a & b" in fusen("team", disputed.folder, "--plot", tmp_path / "plot.svg").stdout
    assert (tmp_path / "plot.svg").read_text().startswith("<svg")


def test_kappa_and_alpha_agree_with_reference_libraries(new_project):
    project, generator = new_project(), np.random.default_rng(0)
    table = np.where(
        generator.random((4, 60)) < 0.6, generator.integers(3, size=60), generator.integers(3, size=(4, 60))
    ).astype(float)
    table[generator.random(table.shape) < 0.25] = np.nan
    project.import_(
        {"id": unit, "text": "t", "worker": person, "label": int(label)}
        for (person, unit), label in np.ndenumerate(table)
        if label == label
    )
    agreement = project.team()["agreement"]["class"]
    both = table[:2, ~np.isnan(table[:2]).any(axis=0)]

    def alpha(values):
        return pytest.approx(krippendorff.alpha(values, level_of_measurement="nominal"))

    assert agreement["alpha"] == alpha(table)
    assert agreement["labels"]["1"]["alpha"] == alpha(np.where(np.isnan(table), np.nan, table == 1))
    assert agreement["pairs"][0]["alpha"] == alpha(both)
    assert agreement["pairs"][0]["kappa"] == pytest.approx(cohen_kappa_score(*both))


def test_habits_show_and_the_consensus_recovers_from_them(project):
    records, chance = spans_only("en", slice(80)), random.Random(0)
    habits = {
        "careful": lambda span: span if chance.random() < 0.9 else None,
        "steady": lambda span: span if chance.random() < 0.8 else None,
        "confused": lambda span: Span(span.start, span.end, "LOC") if span.label == "ORG" else span,
        "blind": lambda span: None if span.label == "DATE" else span,
    }
    for name, habit in habits.items():
        project.import_(
            Record(each.document, Annotation(tuple(filter(None, map(habit, each.annotation.spans)))), name)
            for each in records
        )
    first = {each["name"]: each["habits"][0] for each in project.team()["people"] if each["habits"]}
    assert [(first[name]["truth"], first[name]["given"]) for name in ("confused", "blind")] == [
        ("ORG", "LOC"),
        ("DATE", None),
    ]
    project.import_(records, gold=True)
    assert project.consolidate().gold["f1"] > 0.95


def test_planted_errors_come_first_in_the_queue(new_project, encoder):
    project, records, planted = new_project(encoder=None), spans_only("en", slice(200)), set()
    for at, record in enumerate(records):
        if at % 20 == 0 and (spans := record.annotation.spans):
            planted.add(record.document.id)
            records[at] = Record(record.document, Annotation(spans[1:]))
    project.import_(records)
    project.label_errors()
    assert len(planted.intersection(project.review.queue("errors", len(planted)))) >= len(planted) / 2


def test_each_person_at_work_gets_a_model_and_a_queue_of_their_own(project):
    records = spans_only("en")
    for name, dropped in [("a", None), ("b", None), ("c", "DATE")]:
        kept = [Annotation(tuple(span for span in each.annotation.spans if span.label != dropped)) for each in records]
        project.import_(Record(each.document, own, name) for each, own in zip(records[:100], kept, strict=False))
    project.import_(records[100:], text_only=True)
    project.train()
    open_ids = [project.next(name).document.id for name in "ac"]
    workspace = Workspace(project.folder)
    texts = workspace.features([each.document.text for each in records[:100]], None)
    taggers = personal_taggers(workspace, project.model()[1].tagger, None).values()
    dates = [sum(span.label == "DATE" for text in texts for span in tagger.spans(text)) for tagger in taggers]
    assert max(dates) > 20 and min(dates) < 0.6 * max(dates)
    project.plan()
    with workspace.database.read() as connection:
        assert connection.exec_driver_sql("SELECT count(DISTINCT voter) FROM queue").scalar() == 3
    assert [project.next(name).document.id for name in "ac"] == open_ids


def test_votes_and_decisions_survive_export_and_import(disputed, new_project, tmp_path):
    disputed.review.decide("badly", Annotation((Span(8, 10, "PER"),)), "r")
    disputed.review.undo("agreed", "a", "person")
    disputed.review.undo("agreed", "a", "person")
    disputed.export(tmp_path / "votes.csv", votes=True)
    copy = new_project()
    copy.import_(tmp_path / "votes.csv")
    assert list(copy.records(votes=True)) == list(disputed.records(votes=True))
    assert [(each.document.meta, each.annotation) for each in copy.records()] == [
        ({}, each.annotation) for each in disputed.records()
    ]


def test_a_rule_does_not_overrule_people_who_differ(disputed):
    disputed.sources.add_rule(disputed.rules.parse("capitalised()", "DATE"))
    assert "DATE" not in {span.label for record in disputed.records() for span in record.annotation.spans}


def test_undoing_restores_gold_and_the_consensus_at_once(disputed):
    disputed.import_([{"id": "g", **marked(TEXT, PER=["Ada"])}], gold=True)
    for id in ("g", "agreed"):
        disputed.review.decide(id, Annotation(()), "r")
        disputed.consolidate()
        disputed.review.undo(id, "r")
        assert [span["label"] for span in disputed.review.open(id)["spans"]] == ["PER"]


def test_two_people_who_differ_on_one_class(new_project):
    project = new_project()
    project.import_({"id": 1, "text": "x", "label": label, "worker": label} for label in ("news", "gossip"))
    assert project.team()["agreement"]["class"]["f1"] == 0
