import json
from dataclasses import replace

import pytest
from support import fusen, marked, read_jsonl, serving, span_of

from fusen import Annotation, FusenError, Label, Project
from fusen.masking import unmask_file

KINDS = ["EMAIL", "PHONE", "ID"]
MAIL = "ada@example.org"
TEXT = f"Bluebird wrote from {MAIL}; Bluebird is help@example.org."


@pytest.fixture
def project(new_project):
    return new_project(template="pii", kinds=KINDS)


@pytest.fixture
def exported(project, tmp_path):
    def export(**options):
        project.export(tmp_path / "out.jsonl", **options)
        return read_jsonl(tmp_path / "out.jsonl")

    return export


def answer(project, id, voter="owner", text=TEXT, **labels):
    project.answer(id, Annotation(tuple(span_of(text, words, label) for label, words in labels.items())), voter)


@pytest.mark.parametrize("language", ["en", "ja", "zh"])
def test_the_template_describes_every_kind(new_project, language):
    from fusen.masking.finding import KINDS

    project = new_project(language, template="pii", spans=["PRODUCT"])
    assert {label.name for label in project.scheme.labels() if label.description} == set(KINDS)
    assert project.scheme.guidelines and project.assign().mode == "all"
    assert [source.kind for source in project.sources.all()] == ["pii"]


def test_a_mistake_in_the_template_leaves_no_project(tmp_path):
    for options in ({"template": "pie"}, {"template": "pii", "kinds": ["NAME"]}, {"kinds": ["ID"]}):
        with pytest.raises(FusenError):
            Project.init(tmp_path / "new", "en", **options)
    assert not (tmp_path / "new").exists()


def test_the_detectors_suggest_at_once_and_vote_when_applied(project):
    project.import_([marked(TEXT, ID=["ada"]) | {"id": "a"}], voter="rule", weak=True)
    project.masking.configure(allow=["help@example.org"], deny=["bluebird"])
    spans = project.next().suggestions.spans
    assert [(TEXT[span.start : span.end], span.label) for span in spans] == [
        ("Bluebird", "OTHER"),
        (MAIL, "EMAIL"),
        ("Bluebird", "OTHER"),
    ]
    assert spans[1].sources == ("detectors", "rule")
    assert [(each.name, each.voted) for each in project.apply()] == [("detectors", 1)]


@pytest.mark.on_both_databases
def test_the_export_refuses_until_every_document_is_reviewed(project, exported, tmp_path):
    project.import_([{"id": id, "text": text} for id, text in (("a", TEXT), ("b", MAIL), ("blank", " "))])
    answer(project, "a", ID="Bluebird", EMAIL=MAIL)
    project.skip("b")
    project.apply()
    with pytest.raises(FusenError, match="1 of 3 documents are unreviewed"):
        exported()
    assert not (tmp_path / "out.jsonl").exists()
    assert [each["text"] for each in exported(allow_unreviewed=True)] == [
        "[ID] wrote from [EMAIL]; [ID] is help@example.org.",
        "[EMAIL]",
        " ",
    ]
    project.answer("b", Annotation(()))
    assert exported()[1] == {"id": "b", "text": MAIL, "spans": []}
    assert exported(masked=False)[0]["text"] == TEXT


def test_nothing_rides_along_in_the_export(project, exported):
    quoted = {"start": 0, "end": 8, "label": "ID", "meta": {"text": "Bluebird"}}
    meta = {"nick": "BLUEBIRD", "cc": [MAIL], "phone": 2125550123}
    project.import_([{"id": MAIL, "text": TEXT, "spans": [quoted], "meta": meta}])
    project.review.comment(MAIL, f"Is {MAIL} Bluebird?")
    [record] = exported()
    assert (record["id"], record["meta"]) == ("[EMAIL_1]", {"nick": "[ID]", "cc": ["[EMAIL]"], "phone": "[PHONE]"})
    assert [record["text"][span["start"] : span["end"]] for span in record["spans"]] == ["[ID]", "[EMAIL]"] * 2
    assert "bluebird" not in json.dumps(record).lower() and "example" not in json.dumps(record)
    with pytest.raises(FusenError, match="--unmasked"):
        exported(votes=True)


def test_a_split_document_is_masked_as_one_in_every_format(project, tmp_path):
    project.import_(
        [{"id": "a", "text": "Bluebird wrote.\n\nThen Bluebird left.", "meta": {"to": MAIL}}], split="paragraphs"
    )
    answer(project, "a#1", text="Bluebird", ID="Bluebird")
    answer(project, "a#2")
    for format in ("jsonl", "csv", "conll", "doccano", "label-studio", "prodigy"):
        project.export(tmp_path / format, format=format)
        written = (tmp_path / format).read_text()
        assert "left" in written and "Bluebird" not in written and "example" not in written


def test_what_any_worker_marked_is_masked_until_a_reviewer_decides(project, exported):
    project.import_([{"id": "a", "text": TEXT}])
    answer(project, "a", "ann", ID="Bluebird")
    answer(project, "a", "bob", EMAIL=MAIL)
    answer(project, "a", "cat")
    assert exported()[0]["text"] == "[ID] wrote from [EMAIL]; [ID] is help@example.org."
    project.review.decide("a", Annotation((span_of(TEXT, MAIL, "EMAIL"),)))
    assert exported()[0]["text"] == TEXT.replace(MAIL, "[EMAIL]")


def test_a_document_is_unreviewed_while_it_lacks_an_answer_or_is_sent_back(project):
    project.import_([{"id": "a", "text": TEXT}])
    project.assign(answers=2)
    steps = [
        lambda: answer(project, "a", "ann"),
        lambda: answer(project, "a", "bob"),
        lambda: project.review.comment("a", "Look again", send_back_to="ann"),
        lambda: answer(project, "a", "ann", EMAIL=MAIL),
    ]
    assert [step() or project.masking.status()["unreviewed"] for step in steps] == [1, 0, 1, 0]


def test_labels_can_be_renamed_removed_and_added(project):
    project.scheme.save(replace(project.scheme.labels()[1], name="Mail"), replaces="EMAIL")
    project.scheme.remove("PHONE")
    project.scheme.save(Label("Code name"))
    project.import_([{"id": "a", "text": TEXT}])
    assert project.masking.settings().kinds == ("EMAIL", "ID", "OTHER")
    spans = [*project.next().suggestions.spans, span_of(TEXT, "Bluebird", "Code name")]
    preview = project.masking.preview("a", spans)
    assert preview.document.text == "[Code name] wrote from [EMAIL]; [Code name] is [EMAIL]."
    assert [span.label for span in preview.annotation.spans] == ["Code name", "Mail"] * 2


def test_a_reversible_export_can_be_unmasked(project, exported, tmp_path):
    project.import_([marked(TEXT, EMAIL=[MAIL])])
    project.masking.configure("reversible")
    assert MAIL not in exported(key="a key for tests")[0]["text"]
    unmask_file(tmp_path / "out.jsonl", tmp_path / "back.jsonl", key="a key for tests")
    [record] = read_jsonl(tmp_path / "back.jsonl")
    assert (record["text"], record["spans"][0]) == (TEXT, {"start": 20, "end": 35, "label": "EMAIL"})


def test_corrections_train_a_model_that_adds_to_the_detectors(project, tmp_path):
    birds = ["wren", "robin", "finch", "heron", "crane", "swift", "stork", "raven", "egret", "quail"]
    project.import_(
        [marked(f"The agent known as {bird} came on day {day}.", ID=[bird]) for bird in birds for day in "12"],
        voter="ann",
    )
    text = f"The agent known as plover wrote to {MAIL}."
    assert project.masking.mask([text])[0].text == "The agent known as plover wrote to [EMAIL]."
    project.train()
    (tmp_path / "a.txt").write_text(text)
    done = fusen("mask", tmp_path / "a.txt", "-o", tmp_path / "b.txt", "--project", project.folder)
    assert done.stderr == ""
    assert (tmp_path / "b.txt").read_text() == "The agent known as [ID] wrote to [EMAIL]."


def test_masking_over_http(project):
    with serving("serve", project.folder) as client:
        reply = client.post("/api/mask", json={"texts": [f"🎉 {MAIL}", MAIL], "method": "pseudonym"})
        assert reply.json()["documents"][0] == {
            "text": "🎉 [EMAIL_1]",
            "spans": [{"start": 2, "end": 17, "label": "EMAIL", "masked_start": 2, "masked_end": 11}],
        }
        assert "example" not in reply.text
        refused = client.post("/api/mask", json={"texts": MAIL})
        assert (refused.status_code, "example" in refused.text) == (422, False)
        project.import_([{"id": "a", "text": MAIL}])
        assert client.get("/api/export").status_code == 422
        stranger = {"Authorization": f"Bearer {project.users.add('ann', 'annotator') and project.users.token('ann')}"}
        assert client.post("/api/mask/preview", json={"id": "a", "spans": []}, headers=stranger).status_code == 404
