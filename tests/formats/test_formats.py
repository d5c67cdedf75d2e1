import csv
import gzip

import pytest

from fusen import Annotation, Document, Record
from fusen.core import InputError
from fusen.formats import write_records


def texts(records):
    return [record.document.text for record in records]


def test_exported_cells_are_never_formulas(tmp_path):
    write_records([Record(Document("@a", "=1+1"), Annotation(classes=("-1",)))], tmp_path / "a.csv")
    [row] = csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    assert (row["id"], row["text"], row["label"]) == ("'@a", "'=1+1", "'-1")


def test_cells_are_kept_as_written(read):
    found = read("a.csv", 'text,n\r\nNA,007\r\nNone,\r\n"a\r\nb",1\r\n\'=x,2\r\n')
    assert texts(found) == ["NA", "None", "a\r\nb", "'=x"]
    assert found[0].document.meta == {"n": "007"}


@pytest.mark.parametrize(
    ("language", "text", "encoding"),
    [
        *[("ja", "「髙橋さん①は東京へ", name) for name in ("cp932", "utf-16", "utf-8-sig", "utf-8")],
        *[("zh", "张亚平，男，", name) for name in ("gb18030", "utf-8-sig", "utf-8")],
        ("ja", "〔各種", "utf-8"),
        ("en", "Café “Zoë” – €5", "cp1252"),
    ],
)
def test_usual_encodings_give_the_same_documents(read, language, text, encoding):
    for name, content in [
        ("a.csv", f"id,text\n1,{text}\n"),
        ("a.txt", f"{text}\n"),
        ("a.jsonl", f'{{"text": "{text}"}}'),
    ]:
        assert texts(read(name, content.encode(encoding), language=language)) == [text]


@pytest.mark.parametrize(
    "content",
    [
        'id,text\n1,"one, two"\n2,three\n',
        "ID;Text\r\n1;one, two\r\n\r\n;\r\n2;three\r\n",
        "Survey, spring\n\nid\t本文\n1\tone, two\n2\tthree",
        "sep=;\nid; CONTENT \n1;one, two\n2;three\n",
        "Text\nid|text\n1|one, two\n2|three\n",
    ],
)
def test_tables_as_people_save_them(read, content):
    assert [(each.document.id, each.document.text) for each in read("a.CSV", content)] == [
        ("1", "one, two"),
        ("2", "three"),
    ]


def test_one_column_may_hold_commas_and_tsv_may_hold_quotes(read):
    assert texts(read("a.csv", "text\none, two\nthree\n")) == ["one, two", "three"]
    assert texts(read("a.tsv", 'id\ttext\n1\t"Hi," she said\n2\tok\n')) == ['"Hi," she said', "ok"]


def test_repeated_lines_stay_apart_under_ids_that_do_not_change(read):
    first, second = read("a.txt", "same\n\nsame\n"), read("b.txt.gz", gzip.compress(b"other\r\nsame\r\nsame"))
    assert len({each.document.id for each in first}) == 2
    assert first == second[1:]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "ok"}\n\n{"text": "secret"', "a.jsonl, line 3: not one JSON value"),
        (
            "a.jsonl",
            '{"text": "secret", "spans": [{"start": 2, "end": 9, "label": "X"}]}',
            "line 1: span 2-9 ends after",
        ),
        ("a.jsonl", '{"text": "secret", "spans": [{"start": 2, "label": "X"}]}', "line 1: spans.0.end: field required"),
        ("a.jsonl", '{"text": "secret", "relations": [{"head": 0, "tail": 1, "label": "r"}]}', "two different spans"),
        ("a.jsonl", '{"text": "\\ud800"}', "line 1"),
        ("a.jsonl", "[" * 5000, "nested 200 levels"),
        ("a.jsonl", '["secret"]', "must be an object"),
        ("a.jsonl.gz", b"\x1f\x8bsecret", "Cannot read a.jsonl.gz"),
        ("a.txt", "x" * 1_000_001, "the limit is 1,000,000"),
        ("a.txt", b"secret\0\0", "not a text file"),
        ("a.csv", "a,b\nsecret,2\n", "no column is headed 'text'"),
        ("a.csv", "body,comment\nsecret,2\n", "could be in 'body' or 'comment'"),
        ("a.csv", 'id,text\n1,ok\n2,"secret\n3,ok\n', "line 3: a quoted cell is not closed"),
        ("a.csv", "id,text\n1,ok\n2,secret, too\n3,ok\n", "line 3: 3 cells under a header of 2"),
        ("a.pdf", "secret", "Cannot tell the format"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_errors_name_the_place_and_never_the_text(read, name, content, message):
    with pytest.raises(InputError, match=message) as raised:
        read(name, content)
    assert "secret" not in str(raised.value)
