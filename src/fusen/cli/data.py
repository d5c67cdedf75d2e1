"""Commands that move data in and out."""

from pathlib import Path
from typing import Annotated

import typer

from fusen.cli.options import Encoding, Folder, Format, Json, Output, TextColumn, open_project
from fusen.cli.output import print_report, progress_of

commands = typer.Typer()


@commands.command("import")
def import_(
    folder: Folder,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    voter: Annotated[str | None, typer.Option("--as", metavar="NAME", help="Whose labels these are.")] = None,
    weak: Annotated[bool, typer.Option("--weak", help="The labels come from rules or models.")] = False,
    gold: Annotated[bool, typer.Option("--gold", help="The labels are the truth, for measuring only.")] = False,
    text_only: Annotated[bool, typer.Option("--text-only", help="Leave the labels out.")] = False,
    id_prefix: Annotated[str, typer.Option(help="Put before every id, to keep files' numbering apart.")] = "",
    format: Format = None,
    text_column: TextColumn = None,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Add documents and their labels. All or nothing, and safe to repeat."""
    with progress_of("Importing") as progress:
        report = open_project(folder).import_(
            *files,
            voter=voter,
            weak=weak,
            gold=gold,
            text_only=text_only,
            id_prefix=id_prefix,
            progress=progress,
            format=format,
            text_column=text_column,
            encoding=encoding,
        )
    print_report(report, as_json)


@commands.command()
def export(
    folder: Folder,
    output: Output,
    format: Format = None,
    votes: Annotated[bool, typer.Option("--votes", help="Write each voter's own labels.")] = False,
) -> None:
    """Write every document with its current consensus."""
    with progress_of("Exporting") as progress:
        open_project(folder).export(output, format=format, votes=votes, progress=progress)
    print(f"Wrote {output}.")
