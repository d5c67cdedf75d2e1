"""The option of the commands that can run on a cluster."""

from typing import Annotated

import typer

Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster of this scheduler.")]
