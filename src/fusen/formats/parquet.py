"""Parquet: the native keys as typed columns, beside the `tokens` and `ner_tags` that `datasets` trains on."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic_core import from_json, to_jsonable_python

from fusen.core import InputError, Record
from fusen.core.batches import batches
from fusen.formats.json_values import Placed, dumped
from fusen.formats.lines import file_name
from fusen.formats.losses import Losses
from fusen.formats.objects import records_from_objects
from fusen.formats.options import ReadOptions, WriteOptions
from fusen.formats.packing import check_unpacked, undamaged, writing
from fusen.formats.records import record_to_json
from fusen.formats.tokenised import TAGS, TOKENS, tag_key, tag_names, tokens_and_tags

_GROUP_CHARACTERS = 2_000_000
_BATCH_BYTES = 2**21


def _class_names(metadata: dict[bytes, bytes] | None) -> dict[str, list[str]]:
    """What the numbers in each of `datasets`' ClassLabel columns stand for."""
    found = {}
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        for column, feature in from_json((metadata or {})[b"huggingface"])["info"]["features"].items():
            inner = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
            if "names" in inner:
                found[column] = list(map(str, inner["names"]))
    return found


def _is_plain(kind: Any) -> bool:
    """Whether JSON has such values."""
    from pyarrow import types

    if types.is_nested(kind):
        return not types.is_map(kind) and all(_is_plain(kind.field(at).type) for at in range(kind.num_fields))
    return any(test(kind) for test in (types.is_string, types.is_integer, types.is_floating, types.is_boolean))


def _unpacked_size(file: Any) -> int:
    return sum(file.metadata.row_group(at).total_byte_size for at in range(file.metadata.num_row_groups))


def _rows(file: Any, name: str, classes: dict[str, list[str]]) -> Iterator[Placed]:
    others, number = [field.name for field in file.schema_arrow if not _is_plain(field.type)], 0
    with undamaged(name):
        size = _unpacked_size(file) / max(1, file.metadata.num_rows)
        for batch in file.iter_batches(int(_BATCH_BYTES / (size + 2000)) + 1, use_threads=False):
            for row in batch.to_pylist():
                for key in others:
                    row[key] = to_jsonable_python(row[key], bytes_mode="base64", fallback=str)
                for key, names in classes.items():
                    row[key] = _named(row.get(key), names)
                for key in ("spans", "relations"):
                    if isinstance(row.get(key), list):
                        row[key] = list(map(_item, row[key]))
                yield row, f"{name}, row {(number := number + 1)}"


def _named(value: object, names: list[str]) -> object:
    if isinstance(value, list):
        return [_named(each, names) or "O" for each in value]
    return (names[value] if 0 <= value < len(names) else None) if isinstance(value, int) else value


def _item(item: object) -> object:
    if not isinstance(item, dict):
        return item
    given = {key: value for key, value in item.items() if value is not None or key == "label"}
    return given | {"meta": from_json(given["meta"])} if isinstance(given.get("meta"), str) else given


def open_file(path: Path, name: str) -> Any:
    from pyarrow.parquet import ParquetFile

    with undamaged(name):
        file = ParquetFile(path, buffer_size=2**20, pre_buffer=False)
        check_unpacked(_unpacked_size(file), path, name)
        file.schema_arrow  # noqa: B018 (it is parsed on first use)
    return file


def read(path: Path, options: ReadOptions, losses: Losses) -> Iterator[Record]:
    name = file_name(path, options)
    with open_file(path, name) as file:
        classes = _class_names(file.schema_arrow.metadata)
        if options.tags:
            classes.pop(tag_key(dict.fromkeys(file.schema_arrow.names), options) or "", None)
        yield from records_from_objects(_rows(file, name, classes), name, options, losses)


def _schema(options: WriteOptions, tags: list[str] | None) -> Any:
    """Metadata can have any shape, so it is held as JSON."""
    import pyarrow as pa

    text, flag, number = pa.string(), pa.bool_(), pa.int32()
    details = {"label": text, "score": pa.float64(), "meta": text}
    span = {"start": number, "end": number, **details, "sources": pa.list_(text), "checked": flag}
    columns = {"id": text, "text": text}
    if options.tokens:
        columns |= {TOKENS: pa.list_(text), TAGS: pa.list_(pa.int64() if tags else text)}
    columns |= {
        "spans": pa.list_(pa.struct(span)),
        "relations": pa.list_(pa.struct({"head": number, "tail": number, **details})),
        "label": pa.list_(text),
        "label_score": pa.float64(),
        **dict.fromkeys(("against", "meta", "worker"), text),
        **dict.fromkeys(("weak", "gold", "decision"), flag),
    }
    # Every version of `datasets` reads "Sequence"; only the newer ones know "List".
    features = {TAGS: {"feature": {"names": tags, "_type": "ClassLabel"}, "_type": "Sequence"}}
    return pa.schema(columns, {"huggingface": json.dumps({"info": {"features": features}})} if tags else None)


def _row(record: Record, options: WriteOptions, numbers: dict[str, int]) -> dict[str, Any]:
    row = record_to_json(record)
    row["label"] = record.annotation.classes
    if "against" in row:
        row["against"] = dumped(row["against"]).decode()
    for holder in (row, *row.get("spans", ()), *row.get("relations", ())):
        if "meta" in holder:
            holder["meta"] = dumped(holder["meta"]).decode()
    if options.tokens:
        row[TOKENS], tags = tokens_and_tags(record, options, Losses())  # `spans` keeps what tags cannot
        if numbers and (unknown := set(tags or ()) - numbers.keys()):
            raise InputError(f"{record.document.id}: the tag {min(unknown)} is of none of the project's labels.")
        row[TAGS] = [numbers[tag] for tag in tags] if tags and numbers else tags
    return row


def write(records: Iterable[Record], path: Path, options: WriteOptions, losses: Losses) -> None:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    tags = names if options.tokens and len(names := tag_names(options)) > 1 else None
    schema, numbers = _schema(options, tags), {tag: number for number, tag in enumerate(tags or ())}
    with writing(path) as file, ParquetWriter(file, schema, compression="zstd") as writer:
        for batch in batches(records, _GROUP_CHARACTERS, lambda record: 200 + len(record.document.text)):
            writer.write_table(pa.Table.from_pylist([_row(record, options, numbers) for record in batch], schema))
