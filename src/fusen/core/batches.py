"""Helpers for streams of documents."""

from collections.abc import Callable, Iterable, Iterator, Sequence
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


def sample_within(items: Sequence[T], size: Callable[[T], int], budget: int) -> list[T]:
    """Items spread over the whole list whose sizes add up to about `budget`, in their order.

    The choice goes by position, so adding items at the end changes few of the chosen.
    """
    order = sorted(range(len(items)), key=lambda at: at * 0.6180339887498949 % 1)
    return [items[at] for at in sorted(next(batches(order, budget, lambda at: size(items[at])), []))]
