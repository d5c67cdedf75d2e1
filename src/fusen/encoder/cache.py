"""Token vectors on disk, so that each text is encoded once. The folder can be deleted at any time."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from zlib import crc32

import numpy as np

from fusen.core.arrays import Floats
from fusen.encoder.encoder import Encoder
from fusen.text import Tokens

MAX_BYTES = 2 * 2**30
_TRIMS_PER_FILLING = 20


class VectorCache:
    """An encoder that remembers: one file per text, holding a checksum and the vectors.

    A file that is missing, half written or damaged fails its checksum and is simply computed again.
    """

    def __init__(self, encoder: Encoder, folder: Path, max_bytes: int = MAX_BYTES) -> None:
        self._encoder = encoder
        self._folder = folder
        self._max_bytes = max_bytes

    def encode(self, texts: Sequence[Tokens]) -> list[Floats]:
        paths = [self._path(tokens) for tokens in texts]
        found = {path: vectors for path in paths if (vectors := self._read(path)) is not None}
        missing = {path: tokens for path, tokens in zip(paths, texts, strict=True) if path not in found}
        fresh = dict(zip(missing, self._encoder.encode(list(missing.values())), strict=True))
        with suppress(OSError):  # a full or read-only disk costs time, not the result
            for path, vectors in fresh.items():
                self._write(path, vectors)
        found |= fresh
        return [found[path] for path in paths]

    def _path(self, tokens: Tokens) -> Path:
        key = repr((self._encoder.fingerprint, tokens.text, tokens.starts, tokens.ends))
        return self._folder / hashlib.blake2b(key.encode(), digest_size=16).hexdigest()

    def _read(self, path: Path) -> Floats | None:
        try:
            stored = memoryview(path.read_bytes())
        except OSError:
            return None
        if stored[:4] != crc32(stored[4:]).to_bytes(4):
            return None
        return np.frombuffer(stored[4:], np.float16).reshape(-1, self._encoder.width)

    def _write(self, path: Path, vectors: Floats) -> None:
        data = vectors.tobytes()
        self._folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(crc32(data).to_bytes(4) + data)
        # By lot rather than by a count, which many short runs would each start anew. The file's name is the lot.
        if int(path.name[:8], 16) / 16**8 < len(data) / (self._max_bytes / _TRIMS_PER_FILLING):
            self._trim()

    def _trim(self) -> None:
        """Delete the oldest files beyond the size limit."""
        files, total = [], 0
        for entry in os.scandir(self._folder):
            with suppress(FileNotFoundError):  # another process is trimming too
                files.append((entry.stat().st_mtime_ns, entry.stat().st_size, entry.path))
        for _, size, path in sorted(files, reverse=True):
            total += size
            if total > self._max_bytes:
                Path(path).unlink(missing_ok=True)
