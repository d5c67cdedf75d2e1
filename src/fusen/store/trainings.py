"""The report of every training run, which outlives its model."""

import time
from typing import Any

from sqlalchemy import Connection, func, select

from fusen.store.prepared import Prepared
from fusen.store.schema import trainings

_LATEST = Prepared(select(trainings.c.report).order_by(trainings.c.version.desc()).limit(1))


def add(connection: Connection, version: int, report: dict[str, Any]) -> None:
    connection.execute(trainings.insert().values(version=version, time=time.time(), report=report))


def latest(connection: Connection) -> dict[str, Any] | None:
    report: dict[str, Any] | None = _LATEST.scalar(connection)
    return report


def spread(connection: Connection, count: int) -> list[dict[str, Any]]:
    """The reports of up to so many runs, evenly from the first to the latest."""
    last = connection.scalar(select(func.max(trainings.c.version))) or 0
    chosen = trainings.c.version.in_({1 + (last - 1) * step // (count - 1) for step in range(count)})
    return list(connection.scalars(select(trainings.c.report).where(chosen).order_by(trainings.c.version)))
