"""Excel workbooks, as rows of text."""

import datetime
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

from fusen.core import InputError, limits
from fusen.formats.options import ReadOptions
from fusen.formats.packing import ZIP_MARK, open_archive, readable, undamaged

CELL_CHARACTERS = 32_767
_ROWS = 1_048_576
_REFERENCE = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]*)(\d+)["'](?![^<>]{0,200}/>)""")  # but for empty cells
# XML cannot hold these, or would turn them into something else or nothing; Excel writes them as _x000D_.
_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})|\A\s(?=\s*+\Z)")


def is_workbook(path: Path, name: str) -> bool:
    with readable(name), path.open("rb") as file:
        if file.read(4) != ZIP_MARK + b"\3\4":
            return False
    with open_archive(path, name) as archive:
        return "xl/workbook.xml" in archive.namelist()


def _check_extent(archive: ZipFile, name: str) -> None:
    """The library fills in the whole rectangle, so one cell in a far corner would take all the memory."""
    for member in archive.infolist():
        columns, rows = {b""}, 0
        with archive.open(member) as file:
            tail = b""
            while block := file.read(2**22):
                found = _REFERENCE.findall(tail + block)
                columns.update(letters for letters, _ in found)
                rows = max([rows, *(int(digits[:12]) for digits in {digits for _, digits in found})])
                tail = block[-256:]
        widest = max(columns, key=lambda letters: (len(letters), letters.upper())).upper()[:8]
        width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(widest)))
        if max(width, 1) * rows > limits.SHEET_CELLS:
            raise InputError(
                f"{name}: a sheet reaches to {widest.decode()}{rows}, which is more than {limits.SHEET_CELLS:,} "
                "cells. Delete the stray cells, or save it as CSV."
            )


def _text(cell: object) -> str:
    """A cell as it would be typed."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e21 else f"{cell:.15g}"
    return cell.isoformat(" ") if isinstance(cell, datetime.datetime) else str(cell)


def _rows(book: Any, sheet: str, name: str) -> Iterator[tuple[int, list[str]]]:
    with undamaged(name):
        content = book.get_sheet_by_name(sheet, load_merged_cells=False)
        for number, row in enumerate(content.iter_rows() if content.height else (), 1):
            cells = list(map(_text, row))
            if any(cell.strip() for cell in cells):
                yield number, cells


def read_sheets(path: Path, name: str, options: ReadOptions) -> dict[str, Iterator[tuple[int, list[str]]]]:
    """The rows that are not blank, with their numbers: of the sheet asked for, or else of each visible one."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with undamaged(name):
        with open_archive(path, name, limit=limits.IN_MEMORY_BYTES) as archive:
            _check_extent(archive, name)
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    if options.sheet:
        chosen = [each.name for each in sheets if each.name.casefold() == options.sheet.casefold()]
        if not chosen:
            raise InputError(f"{name} has no sheet {options.sheet!r}, only {', '.join(each.name for each in sheets)}.")
    else:
        chosen = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    return {sheet: _rows(book, sheet, name) for sheet in chosen}


def write_sheet(rows: Iterable[Sequence[str]], file: IO[bytes]) -> None:
    """Every cell is text, so none runs as a formula or loses its zeros."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("documents")

    def cell(text: str, number: int) -> object:
        escaped = _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
        if len(escaped.encode("utf-16-le")) > 2 * CELL_CHARACTERS:
            raise InputError(f"Row {number} needs a cell of more than Excel's {CELL_CHARACTERS:,} characters. Use CSV.")
        made = WriteOnlyCell(sheet, escaped)
        made.data_type, made.number_format = "s", "@"
        return made

    try:
        for number, row in enumerate(rows, 1):
            if number > _ROWS:
                raise InputError(f"A sheet holds {_ROWS:,} rows at most. Use CSV.")
            sheet.append([cell(text, number) if text else None for text in row])
    finally:
        book.save(file)  # which also removes the library's temporary file
