"""The encrypted map from placeholders back to values.

Its first line names the format and holds the salt. Each further line is a Fernet token with a batch of entries.
"""

import os
from base64 import urlsafe_b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from cryptography.fernet import Fernet, InvalidToken
from pydantic_core import from_json, to_json

from fusen.core import InputError
from fusen.core.files import replacing
from fusen.masking.fields import Stored
from fusen.masking.keys import stretched

Entries = dict[str, tuple[str, Stored]]
"""By a placeholder's code: the value, and how it was stored."""

_FORMAT = b"fusen-map-1 "
_BATCH = 20_000


def map_beside(output: Path) -> Path:
    return output.with_name(f"{output.name}.map")


def _cipher(secret: str, salt: bytes) -> Fernet:
    return Fernet(urlsafe_b64encode(stretched(secret, salt)))


class MapWriter:
    def __init__(self, file: IO[bytes], secret: str) -> None:
        salt = urlsafe_b64encode(os.urandom(18))
        self._file, self._cipher = file, _cipher(secret, salt)
        self._entries: Entries = {}
        file.write(_FORMAT + salt + b"\n")

    def add(self, code: str, value: str, stored: Stored) -> None:
        self._entries[code] = value, stored
        if len(self._entries) == _BATCH:
            self.flush()

    def flush(self) -> None:
        self._file.write(self._cipher.encrypt(to_json(self._entries)) + b"\n")
        self._entries = {}


@contextmanager
def writing_map(path: Path, secret: str) -> Iterator[MapWriter]:
    with replacing(path) as temporary, temporary.open("wb") as file:
        temporary.chmod(0o600)
        yield (writer := MapWriter(file, secret))
        writer.flush()


def read_map(path: Path, secret: str) -> Entries:
    if not path.is_file():
        raise InputError(f"The map {path} does not exist. Name the one that masking wrote with --map.")
    entries: Entries = {}
    with path.open("rb") as file:
        if not (first := file.readline(100)).startswith(_FORMAT):
            raise InputError(f"{path} is not a map that `fusen mask --method reversible` wrote.")
        cipher = _cipher(secret, first.removeprefix(_FORMAT).strip())
        try:
            for line in file:
                entries |= from_json(cipher.decrypt(line.strip()))
        except InvalidToken:
            raise InputError(f"The key does not open {path}, or the file is damaged.") from None
    return entries
