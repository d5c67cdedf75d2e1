"""Reading any file or folder."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from fusen.core import InputError, Label, Record
from fusen.formats import delimited, folders, parquet
from fusen.formats.columns import text_column
from fusen.formats.detection import BINARY_FORMATS, resolve
from fusen.formats.json_values import read_objects
from fusen.formats.lines import extension, file_name
from fusen.formats.losses import Losses
from fusen.formats.options import ReadOptions
from fusen.formats.registry import FORMATS, warn_of

_CONFIG_BYTES = 2**20


def _warning(records: Iterator[Record], losses: Losses, name: str) -> Iterator[Record]:
    yield from records
    warn_of(losses, name)


def read_records(path: Path, options: ReadOptions = ReadOptions(), losses: Losses | None = None) -> Iterator[Record]:
    """What Fusen cannot hold is counted in `losses`, or else logged. A list of labels has no records."""
    name, options = resolve(path, options)
    FORMATS[name].require()
    read, own = folders.read if name == "folder" else FORMATS[name].read, Losses()
    records = read(path, options, own if losses is None else losses) if read else iter(())
    return _warning(records, own, file_name(path, options)) if losses is None else records


def _may_list_labels(name: str, size: int) -> bool:
    return extension(name) in (".json", ".xml", ".conf") and size < _CONFIG_BYTES


def read_labels(
    path: Path, options: ReadOptions = ReadOptions(), known: Sequence[Label] = (), losses: Losses | None = None
) -> list[Label]:
    """The labels of a label config, or of those in a folder. `known` labels may tell of which kind they are."""
    name, options = resolve(path, options)
    losses = Losses() if losses is None else losses
    if name != "folder":
        read = FORMATS[name].read_labels
        return read(path, options, known, losses) if read else []
    with folders.members(path, options, _may_list_labels) as files:
        readers = ((FORMATS[each.format].read_labels, each) for each in files if each.format)
        return [label for read, each in readers if read for label in read(each.path, each.options, known, losses)]


@dataclass(frozen=True, slots=True)
class Description:
    """How a file would be read. `columns` are those that could be its text."""

    format: str
    encoding: str | None = None
    columns: Sequence[str] = ()
    text_column: str | None = None


def _first_row(path: Path, name: str, options: ReadOptions) -> dict[str, object]:
    if name in ("csv", "tsv", "xlsx"):
        return dict.fromkeys(delimited.keys_of(delimited.document_table(path, options)[0].header or []))
    if name == "parquet":
        FORMATS[name].require()
        with parquet.open_file(path, file_name(path, options)) as file:
            return {field.name: None for field in file.schema_arrow if "string" in str(field.type).partition("<")[0]}
    for row, _ in islice(read_objects(path, options), 1) if name in ("jsonl", "json", "label-studio") else ():
        fields = row.get("data", row) if isinstance(row, dict) and name == "label-studio" else row
        return {key: None for key, cell in fields.items() if isinstance(cell, str)} if isinstance(fields, dict) else {}
    return {}


def describe(path: Path, options: ReadOptions = ReadOptions()) -> Description:
    """It leaves out what it cannot tell; reading then says why."""
    name, options = resolve(path, options)
    first: dict[str, object] = {}
    text = None
    with suppress(InputError):
        first = _first_row(path, name, options)
        text = text_column(first, options, "")
    return Description(name, None if name in BINARY_FORMATS else options.encoding, list(first), text)
