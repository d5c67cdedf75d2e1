import pytest
from support import found, marked, spans_only

from fusen import FusenError

TEXTS = {"a": "🎉 Acme hired Ada, and ACME grew.", "b": "Ａｃｍｅ fell.", "c": "The acme of it all", "d": "Acmeville"}


@pytest.fixture
def project(project):
    project.import_({"id": id, "text": text} for id, text in TEXTS.items())
    project.import_([marked("Acme rose.", ORG=["Acme"])])
    project.import_([{"id": "gold", **marked("Acme won.", ORG=["Acme"])}], gold=True)
    return project


def exported(project):
    return {each.document.id: found(each) for each in project.records() if each.document.id in TEXTS}


@pytest.mark.on_both_databases
def test_mentions_are_judged_together_and_their_documents_stay_open(project):
    assert project.concordance.recurring()[0] | {"words": "Acme"} == {"words": "Acme", "label": "ORG", "count": 3}
    mentions = project.concordance.find(" acme")["mentions"]
    assert [TEXTS[each["id"]][each["start"] : each["end"]] for each in mentions] == ["Acme", "ACME", "Ａｃｍｅ", "acme"]
    assert project.concordance.judge("org", mentions[:3], mentions[3:]) == 3
    assert project.concordance.find("acme") == {"mentions": [], "after": None}
    project.concordance.judge("PER", project.concordance.find("Ada")["mentions"])
    marks = [("Acme", "ORG"), ("Ada", "PER"), ("ACME", "ORG")]
    assert exported(project) == {"a": marks, "b": [("Ａｃｍｅ", "ORG")], "c": [], "d": []}
    assert project.status()["answered"] == 1
    assert [span.sources for span in project.task("a").suggestions.spans] == [("concordance",)] * 3


def test_no_model_overrules_a_verdict(project):
    project.import_(spans_only("en", slice(60)))
    project.import_([{"id": "x", "text": "Acme rose again."}, {"id": "y", "text": "Acme rose twice."}])
    project.train()
    x, y = project.concordance.find("Acme rose")["mentions"]
    assert x["model"] | {"score": 1} == {"words": "Acme", "label": "ORG", "score": 1, "exact": False}
    project.concordance.judge("LOC", [x])
    project.concordance.judge("ORG", [], [y | {"end": 4}])
    project.train()
    records = {each.document.id: each for each in project.records()}
    assert found(records["x"]) == [("Acme rose", "LOC")] and found(records["y"]) == []
    assert [span.label for span in project.task("x").suggestions.spans] == ["LOC"]
    assert not any(span.label for span in project.task("y").suggestions.spans)


@pytest.mark.parametrize(
    ("label", "wrong", "message"),
    [
        ("COLOR", {}, "no span label"),
        ("ORG", {"end": 99}, "ends after the text"),
        ("ORG", {"id": "gone"}, "no document"),
        ("ORG", {"id": "gold"}, "only measures"),
    ],
)
def test_one_bad_mention_stores_nothing(project, label, wrong, message):
    mentions = project.concordance.find("Acme")["mentions"]
    with pytest.raises(FusenError, match=message):
        project.concordance.judge(label, [*mentions[:2], mentions[2] | wrong])
    assert project.concordance.find("Acme")["mentions"] == mentions


def test_pages_reach_every_mention(new_project):
    project = new_project("ja", spans=["LOC"])
    project.import_(f"{number}日、東京へ行った。" for number in range(120))
    page, seen = {"after": 0}, []
    while page["after"] is not None:
        page = project.concordance.find("東京", page["after"])
        seen += [each["id"] for each in page["mentions"]]
    assert len(set(seen)) == len(seen) == 120
