"""Parquet. A number or a date cannot hold a tag, so it becomes null; for other replacements its column becomes text."""

import json
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from fusen.core import InputError
from fusen.core.batches import batches
from fusen.formats import ReadOptions
from fusen.formats.lines import file_name
from fusen.masking.fields import Field, Part, Rewriter
from fusen.masking.trees import Tree, distinct

_ROWS_READ = 1000
_GROUP_CHARACTERS = 4_000_000
Names = tuple[str, ...]
"""A column's name, followed by those of the members that lead into it."""


def _is_list(type_: Any) -> bool:
    return isinstance(type_, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def _is_text(type_: Any) -> bool:
    return bool(type_ in (pa.string(), pa.large_string(), pa.string_view()))


def _is_bytes(type_: Any) -> bool:
    return bool(type_ in (pa.binary(), pa.large_binary(), pa.binary_view()))


def _plain(value: Any, type_: Any, rewrite: Rewriter) -> Any:
    """A value in the shapes of JSON."""
    if value is None:
        return None
    if pa.types.is_struct(type_):
        return {member.name: _plain(value[member.name], member.type, rewrite) for member in type_}
    if pa.types.is_map(type_):
        entries = [
            (_plain(key, type_.key_type, rewrite), _plain(item, type_.item_type, rewrite)) for key, item in value
        ]
        return dict(entries) if _is_text(type_.key_type) else list(map(list, entries))
    if _is_list(type_):
        return [_plain(item, type_.value_type, rewrite) for item in value]
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            rewrite.left_out.add("binary values")
            return None
    return value


def _fitted(value: Any, type_: Any) -> Any:
    if value is None:
        return None
    if pa.types.is_struct(type_):
        return {member.name: _fitted(each, member.type) for member, each in zip(type_, value.values(), strict=True)}
    if pa.types.is_map(type_):
        entries = value.items() if isinstance(value, dict) else value
        fitted = [(_fitted(key, type_.key_type), _fitted(item, type_.item_type)) for key, item in entries]
        return [entry for entry in fitted if entry[0] is not None]
    if _is_list(type_):
        return [_fitted(item, type_.value_type) for item in value]
    if isinstance(type_, pa.JsonType):
        return value
    if pa.types.is_dictionary(type_):
        return _fitted(value, type_.value_type)
    if _is_text(type_) or _is_bytes(type_):
        return str(value)
    if pa.types.is_fixed_size_binary(type_):
        return value if len(value.encode()) == type_.byte_width else None
    return None if isinstance(value, str) else value


def _retyped(type_: Any, names: Names, as_text: Collection[Names], renamed: dict[Names, Field]) -> Any:
    """The type with its members' masked names, and with no metadata."""
    if pa.types.is_struct(type_):
        new_names = distinct(renamed[*names, member.name].rewritten for member in type_)
        members = zip(new_names, type_, strict=True)
        return pa.struct([(new, _retyped(each.type, (*names, each.name), as_text, renamed)) for new, each in members])
    if pa.types.is_map(type_):
        inside = {each[: len(names)] for each in as_text}  # its keys are data, and not part of the type
        return pa.map_(type_.key_type, _retyped(type_.item_type, names, {*as_text, *inside}, renamed))
    if _is_list(type_):
        item = _retyped(type_.value_type, names, as_text, renamed)
        return type_ if item == type_.value_type else pa.list_(item)
    if pa.types.is_dictionary(type_) and names not in as_text:
        return type_
    return pa.string() if names in as_text else type_


def _names_in(type_: Any, names: Names = ()) -> Iterator[Names]:
    if pa.types.is_struct(type_):
        for member in type_:
            yield (*names, member.name)
            yield from _names_in(member.type, (*names, member.name))
    elif pa.types.is_map(type_) or _is_list(type_):
        yield from _names_in(type_.item_type if pa.types.is_map(type_) else type_.value_type, names)


def _rows(source: Any, rewrite: Rewriter) -> Iterator[Tree]:
    row_type = pa.struct(source.schema_arrow)
    rows = (row for batch in source.iter_batches(_ROWS_READ, use_threads=False) for row in batch.to_pylist())
    return (Tree.of(_plain(row, row_type, rewrite), {"row": number}) for number, row in enumerate(rows, 1))


def _schema(source: Any, rewrite: Rewriter) -> Any:
    row_type = pa.struct(source.schema_arrow)
    not_text = (Part([each for each in row.fields if each.stored != "text"], {}) for row in _rows(source, rewrite))
    as_text = {tuple(field.keys) for field in rewrite.would_edit(not_text)}
    names = {names: Field(names[-1], role="key") for names in _names_in(row_type)}
    list(rewrite([Part(list(names.values()), {})]))
    schema = pa.schema(_retyped(row_type, (), as_text, names))
    # Of the metadata, pandas needs to know which column is the index.
    if (notes := (source.schema_arrow.metadata or {}).get(b"pandas")) and schema.types == source.schema_arrow.types:
        kept = {key: value for key, value in json.loads(notes).items() if key in ("index_columns", "columns")}
        return (
            schema.with_metadata({"pandas": json.dumps(kept)}) if schema.names == source.schema_arrow.names else schema
        )
    return schema


def rewrite_parquet(path: Path, options: ReadOptions, file: IO[bytes], rewrite: Rewriter) -> None:
    try:
        with pq.ParquetFile(path, pre_buffer=False, buffer_size=2**20) as source:
            schema = _schema(source, rewrite)
            row_type = pa.struct(schema)
            with pq.ParquetWriter(file, schema) as writer:
                rows = rewrite(_rows(source, rewrite))
                sized = ((row.rewritten(), sum(len(field.text) + 50 for field in row.fields)) for row in rows)
                for group in batches(sized, _GROUP_CHARACTERS, lambda each: each[1] + 50):
                    writer.write_table(pa.Table.from_pylist([_fitted(row, row_type) for row, _ in group], schema))
    except (pa.ArrowException, ValueError, OverflowError):  # their messages quote values
        raise InputError(
            f"{file_name(path, options)} is not a Parquet file, or has a type that cannot be masked."
        ) from None
