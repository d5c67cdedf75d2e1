"""Ids for records that have none. They depend on the content, so importing again adds nothing."""

import sqlite3
import weakref
from collections.abc import Mapping
from hashlib import blake2b
from typing import Any

from pydantic_core import to_json

_IN_MEMORY = 50_000


def content_id(text: str, meta: Mapping[str, Any]) -> str:
    return blake2b(to_json([text, sorted(meta.items())]), digest_size=8).hexdigest()


class Identities:
    """Numbers each worker's repeats of a text. The counts of a long file move to disk, so that memory stays flat."""

    def __init__(self) -> None:
        self._counts: dict[int, int] = {}
        self._disk: sqlite3.Connection | None = None

    def __call__(self, text: str, meta: Mapping[str, Any], worker: str | None) -> str:
        id = content_id(text, meta)
        repeat = self._count(hash((id, worker)))
        return id if repeat == 1 else f"{id}-{repeat}"

    def _count(self, key: int) -> int:
        if self._disk is None:
            count = self._counts[key] = self._counts.get(key, 0) + 1
            if len(self._counts) > _IN_MEMORY:
                self._move_to_disk()
            return count
        if self._disk.execute("INSERT OR IGNORE INTO seen VALUES (?, 1)", (key,)).rowcount:
            return 1
        self._disk.execute("UPDATE seen SET count = count + 1 WHERE key = ?", (key,))
        return int(self._disk.execute("SELECT count FROM seen WHERE key = ?", (key,)).fetchone()[0])

    def _move_to_disk(self) -> None:
        self._disk = sqlite3.connect("", check_same_thread=False)  # the empty name is a temporary file
        weakref.finalize(self, self._disk.close)
        self._disk.execute("PRAGMA cache_size = -16000")
        self._disk.execute("CREATE TABLE seen (key INTEGER PRIMARY KEY, count INTEGER)")
        self._disk.executemany("INSERT INTO seen VALUES (?, ?)", self._counts.items())
        self._counts.clear()
