"""Python's cycle collector, during work that makes millions of small values and no cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """At its usual pace, the collector takes a fifth to a third of such work's time."""
    usual = gc.get_threshold()
    gc.set_threshold(100_000)
    try:
        yield
    finally:
        if usual[0] < 100_000:  # else another thread is inside too, and restores it
            gc.set_threshold(*usual)
