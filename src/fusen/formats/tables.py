"""The rows of a delimited file as people save it: any usual separator, blank rows, a title above the header."""

import csv
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any
from unicodedata import normalize

from fusen.core import InputError, limits
from fusen.formats.lines import file_name, read_lines
from fusen.formats.options import ReadOptions

Row = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""

_SAMPLE_LINES = 1000
_TITLE_ROWS = 20
_DIALECTS: list[dict[str, Any]] = [
    *({"delimiter": separator} for separator in ",\t;|"),
    {"delimiter": "\t", "quoting": csv.QUOTE_NONE},
]


def heading(cell: str) -> str:
    return normalize("NFKC", cell).strip().casefold()


@dataclass(frozen=True, slots=True)
class Table:
    """`header` is the first row that has one of the headings asked for, or None; `rows` are those below it."""

    name: str
    header: list[str] | None
    rows: Iterator[Row]


def _rows(lines: Iterable[str], dialect: dict[str, Any], name: str) -> Iterator[Row]:
    csv.field_size_limit(limits.LINE_CHARACTERS)
    reader = csv.reader(lines, strict=True, **dialect)
    start = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}, line {start}: a quoted cell is not closed properly ({error}).") from None


def _header_position(rows: list[Row], headings: Collection[str]) -> int | None:
    found = [at for at, (_, cells) in enumerate(rows[:_TITLE_ROWS]) if any(heading(c) in headings for c in cells)]
    # A title such as "Text" fills one cell; the header below it is wider.
    return max(found, key=lambda at: min(2, sum(bool(cell.strip()) for cell in rows[at][1])), default=None)


def _fit(sample: list[str], dialect: dict[str, Any], headings: Collection[str]) -> tuple[bool, float, bool]:
    """How well a dialect reads a sample: whether it finds the header, and how many lines give even rows."""
    rows: list[Row] = []
    with suppress(InputError):
        for row in _rows(sample, dialect, ""):
            rows.append(row)
    header = _header_position(rows, headings)
    widths = Counter(len(cells) for _, cells in rows[header or 0 :])
    if not widths:
        return False, 0, False
    width = widths.most_common(1)[0][0] if header is None else len(rows[header][1])
    # Without a header to confirm it, one column is what every wrong separator gives.
    even = widths[width] / widths.total() * (1 if width > 1 or header is not None else 0.6)
    return header is not None, round(even * min(1, 2 * rows[-1][0] / len(sample)), 1), width > 1


def read_table(path: Path, options: ReadOptions, headings: Collection[str]) -> Table:
    name = file_name(path, options)
    lines = read_lines(path, options)
    sample = list(islice(lines, _SAMPLE_LINES))
    if sample and sample[0].rstrip("\r\n")[:-1] == "sep=":  # Excel's hint, which the scoring does not need
        sample[0] = "\n"
    dialect = max(_DIALECTS, key=lambda dialect: _fit(sample, dialect, headings))
    rows = _rows(chain(sample, lines), dialect, name)
    top = list(islice(rows, _TITLE_ROWS))
    header = _header_position(top, headings)
    if header is None:
        return Table(name, None, chain(top, rows))
    return Table(name, top[header][1], chain(top[header + 1 :], rows))
