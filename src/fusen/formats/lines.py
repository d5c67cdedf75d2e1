"""A file's lines as text, whatever encoding it was saved in."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO, cast

from charset_normalizer import from_bytes

from fusen.core import InputError, limits
from fusen.formats.options import ReadOptions

_USUAL_ENCODINGS = {"en": ["cp1252"], "ja": ["cp932", "euc_jp"], "zh": ["gb18030"]}
_SAMPLE_BLOCKS = 4


def file_name(path: Path, options: ReadOptions) -> str:
    return options.name or path.name


def stem(name: str) -> str:
    return Path(name.removesuffix(".gz")).stem


def _open(path: Path) -> IO[bytes]:
    return cast(IO[bytes], gzip.open(path)) if path.suffix.lower() == ".gz" else path.open("rb")


def _encoding(path: Path, options: ReadOptions) -> str:
    with _open(path) as file:
        if file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            return "utf_16"
        file.seek(0)
        blocks = iter(lambda: file.read(2**16) + file.readline(4 * limits.LINE_CHARACTERS), b"")
        sample = b"".join(islice((block for block in blocks if not block.isascii()), _SAMPLE_BLOCKS))
    usual = ["utf_8", *_USUAL_ENCODINGS[options.language]]
    matches = from_bytes(sample, cp_isolation=usual, threshold=99, preemptive_behaviour=False)
    # On a few words the library's ranking is a toss-up, even against valid UTF-8; the commoner encoding then wins.
    close = [each.encoding for each in matches if each.encoding == "utf_8" or each.chaos <= matches[0].chaos + 0.1]
    return min(close, key=usual.index, default="utf_8")


def read_lines(path: Path, options: ReadOptions) -> Iterator[str]:
    """Yield lines with their endings as written, and without a byte-order mark."""
    name, number = file_name(path, options), 0
    try:
        encoding = options.encoding or _encoding(path, options)
        with io.TextIOWrapper(_open(path), encoding, newline="") as file:
            for number, line in enumerate(iter(lambda: file.readline(limits.LINE_CHARACTERS), ""), 1):
                if len(line) == limits.LINE_CHARACTERS:
                    raise InputError(f"{name}, line {number}: a line may have {len(line):,} characters at most.")
                if "\0" in line:
                    raise InputError(
                        f"{name}, line {number}: this is not a text file, or it is UTF-16 with no byte-order "
                        "mark. Save it as UTF-8, or give --encoding."
                    )
                yield line.removeprefix("\ufeff")
    except UnicodeError:
        raise InputError(
            f"{name}: the bytes after line {number} are not valid {encoding}. "
            "Save the file as UTF-8, or give --encoding."
        ) from None
    except LookupError:
        raise InputError(f"There is no text encoding called {options.encoding!r}.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {name}: {getattr(error, 'strerror', None) or error}.") from None
