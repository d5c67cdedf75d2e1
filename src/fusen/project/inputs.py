"""What the API takes as records."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from fusen.core import Record
from fusen.core.errors import located
from fusen.formats import ReadOptions, read_records
from fusen.formats.records import RecordBuilder

PathLike = str | os.PathLike[str]
Records = PathLike | Iterable[str | Mapping[str, Any] | Record]
"""A file; or texts, records as dictionaries, or `Record`s."""


def records_of(source: Records, options: ReadOptions = ReadOptions()) -> Iterator[Record]:
    if isinstance(source, str | os.PathLike):
        return read_records(Path(source), options)
    return _given(source)


def _given(items: Iterable[str | Mapping[str, Any] | Record]) -> Iterator[Record]:
    build = RecordBuilder()
    for number, item in enumerate(items, 1):
        if isinstance(item, Record):
            with located(f"Record {number}"):
                item.annotation.check(item.document.text)
            yield item
        else:
            yield build({"text": item} if isinstance(item, str) else item, f"Record {number}")


def name_of(source: Records, options: ReadOptions) -> str:
    return options.name or (Path(source).name if isinstance(source, str | os.PathLike) else "records")
