"""Excel workbooks. The copy is built anew from what has been checked, so nothing else can ride along."""

import io
import re
import warnings
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import IO
from xml.etree.ElementTree import Element, ParseError, fromstring
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from openpyxl import Workbook
from openpyxl.comments import Comment
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.reader.workbook import WorkbookParser
from openpyxl.styles.stylesheet import Stylesheet
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.writer.excel import ExcelWriter
from openpyxl.xml.constants import ARC_STYLE, SHEET_MAIN_NS

from fusen.core import InputError
from fusen.formats import ReadOptions
from fusen.formats.lines import file_name
from fusen.formats.packing import open_archive
from fusen.masking.fields import NO_HEADING, Field, Part, Rewriter
from fusen.masking.files.grids import TOP_ROWS, Grid
from fusen.masking.files.sheets import Book, Row, SheetCopy, read_sheet
from fusen.masking.files.workbook_xml import NAMESPACE, bare, children, escaped, serialised, string_of
from fusen.masking.trees import distinct

_TITLE_CHARACTERS = 31
_ROUND_BRACKETS = str.maketrans("[]:*?/\\'", "()______")
_NO_TIME = datetime(2000, 1, 1)


class _Package:
    """The parts of the input."""

    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        [main] = self.related("", "officeDocument")
        self.parser = WorkbookParser(archive, main, keep_links=False)
        self.parser.parse()
        listed = list(self.parser.find_sheets())
        self.sheets = [(sheet, link.target) for sheet, link in listed if link.Type.endswith("/worksheet")]
        self.has_other_sheets = len(self.sheets) < len(listed)
        self.styles = next((fromstring(archive.read(part)) for part in self.related(main, "styles")), None)
        self.theme = next(map(archive.read, self.related(main, "theme")), None)
        strings = [
            string_of(each) for part in self.related(main, "sharedStrings") for each in children(archive.open(part))
        ]
        styles = Stylesheet.from_tree(bare(self.styles)) if self.styles is not None else Stylesheet()
        self.book = Book(strings, styles.date_formats - styles.timedelta_formats, self.parser.wb.epoch)

    def related(self, part: str, kind: str) -> list[str]:
        if (listing := get_rels_path(part)) not in self.archive.namelist():
            return []
        return [link.target for link in get_dependents(self.archive, listing) if link.Type.endswith(f"/{kind}")]

    def comments(self, sheet: str, title: Field) -> dict[tuple[int, int], Field]:
        """Their authors are left out."""
        return {
            (place := coordinate_to_tuple(comment.attrib["ref"])): Field(
                string_of(text), (title, place[1]), heading=NO_HEADING
            )
            for part in self.related(sheet, "comments")
            for comment in fromstring(self.archive.read(part)).iter(f"{NAMESPACE}comment")
            for text in comment.iterfind(f"{NAMESPACE}text")
        }

    def top_fields(self, title: Field, part: str) -> Iterator[Field]:
        with self.archive.open(part) as source:
            top = [item for item in islice(read_sheet(source, self.book), TOP_ROWS) if isinstance(item, Row)]
        grid = Grid([row.values for row in top], (title,))
        return (field for row in top for field in grid.row(row.number, row.values, {}).fields)


def _titles(package: _Package, rewrite: Rewriter) -> list[Field]:
    """A sheet is often named after the person whom its first rows are about."""
    titles = [Field(sheet.name, role="title") for sheet, _ in package.sheets]
    parts = (
        Part([title], {"sheet": number}, beside=list(package.top_fields(title, part)))
        for number, (title, (_, part)) in enumerate(zip(titles, package.sheets, strict=True), 1)
    )
    list(rewrite(parts))
    names = [
        title.rewritten.translate(_ROUND_BRACKETS)[:_TITLE_CHARACTERS]
        if title.edits and not rewrite.restores
        else title.rewritten
        for title in titles
    ]
    for title, name in zip(titles, distinct(names, _TITLE_CHARACTERS), strict=True):
        title.rewritten = name
    return titles


def _styles(original: Element, rewrite: Rewriter) -> bytes:
    styles = bare(original)
    styles.set("xmlns", SHEET_MAIN_NS)
    for custom in styles.findall("tableStyles"):
        styles.remove(custom)
    for number, style in enumerate(styles.iter("cellStyle")):
        if "builtinId" not in style.attrib:
            style.set("name", f"Style {number}")
    formats = list(styles.iter("numFmt"))
    # A number format can show any words: 0" for Ada".
    shown = (re.findall(r'"([^"]*)"', each.get("formatCode", "")) for each in formats)
    parts = (Part([Field(words) for words in quoted], {}) for quoted in shown)
    for each, part in zip(formats, rewrite(parts), strict=True):
        if any(field.edits for field in part.fields):
            each.set("formatCode", "General")
    return serialised(styles)


def _nameless(theme: bytes) -> bytes | None:
    """Its colours and fonts stay. One that needs pictures gives way to the default."""
    return None if b"embed=" in theme else re.sub(rb'( name=)"[^"]*"', rb'\1""', theme)


def _entry(name: str) -> ZipInfo:
    """With no time in it, so that the same input gives the same bytes."""
    entry = ZipInfo(name)
    entry.compress_type = ZIP_DEFLATED
    return entry


def _copy(package: _Package, output: ZipFile, rewrite: Rewriter) -> None:
    """The sheets and styles are streamed. openpyxl writes the frame around them, and the comments."""
    frame = Workbook()
    frame.remove(frame.worksheets[0])
    frame.epoch = package.book.epoch
    frame.properties.creator, frame.properties.created, frame.properties.modified = None, _NO_TIME, _NO_TIME
    frame.loaded_theme = package.theme and _nameless(package.theme)
    titles = _titles(package, rewrite)
    kept_titles = {title.text for title in titles if title.rewritten == title.text}
    for number, (title, (sheet, part)) in enumerate(zip(titles, package.sheets, strict=True), 1):
        comments = package.comments(part, title)
        with (
            package.archive.open(part) as source,
            output.open(_entry(f"xl/worksheets/sheet{number}.xml"), "w") as target,
        ):
            SheetCopy(package.book, title, kept_titles, comments).write(source, target, rewrite)
        blank = frame.create_sheet(title.rewritten)
        blank.sheet_state = sheet.state
        for place, comment in comments.items():
            blank.cell(*place).comment = Comment(escaped(comment.rewritten), "")
    if package.styles is not None:
        output.writestr(_entry(ARC_STYLE), _styles(package.styles, rewrite))
    ExcelWriter(frame, ZipFile(packed := io.BytesIO(), "w")).save()
    with ZipFile(packed) as parts:
        for name in sorted(set(parts.namelist()).difference(output.namelist())):
            output.writestr(_entry(name), parts.read(name))
    extras = {
        "defined names": package.parser.defined_names.definedName,
        "pivot tables": package.parser.caches,
        "chart and macro sheets": package.has_other_sheets,
    }
    rewrite.left_out.update(name for name, present in extras.items() if present)


def rewrite_xlsx(path: Path, options: ReadOptions, file: IO[bytes], rewrite: Rewriter) -> None:
    name = file_name(path, options)
    try:
        with warnings.catch_warnings(), open_archive(path, name) as archive, ZipFile(file, "w") as output:
            warnings.simplefilter("ignore")  # openpyxl's quote the workbook
            _copy(_Package(archive), output, rewrite)
    except (ParseError, LookupError, ValueError, TypeError, AttributeError, OverflowError):
        raise InputError(
            f"{name} is damaged, or is another kind of workbook. Save it again as a plain Excel workbook."
        ) from None
