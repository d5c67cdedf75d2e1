"""The rows of a table, each cell under its heading."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from fusen.formats.columns import TEXT_HEADINGS
from fusen.formats.tables import TITLE_ROWS, header_position, heading
from fusen.masking.fields import NO_HEADING, Field, Path
from fusen.masking.finding import announced_kind
from fusen.masking.trees import Tree

TOP_ROWS = 2 * TITLE_ROWS
_LONGEST_LABEL = 30
Cells = Mapping[int, Any]
"""By the column's number, from 1."""


def _kind_of(label: object) -> str | None:
    is_short = isinstance(label, str) and len(label) <= _LONGEST_LABEL and not label[:1].isdigit()
    return announced_kind(str(label)) if is_short else None


def _are_labels(cells: Collection[object]) -> bool:
    """Values may end like a label, as "Kansas City" does, but those of one column all in the same way."""
    kinds = list(filter(None, map(_kind_of, cells)))
    return len(set(kinds)) > 1 and 5 * len(kinds) >= 2 * len(cells)


def _labels_a_form(column: int, top: Sequence[Cells]) -> bool:
    rows = [row for row in top if row.get(column, "") != ""]
    # A label beside another is part of a header.
    cells = [None if _kind_of(row.get(column + 1)) else row[column] for row in rows]
    return _are_labels(cells) and 5 * sum(str(row[column])[:1].isdigit() for row in rows) <= len(rows)


def _are_words(fields: Collection[Field]) -> bool:
    return all(len(each.text) <= _LONGEST_LABEL and not each.text[:1].isdigit() for each in fields)


class Grid:
    """Takes a table's rows in order. Titles and headings are masked too, and so a wrong guess at them leaks nothing.

    The header names the columns. A form's labels to the left, a header's second line, and the header of another table
    further down only tell the kinds.
    """

    def __init__(self, top: Sequence[Cells], path: Path = ()) -> None:
        self._path, self._rows = path, 0
        self._header: dict[int, Field] = {}
        self._later_headings: dict[int, str] = {}
        self._last_filled = self._last_heading = 0
        filled = ([str(row.get(column, "")) for column in range(1, max(row, default=0) + 1)] for row in top)
        self._header_at = header_position(list(enumerate(filled)))
        self._label_columns = {column for column in set[int]().union(*top) if _labels_a_form(column, top)}

    def row(self, number: int, cells: Cells, place: Mapping[str, int]) -> Tree:
        """The tree's `rewritten` gives the cells again."""
        tree = Tree(cells, place)
        keys: dict[int, Field | int] = {column: self._header.get(column, column) for column in cells}
        later = tree.entries([(keys[column], cell) for column, cell in cells.items()], self._path, None, is_record=True)
        tree.rewritten = lambda: {column: each() for column, each in zip(cells, later, strict=True)}
        by_key = {field.path[-1]: field for field in tree.fields if len(field.path) == len(self._path) + 1}
        fields = {column: by_key[key] for column, key in keys.items() if key in by_key and by_key[key].text.strip()}
        for column in self._later_headings.keys() & fields.keys():
            fields[column].heading = self._later_headings[column]
        in_title = self._rows < (self._header_at or 0)
        if self._label_columns or in_title:
            self._read_as_form(fields, in_title)
        if self._rows == self._header_at:
            self._take_header(fields, number)
        elif self._header:
            self._look_for_headings(fields, number)
        self._rows += 1
        self._last_filled = number if len(fields) > 1 else self._last_filled
        return tree

    def _take_header(self, fields: dict[int, Field], number: int) -> None:
        self._header, self._last_heading = fields, number
        is_known = any(_kind_of(each.text) or heading(each.text) in {"id", *TEXT_HEADINGS} for each in fields.values())
        if is_known and _are_words(fields.values()) and not self._label_columns:
            for field in fields.values():
                field.role = "key"

    def _look_for_headings(self, fields: Mapping[int, Field], number: int) -> None:
        texts = {column: field.text for column, field in fields.items()}
        is_second_line, follows_a_gap = number == self._last_heading + 1, number > self._last_filled + 1
        repeats = texts == {column: field.text for column, field in self._header.items()}
        if repeats or (
            (is_second_line or follows_a_gap) and _are_words(fields.values()) and _are_labels(texts.values())
        ):
            self._later_headings |= {column: text for column, text in texts.items() if follows_a_gap or _kind_of(text)}
            for field in fields.values():
                field.heading = NO_HEADING

    def _read_as_form(self, fields: Mapping[int, Field], in_title: bool) -> None:
        label = None
        for column, field in fields.items():
            if (in_title and _kind_of(field.text)) or column in self._label_columns:
                label, field.heading = field.text if _kind_of(field.text) else None, NO_HEADING
                continue
            if label and not (column in self._header and announced_kind(self._header[column].text)):
                field.heading = label
            label = None
