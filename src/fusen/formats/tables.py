"""The rows of a table as people save it: a workbook or any usual separator, blank rows, a title above the header."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any
from unicodedata import normalize

from fusen.core import InputError, limits
from fusen.formats.lines import file_name, read_lines
from fusen.formats.options import AmbiguityError, Choice, ReadOptions
from fusen.formats.sheets import is_workbook, read_sheets

Row = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""

SAMPLE_LINES = 1000
TITLE_ROWS = 20
_DIALECTS: list[dict[str, Any]] = [
    *({"delimiter": separator} for separator in ",\t;|"),
    {"delimiter": "\t", "quoting": csv.QUOTE_NONE},
    *({"delimiter": separator, "skipinitialspace": True} for separator in ",;"),
]
# A spreadsheet runs such a cell as a formula unless an apostrophe comes first.
_FORMULA = re.compile(r"'*+(?:[\t\r]|\s*+[=+\-@＝＋－＠])")


def heading(cell: str) -> str:
    return normalize("NFKC", cell).strip().casefold()


def escaped(cell: str) -> str:
    """A cell that a spreadsheet shows as text."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unescaped(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


@dataclass(frozen=True, slots=True)
class Table:
    """`header` is the first row that has one of the headings asked for, or None; `rows` are those below it.

    Of a workbook, `sheet` is the one that was read, and `other_sheets` counts those that hold something else.
    """

    name: str
    header: list[str] | None
    rows: Iterator[Row]
    sheet: str | None = None
    other_sheets: int = 0

    def place(self, line: int) -> str:
        return f"{self.name}, {'line' if self.sheet is None else 'row'} {line}"


def delimited_rows(lines: Iterable[str], dialect: dict[str, Any], name: str, keep_blank: bool = False) -> Iterator[Row]:
    csv.field_size_limit(limits.LINE_CHARACTERS)
    reader = csv.reader(lines, strict=True, **dialect)
    start = 1
    try:
        for cells in reader:
            if keep_blank or any(cell.strip() for cell in cells):
                yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}, line {start}: a quoted cell is not closed properly ({error}).") from None


def _filled(row: Row) -> list[int]:
    return [at for at, cell in enumerate(row[1]) if cell.strip()]


def header_position(rows: Sequence[Row]) -> int | None:
    """The first of a table's top rows that is as wide as the table, which a title is not."""
    filled = {at: cells for at, row in enumerate(rows) if (cells := _filled(row))}
    if not filled:
        return None
    widths = Counter(cells[-1] for cells in filled.values())
    last = max(widths, key=lambda width: (widths[width] > 1 or len(filled) < 4, width > 0, widths[width], width))
    most = max(map(len, filled.values()))
    return next((at for at, cells in filled.items() if cells[-1] >= last and 2 * len(cells) >= most), min(filled))


def below_title(rows: Iterator[Row]) -> Iterator[Row]:
    top = list(islice(rows, TITLE_ROWS))
    return chain(top[header_position(top) :], rows)


def _headed(rows: Sequence[Row], headings: Collection[str]) -> int | None:
    found = [at for at, (_, cells) in enumerate(rows[:TITLE_ROWS]) if any(heading(c) in headings for c in cells)]
    # A title such as "Text" fills one cell; the header below it is wider.
    return max(found, key=lambda at: min(2, len(_filled(rows[at]))), default=None)


def _fit(sample: list[str], dialect: dict[str, Any], headings: Collection[str]) -> tuple[bool, float, bool, bool]:
    """How well a dialect reads a sample: whether it finds the header, and how many lines give even rows."""
    rows: list[Row] = []
    with suppress(InputError):
        for row in delimited_rows(sample, dialect, ""):
            rows.append(row)
    header = _headed(rows, headings)
    widths = Counter(len(cells) for _, cells in rows[header or 0 :])
    if not widths:
        return False, 0, False, False
    width = widths.most_common(1)[0][0] if header is None else len(rows[header][1])
    # Without a header to confirm it, one column is what every wrong separator gives.
    even = widths[width] / widths.total() * (1 if width > 1 or header is not None else 0.6)
    spaces = [cell.startswith(" ") for _, cells in rows[header or 0 :] for cell in cells[1:] if cell]
    is_padded = sum(spaces) > 0.8 * len(spaces)  # then the space belongs to the separator
    return header is not None, round(even * min(1, 2 * rows[-1][0] / len(sample)), 1), width > 1, not is_padded


def dialect_of(sample: list[str], headings: Collection[str] = ()) -> dict[str, Any]:
    """The arguments for the csv module that read a file's first lines best."""
    return max(_DIALECTS, key=lambda dialect: _fit(sample, dialect, headings))


def _table(name: str, rows: Iterator[Row], headings: Collection[str]) -> Table:
    top = list(islice(rows, TITLE_ROWS))
    header = _headed(top, headings)
    if header is None:
        return Table(name, None, chain(top, rows))
    return Table(name, top[header][1], chain(top[header + 1 :], rows))


def _sheet(path: Path, name: str, options: ReadOptions, headings: Collection[str]) -> Table:
    """The only sheet that has one of the headings, or else the only one that holds anything."""
    tables = {}
    for sheet, rows in read_sheets(path, name, options).items():
        if first := next(rows, None):
            tables[sheet] = _table(name, chain([first], rows), headings)
    likely = [sheet for sheet, table in tables.items() if table.header] or list(tables)
    if len(likely) > 1:
        raise AmbiguityError(
            f"{name} has several sheets: {', '.join(likely)}. Choose one with --sheet.",
            "sheet",
            [Choice(sheet, ", ".join(tables[sheet].header or ())) for sheet in likely],
        )
    if not likely:
        return Table(name, None, iter(()), "")
    return replace(tables[likely[0]], sheet=likely[0], other_sheets=len(tables) - 1)


def read_table(path: Path, options: ReadOptions, headings: Collection[str]) -> Table:
    name = file_name(path, options)
    if is_workbook(path, name):
        return _sheet(path, name, options, headings)
    lines = read_lines(path, options)
    sample = list(islice(lines, SAMPLE_LINES))
    if sample and sample[0].rstrip("\r\n")[:-1] == "sep=":  # Excel's hint, which the scoring does not need
        sample[0] = "\n"
    return _table(name, delimited_rows(chain(sample, lines), dialect_of(sample, headings), name), headings)
