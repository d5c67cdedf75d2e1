import sqlite3

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from support import found, marked, read_jsonl, spans_only, write_jsonl

from fusen import Annotation, FusenError, Label, Project, Record, Span
from fusen.core import InputError
from fusen.project.scheme import LabelInUseError
from fusen.store import Database, schema

RICH = [
    {
        "id": "a",
        "text": "🎉 Ada joined Acme\r\n",
        "spans": [
            {"start": 13, "end": 17, "label": "ORG", "meta": {"polarity": "good"}},
            {"start": 2, "end": 5, "label": "PER"},
            {"start": 2, "end": 17, "label": "EVENT"},
        ],
        "relations": [{"head": 1, "tail": 0, "label": "works_for"}],
        "label": "news",
        "meta": {"year": 1843},
    },
    {"id": "nothing", "text": "Nothing here", "spans": [], "relations": [], "label": []},
    {"id": "unjudged", "text": "Not judged"},
    {"id": "gold", "text": "Bo", "spans": [{"start": 0, "end": 2, "label": "PER"}], "gold": True},
]


def annotations(project):
    return [record.annotation for record in project.records()]


def test_the_migrations_build_the_declared_schema(tmp_path):
    with Database(tmp_path / "db", new=True).read() as connection:
        # SQLite's search index is a virtual table, which the schema cannot declare.
        options = {"include_name": lambda name, *_: not (name or "").startswith("search_index")}
        assert compare_metadata(MigrationContext.configure(connection, opts=options), schema.metadata) == []


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.xlsx"])
def test_export_then_import_loses_nothing(new_project, tmp_path, name):
    first, second = new_project(), new_project()
    report = first.import_(RICH)
    assert [label.name for label in report.labels] == ["ORG", "PER", "EVENT", "works_for", "news"]
    first.export(tmp_path / name)
    second.import_(tmp_path / name)
    second.export(tmp_path / "again.jsonl")
    assert read_jsonl(tmp_path / "again.jsonl") == RICH


def test_a_bad_record_undoes_the_whole_import(project, tmp_path):
    good = write_jsonl(tmp_path / "good.jsonl", [marked(f"Ada {n}", NEW=["Ada"]) for n in range(2500)])
    bad = write_jsonl(tmp_path / "bad.jsonl", [{"text": "ok"}, {"text": "x", "spans": RICH[0]["spans"]}])
    with pytest.raises(InputError, match=r"bad\.jsonl, line 2"):
        project.import_(good, bad)
    assert annotations(project) == []
    assert "NEW" not in [label.name for label in project.scheme.labels()]


def test_repeating_an_import_adds_nothing_and_keeps_corrections(project, tmp_path):
    path = write_jsonl(tmp_path / "a.jsonl", [marked("Ada", ORG=["Ada"]), {"text": "same"}, {"text": "same"}])
    assert project.import_(path).documents == 3
    corrected = Annotation((Span(0, 3, "PER"),))
    project.answer(next(project.records()).document.id, corrected)
    again = project.import_(path)
    assert (again.documents, again.votes) == (0, 0)
    assert annotations(project)[0] == corrected


def test_a_later_file_adds_its_kinds_of_label_to_the_earlier(project):
    project.import_([{"id": "a", **marked("Ada", PER=["Ada"])}])
    project.import_([{"id": "a", "text": "Ada", "label": "short"}])
    assert annotations(project) == [Annotation((Span(0, 3, "PER"),), None, ("short",))]


def test_an_id_cannot_be_given_to_another_text(project):
    project.import_([{"id": 1, "text": "one"}])
    with pytest.raises(InputError, match="--id-prefix"):
        project.import_([{"id": 1, "text": "two"}])
    assert project.import_([{"id": 1, "text": "two"}], id_prefix="b-").documents == 1


def test_workers_are_separate_voters_on_one_document(project):
    answers = {"a": {"PER": ["Ada"]}, "b": {"PER": ["Ada"], "LOC": ["Rome"]}, "c": {"ORG": ["Ada"]}}
    project.import_({"id": "d", "worker": name, **marked("Ada, Rome", **spans)} for name, spans in answers.items())
    assert [record.worker for record in project.records(votes=True)] == ["a", "b", "c"]
    assert annotations(project) == [Annotation((Span(0, 3, "PER"),))]


def test_more_documents_than_sql_has_variables(project, tmp_path):
    project.import_(marked(f"Ada {n}", PER=["Ada"]) for n in range(40_000))
    project.export(tmp_path / "out.jsonl")
    assert [len(record["spans"]) for record in read_jsonl(tmp_path / "out.jsonl")] == [1] * 40_000


def test_annotations_follow_a_renamed_label_and_removal_needs_confirming(project):
    project.import_(RICH[:1])
    project.scheme.save(Label("Person"), replaces="PER")
    with pytest.raises(LabelInUseError):
        project.scheme.remove("EVENT")
    project.scheme.remove("EVENT", force=True)
    [(head, tail, _)] = annotations(project)[0].links()
    assert (head.label, tail.label) == ("Person", "ORG")
    project.scheme.remove("ORG", force=True)
    assert annotations(project) == [Annotation((Span(2, 5, "Person"),), (), ("news",))]


def test_search_ignores_width_and_case_and_takes_wildcards_literally(project):
    project.import_(["ＩＢＭ rose 5%", "ibm fell", marked("Émile", PER=["Émile"])])

    def found(*arguments, **options):
        return [row.record.document.text for row in project.search(*arguments, **options)]

    assert found("Ibm") == ["ＩＢＭ rose 5%", "ibm fell"]
    assert found("%") == found("rose ibm") == ["ＩＢＭ rose 5%"]
    assert found("émile") == found(status="answered") == found(label=("span", "PER")) == ["Émile"]


def test_a_newer_project_is_refused_and_an_existing_one_is_not_overwritten(project):
    with pytest.raises(InputError, match="already holds a project"):
        Project.init(project.folder, "ja")
    with sqlite3.connect(project.folder / "fusen.db") as connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(FusenError, match="newer Fusen"):
        Project(project.folder)


def test_labels_in_another_case_or_width_are_the_same_label(project, tmp_path):
    (path := tmp_path / "a.json").write_text(
        '[\n{"text": "a", "label": "News"},\n{"text": "b", "label": "ＮＥＷＳ "}\n]'
    )
    assert [label.name for label in project.import_(path, [marked("Ada", per=["Ada"])]).labels] == ["News"]
    assert [each.labels() for each in annotations(project)] == [[("class", "News")]] * 2 + [[("span", "PER")]]
    assert project.import_(path).votes == 0


@pytest.mark.parametrize("answers", [0, 40])
def test_exported_votes_give_a_new_project_the_same_consensus(new_project, tmp_path, answers):
    first, second, samples = new_project(), new_project(), spans_only("en", slice(90))
    first.import_(samples[:answers], [Record(each.document) for each in samples[answers:]], voter="ann")
    for priority, part in enumerate([samples[::2], samples[::3], samples[::5]]):
        terms = "".join(
            f"{words}\t{'ORG' if priority == 2 else label}\n" for each in part for words, label in found(each)
        )
        (tmp_path / f"{priority}.txt").write_text(terms)
        first.sources.add("dictionary", tmp_path / f"{priority}.txt", options={"priority": priority})
    first.export(tmp_path / "votes.csv", votes=True)
    second.import_(tmp_path / "votes.csv")
    assert any(each.weak and each.annotation.spans for each in first.records())
    assert list(second.records()) == list(first.records())


def test_reports_name_the_format_and_the_losses(project, tmp_path):
    (tmp_path / "x.txt").write_text("Ada joined")
    (tmp_path / "x.ann").write_text("T1\tPER 0 3\tAda\nE1\tHire:T1\n")
    report = project.import_(tmp_path / "x.ann", tmp_path / "x.txt", RICH)
    assert "5 records (brat)" in report.summary()
    assert "1 × events" in report.summary()
    lost = project.export(tmp_path / "out.conll", dry_run=True).losses
    assert (lost["overlapping"], lost["relations"], lost["classes"], lost["unjudged"]) == (2, 1, 1, 1)
    assert not (tmp_path / "out.conll").exists()


def test_untyped_tags_take_the_projects_only_label(new_project, tmp_path):
    (tmp_path / "a.conll").write_text("Ada B\nleft O\n")
    (project := new_project(spans=["PER"])).import_(tmp_path / "a.conll")
    assert annotations(project) == [Annotation((Span(0, 3, "PER"),))]
