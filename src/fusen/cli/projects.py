"""Commands that work on a project's folder as a whole."""

from typing import Annotated

import typer

from fusen.cli.options import Folder, Lang, names

commands = typer.Typer()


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
    encoder: Annotated[str | None, typer.Option(help="A Hugging Face name, a folder, or 'none'.")] = None,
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
        encoder=encoder,
    )
    print(f"Created {folder}. Next: fusen import {folder} FILE, then fusen serve {folder}")
