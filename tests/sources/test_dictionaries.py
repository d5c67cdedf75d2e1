import pytest
from support import found, marked, spans_only

from fusen import Label, Record
from fusen.core import InputError
from fusen.formats import ReadOptions
from fusen.sources.term_files import read_terms

pytestmark = pytest.mark.on_both_databases


def add(project, tmp_path, content, kind="dictionary", file="terms.csv", **options):
    (tmp_path / file).write_text(content)
    project.sources.add(kind, tmp_path / file, **options)
    return project.apply()


def test_the_longest_term_wins_in_any_width_and_only_between_tokens(new_project, tmp_path):
    project = new_project("ja")
    project.import_(["富士通株式会社とＩＢＭは東京都にある。", "何もない。"])
    add(project, tmp_path, "富士通,CMP\n富士通株式会社,CMP\nibm,CMP\n京都,LOC\n")
    hit, silent = project.records()
    assert found(hit) == [("富士通株式会社", "CMP"), ("ＩＢＭ", "CMP")]
    assert hit.weak and [span.checked for span in hit.annotation.spans] == [False, False]
    assert silent.annotation.spans is None, "silence is not 'no entity'"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "Acme,ORG\nName,PER\n"),
        ("a.csv", "Term;Label\r\n\r\nAcme;org\r\nName;PER\r\n"),
        ("a.csv", "Our terms\n\nlabel,note,name\nORG,big,Acme\nPER,,Name\n"),
        ("a.csv", "Our terms\nAcme,ORG\nName,PER\n"),
        ("a.csv", "company,type\nAcme,ORG\nName,PER\n"),
        ("a.tsv", "ORG\tAcme\nPER\tName\n"),
        ("a.txt", "\ufeffAcme \n\nName\tPER"),
    ],
)
def test_term_files_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_text(content, newline="")
    terms = read_terms(tmp_path / name, ReadOptions(), ["PER", "ORG"], "ORG")
    assert [(term.text, term.label) for term in terms] == [("Acme", "ORG"), ("Name", "PER")]


def test_a_word_list_needs_a_label_and_a_failed_add_leaves_nothing(project, tmp_path):
    with pytest.raises(InputError, match="--label"):
        add(project, tmp_path, "Acme\n", file="words.txt")
    assert project.sources.all() == []


def test_applying_is_incremental_and_follows_edits(project, tmp_path):
    project.import_(["Acme hired Bo", "Bo left"])
    assert add(project, tmp_path, "Acme,ORG\n")[0].documents == 2
    project.import_(["Acme grew"])
    assert [each.documents for each in [*project.apply(), *project.apply()]] == [1, 0]
    project.terms.put("terms", "Bo", "PER")
    project.terms.put("terms", "Acme", None)
    project.scheme.save(Label("Person"), replaces="PER")
    project.apply()
    assert list(map(found, project.records())) == [[("Bo", "Person")], [("Bo", "Person")], []]
    project.sources.remove("terms")
    assert not any(record.annotation.judged for record in project.records())


def test_terms_from_examples_are_scored_without_their_own_document_and_never_come_from_gold(project):
    project.import_([marked("Ada sang", PER=["Ada"]), marked("Ada met Bo", PER=["Ada", "Bo"]), "Bo met Cy"])
    project.import_([marked("Cy and Ada", PER=["Cy", "Ada"])], gold=True)
    project.sources.add("dictionary", "examples")
    project.apply()
    assert found(list(project.records())[2]) == [("Bo", "PER")]
    [stats] = project.stats().sources
    assert (stats.terms, stats.coverage, stats.scores["precision"], stats.scores["recall"]) == (2, 1, 1, 3 / 5)
    assert len(project.sources.errors("examples")["missed"]) == 2


def test_proposed_terms_are_like_the_known_ones_and_a_rejected_one_stays_away(new_project, encoder, tmp_path):
    project, records = new_project(encoder=None), spans_only("en", slice(150))
    project.import_(Record(each.document) for each in records)
    true = {pair for record in records for pair in found(record) if pair[1] in ("PER", "LOC")}
    add(project, tmp_path, "".join(f"{words}\t{label}\n" for words, label in sorted(true)[::4]), file="terms.tsv")
    proposals = project.terms.propose("terms", 20)
    assert sum((each.term, each.label) in true for each in proposals) >= 14
    project.terms.put("terms", proposals[0].term, None)
    assert proposals[0].term not in [each.term for each in project.terms.propose("terms")]


@pytest.mark.parametrize(
    ("language", "text", "head", "grow", "phrase"),
    [
        ("ja", "当期の連結売上高は増加した。", "売上", None, "連結売上高"),
        ("ja", "業績は改善の遅れが目立つ。", "遅れ", "modified", "改善の遅れ"),
        ("ja", "当期の売上高は増加した。", "増加", "predicate", "増加した"),
        ("ja", "当期の売上高は増加した。", "売上", "NOUN+ の HEAD", "当期の売上"),
        ("en", "The net sales figure rose.", "sales", None, "net sales figure"),
        ("zh", "公司的营业收入增加了。", "增加", "predicate", "增加了"),
        ("ja", "業績は改善の遅れが目立つ。", "遅れ", "dependencies", "改善の遅れ"),
        ("ja", "当期の売上高は増加した。", "増加", "dependencies", "増加した"),
    ],
)
def test_phrases_grow_from_head_words(new_project, tmp_path, language, text, head, grow, phrase):
    if grow == "dependencies":
        pytest.importorskip("ja_ginza")
    project = new_project(language, spans=["X"])
    project.import_([text])
    add(project, tmp_path, head, "phrases", "heads.txt", options={"grow": grow})
    assert found(next(project.records())) == [(phrase, "X")]


@pytest.mark.parametrize("grow", ["NOUN*", "(NOUN HEAD)", 'HEAD "a'])
def test_a_bad_phrase_pattern_is_refused(project, tmp_path, grow):
    with pytest.raises(InputError, match="HEAD"):
        add(project, tmp_path, "a,X", "phrases", options={"grow": grow})
