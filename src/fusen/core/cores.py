"""Spreading work that releases the GIL over the machine's cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

CORES = min(16, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


@cache
def _threads(process: int) -> ThreadPoolExecutor:
    """One pool per process, as a forked child inherits none of its parent's threads."""
    return ThreadPoolExecutor(CORES, thread_name_prefix="fusen")


def on_all_cores(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Map `function`, which must not call this again, over `items`."""
    if len(items) < 2:
        return [function(item) for item in items]
    return list(_threads(os.getpid()).map(function, items))
