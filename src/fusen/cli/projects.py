"""Commands that work on a project's folder as a whole."""

from pathlib import Path
from typing import Annotated

import typer

from fusen.cli.options import Folder, Lang, Output, names, open_project
from fusen.cli.output import progress_of

commands = typer.Typer()

_DATABASE = typer.Option(metavar="URL", help="An empty PostgreSQL database: postgresql://USER:PASSWORD@HOST/NAME.")


@commands.command()
def init(
    folder: Folder,
    lang: Lang,
    spans: Annotated[list[str] | None, typer.Option(metavar="PER,ORG", help="Span labels.")] = None,
    relations: Annotated[
        list[str] | None,
        typer.Option(metavar="works_for:PER:ORG", help="Relation labels; append :symmetric if order is free."),
    ] = None,
    classes: Annotated[list[str] | None, typer.Option(metavar="A,B", help="Document classes.")] = None,
    multiple_classes: Annotated[bool, typer.Option("--multiple-classes", help="Allow several per document.")] = False,
    relation_distance: Annotated[
        int | None, typer.Option(min=0, help="Relate spans up to so many characters apart, not just in a sentence.")
    ] = None,
    template: Annotated[str | None, typer.Option(metavar="pii", help="Set up for masking personal data.")] = None,
    kinds: Annotated[list[str] | None, typer.Option(metavar="PERSON,PHONE", help="Its kinds, if not all.")] = None,
    encoder: Annotated[str | None, typer.Option(help="A Hugging Face name, a folder, 'accurate' or 'none'.")] = None,
    db: Annotated[str | None, _DATABASE] = None,
) -> None:
    """Create a project."""
    from fusen.project import Project

    Project.init(
        folder,
        lang,
        spans=names(spans),
        relations=names(relations),
        classes=names(classes),
        multiple_classes=multiple_classes,
        relation_distance=relation_distance,
        template=template,
        kinds=names(kinds) or None,
        encoder=encoder,
        db=db,
    )
    print(f"Created {folder}. Next: fusen import {folder} FILE, then fusen serve {folder}")


@commands.command()
def backup(folder: Folder, output: Output) -> None:
    """Copy the project as it is at one moment, to a new folder or to a .zip or .tar.gz. Work can go on."""
    with progress_of("Copying") as progress, open_project(folder) as project:
        project.backup(output, progress=progress)
    print(f"Wrote {output}. To use it: fusen restore {output} DIR")


@commands.command()
def restore(
    backup: Annotated[Path, typer.Argument(metavar="BACKUP")],
    folder: Folder,
    db: Annotated[str | None, _DATABASE] = None,
) -> None:
    """Make a project in a new folder from a backup."""
    from fusen.project import Project

    with progress_of("Copying") as progress:
        Project.restore(backup, folder, db=db, progress=progress).close()
    print(f"Restored {folder}.")


@commands.command()
def move(folder: Folder, db: Annotated[str, _DATABASE]) -> None:
    """Move a project from SQLite to PostgreSQL."""
    with progress_of("Copying") as progress:
        open_project(folder).move(db, progress=progress).close()
    print(f"{folder} now uses PostgreSQL. Start its servers again. Its fusen.db is no longer read, and can be deleted.")
