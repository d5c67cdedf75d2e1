"""Choosing a format by name or extension."""

import gzip
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, cast

from fusen.core import InputError, Record
from fusen.core.files import replacing
from fusen.formats import delimited, jsonl, plain
from fusen.formats.lines import file_name
from fusen.formats.options import ReadOptions


@dataclass(frozen=True, slots=True)
class Format:
    extensions: tuple[str, ...]
    read: Callable[[Path, ReadOptions], Iterator[Record]]
    write: Callable[[Iterable[Record], IO[bytes]], None] | None = None


FORMATS = {
    "jsonl": Format((".jsonl", ".ndjson", ".json"), jsonl.read, jsonl.write),
    "csv": Format((".csv",), delimited.read, delimited.write),
    "tsv": Format((".tsv", ".tab"), delimited.read, partial(delimited.write, separator="\t")),
    "text": Format((".txt", ".text"), plain.read),
}


def _choose(name: str, chosen: str | None) -> Format:
    extension = Path(name.lower().removesuffix(".gz")).suffix
    for format_name, format in FORMATS.items():
        if chosen.lower() == format_name if chosen else extension in format.extensions:
            return format
    problem = f"There is no format called {chosen!r}" if chosen else f"Cannot tell the format of {name}"
    raise InputError(f"{problem}. Give --format, one of: {', '.join(FORMATS)}.")


def read_records(path: Path, options: ReadOptions) -> Iterator[Record]:
    if not path.is_file():
        raise InputError(f"{path} is a folder; name the files in it." if path.is_dir() else f"{path} does not exist.")
    return _choose(file_name(path, options), options.format).read(path, options)


def write_records(records: Iterable[Record], path: Path, format: str | None = None) -> None:
    """Write all the records, or leave `path` as it was."""
    write = _choose(path.name, format).write
    if write is None:
        writable = ", ".join(name for name, each in FORMATS.items() if each.write)
        raise InputError(f"{path.name}: that format cannot hold labels. Use one of: {writable}.")
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as temporary, temporary.open("wb") as file:
        if path.suffix.lower() == ".gz":
            with gzip.GzipFile(path.name, "wb", 4, file) as packed:
                write(records, cast(IO[bytes], packed))
        else:
            write(records, file)
