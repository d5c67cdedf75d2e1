"""Arguments and options that several commands share."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from fusen.project import Project

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The project's folder.")]
Output = Annotated[Path, typer.Option("--output", "-o", metavar="OUT", help="The file to write.")]
Lang = Annotated[str, typer.Option(metavar="en|ja|zh", help="The language of the text.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Format = Annotated[str | None, typer.Option(help="The file's format, if it is not recognised.")]
TextColumn = Annotated[str | None, typer.Option(help="The heading of the column that holds the text.")]
Encoding = Annotated[str | None, typer.Option(help="The file's text encoding, if it is an unusual one.")]
LabelColumn = Annotated[
    str | None, typer.Option(help="The heading of the column that holds the labels; in CoNLL, its number from 1.")
]
Tags = Annotated[str | None, typer.Option(metavar="O,B-PER,...", help="What tags that are numbers stand for.")]
Sheet = Annotated[str | None, typer.Option(help="The sheet to read, if a workbook has several.")]
Offsets = Annotated[
    str | None, typer.Option(metavar="utf-16|graphemes|code-points", help="What doccano's offsets count.")
]
Plot = Annotated[Path | None, typer.Option(metavar="OUT.svg", help="Also draw a heat map.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster of this scheduler.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")]


def open_project(folder: Path) -> "Project":
    from fusen.project import Project

    return Project(folder)


def names(lists: list[str] | None) -> list[str]:
    """The items of comma-separated lists, also as a Japanese or Chinese keyboard types them."""
    return [name.strip() for text in lists or () for name in re.split("[,、，]", text) if name.strip()]
