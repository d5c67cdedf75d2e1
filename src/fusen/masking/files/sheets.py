"""One worksheet, row by row. Only what is listed here gets into the copy."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import chain, islice
from typing import IO, Any
from xml.etree.ElementTree import Element, SubElement

from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter
from openpyxl.utils.datetime import from_excel, to_excel
from openpyxl.xml.constants import REL_NS, SHEET_MAIN_NS

from fusen.masking.fields import Field, Part, Rewriter
from fusen.masking.files.formulas import Formula
from fusen.masking.files.grids import TOP_ROWS, Grid
from fusen.masking.files.workbook_xml import (
    NAMESPACE,
    bare,
    children,
    escaped,
    name_of,
    serialised,
    string_of,
    unescaped,
)
from fusen.masking.trees import Tree

_LAYOUT = {"dimension", "sheetViews", "sheetFormatPr", "cols", "mergeCells", "printOptions", "pageMargins"}
_LEFT_OUT = {
    "hyperlinks": "links",
    "headerFooter": "page headers and footers",
    "drawing": "pictures and charts",
    "picture": "pictures and charts",
    "oleObjects": "embedded objects",
    "dataValidations": "validation rules",
    "conditionalFormatting": "conditional formats",
    "autoFilter": "filters",
    "tableParts": "table definitions",
}
_FORMULA, _VALUE, _INLINE = (NAMESPACE + name for name in ("f", "v", "is"))


@dataclass(frozen=True, slots=True)
class Book:
    """What the sheets of a workbook share."""

    strings: Sequence[str]
    date_styles: Collection[int]
    epoch: datetime

    def value(self, cell: Element) -> Any:
        """A text, number or date; or None for a blank, a truth value or an error, which say nothing of anyone."""
        kind, raw = cell.get("t", "n"), cell.findtext(_VALUE)
        if kind == "inlineStr":
            return "".join(map(string_of, cell.iterfind(_INLINE)))
        if not raw or kind in ("b", "e"):
            return None
        if kind != "n":
            return (
                self.strings[int(raw)]
                if kind == "s"
                else datetime.fromisoformat(raw)
                if kind == "d"
                else unescaped(raw)
            )
        number = int(raw) if raw.isdigit() else float(raw)
        if number >= 1 and int(cell.get("s", 0)) in self.date_styles:
            with suppress(OverflowError, ValueError):
                return from_excel(number, self.epoch)
        return number


@dataclass(slots=True)
class Row:
    number: int
    element: Element
    cells: dict[int, Element]
    values: dict[int, Any]


def read_sheet(source: IO[bytes], book: Book) -> Iterator[Row | Element]:
    """The rows, and the sheet's other elements, in their order. Rows and cells may leave out their numbers."""
    number = 0
    for element in children(source, "sheetData"):
        if name_of(element) != "row":
            yield element
            continue
        number, column, cells = int(element.get("r", number + 1)), 0, {}
        for cell in element.iterfind(f"{NAMESPACE}c"):
            column = coordinate_to_tuple(place)[1] if (place := cell.get("r")) else column + 1
            cells[column] = cell
        values = {column: value for column, cell in cells.items() if (value := book.value(cell)) is not None}
        yield Row(number, element, cells, values)


@dataclass(slots=True)
class _Piece(Part):
    item: Row | Element
    tree: Tree | None = None
    # By column: the formula, its text, and its constants.
    formulas: dict[int, tuple[Formula, Field, list[Field]]] = field(default_factory=dict)


class SheetCopy:
    """`title` is the sheet's name, and `kept_titles` are those that formulas can still refer to.

    `comments`, by row and column, are rewritten with their rows.
    """

    def __init__(
        self, book: Book, title: Field, kept_titles: Collection[str], comments: Mapping[tuple[int, int], Field]
    ) -> None:
        self._book, self._title, self._kept_titles = book, title, kept_titles
        self._comments: dict[int, list[Field]] = {}
        for (row, _), comment in comments.items():
            self._comments.setdefault(row, []).append(comment)
        self._shared: dict[str | None, Formula] = {}

    def write(self, source: IO[bytes], target: IO[bytes], rewrite: Rewriter) -> None:
        has_comments, in_rows = bool(self._comments), False
        target.write(f'<worksheet xmlns="{SHEET_MAIN_NS}" xmlns:r="{REL_NS}">'.encode())
        for piece in rewrite(self._pieces(source)):
            if isinstance(piece.item, Row):
                target.write(b"<sheetData>" * (not in_rows) + serialised(self._row(piece, piece.item)))
                in_rows = True
            elif (name := name_of(piece.item)) == "sheetData":
                target.write(b"</sheetData>" if in_rows else b"<sheetData/>")
            elif name in _LAYOUT:
                # The copy opens at its first sheet, and typing there must not go to another that was selected.
                target.write(serialised(bare(piece.item)).replace(b' tabSelected="1"', b""))
            elif name in _LEFT_OUT and (len(piece.item) or piece.item.attrib):
                rewrite.left_out.add(_LEFT_OUT[name])
        target.write(b'<legacyDrawing r:id="anysvml"/>' * has_comments + b"</worksheet>")  # as openpyxl names it

    def _pieces(self, source: IO[bytes]) -> Iterator[_Piece]:
        items = read_sheet(source, self._book)
        top = list(islice(items, TOP_ROWS))
        grid = Grid([item.values for item in top if isinstance(item, Row)], (self._title,))
        for item in chain(top, items):
            if not isinstance(item, Row):
                yield _Piece([], {}, item)
                continue
            tree = grid.row(item.number, item.values, {"row": item.number})
            piece = _Piece([*tree.fields, *self._comments.pop(item.number, ())], tree.place, item, tree)
            for column, cell in item.cells.items():
                if text := cell.findtext(_FORMULA):
                    formula, path = Formula.read(text, self._kept_titles), (self._title, column)
                    constants = [Field(each, path) for each in formula.constants]
                    # With no result to stand in for it, a formula that cannot stay is kept as masked text.
                    whole = Field("" if column in item.values else f"={text}", path)
                    piece.formulas[column] = formula, whole, constants
                    piece.fields += [whole, *constants]
            yield piece
        for row, comments in self._comments.items():
            yield _Piece(comments, {"row": row}, Element("comments"))

    def _row(self, piece: _Piece, row: Row) -> Element:
        assert piece.tree
        values = piece.tree.rewritten()
        copy = Element("row", {key: value for key, value in row.element.items() if not key.startswith("{")})
        copy.set("r", str(row.number))
        for column, cell in row.cells.items():
            new = SubElement(copy, "c", r=f"{get_column_letter(column)}{row.number}", s=str(int(cell.get("s", 0))))
            value = values.get(column)
            edited = value is not row.values.get(column)
            if (element := cell.find(_FORMULA)) is not None:
                if formula := self._staying(element, piece, column, edited):
                    SubElement(new, "f", bare(element).attrib).text = element.text
                    # Excel calculates again what is not stored.
                    if value in formula.constants or (formula.computes and isinstance(value, int | float)):
                        _put_stored(new, cell)
                    continue
                if value is None and column in piece.formulas:
                    value = piece.formulas[column][1].rewritten
            if isinstance(value, str):
                new.set("t", "inlineStr")
                SubElement(SubElement(new, "is"), "t", {"xml:space": "preserve"}).text = escaped(value)
            elif edited:
                SubElement(new, "v").text = str(to_excel(value, self._book.epoch) if isinstance(value, date) else value)
            else:
                _put_stored(new, cell)
        return copy

    def _staying(self, element: Element, piece: _Piece, column: int, edited: bool) -> Formula | None:
        """A cell's formula, if it can stay. One that shares the formula of an earlier cell stays only if that did."""
        if edited:
            return None
        if column not in piece.formulas:
            return self._shared.get(element.get("si"))
        formula, _, constants = piece.formulas[column]
        if not formula.portable or any(each.edits for each in constants):
            return None
        if element.get("t") == "shared":
            self._shared[element.get("si")] = formula
        return formula


def _put_stored(new: Element, cell: Element) -> None:
    if (raw := cell.findtext(_VALUE)) and (kind := cell.get("t", "n")) != "s":
        new.set("t", kind)
        SubElement(new, "v").text = raw
