"""Documents in CSV, TSV and xlsx: a text column, and optionally the native format's other keys as columns."""

import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, zip_longest
from pathlib import Path

from fusen.core import InputError, Record
from fusen.formats.columns import TEXT_HEADINGS, text_column
from fusen.formats.json_values import dumped
from fusen.formats.losses import Losses
from fusen.formats.objects import records_from_objects
from fusen.formats.options import ReadOptions, WriteOptions
from fusen.formats.packing import writing
from fusen.formats.records import OURS, record_to_json
from fusen.formats.sheets import write_sheet
from fusen.formats.tables import Table, below_title, escaped, heading, read_table, unescaped

COLUMNS = ["id", "text", "spans", "relations", "label", "against", "meta", "worker", "weak", "gold", "decision"]
DOCCANO_COLUMNS = ["id", "text", "label", OURS]


def keys_of(header: list[str]) -> list[str]:
    """A distinct key for each column."""
    keys: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        key = heading(cell) if heading(cell) in COLUMNS else cell.strip()
        keys[key if key and key not in keys else f"{key or 'column'} {position}"] = None
    return [*keys, *(f"column {position + 1}" for position in range(len(keys), len(header)))]


def document_table(path: Path, options: ReadOptions) -> tuple[Table, bool]:
    """The table, and whether a known heading confirms its header. If none does, that is its first full row."""
    table = read_table(path, options, [heading(options.text_column)] if options.text_column else TEXT_HEADINGS)
    if table.header is not None:
        return table, True
    rows = below_title(table.rows)
    return replace(table, header=next((cells for _, cells in rows), None), rows=rows), False


def read_cells(path: Path, options: ReadOptions, losses: Losses) -> tuple[str, Iterator[tuple[dict[str, str], str]]]:
    """The key of the text column, and each row's cells by key with its place."""
    table, headed = document_table(path, options)
    if table.header is None:
        raise InputError(f"{table.name} is empty.")
    losses["sheets"] += table.other_sheets
    keys, first = keys_of(table.header), list(islice(table.rows, 1))
    sample = dict(zip_longest(keys, first[0][1][: len(keys)] if first else (), fillvalue=""))
    text = text_column(sample, options, table.name, headed)
    return text, _cells(replace(table, rows=chain(first, table.rows)), keys, keys.index(text))


def _cells(table: Table, keys: list[str], text_position: int) -> Iterator[tuple[dict[str, str], str]]:
    is_escaped = table.header in (COLUMNS, DOCCANO_COLUMNS) and table.sheet is None
    for line, cells in table.rows:
        place = table.place(line)
        if any(cell.strip() for cell in cells[len(keys) :]):
            raise InputError(
                f"{place}: {len(cells)} cells under a header of {len(keys)}. Put quotes around a text that "
                "holds the separator."
            )
        if len(cells) <= text_position:
            raise InputError(f"{place}: the row ends before the text column. Remove it, or fill it in.")
        if is_escaped:
            cells = list(map(unescaped, cells))
        if cells != table.header:  # files joined end to end repeat it
            yield dict(zip_longest(keys, cells[: len(keys)], fillvalue="")), place


def read(path: Path, options: ReadOptions, losses: Losses) -> Iterator[Record]:
    text, rows = read_cells(path, options, losses)
    filled = (
        ({key: cell if cell.strip() or key == text else None for key, cell in cells.items()}, place)
        for cells, place in rows
    )
    return records_from_objects(filled, options.name or path.name, replace(options, text_column=text), losses)


def _rows(records: Iterable[Record]) -> Iterator[list[str]]:
    yield COLUMNS
    for record in records:
        data = record_to_json(record)
        if isinstance(label := data.get("label"), str) and label.startswith("["):
            data["label"] = [label]
        values = (data.get(column, "") for column in COLUMNS)
        yield [value if isinstance(value, str) else dumped(value).decode() for value in values]


def write_rows(rows: Iterable[list[str]], path: Path, separator: str = ",") -> None:
    with writing(path) as file:
        text = io.TextIOWrapper(file, "utf-8-sig", newline="")  # Excel reads UTF-8 only after a byte-order mark
        csv.writer(text, delimiter=separator).writerows(list(map(escaped, row)) for row in rows)
        text.detach()


def write_csv(records: Iterable[Record], path: Path, options: WriteOptions, losses: Losses) -> None:
    write_rows(_rows(records), path)


def write_tsv(records: Iterable[Record], path: Path, options: WriteOptions, losses: Losses) -> None:
    write_rows(_rows(records), path, "\t")


def write_xlsx(records: Iterable[Record], path: Path, options: WriteOptions, losses: Losses) -> None:
    with writing(path) as file:
        write_sheet(_rows(records), file)
