"""What is written comes back, and what does not is counted."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import AWKWARD

from fusen import Annotation, Document, Label, Record, Relation, Span
from fusen.formats import FORMATS, Losses, ReadOptions, WriteOptions, detect_format, read_records, write_records
from fusen.formats.options import TAG_SCHEMES

LABELS = [Label("名前"), Label("ORG"), Label("r", "relation"), *(Label(name, "class") for name in ("-1", "[x]", "a"))]
TEXTS = st.tuples(AWKWARD, st.sampled_from(["", "_x000D_", "\x07", "\r", "#", "\\n"]), AWKWARD).map("".join)


@st.composite
def annotations(draw, text):
    edges = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    span = st.builds(lambda pair, label: Span(*pair, label), edges, st.sampled_from(["名前", "ORG"]))
    spans = tuple(draw(st.lists(span, max_size=3, unique=True))) if text else ()
    relations = draw(st.sampled_from([None, (), (Relation(1, 0, "r"),)][: 2 + (len(spans) > 1)]))
    classes = draw(st.sampled_from([None, (), ("-1",), ("[x]",), ("a", "-1")]))
    return draw(st.sampled_from([Annotation(spans, relations, classes), Annotation(classes=classes)]))


@st.composite
def records(draw):
    made = []
    for id in draw(st.lists(st.sampled_from(["007", "=1", "'=1", "文書", "a.b"]), min_size=1, max_size=3, unique=True)):
        text, meta = draw(TEXTS), draw(st.sampled_from([{}, {"n": 1, "text": "x", "deep": {"a": [None]}}]))
        annotation = draw(annotations(text))
        voter = draw(st.sampled_from([(), ("w",), ("rule", True), (None, False, True), ("w", False, False, True)]))
        made.append(Record(Document(id, text, meta), annotation, *voter * annotation.judged))
    return made


@pytest.fixture(scope="module")
def again(tmp_path_factory):
    def again(written, name, format=None, **options):
        path, lost = tmp_path_factory.mktemp("round") / name, Losses()
        if not FORMATS[format or "jsonl"].installed:
            pytest.skip(f"needs the extra for {format}")
        writing = WriteOptions(labels=LABELS, **options)
        write_records(written, path, format, writing, lost)
        return list(read_records(path, ReadOptions(writing.language), Losses())), +lost, detect_format(path)

    return again


@pytest.mark.parametrize(
    ("name", "format"),
    [
        *((f"a.{format}", format) for format in ("jsonl", "json", "csv", "tsv", "xlsx", "parquet", "spacy")),
        ("a.jsonl.gz", "jsonl"),
        ("a.json", "label-studio"),
        ("a.jsonl", "prodigy"),
    ],
)
@given(written=records(), language=st.sampled_from(["en", "ja", "zh"]))
def test_everything_comes_back(again, name, format, written, language):
    found, lost, detected = again(written, name, format, language=language)
    assert (found, detected) == (written, format)
    assert lost.keys() <= ({"workers"} if format == "label-studio" else set())


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.zip"])
@given(written=records(), offsets=st.sampled_from([None, "code-points"]))
def test_doccano(again, name, written, offsets):
    found, lost, _ = again(written, name, "doccano", offsets=offsets)
    assert sorted(found, key=lambda each: each.document.id) == sorted(written, key=lambda each: each.document.id)
    assert not lost


@given(written=records())
def test_doccano_csv(again, written):
    written = [replace(each, annotation=Annotation(classes=each.annotation.classes or None)) for each in written]
    assert again(written, "a.csv", "doccano") == (written, Losses(), "doccano")


@pytest.mark.parametrize("name", ["collection", "a.zip"])
@given(written=records())
def test_brat(again, name, written):
    written = [replace(each, worker=None) for each in written]
    found, lost, _ = again(written, name, "brat")
    by_id = {each.document.id: each for each in found}
    assert lost["classes"] == sum(bool(each.annotation.classes) for each in written)
    for record in written:
        back = by_id[record.document.id]
        assert back.document.text == record.document.text
        if not (lost["trimmed"] or lost["spans"]):
            assert (back.annotation.spans or ()) == (record.annotation.spans or ())
            assert back.annotation.links() == record.annotation.links()


def squeezed_spans(record):
    """Spans with offsets that count no white space."""

    def offset(at):
        return len("".join(record.document.text[:at].split()))

    return {(offset(span.start), offset(span.end), span.label) for span in record.annotation.spans}


@pytest.mark.parametrize(("name", "format"), [("a.conll", "conll"), ("a.jsonl", "huggingface")])
@given(written=records(), scheme=st.sampled_from(TAG_SCHEMES), language=st.sampled_from(["en", "ja", "zh"]))
def test_tagged_tokens(again, name, format, written, scheme, language):
    written = [each for each in written if each.document.text.strip()]
    found, lost, _ = again(written, name, format, scheme=scheme, language=language)
    judged = [each for each in written if each.annotation.spans is not None]
    assert lost["unjudged"] == len(written) - len(judged)
    missing = 0
    for back, record in zip(found, judged, strict=True):
        assert "".join(back.document.text.split()) == "".join(record.document.text.split())
        assert squeezed_spans(back) <= squeezed_spans(record)
        missing += len(record.annotation.spans) - len(back.annotation.spans)
        if format == "huggingface":
            assert (back.document, back.annotation.classes) == (record.document, record.annotation.classes)
    assert missing == lost["overlapping"] + lost["spans"]


@pytest.mark.parametrize("format", ["jsonl", "csv", "xlsx", "parquet", "spacy"])
def test_scores_metadata_and_votes_against_come_back(again, format):
    spans = (Span(0, 3, "ORG", 0.5, ("terms",), {"a": [1]}), Span(4, 6, "名前"))
    annotation = Annotation(spans, (Relation(0, 1, "r", 0.25, {"b": 2}),), None, Annotation(classes=("a",)))
    [found], lost, _ = again([Record(Document("a", "Ada Bo"), annotation, "rule", True)], f"a.{format}", format)
    assert (repr(found.annotation), lost) == (repr(annotation), Losses())


@pytest.mark.parametrize("format", [name for name, format in FORMATS.items() if format.write and format.read])
def test_no_records(again, format):
    assert again([], f"a{FORMATS[format].extensions[0]}", format)[0] == []
