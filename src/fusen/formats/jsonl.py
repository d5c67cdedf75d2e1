"""The native format: one JSON record a line, or an array of them."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from fusen.core import Record
from fusen.formats.json_values import read_objects, write_array, write_lines
from fusen.formats.lines import file_name
from fusen.formats.losses import Losses
from fusen.formats.objects import as_object, records_from_objects, without_labels
from fusen.formats.options import ReadOptions, WriteOptions
from fusen.formats.packing import writing
from fusen.formats.records import RecordBuilder, record_to_json
from fusen.formats.tokenised import is_tagged

__all__ = ["read", "read_objects", "write", "write_json"]


def read(path: Path, options: ReadOptions, losses: Losses) -> Iterator[Record]:
    objects = read_objects(path, options)
    head = list(islice(objects, 1))
    is_native = all(isinstance(value, dict) and "text" in value and not is_tagged(value) for value, _ in head)
    if not is_native or options.text_column or options.label_column:
        return records_from_objects(chain(head, objects), file_name(path, options), options, losses)
    build = RecordBuilder()
    if options.text_only:
        return (build(without_labels(as_object(value, place)), place) for value, place in chain(head, objects))
    return (build(value, place) for value, place in chain(head, objects))


def write(records: Iterable[Record], path: Path, options: WriteOptions, losses: Losses) -> None:
    with writing(path) as file:
        write_lines(map(record_to_json, records), file)


def write_json(records: Iterable[Record], path: Path, options: WriteOptions, losses: Losses) -> None:
    with writing(path) as file:
        write_array(map(record_to_json, records), file)
