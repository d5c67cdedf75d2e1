"""Commands that move data in and out."""

from pathlib import Path
from typing import Annotated

import typer

from fusen.cli.masking import KeyFile, Unreviewed, key_from
from fusen.cli.options import (
    Encoding,
    Folder,
    Format,
    Json,
    LabelColumn,
    Offsets,
    Output,
    Sheet,
    Tags,
    TextColumn,
    open_project,
)
from fusen.cli.output import print_report, progress_of

commands = typer.Typer()

Empty = Annotated[
    str | None,
    typer.Option(metavar="nothing|unseen", help="What an empty list from doccano or an empty brat file means."),
]
SpanLabel = Annotated[str | None, typer.Option(metavar="LABEL", help="The label of spans whose tags name none.")]
LabelKind = Annotated[
    str | None, typer.Option(metavar="span|relation|class", help="What a doccano label config's labels are for.")
]
Split = Annotated[
    str | None, typer.Option(metavar="sentences|paragraphs", help="Label long documents in parts; export joins them.")
]
Masked = Annotated[
    bool | None,
    typer.Option("--masked/--unmasked", help="Replace personal data. A masking project does so unless told not to."),
]


@commands.command("import")
def import_(
    folder: Folder,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files, folders or zips.")],
    voter: Annotated[str | None, typer.Option("--as", metavar="NAME", help="Whose labels these are.")] = None,
    weak: Annotated[bool, typer.Option("--weak", help="The labels come from rules or models.")] = False,
    gold: Annotated[bool, typer.Option("--gold", help="The labels are the truth, for measuring only.")] = False,
    text_only: Annotated[bool, typer.Option("--text-only", help="Leave the labels out.")] = False,
    id_prefix: Annotated[str, typer.Option(help="Put before every id, to keep files' numbering apart.")] = "",
    split: Split = None,
    format: Format = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    offsets: Offsets = None,
    empty: Empty = None,
    tags: Tags = None,
    span_label: SpanLabel = None,
    label_kind: LabelKind = None,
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
            split=split,
            progress=progress,
            format=format,
            text_column=text_column,
            label_column=label_column,
            sheet=sheet,
            encoding=encoding,
            offsets=offsets,
            empty=empty,
            tags=tags,
            span_label=span_label,
            label_kind=label_kind,
        )
    print_report(report, as_json)


@commands.command()
def export(
    folder: Folder,
    output: Output,
    format: Annotated[str | None, typer.Option(help="The format, if the extension does not tell.")] = None,
    votes: Annotated[bool, typer.Option("--votes", help="Write each voter's own labels.")] = False,
    parts: Annotated[bool, typer.Option("--parts", help="Leave split documents in their parts.")] = False,
    offsets: Offsets = None,
    scheme: Annotated[
        str | None, typer.Option(metavar="bio|iob1|bioes|bmes|bilou", help="How tokens are tagged.")
    ] = None,
    masked: Masked = None,
    allow_unreviewed: Unreviewed = False,
    key_file: KeyFile = None,
    as_json: Json = False,
) -> None:
    """Write every document with its current consensus, and say what the format could not hold."""
    with progress_of("Exporting") as progress:
        report = open_project(folder).export(
            output,
            format=format,
            votes=votes,
            parts=parts,
            offsets=offsets,
            scheme=scheme,
            masked=masked,
            allow_unreviewed=allow_unreviewed,
            key=key_from(key_file),
            progress=progress,
        )
    print_report(report, as_json)
