"""A file's content as text, whatever encoding it was saved in."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO

from charset_normalizer import from_bytes

from fusen.core import InputError, limits
from fusen.formats.options import ReadOptions
from fusen.formats.packing import open_bytes, readable

_USUAL_ENCODINGS = {"en": ["cp1252"], "ja": ["cp932", "euc_jp"], "zh": ["gb18030"]}
_SAMPLE_BLOCKS = 4
_BLOCK = 2**16
_INNER_BYTES = bytes(range(0x30, 0x100))
"""The bytes that may be part of a longer character in one of those encodings."""


def file_name(path: Path, options: ReadOptions) -> str:
    return options.name or path.name


def stem(name: str) -> str:
    return Path(name.removesuffix(".gz")).stem


def extension(name: str) -> str:
    return Path(name.lower().removesuffix(".gz")).suffix


def _byte_blocks(file: IO[bytes]) -> Iterator[bytes]:
    """Blocks that cut no character, however long the lines are."""
    rest = b""
    while (block := file.read(_BLOCK)) and len(rest) < 4 * limits.DOCUMENT_CHARACTERS:
        whole = block.rstrip(_INNER_BYTES)
        if whole:
            yield rest + whole
            rest = b""
        rest += block[len(whole) :]
    yield rest


def encoding_of(path: Path, options: ReadOptions) -> str:
    """The codec's name, as Python spells it."""
    if options.encoding:
        return options.encoding
    name = file_name(path, options)
    with readable(name), open_bytes(path, name) as file:
        if file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            return "utf_16"
        file.seek(0)
        sample = b"".join(islice((block for block in _byte_blocks(file) if not block.isascii()), _SAMPLE_BLOCKS))
    if not sample:
        return "utf_8"
    usual = ["utf_8", *_USUAL_ENCODINGS[options.language]]
    matches = from_bytes(sample, cp_isolation=usual, threshold=99, preemptive_behaviour=False)
    # On a few words the library's ranking is a toss-up, even against valid UTF-8; the commoner encoding then wins.
    close = [each.encoding for each in matches if each.encoding == "utf_8" or each.chaos <= matches[0].chaos + 0.1]
    return min(close, key=usual.index, default="utf_8")


@contextmanager
def _open_text(path: Path, options: ReadOptions) -> Iterator[IO[str]]:
    name, encoding = file_name(path, options), encoding_of(path, options)
    with readable(name), open_bytes(path, name) as content:
        try:
            file = io.TextIOWrapper(content, encoding, newline="")
        except (LookupError, ValueError):
            raise InputError(f"There is no text encoding called {encoding!r}.") from None
        yield file


def _not_text(name: str, line: int) -> InputError:
    return InputError(
        f"{name}, line {line}: this is not a text file, or it is UTF-16 with no byte-order mark. "
        "Save it as UTF-8, or give --encoding."
    )


def _not_decoded(name: str, line: int, encoding: str) -> InputError:
    return InputError(
        f"{name}: the bytes after line {line} are not valid {encoding}. Save the file as UTF-8, or give --encoding."
    )


def read_lines(path: Path, options: ReadOptions) -> Iterator[str]:
    """Yield lines with their endings as written, and without a byte-order mark."""
    name, number = file_name(path, options), 0
    with _open_text(path, options) as file:
        try:
            for number, line in enumerate(iter(lambda: file.readline(limits.LINE_CHARACTERS), ""), 1):
                if len(line) == limits.LINE_CHARACTERS:
                    raise InputError(f"{name}, line {number}: a line may have {len(line):,} characters at most.")
                if "\0" in line:
                    raise _not_text(name, number)
                yield line.removeprefix("\ufeff")
        except UnicodeError:
            raise _not_decoded(name, number, encoding_of(path, options)) from None


def read_blocks(path: Path, options: ReadOptions, size: int = _BLOCK) -> Iterator[str]:
    """Yield the text in pieces of `size` characters, for files whose lines may be of any length."""
    name, lines = file_name(path, options), 0
    with _open_text(path, options) as file:
        try:
            for number, block in enumerate(iter(lambda: file.read(size), "")):
                if "\0" in block:
                    raise _not_text(name, lines + block.count("\n", 0, block.index("\0")) + 1)
                lines += block.count("\n")
                yield block if number else block.removeprefix("\ufeff")
        except UnicodeError:
            raise _not_decoded(name, lines, encoding_of(path, options)) from None


def read_text(path: Path, options: ReadOptions, limit: int = limits.DOCUMENT_CHARACTERS) -> str:
    """All of a file that is one document."""
    blocks = list(islice(read_blocks(path, options), limit // _BLOCK + 2))
    if sum(map(len, blocks)) > limit:
        raise InputError(
            f"{file_name(path, options)} has more than {limit:,} characters, which is the limit. Split it."
        )
    return "".join(blocks)
