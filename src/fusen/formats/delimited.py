"""Documents in CSV and TSV: a text column, and optionally the native format's other keys as columns."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import IO, Any

from pydantic_core import from_json, to_json

from fusen.core import InputError, Record
from fusen.formats.options import ReadOptions
from fusen.formats.records import RecordBuilder, record_to_json
from fusen.formats.tables import Table, heading, read_table

TEXT_HEADINGS = {"text", "content", "body", "sentence", "message", "comment", "review", "document"}
TEXT_HEADINGS |= {"本文", "テキスト", "内容", "文", "文章", "文本", "正文", "句子"}
COLUMNS = ["id", "text", "spans", "relations", "label", "against", "meta", "worker", "weak", "gold", "decision"]
_JSON_COLUMNS = ("spans", "relations", "against")
# A spreadsheet runs such a cell as a formula unless an apostrophe comes first.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")


def _text_position(table: Table, options: ReadOptions) -> int:
    if table.header is None:
        wanted = repr(options.text_column) if options.text_column else "'text'"
        raise InputError(
            f"{table.name}: no column is headed {wanted}. Name the one that holds the text with --text-column, "
            "or add a header row."
        )
    names = [heading(cell) for cell in table.header]
    wanted_names = [heading(options.text_column or "text")]
    found = [at for at, name in enumerate(names) if name in wanted_names]
    found = found or [at for at, name in enumerate(names) if name in TEXT_HEADINGS]
    if len(found) > 1:
        choices = " or ".join(repr(table.header[at]) for at in found)
        raise InputError(f"{table.name}: the text could be in {choices}. Choose one with --text-column.")
    return found[0]


def _keys(header: list[str], text_position: int) -> list[str]:
    """A distinct key for each column."""
    keys: list[str] = []
    for position, cell in enumerate(header):
        key = heading(cell) if heading(cell) in COLUMNS else cell.strip()
        if position == text_position:
            key = "text"
        elif not key or key == "text" or key in keys:
            key = f"{key or 'column'} {position + 1}"
        keys.append(key)
    return keys


def _decode(cells: dict[str, str], place: str) -> dict[str, Any]:
    data: dict[str, Any] = {key: cell for key, cell in cells.items() if cell.strip() or key == "text"}
    for key in data.keys() & _JSON_COLUMNS:
        try:
            data[key] = from_json(data[key])
        except ValueError:
            raise InputError(f"{place}: the {key} column must hold JSON, as `fusen export` writes it.") from None
    for key, opening in (("label", "["), ("meta", "{")):
        if data.get(key, "").startswith(opening):
            with suppress(ValueError):
                data[key] = from_json(data[key])
    return data | {"meta": {"meta": data["meta"]}} if isinstance(data.get("meta"), str) else data


def read(path: Path, options: ReadOptions) -> Iterator[Record]:
    table = read_table(path, options, [heading(options.text_column)] if options.text_column else TEXT_HEADINGS)
    keys = _keys(table.header or [], _text_position(table, options))
    escaped = table.header == COLUMNS
    build = RecordBuilder()
    for line, cells in table.rows:
        place = f"{table.name}, line {line}"
        if any(cell.strip() for cell in cells[len(keys) :]):
            raise InputError(
                f"{place}: {len(cells)} cells under a header of {len(keys)}. Put quotes around a text that "
                "holds the separator."
            )
        if len(cells) <= keys.index("text"):
            raise InputError(f"{place}: the row ends before the text column. Remove it, or fill it in.")
        if escaped:
            cells = [cell.removeprefix("'") if _FORMULA.match(cell) else cell for cell in cells]
        if cells != table.header:  # files joined end to end repeat it
            yield build(_decode(dict(zip_longest(keys, cells[: len(keys)], fillvalue="")), place), place)


def _cell(value: object) -> str:
    cell = "" if value is None else value if isinstance(value, str) else to_json(value).decode()
    return f"'{cell}" if _FORMULA.match(cell) else cell


def write(records: Iterable[Record], file: IO[bytes], separator: str = ",") -> None:
    # Excel reads UTF-8 only after a byte-order mark.
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    writer = csv.writer(text, delimiter=separator)
    writer.writerow(COLUMNS)
    for record in records:
        data = record_to_json(record)
        if isinstance(label := data.get("label"), str) and label.startswith("["):
            data["label"] = [label]
        writer.writerow([_cell(data.get(column)) for column in COLUMNS])
    text.detach()
