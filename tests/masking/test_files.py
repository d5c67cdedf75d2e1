import csv
import gzip
import io
import json
import os
import re
from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import AWKWARD, fusen, read_jsonl, write_jsonl

from fusen import FusenError
from fusen.masking import Masker, MaskSettings, mask_file, unmask_file

KEY = "a key for tests"
KINDS = ("EMAIL", "PHONE", "CARD", "ID", "BIRTH_DATE")
MAIL = "ada@example.org"


@pytest.fixture
def masked(tmp_path):
    """Masks a file of that name and content, and gives the copy's path."""

    def mask(name, content, language="en", method="tag", **options):
        path, output = tmp_path / name, tmp_path / f"masked-{name}"
        if isinstance(content, list):
            write_jsonl(path, content)
        elif content is not None:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        mask_file(Masker(MaskSettings(language, method, KINDS), KEY), path, output, **options)
        return output

    return mask


def restored(path):
    unmask_file(path, output := path.with_name(f"restored-{path.name}"), key=KEY)
    return output


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932"])
def test_text_keeps_its_encoding_and_lines_and_is_one_document(masked, encoding):
    text = "会員番号: AB-99231\r\n\r\n  電話は090-1234-5678です。\r\nAB-99231の件"
    output = masked("a.txt", text.encode(encoding), "ja")
    assert output.read_bytes() == "会員番号: [ID]\r\n\r\n  電話は[電話番号]です。\r\n[ID]の件".encode(encoding)


def test_every_string_key_and_number_of_a_record_is_masked(masked):
    record = {
        "id": "2024-01-0007",
        "text": "Member ID: QX-77123",
        "meta": {"seen": [{"note": "again QX-77123"}], MAIL: 1, "bo@example.org": 2, "n": None, "ok": True},
        "phone": {"home": 2125550123},
        "card": 4242424242424242,
        "raw": '{"to": "ada\\u0040example.org"}',
        "price": 1200,
        "score": 0.4242424242424242,
    }
    assert read_jsonl(masked("a.jsonl", [record])) == [
        record
        | {
            "text": "Member ID: [ID]",
            "meta": {"seen": [{"note": "again [ID]"}], "[EMAIL_1]": 1, "[EMAIL_2]": 2, "n": None, "ok": True},
            "phone": {"home": "[PHONE]"},
            "card": "[CARD]",
            "raw": '{"to": "[EMAIL]"}',
        }
    ]


def test_ids_that_are_personal_stay_distinct(masked):
    records = [{"id": id, "text": "Member ID: QX-77123"} for id in (MAIL, "bo@example.org", MAIL, "QX-77123", 7)]
    assert [each["id"] for each in read_jsonl(masked("a.jsonl", records))] == [
        "[EMAIL_1]",
        "[EMAIL_2]",
        "[EMAIL_1]",
        "[ID_1]",
        7,
    ]


def test_offsets_and_quotes_follow_the_text(masked):
    text = f"🎉 {MAIL} likes tea"
    records = [
        {
            "text": text,
            "spans": [{"start": 2, "end": 5, "label": "X", "text": "ada"}, {"start": 24, "end": 27, "label": "Y"}],
        },
        {"text": text, "label": [[24, 27, "Y"]], "tokens": ["🎉", "ada", "@", "example.org", "likes", "tea"]},
        {"annotations": [{"result": [{"value": {"start": 2, "end": 5, "text": "ada"}}]}], "data": {"text": text}},
        {"tokens": ["call", "212", "-", "555", "-", "0123"], "segments": [{"start": 5, "end": 9}]},
    ]
    spans, doccano, studio, tokens = read_jsonl(masked("a.jsonl", records))
    assert spans["text"] == "🎉 [EMAIL] likes tea"
    assert spans["spans"] == [
        {"start": 2, "end": 9, "label": "X", "text": "[EMAIL]"},
        {"start": 16, "end": 19, "label": "Y"},
    ]
    assert (doccano["label"], doccano["tokens"]) == ([[16, 19, "Y"]], ["🎉", *["[EMAIL]"] * 3, "likes", "tea"])
    assert studio["annotations"][0]["result"][0]["value"] == {"start": 2, "end": 9, "text": "[EMAIL]"}
    assert tokens == {"tokens": ["call", *["[PHONE]"] * 5], "segments": [{"start": 5, "end": 9}]}


def test_a_repeated_key_hides_nothing(masked):
    line = f'{{"a": "{MAIL}", "a": {json.dumps(f"""{{"b": "{MAIL}", "b": 1}}""")}}}'
    assert MAIL not in masked("a.jsonl", line).read_text()


def test_gzip_and_arrays_stay_what_they_are(masked):
    assert read_jsonl(masked("a.jsonl", [[MAIL, 1], []])) == [["[EMAIL]", 1], []]
    packed = masked("a.jsonl.gz", gzip.compress(json.dumps({"text": MAIL}).encode()))
    assert json.loads(gzip.decompress(packed.read_bytes())) == {"text": "[EMAIL]"}
    assert json.loads(masked("a.json", json.dumps([{"a": MAIL}, MAIL], indent=2)).read_text()) == [
        {"a": "[EMAIL]"},
        "[EMAIL]",
    ]


@pytest.mark.parametrize("separator", ",;\t")
def test_a_table_keeps_its_title_blank_rows_and_cells(masked, separator):
    def table(*rows):
        csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
        return text.getvalue().encode()

    header = ["id", "会員番号", "tel", "memo", "qty"]
    original = table(
        [f"{MAIL} の一覧"],
        [],
        header,
        ["007", "4411", "9012345678", '4411\r\nは "NA"', "-5"],
        ["8", "", "", f"={MAIL}", "3"],
    )
    assert masked("a.csv", original, "ja").read_bytes() == table(
        ["[メールアドレス] の一覧"],
        [],
        header,
        ["007", "[ID]", "[電話番号]", '[ID]\r\nは "NA"', "-5"],
        ["8", "", "", "'=[メールアドレス]", "3"],
    )


def test_a_form_has_its_labels_on_the_left(masked):
    form = "Member ID,4411\nColour,red\nDate of birth,19800102\nPhone,5550123\n"
    assert (
        masked("a.csv", form).read_text() == "Member ID,[ID]\nColour,red\nDate of birth,[BIRTH_DATE]\nPhone,[PHONE]\n"
    )


def test_headings_on_a_second_line_or_further_down_tell_kinds_too(masked):
    table = (
        "no,contact,,sum\n,phone,member id,\n1,5550123,4411,70\n\nmember id,qty,phone,sum\n4412,5550124,5550125,80\n"
    )
    assert masked("a.csv", table).read_text() == re.sub("441.", "[ID]", re.sub("555012[35]", "[PHONE]", table))


def test_keys_and_headings_are_not_taken_for_names_unless_they_are(tmp_path):
    record = {"lang": "en", "page": 3, "user_id": None, "text": "I am Will Page.", "Margaret Thompson": 1}
    write_jsonl(tmp_path / "a.jsonl", [record])
    mask_file(Masker(MaskSettings("en")), tmp_path / "a.jsonl", tmp_path / "b.jsonl")
    assert list(read_jsonl(tmp_path / "b.jsonl")[0]) == ["lang", "page", "user_id", "text", "[PERSON_1]"]


def test_one_map_can_serve_several_files(masked, tmp_path):
    first, _ = (
        masked(name, f"{name}@example.org", method="reversible", map=tmp_path / "map") for name in ("a.txt", "b.txt")
    )
    assert unmask_file(first, tmp_path / "out.txt", map=tmp_path / "map", key=KEY).restored == 1


def test_narrowing_refuses_a_name_that_is_not_there(masked, tmp_path):
    record = {"text": MAIL, "meta": {"to": MAIL, "from": MAIL}}
    assert read_jsonl(masked("a.jsonl", [record], only=["Meta"], skip=["meta.from"])) == [
        {"text": MAIL, "meta": {"to": "[EMAIL]", "from": MAIL}}
    ]
    with pytest.raises(FusenError, match="'txt'"):
        masked("b.jsonl", [record], only=["txt"])
    assert not (tmp_path / "masked-b.jsonl").exists()


def test_the_report_gives_offsets_and_kinds_and_no_value(masked, tmp_path):
    masked("a.jsonl", [{"text": "none"}, {MAIL: ["to bo@example.org"]}], report=tmp_path / "report.jsonl")
    assert [
        (each["record"], each["field"], each["start"], each["end"], each["label"])
        for each in read_jsonl(tmp_path / "report.jsonl")
    ] == [
        (2, [], 0, 15, "EMAIL"),
        (2, ["[EMAIL_1]", 0], 3, 17, "EMAIL"),
    ]
    assert "example" not in (tmp_path / "report.jsonl").read_text()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", f'{{"a": 1}}\n{{"to": {MAIL}}}'),
        ("a.csv", f'a,b\n1,"{MAIL}'),
        ("a.xlsx", MAIL),
        ("a.parquet", MAIL),
        ("a.doc", MAIL),
    ],
)
def test_a_failure_quotes_nothing_and_leaves_nothing(masked, tmp_path, name, content):
    with pytest.raises(FusenError) as raised:
        masked(name, content, method="reversible", report=tmp_path / "report.jsonl")
    assert "example" not in str(raised.value)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_the_input_is_never_overwritten(tmp_path):
    (path := tmp_path / "a.txt").write_text(MAIL)
    (tmp_path / "soft.txt").symlink_to(path)
    (tmp_path / "hard.txt").hardlink_to(path)
    masker, free = Masker(MaskSettings("en", "reversible", KINDS), KEY), tmp_path / "free.txt"
    for same in (path, tmp_path / "soft.txt", tmp_path / "hard.txt", tmp_path / "new" / ".." / "a.txt"):
        for output, options in ((same, {}), (free, {"report": same}), (free, {"map": same})):
            with pytest.raises(FusenError, match="overwrite"):
                mask_file(masker, path, output, **options)
    assert path.read_text() == MAIL


CELLS = st.lists(AWKWARD | st.sampled_from([MAIL, "+1 212 555 0123", "[EMAIL]"]), max_size=3).map(" ".join)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=3))
def test_unmasking_gives_the_original_back(masked, monkeypatch, rows):
    monkeypatch.setattr("os.urandom", bytes)  # one salt, so that the key is stretched once
    csv.writer(table := io.StringIO()).writerows([("a", "b"), *[("1", "2")] * 5, *rows])
    records = [{"text": first, second: [4242424242424242]} for first, second in rows]
    for name, content in (("a.csv", table.getvalue()), ("a.txt", "\n".join(map("".join, rows)))):
        assert restored(masked(name, content, method="reversible")).read_bytes() == content.encode()
    assert read_jsonl(restored(masked("a.jsonl", records, method="reversible"))) == records


def test_the_map_is_encrypted_and_opens_only_with_its_key(masked, tmp_path):
    output, other = masked("a.txt", MAIL, method="reversible"), masked("b.txt", "bo@example.org", method="reversible")
    assert b"example" not in (tmp_path / "masked-a.txt.map").read_bytes()
    with pytest.raises(FusenError, match="does not open"):
        unmask_file(output, tmp_path / "out.txt", key="another key")
    with pytest.raises(FusenError, match="another file"):
        unmask_file(other, tmp_path / "out.txt", key=KEY, map=tmp_path / "masked-a.txt.map")
    assert not (tmp_path / "out.txt").exists()


def test_parquet_keeps_its_types_unless_a_value_has_to_go_in(masked, tmp_path):
    pa, pq = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    columns = {
        "text": [MAIL, None],
        "phone": [2125550123, None],
        "birthday": [date(1980, 1, 2), None],
        "qty": pa.array([1, 2], pa.int8()),
        "to": pa.array([MAIL, "x"]).dictionary_encode(),
        "meta": [{"cc": [MAIL], MAIL: 1.5}, None],
        "seen": pa.array([[(MAIL, 1)], []], pa.map_(pa.string(), pa.int32())),
        "blob": [MAIL.encode(), b"\xff" + MAIL.encode()],
    }
    original = pa.table(columns, metadata={"owner": MAIL})
    pq.write_table(original, tmp_path / "a.parquet")
    copy = pq.read_table(output := masked("a.parquet", None))
    assert b"example" not in output.read_bytes()
    assert copy.drop_columns("meta").schema.types == original.drop_columns("meta").schema.types
    assert list(copy.to_pylist()[0].values()) == [
        *("[EMAIL]", None, None, 1, "[EMAIL]"),
        *({"cc": ["[EMAIL]"], "[EMAIL_1]": 1.5}, [("[EMAIL_1]", 1)], b"[EMAIL]"),
    ]
    assert pq.read_table(masked("a.parquet", None, method="pseudonym"))["phone"].to_pylist() == ["[PHONE_1]", None]


def test_without_its_model_masking_refuses_and_writes_nothing(tmp_path):
    (tmp_path / "a.txt").write_text("I am Margaret Thompson.")
    offline = os.environ | {
        "HF_HUB_OFFLINE": "1",
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "FUSEN_CACHE": str(tmp_path / "cache"),
    }
    done = fusen("mask", "a.txt", "-o", "b.txt", "--lang", "en", cwd=tmp_path, env=offline)
    assert (done.returncode, done.stderr.count("\n"), (tmp_path / "b.txt").exists()) == (1, 1, False)
    assert "cannot be found" in done.stderr


def test_mask_and_unmask_at_the_command_line(tmp_path):
    (tmp_path / "a.txt").write_text(f"Bluebird: {MAIL}")
    (tmp_path / "key").write_text(f"{KEY}\n")
    (tmp_path / "deny.txt").write_text("Bluebird\n")
    options = ["--lang", "en", "--kinds", "email", "--method", "reversible", "--key-file", "key", "--json"]
    done = fusen("mask", "a.txt", "-o", "b.txt", *options, "--deny", "deny.txt", cwd=tmp_path)
    assert json.loads(done.stdout)["kinds"] == {"EMAIL": 1, "OTHER": 1}
    assert fusen("unmask", "b.txt", "-o", "c.txt", "--key-file", "key", cwd=tmp_path).stdout == "Restored 2 values.\n"
    assert (tmp_path / "c.txt").read_text() == f"Bluebird: {MAIL}"
    assert (
        "missing.txt" in fusen("mask", "a.txt", "-o", "d.txt", *options, "--deny", "missing.txt", cwd=tmp_path).stderr
    )
