"""The `fusen` command. Each command imports what it needs, so that `--help` is instant."""

import io
import os
import sys

import typer

from fusen.cli import data, explaining, masking, models, projects, serving, simulating, sources, studies, team
from fusen.core import FusenError
from fusen.core.garbage import seldom_collecting

app = typer.Typer(
    help="Turn raw Japanese, Chinese and English text into labelled data and a served extractor.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (serving, projects, data, models, sources, explaining, studies, simulating, team, masking):
    app.add_typer(module.commands)


@seldom_collecting()
def main() -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a pipe may default to a code page with no Japanese
    try:
        app()
    except FusenError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error.filename}: {error.strerror}." if error.filename else f"Error: {error}.")
