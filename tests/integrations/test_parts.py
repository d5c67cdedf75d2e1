from dataclasses import replace
from itertools import pairwise, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import AWKWARD, found, marked, read_jsonl, write_jsonl
from support import fusen as run

from fusen import Annotation, Document, FusenError, Record, Relation, Span
from fusen.core.parts import cut, stretches
from fusen.project.parts import joined
from fusen.store.bulk import BATCH
from fusen.text.cutting import cuts

LETTER = "Dear Ada,\r\n\r\nBo joined Acme. He likes Yahoo! Japan. Cy left.\r\n\r\n  🎉 Di stayed.\n"


def pieces(text, unit):
    edges = [0, *cuts(text, unit), len(text)]
    return [text[start:end] for start, end in pairwise(edges)]


def texts(project):
    return [record.document.text for record in project.records(parts=True)]


@pytest.mark.parametrize(
    ("unit", "expected"),
    [
        ("sentences", ["\n\nDr. Bo came. ", "He left!\n", "and so on"]),
        ("sentences", ["「行く。」と言った。", "「はい。」\n", "　雨だ。"]),
        ("sentences", ["他来了。", "她走了！\n\n---\n\n", "完"]),
        ("paragraphs", ["One. Two\nwrapped.\nThree.\r\n \r\n", "  Four.\n\n"]),
        ("paragraphs", ["　一つ目。続き。\n", "　二つ目。\n\n"]),
        ("paragraphs", ["wrapped at\r\nthe margin"]),
        ("sentences", [""]),
    ],
)
def test_where_a_text_is_cut(unit, expected):
    assert pieces("".join(expected), unit) == expected


@st.composite
def annotations(draw, length):
    edges = st.lists(st.integers(0, length), min_size=2, max_size=2, unique=True).map(sorted)
    spans = tuple(Span(*each, draw(st.sampled_from("AB"))) for each in sorted(draw(st.lists(edges, max_size=4))))
    pairs = draw(st.permutations(list(permutations(range(len(spans)), 2))))[: draw(st.integers(0, 2))]
    relations = tuple(Relation(*each, "r") for each in sorted(pairs))
    return Annotation(spans, draw(st.sampled_from([relations, None])), draw(st.sampled_from([("x",), (), None])))


@given(
    st.lists(AWKWARD, min_size=2, max_size=5).map("。\n\n".join),
    st.sampled_from(["sentences", "paragraphs"]),
    st.data(),
)
def test_joining_undoes_cutting(text, unit, data):
    annotation, against = data.draw(annotations(len(text))), data.draw(st.none() | annotations(len(text)))
    record = Record(Document("a#1", text, {"k": 1}), replace(annotation, against=against), "ann")
    free = [at for at in cuts(text, unit) if not any(start < at < end for start, end in stretches(record.annotation))]
    parts = cut(record, free)
    assert [each for part in parts for each in found(part)] == found(record)
    assert list(joined(data.draw(st.permutations(parts)))) == [record]


def test_no_cut_goes_through_anyones_span_or_relation(project, tmp_path):
    relation = {"relations": [{"head": 0, "tail": 1, "label": "knows"}]}
    records = [
        {"id": "a", "worker": "ann", **marked(LETTER, PER=["Ada", "Di"]), "meta": {"year": 1843}},
        {"id": "b", "text": "Just one sentence."},
        {"id": "a", "worker": "bob", **marked(LETTER, ORG=["Yahoo! Japan"]), "meta": {"year": 1843}},
        {"id": "a", "worker": "cat", **marked(LETTER, PER=["Ada", "Bo"]), **relation, "meta": {"year": 1843}},
    ]
    source = write_jsonl(tmp_path / "in.jsonl", records)
    assert run("import", project.folder, source, "--split", "sentences").returncode == 0
    assert texts(project) == [
        "Dear Ada,\r\n\r\nBo joined Acme. ",
        "He likes Yahoo! Japan. ",
        "Cy left.\r\n\r\n  ",
        "🎉 Di stayed.\n",
        "Just one sentence.",
    ]
    project.export(tmp_path / "out.jsonl", votes=True)
    assert read_jsonl(tmp_path / "out.jsonl") == [records[0], *records[2:], records[1]]
    for again in (project.import_(source, split="paragraphs"), project.import_(tmp_path / "out.jsonl")):
        assert (again.documents, again.votes) == (0, 0)


def test_later_labels_go_to_the_parts_unless_they_cross_a_cut(project):
    project.import_(iter([{"id": "a", "text": LETTER}]), split="paragraphs", id_prefix="p-")
    project.import_([{"id": "p-a", **marked(LETTER, PER=["Di"])}], voter="ann")
    assert [found(part) for part in project.records(parts=True)] == [[], [], [("Di", "PER")]]
    with pytest.raises(FusenError, match="Record 1: a span or relation crosses"):
        project.import_([{"id": "p-a", **marked(LETTER, PER=["Ada,\r\n\r\nBo"])}], voter="bob")
    with pytest.raises(FusenError, match="different text"):
        project.import_([{"id": "p-a", "text": LETTER + "More."}])


def test_voters_get_the_same_parts_while_a_document_is_half_stored(project, monkeypatch):
    monkeypatch.setattr("fusen.project.parts._BATCH_CHARACTERS", 1)
    text = "Ada left. " * (BATCH + 5)
    records = [{"id": "a", "worker": name, "text": text, "spans": []} for name in ("ann", "bob")]
    assert project.import_(records, split="sentences").votes == 2 * (BATCH + 5)


def test_bulky_metadata_is_stored_once(project):
    meta = {"html": "x" * 5000, "year": 1843}
    project.import_([{"text": LETTER, "meta": meta}], split="paragraphs")
    assert ["html" in row.record.document.meta for row in project.search(meta={"year": 1843})] == [True, False, False]
    assert next(project.records()).document.meta == meta


def test_a_document_that_is_stored_whole_stays_whole(project):
    project.import_([LETTER])
    assert project.import_([LETTER], split="sentences").documents == 0


@pytest.mark.parametrize("votes", [False, True])
def test_unread_parts_do_not_become_nothing_here(new_project, tmp_path, votes):
    first, second = new_project(spans=["PER"], classes=["x", "y"]), new_project()
    first.import_([{"id": "a", "text": LETTER}], split="paragraphs")
    first.answer("a#1", Annotation((), classes=("y",)))
    first.answer("a#3", Annotation((Span(4, 6, "PER"),), classes=("x",)))
    [whole] = first.records(votes=votes)
    assert (whole.document.text, found(whole), whole.annotation.classes) == (LETTER, [("Di", "PER")], ("y", "x"))
    first.export(tmp_path / "out.jsonl", votes=votes)
    second.import_(tmp_path / "out.jsonl")
    assert list(second.records(votes=votes, parts=True)) == list(first.records(votes=votes, parts=True))
    assert [part.document.id for part in joined(first.records(parts=True), partly=False)] == ["a#1", "a#2", "a#3"]


def test_parts_that_were_exported_as_such_are_joined_by_the_next_project(new_project):
    first, second, third = new_project(), new_project(), new_project()
    first.import_([{"id": "a", **marked(LETTER, PER=["Ada", "Di"])}], split="sentences")
    parts = list(first.records(parts=True))
    second.import_(parts[::-1])
    third.import_(parts[1:])
    assert list(second.records()) == list(first.records())
    assert list(third.records()) == parts[1:]


@pytest.mark.parametrize("notes", [3, [], [{"start": 1}], [{"start": 0}, {"start": 99}], [{"start": 0, "label": [1]}]])
def test_notes_on_parts_that_do_not_fit_are_refused(project, notes):
    with pytest.raises(FusenError, match="does not describe the parts"):
        project.import_([{"text": "One. Two.", "meta": {"_parts": notes}}])
