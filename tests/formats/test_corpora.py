"""CoNLL, brat, WebAnno, DocBin and `datasets`, as others write them."""

import json

import pytest
from support import found

from fusen import Annotation, Document, Label, Record, Span
from fusen.core import InputError
from fusen.formats import Losses, ReadOptions, WriteOptions, read_records, write_records

WORDS = ["Ada", "de", "Lys", "Bo", "left", "#", "Oslo"]
EXPECTED = [("Ada de Lys", "PER"), ("Bo", "PER"), ("Oslo", "LOC")]
BIO = "B-PER I-PER I-PER B-PER O O B-LOC"


@pytest.mark.parametrize(
    "tags",
    [
        BIO,
        "I-PER I-PER I-PER B-PER O O I-LOC",
        "B-PER I-PER E-PER S-PER O O S-LOC",
        "B-PER M-PER E-PER S-PER O O S-LOC",
        "B_PER I_PER L_PER U_PER O O U_LOC",
        "PER-B PER-I PER-I PER-B O O LOC-B",
    ],
)
@pytest.mark.parametrize(
    "line",
    ["{word} {tag}", "{word}\tNN\tI-NP\t{tag}\r", "{at}\t{word}\t{tag}\tO", "{tag}\t{word}", "{word}   {tag} NN{at}"],
)
def test_any_scheme_in_any_layout(read, tags, line):
    lines = [line.format(at=at + 1, word=word, tag=tags.split()[at]) for at, word in enumerate(WORDS)]
    [record] = read("a.txt", "# a remark\n" + "\n".join(lines))
    assert (record.document.text, found(record)) == (" ".join(WORDS), EXPECTED)


def test_conll_documents_annotators_and_untyped_tags(read):
    start = "-DOCSTART- -X- O O\n\n"
    records = read(
        "a.txt", f"{start}张 n B ann\n三 n E ann\n来 v O ann\n\n张 n O bo\n三 n O bo\n来 v O bo\n\n{start}好 a O bo\n"
    )
    assert [(each.document.meta["doc"], each.worker, found(each)) for each in records] == [
        ("1", "ann", [("张三", "ENTITY")]),
        ("1", "bo", []),
        ("2", "bo", []),
    ]
    assert records[0].document.id == records[1].document.id


def test_conll_u(read):
    rows = [
        ("1-2", "Ada's", "_"),
        ("1", "Ada", "NER=B-PER"),
        ("2", "'s", "_"),
        ("3", "here", "SpaceAfter=No"),
        ("4", "!", "_"),
    ]
    lines = ["\t".join([at, word, *"_" * 7, misc]) + "\n" for at, word, misc in rows]
    [record] = read("a.conllu", "".join(["# sent_id = s1\n", *lines]))
    assert (record.document, found(record)) == (Document("s1", "Ada's here!"), [("Ada's", "PER")])


def test_a_header_above_tokens(read):
    assert found(read("a.tsv", "Word\tTag\nAda\tB-PER\nleft\tO\n")[0]) == [("Ada", "PER")]


def test_a_broken_conll_line_is_named(read):
    with pytest.raises(InputError, match="line 21: column 2 holds no tag"):
        read("a.conll", "a O\n" * 19 + "b B-X\nc PER\n")


@pytest.mark.parametrize("text", ["Take the S-Bahn\nWe flew B-52\n", "Vitamin B\nPlan B\n", "[sic] he said\n{x} too\n"])
def test_prose_is_not_taken_for_another_format(read, text):
    assert [each.document.text for each in read("a.txt", text)] == text.splitlines()


@pytest.mark.parametrize(("language", "text"), [("ja", "私は東京都の New York 店へ"), ("zh", "他在北京的 New York 店")])
def test_conll_export_of_unspaced_text(tmp_path, language, text):
    spans = (Span(2, 3, "LOC"), Span(text.index("New"), len(text) - 2, "shop name"))
    path, lost = tmp_path / "a.conll", Losses()
    write_records([Record(Document("a", text), Annotation(spans))], path, None, WriteOptions(language), lost)
    assert len(path.read_text().split()) > 12
    assert found(next(read_records(path, ReadOptions(language)))) == [(text[2], "LOC"), ("New York", "shop_name")]
    assert lost["renamed"] == lost["spacing"] == 1


def test_conll_export_marks_where_documents_start(tmp_path):
    written = [Record(Document(str(n), f"No {n}", {"doc": doc}), Annotation(())) for n, doc in enumerate("aab")]
    write_records(written, tmp_path / "a.conll", losses=Losses())
    assert (tmp_path / "a.conll").read_text().startswith("-DOCSTART- -X- O O\n\nNo\tO\n")
    assert [each.document.meta["doc"] for each in read_records(tmp_path / "a.conll")] == ["1", "1", "2"]


def test_datasets_rows(read):
    numbered = [{"tokens": WORDS, "ner_tags": [1, 2, 2, 1, 0, 0, 3]}]
    with pytest.raises(InputError, match="--tags"):
        read("a.jsonl", numbered)
    assert found(read("a.jsonl", numbered, tags="O, B-PER, I-PER, B-LOC")[0]) == EXPECTED
    assert found(read("a.jsonl", [{"tokens": WORDS, "tags": BIO.split()}])[0]) == EXPECTED


def test_parquet_of_datasets_names_its_numbers(tmp_path):
    pq, pa = pytest.importorskip("pyarrow.parquet"), pytest.importorskip("pyarrow")
    names = {"_type": "List", "feature": {"_type": "ClassLabel", "names": ["O", "B-PER", "I-PER", "B-LOC"]}}
    about = {"huggingface": json.dumps({"info": {"features": {"ner_tags": names}}})}
    columns = {"tokens": [WORDS], "ner_tags": [[1, 2, 2, 1, 0, 0, 3]], "day": pa.array([0], pa.date32())}
    pq.write_table(pa.table(columns, metadata=about), tmp_path / "a.parquet")
    [record] = read_records(tmp_path / "a.parquet")
    assert (found(record), record.document.meta) == (EXPECTED, {"day": "1970-01-01"})
    write_records([record], tmp_path / "b.parquet", options=WriteOptions(labels=[Label("PER"), Label("LOC")]))
    assert pq.read_table(tmp_path / "b.parquet")["ner_tags"].to_pylist() == columns["ner_tags"]


def test_docbin_both_ways(tmp_path):
    spacy = pytest.importorskip("spacy")
    vocab, path = spacy.vocab.Vocab(), tmp_path / "a.spacy"
    tags = [BIO.split(), ["B-PER", *[None] * 6], None]
    spacy.tokens.DocBin(docs=[spacy.tokens.Doc(vocab, WORDS, ents=each) for each in tags]).to_disk(path)
    whole, partial, unlabelled = read_records(path)
    assert (found(whole), whole.weak, partial.weak, unlabelled.annotation.judged) == (EXPECTED, False, True, False)
    write_records([whole, unlabelled], path)
    first, second = spacy.tokens.DocBin().from_disk(path).get_docs(spacy.vocab.Vocab())
    assert [(each.text, each.label_) for each in first.ents] == EXPECTED
    assert not second.has_annotation("ENT_IOB")


STANDOFF = """T1\tPER 0 3\tAda
T2\tORG 11 15;16 19\tAcme Ltd
T3\tORG 11 15;24 27\tAcme Inc
T4\tHire 4 10\tjoined
E1\tHire:T4 Who:T1
R1\tworks_for Arg1:T1 Arg2:T2\t
R2\tworks_for Arg1:T1 Arg2:T3
A1\tFamous T1
A2\tNegated E1
#1\tAnnotatorNotes R1\tSince May
"""


def test_brat_counts_what_it_cannot_keep(read, losses):
    files = {"a.txt": "Ada joined Acme\nLtd and Inc", "a.ann": STANDOFF, "b.txt": "New", "b.ann": ""}
    first, second = read("collection", files)
    assert found(first) == [("Ada", "PER"), ("Acme\nLtd", "ORG"), ("joined", "Hire")]
    [(head, _, relation)] = first.annotation.links()
    assert (head.meta, relation.meta) == ({"Famous": True}, {"note": "Since May"})
    assert not second.annotation.judged
    assert +losses == Losses(joined=1, discontinuous=1, events=1, loose_relations=1, event_notes=1, unseen=1)


def test_brat_offsets_from_before_the_line_ends_changed(read):
    [record] = read("a.zip", {"x/a.txt": "Hi\r\nAda\r\n", "x/a.ann": "T1\tPER 3 6\tAda\r\n"})
    assert (record.document.id, found(record)) == ("a", [("Ada", "PER")])


@pytest.mark.parametrize("workers", [["ann", "bo"], ["ann"]])
def test_brat_has_a_folder_for_each_voter_and_ids_stay_inside(tmp_path, workers):
    written = [Record(Document("../a", "Ada"), Annotation((Span(0, 3, "PER"),)), worker) for worker in workers]
    write_records(written, tmp_path / "out", "brat", losses=(lost := Losses()))
    assert [each.name for each in tmp_path.iterdir()] == ["out"]
    assert lost["ids"] == len(workers)
    back = list(read_records(tmp_path / "out"))
    assert [each.worker for each in back] == (workers if workers[1:] else [None])
    with pytest.raises(InputError, match="new or empty folder"):
        write_records(written, tmp_path / "out", "brat")


WEBANNO = """#FORMAT=WebAnno TSV 3.3
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue
#T_SP=webanno.custom.Name|link|value
#T_RL=webanno.custom.Tie|kind|BT_webanno.custom.Name


#Text=🎉 Ada Lys\\tleft
1-1\t0-2\t🎉\t_\t_\t_\t_\t_\t
1-2\t3-6\tAda\tNNP\tQ1[1]|*[2]\tPER[1]|A\\|B[2]\t_\t_\t
1-3\t7-10\tLys\t_\tQ1[1]\tPER[1]\t_\t_\t
1-4\t11-15\tleft\t_\t_\t_\t_\t_\t

#Text=Oslo-born
2-1\t17-26\tOslo-born\t_\t_\t_\t_\t_\t
2-1.1\t17-21\tOslo\t_\t*\tLOC\tborn\\_in\t1-2[1_0]\t
"""


def test_webanno(read, losses):
    [record] = read("a.tsv", WEBANNO)
    assert record.document.text == "🎉 Ada Lys\tleft  Oslo-born"
    assert found(record) == [("Ada Lys", "PER"), ("Ada", "A|B"), ("Oslo", "LOC")]
    [(head, tail, relation)] = record.annotation.links()
    assert (head.meta, relation.label, tail.label) == ({"link": "Q1"}, "born_in", "LOC")
    assert +losses == Losses(token_columns=1)
    project = read("a.zip", {"annotation/a.txt/ann.tsv": WEBANNO, "curation/a.txt/bo.tsv": WEBANNO})
    assert [(each.document.id, each.worker, each.decision) for each in project] == [
        ("a.txt", "ann", False),
        ("a.txt", "bo", True),
    ]
