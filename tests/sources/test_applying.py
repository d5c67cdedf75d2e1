import json
import os
import sys

import pytest
from support import found, fusen, marked, spans_only

from fusen import Annotation, Project, Record, Span, rule
from fusen.project import applying
from fusen.sources import SourceUnavailableError

pytestmark = pytest.mark.on_both_databases

RULES = """
import os
from fusen import Span, rule

@rule(labels=["PER"])
def first_word(document):
    if document.text.startswith("bad"):
        raise ValueError("no good")
    yield Span(0, document.text.index(" "), "PER", meta={"process": os.getpid()})
"""


def test_a_failing_rule_is_counted_the_rest_go_on_and_an_edit_starts_it_again(project, tmp_path):
    project.import_(["Ada wrote", "bad one", "Bo sang"])
    (path := tmp_path / "rules.py").write_text(RULES)
    project.sources.add("rules", path)
    [applied] = project.apply()
    assert (applied.voted, applied.failures) == (2, 1) and "no good" in applied.first_failure
    assert "line 8" in project.sources.errors("first_word")["failed"][0]["message"]
    path.write_text(RULES.replace('"bad"', '"worse"'))
    assert [(each.voted, each.failures) for each in project.apply()] == [(3, 0)]
    assert project.stats().sources[0].failures == 0


def test_long_work_is_spread_over_processes(project, tmp_path, monkeypatch):
    monkeypatch.setattr(applying, "_WORTH_PROCESSES_SECONDS", 0)
    monkeypatch.setattr(applying, "CORES", 2)
    project.import_(f"Ada {number}" for number in range(600))
    (tmp_path / "rules.py").write_text(RULES)
    project.sources.add("rules", tmp_path / "rules.py")
    project.apply()
    spans = [record.annotation.spans[0] for record in project.records(votes=True)]
    assert spans == [Span(0, 3, "PER")] * 600
    assert {span.meta["process"] for span in spans} > {os.getpid()}


def test_an_interrupted_source_resumes_where_it_stopped(project):
    class Flaky:
        def __init__(self):
            self.seen, self.limit = [], 20

        def annotate(self, records):
            if len(self.seen) + len(records) > self.limit:
                raise SourceUnavailableError("down")
            self.seen += [record.document.text for record in records]
            return [Annotation((Span(0, 99 if each.document.text == "7" else 1, "PER"),)) for each in records]

    project.import_(map(str, range(100)))
    project.sources.add_object(source := Flaky())
    source.limit = 50
    [first] = project.apply()
    source.limit, source.seen = 1000, []
    [second] = project.apply()
    assert (first.error, first.failures, second.error) == ("down", 1, None)
    assert source.seen == list(map(str, range(first.documents, 100))) and first.documents > 0


def test_a_plug_in_registers_through_an_entry_point(project, tmp_path):
    (tmp_path / "shouts-1.dist-info").mkdir()
    (tmp_path / "shouts-1.dist-info" / "METADATA").write_text("Name: shouts\nVersion: 1\n")
    (tmp_path / "shouts-1.dist-info" / "entry_points.txt").write_text("[fusen.sources]\nshouts = shouts:Shouts\n")
    (tmp_path / "shouts.py").write_text(
        "from fusen import Annotation, Span\n"
        "class Shouts:\n"
        "    def __init__(self, context): self.label = context.what + context.options['end']\n"
        "    def annotate(self, records): return [Annotation((Span(0, 2, self.label),)) for _ in records]\n"
    )
    project.import_(["HI there"])
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    assert (
        fusen("source", "add", project.folder, "shouts", "LOUD", "--option", "end=!", env=environment).returncode == 0
    )
    assert json.loads(fusen("apply", project.folder, "--json", env=environment).stdout)["sources"][0]["voted"] == 1
    assert found(next(project.records())) == [("HI", "LOUD!")]
    assert "100.0" in fusen("stats", project.folder).stdout


def test_a_dictionary_beats_a_model_and_a_person_beats_both(project, new_project, tmp_path):
    teacher = new_project()
    teacher.import_([marked("We saw Ada Corp today", PER=["Ada Corp"])] * 5)
    teacher.train()
    project.import_([{"id": "a", "text": "We saw Ada Corp today"}])
    project.sources.add("model", teacher.folder)
    project.apply()
    assert found(next(project.records())) == [("Ada Corp", "PER")]
    (tmp_path / "terms.csv").write_text("Ada,ORG")
    project.sources.add("dictionary", tmp_path / "terms.csv")
    project.apply()
    assert found(next(project.records())) == [("Ada", "ORG")]
    assert project.task("a").suggestions.spans[0].sources == ("terms",)
    project.answer("a", Annotation((Span(7, 15, "ORG"),)))
    [record] = Project(project.folder).records()
    assert (found(record), record.weak, record.annotation.spans[0].checked) == ([("Ada Corp", "ORG")], False, True)


def test_a_hugging_face_classifier_with_a_proposed_map(new_project, encoder):
    project = new_project()
    names = {"PER": "who", "LOC": "where", "ORG": "body", "DATE": "when"}
    for record in spans_only("en", slice(30)):
        spans = tuple(Span(span.start, span.end, names[span.label]) for span in record.annotation.spans)
        project.import_([Record(record.document, Annotation(spans))])
    project.import_([{"id": "new", "text": "Wolfgang Pauli's letters reached Ljubljana."}])
    [source] = project.sources.add("model", "dslim/bert-base-NER")
    assert {theirs: source.options["map"][theirs] for theirs in ("PER", "LOC")} == {"PER": "who", "LOC": "where"}
    project.apply()
    assert found(list(project.records(votes=True))[-1]) == [("Wolfgang Pauli", "who"), ("Ljubljana", "where")]


def test_ginza_with_a_given_map_offers_untyped_spans(new_project):
    pytest.importorskip("ja_ginza")
    project = new_project("ja", spans=["CMP", "PRD"])
    project.import_([{"id": "a", "text": "2020年、トヨタ自動車は東京で発表した。"}])
    project.sources.add("model", "ginza", label_map={"company": "CMP", "Province": "?", "City": "?"})
    project.apply()
    task = project.task("a")
    assert found(Record(task.document, task.suggestions)) == [("トヨタ自動車", "CMP"), ("東京", "")]


def test_pseudo_labels_help_and_the_studies_say_so(new_project, encoder):
    project, records = new_project(encoder=None), spans_only("en")
    known = {pair for record in records[:200:2] for pair in found(record)}

    @rule(labels=["PER", "ORG", "LOC", "DATE"])
    def half_of_the_names(document):
        return [
            Span(at, at + len(words), label) for words, label in sorted(known) if (at := document.text.find(words)) >= 0
        ]

    project.import_(records[:25])
    project.import_(records[25:200], text_only=True)
    project.import_(records[200:], gold=True)
    project.sources.add_object(half_of_the_names)
    project.apply()
    f1 = {(run["training"], run["pseudo_labels"] > 25): run["f1"] for run in project.compare()}
    assert f1["both", True] > f1["corrections only", False] + 0.02
    assert project.train().gold_f1 == pytest.approx(f1["both", True], abs=0.03)
    assert 0.4 < project.cross_validate(3).f1 < 1
    heat_map = project.cross_evaluate()
    assert heat_map.columns == ["half_of_the_names", "import", "gold"] and heat_map.values[1][2] > 0.5
