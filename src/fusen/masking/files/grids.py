"""The rows of a table, each cell under its heading."""

from collections.abc import Mapping, Sequence
from typing import Any

from fusen.formats.tables import TITLE_ROWS, header_position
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


def _are_labels(cells: Sequence[object]) -> bool:
    kinds = list(filter(None, map(_kind_of, cells)))
    return len(set(kinds)) > 1 and 5 * len(kinds) >= 2 * len(cells)


class Grid:
    """Takes a table's rows in order. Titles and headings are masked like any other cell.

    A form has its labels to the left of their values. Its mark is a column whose cells announce different kinds.
    """

    def __init__(self, top: Sequence[Cells], path: Path = ()) -> None:
        self._path, self._rows = path, 0
        self._header: dict[int, Field] = {}
        filled = ([str(row.get(column, "")) for column in range(1, max(row, default=0) + 1)] for row in top)
        self._header_at = header_position(list(enumerate(filled)))
        self._label_columns = {
            column
            for column in set[int]().union(*top)
            if _are_labels([row[column] for row in top if row.get(column, "") != ""])
        }

    def row(self, cells: Cells, place: Mapping[str, int]) -> Tree:
        """The tree's `rewritten` gives the cells again."""
        tree = Tree(cells, place)
        keys: dict[int, Field | int] = {column: self._header.get(column, column) for column in cells}
        later = tree.entries([(keys[column], cell) for column, cell in cells.items()], self._path, None, is_record=True)
        tree.rewritten = lambda: {column: each() for column, each in zip(cells, later, strict=True)}
        if self._label_columns or not self._header:
            by_key = {field.path[-1]: field for field in tree.fields if len(field.path) == len(self._path) + 1}
            fields = {column: by_key[key] for column, key in keys.items() if key in by_key and by_key[key].text.strip()}
            self._read_labels(fields, in_title=self._rows < (self._header_at or 0))
            if self._rows == self._header_at:
                self._header = fields
        self._rows += 1
        return tree

    def _read_labels(self, fields: Mapping[int, Field], in_title: bool) -> None:
        label = None
        for column, field in fields.items():
            if (in_title or column in self._label_columns) and _kind_of(field.text):
                label, field.heading = field.text, NO_HEADING
                continue
            if column in self._label_columns:
                field.heading = NO_HEADING
            elif label and not (column in self._header and announced_kind(self._header[column].text)):
                field.heading = label
            label = None
