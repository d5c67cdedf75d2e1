"""The report of every training run, which outlives its model."""

import time
from typing import Any

from sqlalchemy import Connection, select

from fusen.store.schema import trainings


def add(connection: Connection, version: int, report: dict[str, Any]) -> None:
    connection.execute(trainings.insert().values(version=version, time=time.time(), report=report))


def latest(connection: Connection) -> dict[str, Any] | None:
    newest = select(trainings.c.report).order_by(trainings.c.version.desc()).limit(1)
    return next(iter(connection.scalars(newest).all()), None)


def all_reports(connection: Connection) -> list[dict[str, Any]]:
    return list(connection.scalars(select(trainings.c.report).order_by(trainings.c.version)))
