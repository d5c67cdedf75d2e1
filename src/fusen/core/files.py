"""Writing a file so that readers see all of it or none."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def _beside(path: Path) -> Path:
    return path.with_name(f".{os.urandom(6).hex()}.{path.name}")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path that takes the place of `path` if the block succeeds."""
    temporary = _beside(path)
    try:
        yield temporary
        with temporary.open("r+b") as written:
            os.fsync(written.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a temporary folder that becomes `path`, which is empty or absent, if the block succeeds."""
    temporary = _beside(path)
    temporary.mkdir(parents=True)
    try:
        yield temporary
        if path.is_dir():
            path.rmdir()
        temporary.rename(path)
    finally:
        shutil.rmtree(temporary, ignore_errors=True)


@contextmanager
def scratch_beside(path: Path) -> Iterator[Path]:
    """A private, hidden folder on the file system of `path`, from which renaming to there is one step."""
    (parent := path.resolve().parent).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".fusen-", dir=parent, ignore_cleanup_errors=True) as scratch:
        yield Path(scratch)
