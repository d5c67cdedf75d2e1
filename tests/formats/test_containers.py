"""Workbooks, folders, archives and JSON in other shapes; their limits; and damaged files."""

import datetime
import gzip
import io
import json
import random
from contextlib import suppress
from dataclasses import replace

import openpyxl
import pytest
from support import spans_only

from fusen import Document, FusenError, Record
from fusen.core import InputError
from fusen.formats import (
    FORMATS,
    AmbiguityError,
    Description,
    Losses,
    ReadOptions,
    describe,
    identities,
    read_labels,
    read_records,
    write_records,
)
from fusen.rules.files import read_pairs, read_words
from fusen.sources.term_files import read_terms


def workbook(**sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def test_a_colleagues_workbook(read, losses):
    rows = [
        [],
        [None, "Survey"],
        [],
        [None, "ID", "本文", "Day"],
        [None, 7, 2.5, datetime.date(2020, 1, 2)],
        [],
        [None, "008", "NA"],
    ]
    records = read("upload", workbook(notes=[["Read me"]], answers=rows))
    assert [each.document for each in records] == [Document("7", "2.5", {"Day": "2020-01-02"}), Document("008", "NA")]
    assert (records[1].place, losses["sheets"]) == ("upload, row 7", 1)


def test_several_likely_sheets_or_columns_are_asked_about(read, save):
    content = workbook(May=[["text"], ["a"]], June=[["body", "内容"], ["b", "c"]])
    with pytest.raises(AmbiguityError, match="--sheet") as sheets:
        read("a.xlsx", content)
    with pytest.raises(AmbiguityError, match="--text-column") as columns:
        read("a.xlsx", content, sheet="june")
    assert [each.value for each in sheets.value.choices] == ["May", "June"]
    assert [(each.value, each.sample) for each in columns.value.choices] == [("body", "b"), ("内容", "c")]
    assert describe(save("a.xlsx", content), ReadOptions(sheet="June")) == Description("xlsx", None, ["body", "内容"])
    assert read("a.xlsx", content, sheet="June", text_column="内容")[0].document.meta == {"body": "b"}


def test_workbook_cells_are_text_and_never_cut_short(tmp_path):
    write_records([Record(Document("007", "=1+1"))], tmp_path / "a.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active[2][:2]
    assert [(cell.value, cell.data_type) for cell in cells] == [("007", "s"), ("=1+1", "s")]
    with pytest.raises(InputError, match="32,767"):
        write_records([Record(Document("a", "x" * 40_000))], tmp_path / "b.xlsx")
    assert [each.name for each in tmp_path.iterdir()] == ["a.xlsx"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "id\tText\r\n1\tOne, too\r\n".encode("utf-16")),
        ("a.dat", "id;review_text\n1;One, too\n"),
        ("a.csv", 'id, text\n1, "One, too"\n'),
        ("a.jsonl", [{"id": 1, "本文": "One, too"}]),
        ("a.jsonl", '{\n  "id": 1,\n  "text": "One, too"\n}\n'),
        ("upload", gzip.compress(b'\xef\xbb\xbf[{"id": 1, "text": "One, too"}]', mtime=0)),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_content_tells_the_format(read, name, content):
    options = {"format": "CSV"} if name == "a.dat" else {}
    assert [each.document for each in read(name, content, **options)] == [Document("1", "One, too")]


def test_an_array_on_one_line_is_read_in_pieces(read):
    texts = [f'{n} 東京 "🎉" \\' * (n % 700) for n in range(0, 2000, 7)]
    content = json.dumps([{"text": text, "n": 1.25e-5, "ok": True} for text in texts], ensure_ascii=False)
    assert [each.document.text for each in read("a.json", content)] == texts
    with pytest.raises(InputError, match="record 286: this is not valid JSON"):
        read("a.json", content[:-9])


@pytest.mark.parametrize("name", ["notes", "notes.zip"])
def test_a_folder_of_text_files(read, losses, name):
    files = {"b/二.txt": "二\r\n行目".encode("cp932"), "a.txt": "One\n\nTwo", "x.png": b"\0", ".hidden.txt": "no"}
    assert [each.document for each in read(name, files, language="ja")] == [
        Document("a", "One\n\nTwo"),
        Document("b/二", "二\r\n行目", {"folder": "b"}),
    ]
    assert +losses == Losses(files=1)


def test_a_zip_from_japanese_windows(read, save):
    packed = save("a.zip", {"ABCD.txt": "本文"}).read_bytes().replace(b"ABCD", "議事".encode("cp932"))
    assert read("a.zip", packed, language="ja")[0].document.id == "議事"


def test_members_stay_inside_the_folder_that_they_are_unpacked_in(read, tmp_path):
    assert len(read("up/a.zip", {"../../out.txt": "a", "b.txt": "b"}, name="a.zip")) == 2
    assert [each.name for each in tmp_path.rglob("*")] == ["up", "a.zip"]


def test_limits(read, monkeypatch):
    monkeypatch.setattr("fusen.core.limits.FREELY_PACKED_BYTES", 2**20)
    monkeypatch.setattr("fusen.core.limits.ARCHIVE_MEMBERS", 30)
    book, far = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1048576"] = "text"
    book.save(far)
    for name, content, message in [
        ("a.zip", {"a.txt": "a" * 2**22}, "500 times its size"),
        ("a.txt.gz", gzip.compress(b"a" * 2**22, mtime=0), "500 times its size"),
        ("a.zip", {f"{n}.txt": "a" for n in range(31)}, "more than 30 files"),
        ("a.xlsx", far.getvalue(), "reaches to XFD1048576"),
        ("a.json", '[{"text": "a", "meta": ' + "[" * 300 + "]" * 300 + "}]", "nested 200 levels"),
        ("a", {"a.txt": "a" * 1_000_001}, "1,000,000 characters"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "Save it as xlsx"),
    ]:
        with pytest.raises(InputError, match=message):
            read(name, content)


def test_ids_do_not_change_when_the_counts_move_to_disk(read, monkeypatch):
    content = "".join(f"{n % 7}\n" for n in range(30))
    in_memory = read("a.txt", content)
    monkeypatch.setattr(identities, "_IN_MEMORY", 3)
    assert read("a.txt", content) == in_memory
    assert len({each.document.id for each in in_memory}) == 30


def test_a_missing_extra_is_named(read, tmp_path, monkeypatch):
    monkeypatch.setattr("fusen.core.extras.find_spec", lambda name: None)
    with pytest.raises(FusenError, match=r"the parquet extra"):
        read("a.parquet", b"PAR1")
    with pytest.raises(FusenError, match=r"the spacy extra"):
        write_records([], tmp_path / "a.spacy")


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("a.xlsx", lambda rows: workbook(a=rows)),
        ("a.txt", lambda rows: "".join("\t".join(row) + "\r\n" for row in rows).encode("utf-16")),
        ("a.csv", lambda rows: "".join(";".join(row) + "\n" for row in rows).encode("cp932")),
    ],
)
def test_dictionaries_pairs_and_word_lists_are_ordinary_files_too(save, name, saved):
    options, title = ReadOptions("ja"), [["一覧表"], []]
    terms = read_terms(save(name, saved([*title, ["ラベル", "用語"], ["loc", "東京"]])), options, ["LOC"], None)
    assert [(each.text, each.label) for each in terms] == [("東京", "LOC")]
    for header in ([], [["Head", "Tail"]]):
        rows = [*title, *header, ["太郎", "花子"], ["Ada", "Bo"]]
        assert read_pairs(save(name, saved(rows)), options) == [("太郎", "花子"), ("Ada", "Bo")]
    assert read_words(save(name, saved([["太郎"], [], ["Ada"]])), options) == ["太郎", "Ada"]


def damaged(content, rng):
    at = rng.randrange(len(content))
    pieces = [b"", b"null", b"[]", b"{}", b"-1", b'""', b"\n", b"\t", b"9" * 30, rng.randbytes(1)]
    return content[:at] + rng.choice(pieces) + content[at + rng.choice([0, 1, 1, 4, 10**6]) :]


@pytest.mark.parametrize("format", [name for name, each in FORMATS.items() if each.write and each.installed])
def test_damaged_files_give_records_or_a_message(tmp_path, format):
    path, rng = tmp_path / f"a{FORMATS[format].extensions[0]}", random.Random(0)
    write_records([replace(each, worker="w") for each in spans_only("en", slice(2))], path, format)
    content, outcomes = path.read_bytes(), 0
    for _ in range(80):
        path.write_bytes(damaged(content, rng))
        with suppress(FusenError):
            outcomes += len(list(read_records(path, losses=Losses()))) + len(read_labels(path)) >= 0
    assert outcomes < 80
