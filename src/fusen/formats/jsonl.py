"""The native format: one JSON record a line."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from pydantic_core import from_json, to_json

from fusen.core import InputError, Record
from fusen.formats.lines import file_name, read_lines
from fusen.formats.options import ReadOptions
from fusen.formats.records import RecordBuilder, record_to_json


def _array(content: str, name: str) -> Iterator[tuple[object, str]]:
    try:
        values = from_json(content)
    except ValueError as error:
        raise InputError(f"{name}: this is not valid JSON ({error}).") from None
    return ((value, f"{name}, record {number}") for number, value in enumerate(values, 1))


def read_objects(path: Path, options: ReadOptions) -> Iterator[tuple[object, str]]:
    """Yield each line's value and its place. A .json file may also be one array."""
    name = file_name(path, options)
    lines = enumerate(read_lines(path, options), 1)
    for number, line in lines:
        if line.lstrip().startswith("[") and name.lower().removesuffix(".gz").endswith(".json"):
            yield from _array("".join([line, *(rest for _, rest in lines)]), name)
            return
        if line.strip():
            try:
                value = from_json(line.strip())
            except ValueError as error:
                problem = str(error).replace("line 1 ", "")
                raise InputError(f"{name}, line {number}: not one JSON value a line ({problem}).") from None
            yield value, f"{name}, line {number}"


def read(path: Path, options: ReadOptions) -> Iterator[Record]:
    build = RecordBuilder()
    return (build(value, place) for value, place in read_objects(path, options))


def write(records: Iterable[Record], file: IO[bytes]) -> None:
    for record in records:
        file.write(to_json(record_to_json(record), inf_nan_mode="null") + b"\n")
