"""Printing. Results go to standard output; progress and notices to standard error."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Protocol

from fusen.core import Progress, no_progress


class Report(Protocol):
    def to_json(self) -> dict[str, Any]: ...
    def summary(self) -> str: ...


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=2))


def print_report(report: Report, as_json: bool) -> None:
    if as_json:
        print_json(report.to_json())
    else:
        print(report.summary())


def notice(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def percent(ratio: float | None) -> str:
    return "–" if ratio is None else f"{100 * ratio:.1f}"


def ratios(scores: Mapping[str, Any] | None) -> list[str]:
    return [percent(scores[name] if scores else None) for name in ("precision", "recall", "f1")]


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(title=title or None, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    for position, name in enumerate(header):
        table.add_column(name, justify="right" if position else "left", overflow="fold")
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else str(cell) for cell in row))
    Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 200).print(table)


@contextmanager
def progress_of(activity: str) -> Iterator[Progress]:
    """A running count of documents, on a terminal."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.SpinnerColumn(),
        "{task.description}: {task.completed:,} documents",
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as display:
        task = display.add_task(activity, total=None)
        yield lambda count: display.advance(task, count)
