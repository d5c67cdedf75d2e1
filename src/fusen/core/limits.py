"""Sizes past which input is refused. docs/files.md lists them for users."""

DOCUMENT_CHARACTERS = 1_000_000
LINE_CHARACTERS = 32_000_000
NAME_CHARACTERS = 500
NESTING = 200
"""That of pydantic's JSON parser, which cannot be set."""
FILE_BYTES = 32 * 2**30
IN_MEMORY_BYTES = 2 * 2**30
"""Of formats that cannot be read in pieces, once unpacked."""
SHEET_CELLS = 50_000_000
ARCHIVE_MEMBERS = 500_000
PACKING_RATIO = 500
FREELY_PACKED_BYTES = 64 * 2**20
"""Up to this size, a packed file may grow by more than `PACKING_RATIO`."""
TERMS = 5_000_000
LABELS_PER_KIND = 200
REQUEST_BYTES = 16 * 2**20
UPLOAD_BYTES = 2**30
TEXTS_PER_REQUEST = 10_000
