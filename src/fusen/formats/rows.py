"""The records of a tool that exports the same ones as JSON or as a table."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fusen.formats.delimited import read_cells
from fusen.formats.json_values import read_objects
from fusen.formats.lines import extension, file_name
from fusen.formats.losses import Losses
from fusen.formats.objects import as_object
from fusen.formats.options import ReadOptions

TABLE_EXTENSIONS = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm")


def read_rows(path: Path, options: ReadOptions) -> Iterator[tuple[dict[str, Any], str, bool]]:
    """Each record, its place, and whether its values are a table's cells."""
    if extension(file_name(path, options)) in TABLE_EXTENSIONS:
        return ((cells, place, True) for cells, place in read_cells(path, options, Losses())[1])
    return ((as_object(value, place), place, False) for value, place in read_objects(path, options))
