"""Gzip and zip, in both directions, within the limits on size."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from fusen.core import FusenError, InputError, Language, limits
from fusen.core.files import replacing

ZIP_MARK = b"PK"
_GZIP_MARK = b"\x1f\x8b"
# Windows writes members' names in the system's code page, and does not say which.
_NAME_ENCODINGS = {"en": "cp437", "ja": "cp932", "zh": "gb18030"}

_UNSAFE = re.compile(r'(?i)[\x00-\x1f/\\:*?"<>|]|^[. ]|[. ]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))')


def file_safe(name: str) -> str:
    """A name that every system takes for a file, and that leads out of no folder."""
    return _UNSAFE.sub("_", name.encode()[:200].decode(errors="ignore"))


def check_unpacked(size: int, path: Path, name: str, limit: int = limits.FILE_BYTES) -> None:
    """`size` is that of the file at `path`, or of its start, once unpacked."""
    if size > limit:
        raise InputError(f"{name} holds more than {limit // 2**30} GB, which is the limit. Split it.")
    if size > limits.FREELY_PACKED_BYTES and size > limits.PACKING_RATIO * path.stat().st_size:
        raise InputError(
            f"{name} unpacks to more than {limits.PACKING_RATIO} times its size. If it is sound, unpack it first."
        )


@contextmanager
def readable(name: str) -> Iterator[None]:
    """Report what the disk or an unpacker raises inside. zipfile has RuntimeError for a password or a rare method."""
    try:
        yield
    except (OSError, EOFError, zlib.error, BadZipFile, RuntimeError) as error:
        raise InputError(f"Cannot read {name}: {getattr(error, 'strerror', None) or error}.") from None


@contextmanager
def undamaged(name: str) -> Iterator[None]:
    """Around another library's parser, which may raise anything on a damaged file, and quote it."""
    try:
        yield
    except (FusenError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException:  # a panic in Rust is no Exception
        raise InputError(f"{name} is damaged, or not in the format that it seems to be. Save it again.") from None


class _Unpacking(gzip.GzipFile):
    def __init__(self, path: Path, name: str) -> None:
        super().__init__(path)
        self._source = path, name

    def read1(self, size: int = -1) -> bytes:
        check_unpacked(self.tell(), *self._source)
        return super().read1(size)

    def read(self, size: int | None = -1) -> bytes:
        check_unpacked(self.tell(), *self._source)
        return super().read(size)


def open_bytes(path: Path, name: str = "") -> IO[bytes]:
    """A file's content, unpacked if it is gzipped."""
    check_unpacked(path.stat().st_size, path, name or path.name)
    with path.open("rb") as file:
        packed = file.read(2) == _GZIP_MARK
    return cast(IO[bytes], _Unpacking(path, name or path.name)) if packed else path.open("rb")


@contextmanager
def open_archive(path: Path, name: str, language: Language = "en", limit: int = limits.FILE_BYTES) -> Iterator[ZipFile]:
    """zipfile holds each member to the size that it declares, so checking those is enough."""
    with readable(name):
        for encoding in ("utf_8", _NAME_ENCODINGS[language], "cp437"):
            try:
                archive = ZipFile(path, metadata_encoding=encoding)
                break
            except ValueError:
                continue
        else:
            raise BadZipFile("the names in it are damaged")
        with archive:
            if len(archive.infolist()) > limits.ARCHIVE_MEMBERS:
                raise InputError(f"{name} holds more than {limits.ARCHIVE_MEMBERS:,} files. Unpack it first.")
            check_unpacked(sum(member.file_size for member in archive.infolist()), path, name, limit)
            yield archive


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    """A file that is written whole or not at all, and gzipped if its name says so."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as temporary, temporary.open("wb") as file:
        if path.suffix.lower() == ".gz":
            with gzip.GzipFile(path.name, "wb", 4, file, mtime=0) as packed, io.BufferedWriter(packed) as buffered:
                yield cast(IO[bytes], buffered)
        else:
            yield file


@contextmanager
def writing_archive(path: Path) -> Iterator[ZipFile]:
    with writing(path) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=4) as archive:
        yield archive
