"""Files as doccano, Label Studio and Prodigy write them."""

import json

import pytest
from support import found, read_jsonl

from fusen import Annotation, Document, Label, Record, Span
from fusen.core import InputError
from fusen.formats import AmbiguityError, Losses, WriteOptions, read_labels, write_records

EMOJI = "🎉 👩‍💻 Ines Ravelli moved to Porto."


def example(id, text, label):
    return {"id": id, "text": text, "label": label, "Comments": []}


@pytest.mark.parametrize("shift", [3, -2, 0], ids=["utf-16", "graphemes", "code-points"])
def test_doccano_offsets_are_told_from_the_spans(read, shift):
    spans = [[6 + shift, 18 + shift, "PER"], [28 + shift, 33 + shift, "LOC"]]
    assert found(read("a.jsonl", [example(1, EMOJI, spans)])[0]) == [("Ines Ravelli", "PER"), ("Porto", "LOC")]


@pytest.mark.parametrize("shift", [1, 0])
def test_doccano_offsets_in_japanese(read, shift):
    [record] = read("a.jsonl", [example(1, "𠮷田さんは京都に住んでいる。", [[5 + shift, 7 + shift, "LOC"]])])
    assert found(record) == [("京都", "LOC")]


def test_a_scripts_spans_and_the_pages_in_one_doccano_project(read):
    content = [
        example(1, EMOJI, [[6, 18, "PER"], [28, 33, "LOC"]]),
        example(2, EMOJI, [[9, 21, "PER"], [31, 36, "LOC"]]),
    ]
    assert [found(each) for each in read("a.jsonl", content)] == [[("Ines Ravelli", "PER"), ("Porto", "LOC")]] * 2


def test_doccano_offsets_that_read_well_both_ways_need_the_option(read):
    content = [example(1, "🎉🎉🎉🎉 Ada Eve left", [[9, 12, "PER"]])]
    with pytest.raises(AmbiguityError, match=r"line 1.*'Ada'.*'Eve'.*--offsets") as raised:
        read("a.jsonl", content)
    assert raised.value.option == "offsets"
    assert {each.value: each.sample for each in raised.value.choices}["utf-16"] == "'Ada'"
    assert found(read("a.jsonl", content, offsets="UTF16")[0]) == [("Ada", "PER")]
    assert found(read("a.jsonl", content, offsets="code-points")[0]) == [("Eve", "PER")]
    assert not read("a.jsonl", content, text_only=True)[0].annotation.judged


@pytest.mark.parametrize(("offsets", "expected"), [(None, [9, 21]), ("graphemes", [4, 16])])
def test_doccano_is_written_in_the_unit_of_its_page(tmp_path, offsets, expected):
    record = Record(Document("a", EMOJI), Annotation((Span(6, 18, "PER"),)))
    write_records([record], tmp_path / "a.jsonl", "doccano", WriteOptions(offsets=offsets))
    assert read_jsonl(tmp_path / "a.jsonl")[0]["label"] == [[*expected, "PER"]]


def member(pattern):
    return [example(at, f"Ada {at}", [[0, 3, "PER"]] * (mark == "x")) for at, mark in enumerate(pattern)]


def judged(records, worker):
    marks = {None: "?", (): "."}
    return "".join(marks.get(each.annotation.spans, "x") for each in records if each.worker == worker)


@pytest.mark.parametrize("name", ["project.zip", "project"])
def test_a_half_finished_doccano_project(read, losses, name):
    files = {"ann.jsonl": "xx.xxxxx........", "bo.jsonl": "........xxx.xxx.", "admin.jsonl": "." * 16}
    records = read(name, {file: member(pattern) for file, pattern in files.items()})
    assert judged(records, "ann") == "xx.xxxxx????????"
    assert judged(records, "bo") == "????????xxx.xxx?"
    assert judged(records, "admin") == "?" * 16
    assert losses["unseen"] == 17


def test_documents_dealt_out_in_doccano_are_no_votes_against(read):
    files = {"ann.jsonl": member("x.x.x.x."), "bo.jsonl": member(".x.x.x.x")}
    assert judged(read("a.zip", files), "ann") == "x?x?x?x?"
    assert judged(read("a.zip", files, empty="nothing"), "ann") == "x.x.x.x."


def test_doccano_files_of_older_versions_and_csv(read):
    old = {f"{name}.jsonl": [{"id": 1, "text": "a", "label": label}] for name, label in [("a", []), ("b", ["x"])]}
    assert [(each.worker, each.annotation.classes) for each in read("a.zip", old)] == [("a", None), ("b", ("x",))]
    first, second = read("ann.csv", "id,text,label,Comments\n1,a,x#y,odd\n2,b,,\n")
    assert (first.worker, first.annotation.classes, first.document.meta) == ("ann", ("x", "y"), {"Comments": "odd"})
    assert not second.annotation.judged
    assert read("ann.csv", "id,text,label,Comments\n1,a,x,\n", voter="bo")[0].worker is None


def test_label_configs_give_colours_and_keys(save, new_project, tmp_path):
    config = [{"text": "PER", "suffixKey": "p", "backgroundColor": "#112233"}, {"text": "LOC", "suffixKey": "z"}]
    path, project = save("label_config.json", json.dumps(config, indent=2)), new_project()
    with pytest.raises(AmbiguityError, match="--label-kind"):
        project.import_(path)
    assert project.import_(path, save("ann.jsonl", member("x"))).losses["label_keys"] == 1
    assert project.scheme.labels()[0] == Label("PER", key="p", color="#112233")
    for name, format in [("a.xml", None), ("a.zip", "doccano"), ("spans.json", "doccano-labels"), ("b.zip", "brat")]:
        project.export(tmp_path / name, format=format)
        assert [(each.name, each.kind) for each in read_labels(tmp_path / name)] == [("PER", "span"), ("LOC", "span")]


def region(id, start, end, label, text=None):
    return {"id": id, "type": "labels", "value": {"start": start, "end": end, "labels": [label], "text": text}}


def test_label_studio_tasks(read, losses):
    result = [
        {"type": "relation", "from_id": "a", "to_id": "b", "direction": "left", "labels": ["employs"]},
        region("a", 2, 5, "PER", "Ada"),
        region("b", 10, 14, "ORG", "Acme"),  # in UTF-16, as older versions count
        {"id": "a", "type": "choices", "from_name": "role", "value": {"start": 2, "end": 5, "choices": ["boss"]}},
        {"type": "rating", "value": {"rating": 3}},
    ]
    answers = [{"completed_by": 2, "result": result}, {"completed_by": {"email": "b@example.com"}, "result": []}]
    task = {
        "id": 7,
        "data": {"story": "🎉 Ada at Acme", "year": 1843},
        "annotations": [*answers, {"completed_by": 4, "result": [], "was_cancelled": True}],
        "predictions": [{"model_version": "v1", "result": [region("a", 2, 5, "ORG")]}],
    }
    first, second, model = read("a.json", json.dumps([task]))
    assert (first.document, first.worker) == (Document("7", "🎉 Ada at Acme", {"year": 1843}), "2")
    assert found(first) == [("Ada", "PER"), ("Acme", "ORG")]
    [(head, tail, relation)] = first.annotation.links()
    assert (head.label, relation.label, tail.meta) == ("ORG", "employs", {"role": "boss"})
    assert (second.worker, second.annotation) == ("b@example.com", Annotation((), ()))
    assert (model.worker, model.weak, model.annotation) == ("v1", True, Annotation((Span(2, 5, "ORG"),)))
    assert +losses == Losses(results=1, skipped=1)


def test_a_span_that_misses_its_words_is_refused(read):
    task = {"data": {"text": "An edited text"}, "annotations": [{"result": [region("a", 0, 3, "PER", "Ada")]}]}
    with pytest.raises(InputError, match=r"record 1: span 0-3 does not cover.*--text-only"):
        read("a.json", json.dumps([task]))
    assert len(read("a.json", json.dumps([task]), text_only=True)) == 1


def test_label_studio_flat_exports(read):
    spans = [{"start": 0, "end": 3, "text": "Ada", "labels": ["PER"]}]
    row = {"text": "Ada", "from": "web", "id": 1, "ner": spans, "mood": "glad", "annotator": 2, "annotation_id": 5}
    cell = json.dumps(spans).replace('"', '""')
    table = f'annotation_id,annotator,from,id,mood,ner,text\n5,2,web,1,glad,"{cell}",Ada\n'
    expected = Record(Document("1", "Ada", {"from": "web"}), Annotation((Span(0, 3, "PER"),), None, ("glad",)), "2")
    assert read("a.json", json.dumps([row])) == read("a.csv", table, label_column="mood") == [expected]


def task(answer, **keys):
    return {"text": "Ada met Bo", "_input_hash": 1, "answer": answer, **keys}


def test_prodigy_yes_and_no_say_nothing_of_other_spans(read):
    answers = [("accept", 0, 3), ("reject", 4, 7)]
    tasks = [task(said, spans=[{"start": a, "end": b, "label": "PER"}], _view_id="ner") for said, a, b in answers]
    [record] = read("a.jsonl", tasks)
    assert record.weak
    assert record.annotation == Annotation((Span(0, 3, "PER"),), against=Annotation((Span(4, 7, "PER"),)))


def test_prodigy_classes_and_annotators(read, losses):
    tasks = [
        task("reject", label="A", _annotator_id="ann"),
        task("accept", label="B", _annotator_id="ann"),
        task("reject", label="A", _annotator_id="bo"),
        task("accept", _view_id="ner_manual", _annotator_id="cy"),
        task("ignore", _view_id="ner_manual", spans=[{"start": 0, "end": 3, "label": "PER"}], _annotator_id="di"),
    ]
    records = read("a.jsonl", tasks)
    assert len({each.document.id for each in records}) == 1
    assert {each.worker: each.annotation for each in records} == {
        "ann": Annotation(classes=("B",)),
        "bo": Annotation(against=Annotation(classes=("A",))),
        "cy": Annotation(()),
        "di": Annotation(),
    }
    assert +losses == Losses(skipped=1)


def test_patterns_are_a_dictionary_and_no_documents(save, project, caplog):
    patterns = [[{"lower": "new"}, {"lower": "york"}], "Oslo", [{"lower": "st"}, {"is_title": True}]]
    path = save("patterns.jsonl", [{"label": "LOC", "pattern": each} for each in patterns])
    with pytest.raises(InputError, match="source add"):
        project.import_(path)
    project.sources.add("dictionary", path)
    assert {term.text for term in project.terms.of("patterns")} == {"new york", "Oslo"}
    assert "1 × patterns" in caplog.text
