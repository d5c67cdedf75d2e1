"""Limiting guesses at passwords."""

import threading
import time
from collections import deque

from fastapi import HTTPException

WINDOW_SECONDS = 300
PER_NAME, PER_ADDRESS = 5, 50


class Attempts:
    """An attempt counts from its start, so that guesses sent at once cannot all slip in before the first fails."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._recent: deque[tuple[float, str, str]] = deque()

    def begin(self, name: str, address: str) -> None:
        with self._lock:
            now = time.monotonic()
            while self._recent and self._recent[0][0] < now - WINDOW_SECONDS:
                self._recent.popleft()
            names, addresses = ([attempt[part] for attempt in self._recent] for part in (1, 2))
            if names.count(name) >= PER_NAME or addresses.count(address) >= PER_ADDRESS:
                message = f"Too many attempts. Try again in {WINDOW_SECONDS // 60} minutes."
                raise HTTPException(429, message, {"Retry-After": str(WINDOW_SECONDS)})
            self._recent.append((now, name, address))

    def succeed(self, name: str) -> None:
        with self._lock:
            self._recent = deque(attempt for attempt in self._recent if attempt[1] != name)
