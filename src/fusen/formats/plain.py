"""Plain text: one document a line, or in a folder one a file."""

from collections.abc import Iterator
from pathlib import Path

from fusen.core import Record
from fusen.formats.lines import file_name, read_lines, read_text
from fusen.formats.losses import Losses
from fusen.formats.options import ReadOptions
from fusen.formats.records import RecordBuilder


def read(path: Path, options: ReadOptions, losses: Losses) -> Iterator[Record]:
    build, name = RecordBuilder(), file_name(path, options)
    for number, line in enumerate(read_lines(path, options), 1):
        if line.strip():
            yield build({"text": line.rstrip("\r\n")}, f"{name}, line {number}")


def read_whole(path: Path, options: ReadOptions, id: str) -> Iterator[Record]:
    """The sub-folder, which often says what kind of document it is, becomes metadata."""
    if (text := read_text(path, options)).strip():
        folder = id.rpartition("/")[0]
        meta = {"folder": folder} if folder else {}
        yield RecordBuilder()({"id": id, "text": text, "meta": meta}, file_name(path, options))
