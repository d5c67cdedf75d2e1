"""Plain text, CSV and TSV. The copy has the encoding, separator and line endings of the original."""

import codecs
import csv
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

from fusen.core import InputError, limits
from fusen.core.batches import batches
from fusen.formats import ReadOptions
from fusen.formats.lines import encoding_of, file_name, read_lines
from fusen.formats.packing import open_bytes
from fusen.formats.tables import SAMPLE_LINES, delimited_rows, dialect_of, escaped, unescaped
from fusen.masking.fields import Field, Part, Rewriter
from fusen.masking.files.grids import TOP_ROWS, Grid


@contextmanager
def _writing_like(path: Path, options: ReadOptions, file: IO[bytes]) -> Iterator[IO[str]]:
    """Entered once the file has been read from, which reports an encoding that does not exist."""
    encoding = codecs.lookup(encoding_of(path, options)).name
    with open_bytes(path) as original:
        if original.read(3) == codecs.BOM_UTF8 and encoding == "utf-8":
            encoding = "utf-8-sig"
    text = io.TextIOWrapper(file, encoding, newline="")
    try:
        yield text
    except UnicodeEncodeError:
        raise InputError(
            f"{encoding} cannot hold the replacements. Save {file_name(path, options)} as UTF-8."
        ) from None
    finally:
        text.detach()


def rewrite_text(path: Path, options: ReadOptions, file: IO[bytes], rewrite: Rewriter) -> None:
    """The file is one document, since a letter names someone in full once. A very long one is several."""

    def parts() -> Iterator[Part]:
        line = 1
        for lines in batches(read_lines(path, options), limits.DOCUMENT_CHARACTERS, len):
            yield Part([Field("".join(lines), role="lines")], {"line": line})
            line += len(lines)

    rewritten = rewrite(parts())
    first = list(islice(rewritten, 1))
    with _writing_like(path, options, file) as text:
        text.writelines(part.fields[0].rewritten for part in chain(first, rewritten))


def _row_writer(text: IO[str], dialect: dict[str, Any], first_line: str) -> Callable[[list[str]], object]:
    first, written = first_line.rstrip("\r\n"), {"delimiter": dialect["delimiter"]}
    ending = first_line.removeprefix(first) or "\n"
    if dialect.get("quoting") == csv.QUOTE_NONE:
        written |= {"quoting": csv.QUOTE_NONE, "quotechar": None}
    elif all(cell[:1] == '"' == cell[-1:] for cell in first.split(dialect["delimiter"])):
        written |= {"quoting": csv.QUOTE_ALL}
    # The csv module quotes only the line breaks that it ends rows with, so it is left to end them with both.
    return csv.writer(SimpleNamespace(write=lambda row: text.write(row[:-2] + ending)), **written).writerow


def rewrite_table(path: Path, options: ReadOptions, file: IO[bytes], rewrite: Rewriter) -> None:
    lines = read_lines(path, options)
    if not (sample := list(islice(lines, SAMPLE_LINES))):
        return
    dialect = dialect_of(sample)
    rows = delimited_rows(chain(sample, lines), dialect, file_name(path, options), keep_blank=True)
    numbered = ((line, dict(enumerate(cells, 1))) for line, cells in rows)
    top = list(islice(numbered, TOP_ROWS))
    grid = Grid([cells for _, cells in top])
    safe = unescaped if rewrite.restores else escaped
    with _writing_like(path, options, file) as text:
        write = _row_writer(text, dialect, sample[0])
        every = enumerate(chain(top, numbered), 1)
        for row in rewrite(grid.row(number, cells, {"line": line}) for number, (line, cells) in every):
            cells = zip(row.rewritten().values(), row.original.values(), strict=True)
            write([cell if cell == original else safe(str(cell)) for cell, original in cells])
