"""Plain text: one document a line."""

from collections.abc import Iterator
from pathlib import Path

from fusen.core import Record
from fusen.formats.lines import file_name, read_lines
from fusen.formats.options import ReadOptions
from fusen.formats.records import RecordBuilder


def read(path: Path, options: ReadOptions) -> Iterator[Record]:
    build, name = RecordBuilder(), file_name(path, options)
    for number, line in enumerate(read_lines(path, options), 1):
        if line.strip():
            yield build({"text": line.rstrip("\r\n")}, f"{name}, line {number}")
