"""What the API takes as records."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from fusen.core import Record
from fusen.core.errors import located
from fusen.formats import Losses, ReadOptions, read_records
from fusen.formats.records import RecordBuilder
from fusen.project.frames import frame_records, is_frame

PathLike = str | os.PathLike[str]
Records = PathLike | Iterable[str | Mapping[str, Any] | Record]
"""A file or folder; a DataFrame; or texts, records as dictionaries, or `Record`s."""


def path_of(source: Records) -> Path | None:
    return Path(source) if isinstance(source, str | os.PathLike) else None


def records_of(source: Records, options: ReadOptions = ReadOptions(), losses: Losses | None = None) -> Iterator[Record]:
    if isinstance(source, str | os.PathLike):
        return read_records(Path(source), options, losses)
    return frame_records(source, options, losses) if is_frame(source) else _given(source)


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
    return options.name or (path.name if (path := path_of(source)) else "records")
