"""spaCy's DocBin. It is one compressed block, so all of it is in memory at once."""

import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from fusen.core import Record, Span, are_apart, limits
from fusen.formats.json_values import dumped
from fusen.formats.lines import file_name, stem
from fusen.formats.losses import Losses
from fusen.formats.options import ReadOptions, WriteOptions
from fusen.formats.packing import check_unpacked, open_bytes, undamaged, writing
from fusen.formats.records import OURS, RecordBuilder, record_to_json
from fusen.formats.tagging import flattened, tokens_with_spaces

_GROUP = "sc"  # the one that spaCy's span categoriser trains on


def _packed(path: Path, name: str) -> bytes:
    check_unpacked(path.stat().st_size, path, name, limits.IN_MEMORY_BYTES)
    with open_bytes(path, name) as file:
        packed = file.read(limits.IN_MEMORY_BYTES)
    unpacker, size = zlib.decompressobj(), 0
    for start in range(0, len(packed), 2**16):
        size += len(unpacker.decompress(packed[start : start + 2**16]))
        check_unpacked(size, path, name, limits.IN_MEMORY_BYTES)
    return packed


def _labels(doc: Any, name: str, losses: Losses) -> dict[str, Any]:
    data: dict[str, Any] = {}
    if doc.has_annotation("ENT_IOB") or len(doc.spans):
        spans = {
            (span.start_char, span.end_char, span.label_ or group): span.kb_id_
            for group, members in (*doc.spans.items(), ("", doc.ents))
            for span in members
        }
        data["spans"] = [
            {"start": start, "end": end, "label": label, "meta": {"kb_id": link} if link else None}
            for (start, end, label), link in spans.items()
            if start < end
        ]
        losses["zero_length"] += len(spans) - len(data["spans"])
        if not (len(doc.spans) or doc.has_annotation("ENT_IOB", require_complete=True)):
            data |= {"weak": True, "worker": name}  # tokens marked as missing are not "outside"
    if doc.cats:
        data["label"] = [label for label, score in doc.cats.items() if score >= 0.5]
    losses["token_columns"] += len(doc) * any(map(doc.has_annotation, ("TAG", "POS", "DEP", "LEMMA")))
    losses["user_data"] += len(doc.user_data)
    return data


def _objects(path: Path, options: ReadOptions, losses: Losses) -> Iterator[dict[str, Any]]:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    name = file_name(path, options)
    with undamaged(name):
        for doc in DocBin().from_bytes(_packed(path, name)).get_docs(Vocab()):
            ours = from_json(doc.user_data.pop(OURS, "{}"))
            labels = {} if options.text_only else _labels(doc, options.voter or stem(name), losses)
            # Ours keep the details, and the order that relations count in, unless the spans were edited since.
            if _places(ours) != _places(labels):
                losses["loose_relations"] += len(ours.pop("relations", ()))
                ours.pop("spans", None)
            if set(_classes(ours)) != set(_classes(labels)):
                ours.pop("label", None)
            yield {**labels, **ours, "text": doc.text}


def _places(data: dict[str, Any]) -> set[tuple[int, int, str]]:
    return {(span["start"], span["end"], span["label"]) for span in data.get("spans", ())}


def _classes(data: dict[str, Any]) -> list[str]:
    return [label] if isinstance(label := data.get("label", []), str) else list(label)


def read(path: Path, options: ReadOptions, losses: Losses) -> Iterator[Record]:
    build, name = RecordBuilder(), file_name(path, options)
    for number, data in enumerate(_objects(path, options, losses), 1):
        yield build(data, f"{name}, document {number}")


def _doc(record: Record, vocab: Any, classes: list[str], grouped: bool, options: WriteOptions) -> Any:
    """Spans that do not overlap are in `ents`, and if `grouped` all are in a span group. The rest is in `user_data`."""
    from spacy.tokens import Doc

    text, annotation = record.document.text, record.annotation
    tokens = tokens_with_spaces(text, annotation.spans or (), options.language)
    spaces = [end < start for end, start in zip(tokens.ends, [*tokens.starts[1:], len(text)], strict=False)]
    doc = Doc(vocab, words=tokens.words, spaces=spaces)
    if annotation.spans is not None:
        made: dict[Span, Any] = {span: doc.char_span(span.start, span.end, span.label) for span in annotation.spans}
        if grouped:
            doc.spans[_GROUP] = list(made.values())
        doc.set_ents([made[span] for span in flattened(annotation.spans)], default="outside")
    if annotation.classes is not None:
        doc.cats = dict.fromkeys(classes, 0.0) | dict.fromkeys(annotation.classes, 1.0)
    doc.user_data[OURS] = dumped(
        {key: value for key, value in record_to_json(record).items() if key != "text"}
    ).decode()
    return doc


def write(records: Iterable[Record], path: Path, options: WriteOptions, losses: Losses) -> None:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    documents, vocab = DocBin(attrs=["ENT_IOB", "ENT_TYPE"], store_user_data=True), Vocab()
    classes = [label.name for label in options.labels if label.kind == "class"]
    fitted = [losses.fitted(record) for record in records]
    # Storing a span group takes spaCy twice as long as all the rest.
    grouped = not all(are_apart(sorted(record.annotation.spans or ())) for record in fitted)
    for record in fitted:
        documents.add(_doc(record, vocab, classes, grouped, options))
    with writing(path) as file:
        file.write(documents.to_bytes())
