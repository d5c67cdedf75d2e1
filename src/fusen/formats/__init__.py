"""Reading and writing records, one module per file format."""

from fusen.formats.detection import detect_format
from fusen.formats.losses import Losses
from fusen.formats.options import AmbiguityError, Choice, ReadOptions, WriteOptions
from fusen.formats.reading import Description, describe, read_labels, read_records
from fusen.formats.registry import FORMATS, Format, format_named, output_format, write_records

__all__ = [
    "FORMATS",
    "AmbiguityError",
    "Choice",
    "Description",
    "Format",
    "Losses",
    "ReadOptions",
    "WriteOptions",
    "describe",
    "detect_format",
    "format_named",
    "output_format",
    "read_labels",
    "read_records",
    "write_records",
]
