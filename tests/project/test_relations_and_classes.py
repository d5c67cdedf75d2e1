import json

import pytest
from support import couples, fusen, marked, read_jsonl, unjudged, write_jsonl

from fusen import Annotation, Label, Project, Relation, Span
from fusen.consensus.classes import METHODS
from fusen.project.demo import sample_records
from fusen.text.pairs import Pairing


@pytest.fixture
def spouses(new_project):
    project = new_project(relations=["spouse:PER:PER:symmetric"])
    project.import_(unjudged(couples()[:90]))
    project.import_(couples()[90:], gold=True)
    return project


def related(record):
    text = record.document.text
    return [(text[a.start : a.end], each.label, text[b.start : b.end]) for a, b, each in record.annotation.links()]


def add_rules(project, tmp_path, text, name="rules.txt"):
    (tmp_path / name).write_text(text)
    project.sources.add("rules", tmp_path / name)
    return project.apply()


def test_candidates_have_the_declared_types_and_share_a_sentence_or_a_distance():
    text = "Acme hired Ada in Rome. Bo left."
    acme, ada, _, bo = spans = [Span(0, 4, "ORG"), Span(11, 14, "PER"), Span(18, 22, "LOC"), Span(24, 26, "PER")]
    labels = (Label.relation("works_for:PER:ORG"),)
    assert Pairing(labels).pairs(text, spans) == Pairing(labels, 19).pairs(text, spans) == [(ada, acme)]
    assert Pairing(labels, 20).pairs(text, spans) == [(ada, acme), (bo, acme)]


def test_a_file_of_pairs_round_trips_and_predicts_in_its_own_shape(new_project, tmp_path):
    project = new_project()
    project.import_(couples())
    assert [label.name for label in project.scheme.labels()] == ["PER", "spouse"]
    project.export(tmp_path / "out.jsonl")
    assert read_jsonl(tmp_path / "out.jsonl") == couples()
    project.train()
    project = Project(project.folder)
    assert project.evaluate(couples()).to_json()["relations"]["f1"] == project.evaluate(couples()).f1 == 1
    assert [each.annotation.classes for each in project.predict(unjudged(couples(6)))] == [("spouse",)] * 3 + [
        ("none",)
    ] * 3
    assert related(project.predict(["Hal married Ada in June."])[0]) == [("Hal", "spouse", "Ada")]


def test_direction_is_learnt(new_project):
    project = new_project(relations=["parent_of:PER:PER"])
    for template, head in [("{} raised {} alone.", 0), ("{} was born to {} there.", 1)]:
        for first, second in ["AB", "BC", "CD", "DA"]:
            record = marked(template.format(f"{first}x", f"{second}x"), PER=[f"{first}x", f"{second}x"])
            project.import_([record | {"relations": [{"head": head, "tail": 1 - head, "label": "parent_of"}]}])
    project.train()
    [record] = project.predict([marked("Ex was born to Fx there.", PER=["Ex", "Fx"])])
    assert related(record) == [("Fx", "parent_of", "Ex")]


def test_rules_label_pairs_and_the_model_suggests(spouses, tmp_path):
    add_rules(
        spouses,
        tmp_path,
        'spouse: term("wife", "married", "husband", search=between)\n[kin] not spouse: term("brother")',
    )
    exported = {record.document.id: record.annotation for record in spouses.records()}
    assert [exported[f"p{n}"].relations for n in (0, 3, 4)] == [(Relation(0, 1, "spouse"),), (), None]
    analysis = spouses.stats().rules["relation"]
    assert (analysis.rules["kin"].coverage, analysis.rules["kin"].gold.accuracy) == (1 / 6, 1)
    assert spouses.train().gold_f1 == 1
    task = spouses.task("p1")
    assert task.suggestions.relations == (Relation(0, 1, "spouse"),) and len(task.answer.spans) == 2
    spouses.answer("p1", Annotation(task.answer.spans, ()))
    assert list(spouses.records())[1].annotation.relations == ()
    spouses.plan()
    assert spouses.next().pairs


def test_python_rules_vote_for_against_or_fail(spouses, tmp_path):
    code = (
        "from fusen import against, rule\n"
        "@rule(labels=['spouse'], kind='relation')\n"
        "def wife(pair):\n"
        "    assert 'rival' not in pair.between\n"
        "    return 'spouse' if 'wife' in pair.between else against('spouse') if 'brother' in pair.between else None\n"
    )
    [applied] = add_rules(spouses, tmp_path, code, "rules.py")
    report = spouses.stats().rules["relation"].rules["wife"]
    assert (applied.failures, report.failures, report.votes, report.gold.accuracy) == (20, 20, 40, 1)


def test_rules_follow_the_spans_that_sources_and_people_give(new_project, tmp_path):
    project = new_project(relations=["works_for:PER:ORG"])
    project.import_([{"id": "a", "text": "Acme employs Ada"}, {"id": "b", "text": "Acme employs Bo"}])
    (tmp_path / "terms.csv").write_text("Acme,ORG\nAda,PER")
    project.sources.add("dictionary", tmp_path / "terms.csv")
    add_rules(project, tmp_path, 'works_for: term("employs", search=between)')
    assert list(map(related, project.records())) == [[("Ada", "works_for", "Acme")], []]
    project.answer("b", Annotation((Span(0, 4, "ORG"), Span(13, 15, "PER"))))
    project.apply()
    assert related(list(project.records())[1]) == [("Bo", "works_for", "Acme")]


def test_previews_buckets_and_suggested_terms(spouses):
    rule = spouses.rules.parse('term("his", search=between)', "spouse")
    preview = spouses.rules.preview(rule, "fp")
    assert (preview["votes"], preview["gold"]["tp"], preview["gold"]["fp"]) == (40, 5, 5)
    assert all("brother" in each["text"] and each["spans"][0]["label"] == "X" for each in preview["examples"])
    assert spouses.rules.suggest_terms("spouse") == [], "gold suggests nothing"
    for record in couples(12):
        spouses.import_([record])
    assert {"wife", "married"} <= {each.term for each in spouses.rules.suggest_terms("spouse")}


def test_an_explanation_becomes_a_rule_once(spouses, tmp_path):
    arguments = [
        "explain",
        spouses.folder,
        '"his wife" is right before Y',
        "--label",
        "spouse",
        "--example",
        "p0",
        "--json",
    ]
    [rule] = json.loads(fusen(*arguments, "--dry-run").stdout)["rules"]
    assert rule["matches"] == [f"p{n}" for n in range(0, 120, 6)] and spouses.sources.all() == []
    fusen(*arguments)
    assert spouses.explain("XとYの間に「wife」がある", "spouse", "p0").explanation.dropped[0].filter == "duplicate"
    assert not spouses.explain('"married" is between X and Y', "spouse", "p0").readings
    file = write_jsonl(
        tmp_path / "why.jsonl", [{"explanation": '"brother" is between them', "label": "none", "example": "p3"}]
    )
    assert "1 of 1" in fusen("explain", spouses.folder, "--file", file).stdout
    assert spouses.train().documents == 90
    assert [each.annotation.classes for each in spouses.predict(unjudged(couples(4)))][::3] == [("spouse",), ("none",)]


def test_classes_are_learnt_chosen_and_suggested(new_project, encoder):
    project, records = new_project("zh", encoder=None), sample_records("zh")
    rows = [
        {"id": each.document.id, "text": each.document.text, "label": each.annotation.classes[0]} for each in records
    ]
    project.import_(rows[:100])
    project.import_(rows[100:120], text_only=True)
    project.train()
    assert project.evaluate(rows[-60:]).to_json()["accuracy"] > 0.6
    project.plan()
    suggestions = project.next().suggestions
    assert len(suggestions.classes) == 1 and 0.2 < suggestions.class_score <= 1


def test_multiple_classes(new_project):
    project = new_project()
    words = {"red": ["red"], "round": ["round"], "red round": ["red", "round"], "plain": []}
    project.import_({"text": f"a {text} thing {n}", "label": label} for text, label in words.items() for n in range(8))
    project.train()
    assert [list(each.annotation.classes) for each in project.predict([f"a {text} thing" for text in words])] == list(
        words.values()
    )


def test_a_matrix_of_other_tools_votes(new_project, tmp_path):
    project = new_project()
    (tmp_path / "classes.json").write_text('["ham", "spam"]')
    rows = [("win cash now", [1] * 6 + [-1] * 9), ("see you at home", [-1] * 14 + [0]), ("no rule fires", [-1] * 15)]
    path = write_jsonl(
        tmp_path / "votes.jsonl", [{"text": text, "label": "secret", "votes": votes} for text, votes in rows]
    )
    project.import_(path, weak=True)
    assert [each.annotation.classes for each in project.records()] == [("spam",), ("ham",), None]
    assert len(project.stats().rules["class"].rules) == 7
    assert project.consolidate("majority").documents == 2


def test_with_multiple_classes_a_document_gets_only_those_voted_for(new_project, tmp_path):
    project = new_project(classes=["A", "B"], multiple_classes=True)
    project.import_(["cat", "dog", "cat dog", "fish"])
    add_rules(project, tmp_path, 'A: term("cat")\nB: term("dog")')
    assert [each.annotation.classes for each in project.records()] == [("A",), ("B",), ("A", "B"), None]


def test_a_vote_matrix_that_changes_takes_votes_back(new_project):
    project = new_project(classes=["ham", "spam"])
    for votes in ([1, 1], [-1, 0]):
        project.import_([{"id": "a", "text": "hello", "votes": votes}], weak=True)
    assert [next(project.consolidate(method) and project.records()).annotation.classes for method in METHODS] == [
        ("ham",)
    ] * 3


def test_rules_terms_and_files_follow_renamed_and_removed_labels(new_project, tmp_path):
    project = new_project(classes=["news", "ORG"])
    project.import_(records := [marked("Acme grew", ORG=["Acme"]), {"text": "Acme fell"}])
    add_rules(project, tmp_path, 'news: entity("ORG")')
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "terms.txt").write_text("Acme")
        project.sources.add("dictionary", tmp_path / folder / "terms.txt")
    project.scheme.remove("ORG", "class")
    project.scheme.save(Label("FIRM"), replaces="ORG")
    assert project.import_(records).votes == 0
    project.apply(again=True)
    assert next(project.records()).annotation.labels() == [("span", "FIRM"), ("class", "news")]
    project.scheme.remove("news", "class", force=True)
    assert [(each.name, each.terms) for each in project.sources.stats()] == [("terms", 1), ("terms 2", 1)]
