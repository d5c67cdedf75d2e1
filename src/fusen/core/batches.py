"""Helpers for streams of documents."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def batches(items: Iterable[T], limit: int, size: Callable[[T], int] = lambda _: 1) -> Iterator[list[T]]:
    """Yield consecutive items; a list ends as soon as its items' sizes reach `limit`."""
    batch: list[T] = []
    total = 0
    for item in items:
        batch.append(item)
        total += size(item)
        if total >= limit:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def counted(items: Iterable[T], progress: Callable[[int], object]) -> Iterator[T]:
    for item in items:
        yield item
        progress(1)
