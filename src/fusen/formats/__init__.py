"""Reading and writing records, one module per file format."""

from fusen.formats.options import ReadOptions
from fusen.formats.registry import FORMATS, read_records, write_records

__all__ = ["FORMATS", "ReadOptions", "read_records", "write_records"]
