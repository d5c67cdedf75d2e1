"""Telling a file's format from its content, and only then from its name."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from fusen.core import InputError
from fusen.formats import brat, doccano_examples, label_studio, prodigy, webanno
from fusen.formats.columns import TEXT_HEADINGS
from fusen.formats.conll_layout import looks_like_conll
from fusen.formats.delimited import DOCCANO_COLUMNS
from fusen.formats.json_values import read_objects
from fusen.formats.label_configs import is_doccano_label
from fusen.formats.lines import encoding_of, extension, file_name, read_blocks
from fusen.formats.options import ReadOptions
from fusen.formats.packing import ZIP_MARK, open_bytes, readable
from fusen.formats.patterns import is_pattern
from fusen.formats.registry import FORMATS, format_by_extension, format_named
from fusen.formats.sheets import is_workbook
from fusen.formats.tables import heading, read_table
from fusen.formats.tokenised import is_tagged

BINARY_FORMATS = ("folder", "xlsx", "parquet", "spacy")
_SAMPLE_RECORDS = 1000
_SAMPLE_LINES = 500
_SAMPLE_ROWS = 50
_FIRST_ROW = 8  # below this line, a heading is more likely a word in a text
_DOCCANO_EXPORT = ["id", "text", "label", "Comments"]
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class UnknownFormatError(InputError):
    """The file is in no format that Fusen reads."""


def _binary(path: Path, name: str) -> str | None:
    with readable(name), open_bytes(path, name) as file:
        start = file.read(4)
    if start in (ZIP_MARK + b"\3\4", ZIP_MARK + b"\5\6") and extension(name) != ".zip" and is_workbook(path, name):
        return "xlsx"
    if start == _OLD_OFFICE or extension(name) in (".ods", ".numbers", ".docx", ".pptx", ".odt"):
        raise UnknownFormatError(
            f"{name} is an office document of a kind that Fusen does not read, or has a password. "
            "Save it as xlsx, CSV or plain text."
        )
    if start in (ZIP_MARK + b"\3\4", ZIP_MARK + b"\5\6"):
        return "folder"
    if start == b"PAR1":
        return "parquet"
    by_name = format_by_extension(name)
    return "spacy" if by_name == "spacy" or (by_name is None and start[:2] == b"x\x9c") else None


def _tool_of(data: dict[str, Any], name: str, in_folder: bool) -> str | None:
    if prodigy.recognises(data):
        return "prodigy"
    if is_tagged(data):
        return "huggingface"
    if "spans" in data and "text" in data:
        return "jsonl"
    if is_doccano_label(data):
        return "doccano-labels"
    if is_pattern(data) and "label" in data:
        raise UnknownFormatError(
            f"{name} holds patterns, not documents. Add it with `fusen source add DIR dictionary {name}`."
        )
    if label_studio.recognises(data):
        return "label-studio"
    is_example = doccano_examples.recognises(data) or (in_folder and doccano_examples.may_be_member(data))
    return "doccano" if is_example else None


def _json(path: Path, options: ReadOptions, in_folder: bool) -> str | None:
    """None if it does not start with an object. Records with no labels look alike, so later ones may have to tell."""
    found = None
    try:
        for value, _ in islice(read_objects(path, options), _SAMPLE_RECORDS):
            if not isinstance(value, dict):
                break
            if tool := _tool_of(value, file_name(path, options), in_folder):
                return tool
            found = "jsonl"
    except UnknownFormatError:
        raise
    except InputError:
        pass  # its reader will say what is wrong
    return found


def _table(path: Path, options: ReadOptions, by_name: str | None) -> str | None:
    """A .txt is a table if it has a header and even rows, as Excel's "Unicode text" does."""
    headings = [heading(options.text_column)] if options.text_column else TEXT_HEADINGS
    with suppress(InputError):
        table = read_table(path, options, headings)
        header = table.header or []
        if by_name in ("csv", "tsv") and label_studio.recognises(dict.fromkeys(map(heading, header))):
            return "label-studio"
        if header == DOCCANO_COLUMNS or (by_name == "csv" and header[:2] + header[-2:] == _DOCCANO_EXPORT):
            return "doccano"
        if header and by_name in ("text", None):
            rows = list(islice(table.rows, _SAMPLE_ROWS))
            is_even = rows and rows[0][0] < _FIRST_ROW and all(len(cells) == len(header) for _, cells in rows)
            is_from_excel = encoding_of(path, options) == "utf_16" and rows and rows[0][0] == 2
            if options.text_column or (is_even and max(map(len, header)) < 40 and (header[1:] or is_from_excel)):
                return "tsv"
    return None


def _text(path: Path, options: ReadOptions, by_name: str | None, in_folder: bool) -> str | None:
    name = file_name(path, options)
    if by_name in ("conll", "brat-config"):
        return by_name if by_name == "conll" or Path(name).name == "annotation.conf" else None
    head = next(read_blocks(path, options), "")
    if head.startswith(webanno.MARK[:-2]):
        return "webanno"
    if by_name in ("label-studio-config", None) and re.search(r"<View[\s>]", head):
        return "label-studio-config"
    if by_name in ("json", "jsonl") or head.lstrip().startswith(("{", "[")):
        if found := _json(path, options, in_folder):
            return "json" if (found, by_name) == ("jsonl", "json") else found
        if by_name in ("json", "jsonl"):
            return by_name
    lines = _LINE.findall(head)[:_SAMPLE_LINES]
    is_headed = any(heading(cell) in TEXT_HEADINGS for cell in "".join(lines[:1]).split("\t"))
    if by_name != "csv" and not (by_name == "tsv" and is_headed) and looks_like_conll(lines):
        return "conll"
    found = None if in_folder and by_name == "text" else _table(path, options, by_name)
    return found or (by_name if by_name in ("csv", "tsv", "text") else None)


def resolve(path: Path, options: ReadOptions, in_folder: bool = False) -> tuple[str, ReadOptions]:
    """The format, and the options with the file's encoding filled in, so that it is worked out only once."""
    name, chosen = file_name(path, options), options.format and format_named(options.format)
    if path.is_dir():
        return "folder", options
    if not path.is_file():
        raise InputError(f"{path} does not exist.")
    if chosen in (None, "", "brat") and (extension(name) == ".ann" or brat.partner(path)):
        return "brat", options
    if chosen in ("parquet", "spacy"):
        return chosen, options
    if found := _binary(path, name):
        return found, options
    if chosen in BINARY_FORMATS or (not chosen and format_by_extension(name) in (*BINARY_FORMATS, "brat")):
        raise InputError(
            f"{name} is damaged, or not in the format that its name says. Save it again, or give --format."
        )
    resolved, by_name = replace(options, encoding=encoding_of(path, options)), format_by_extension(name)
    try:
        found = chosen or _text(path, resolved, by_name, in_folder)
    except InputError:
        if by_name:
            raise
    if not found:
        raise UnknownFormatError(f"Cannot tell the format of {name}. Give --format, one of: {', '.join(FORMATS)}.")
    return found, resolved


def detect_format(path: Path, options: ReadOptions = ReadOptions()) -> str:
    return resolve(path, options)[0]
