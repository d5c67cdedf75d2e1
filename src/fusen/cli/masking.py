"""Commands that mask personal data."""

import os
from pathlib import Path
from typing import Annotated

import typer

from fusen.cli import auditing
from fusen.cli.options import Encoding, Folder, Format, Json, Output, Scheduler, names, open_project
from fusen.cli.output import notice, print_json, print_report, print_table, progress_of
from fusen.core import InputError, Language

commands = typer.Typer()
commands.add_typer(auditing.commands)

File = Annotated[Path, typer.Argument(metavar="FILE")]
Method = Annotated[
    str | None, typer.Option(metavar="tag|pseudonym|surrogate|hash|reversible", help="What takes a value's place.")
]
Kinds = Annotated[list[str] | None, typer.Option(metavar="PERSON,PHONE", help="The kinds to mask, if not all.")]
Allow = Annotated[list[str] | None, typer.Option(metavar="A,B|FILE", help="Terms that stay, or a file of them.")]
Deny = Annotated[list[str] | None, typer.Option(metavar="A,B|FILE", help="Terms that always go, or a file of them.")]
Unreviewed = auditing.Unreviewed
KeyFile = Annotated[Path | None, typer.Option(metavar="FILE", help="Holds the secret key, if FUSEN_KEY does not.")]
Map = Annotated[Path | None, typer.Option(metavar="FILE", help="The encrypted map, if not the masked file plus .map.")]


def key_from(file: Path | None) -> str | None:
    return file.read_bytes().decode("utf-8-sig", "surrogateescape") if file else None


def _terms(given: list[str] | None, language: Language) -> tuple[str, ...]:
    """A missing file must not pass for a term, or its terms would go unmasked."""
    from fusen.formats import ReadOptions
    from fusen.formats.lines import extension, read_lines
    from fusen.formats.tables import read_table

    terms: list[str] = []
    for each in given or ():
        if extension(each) in (".csv", ".tsv", ".xlsx"):
            terms += (cell for _, cells in read_table(Path(each), ReadOptions(language), ()).rows for cell in cells)
        elif extension(each) == ".txt" or os.path.isfile(each):  # noqa: PTH113 (Path raises if it is too long a name)
            terms += read_lines(Path(each), ReadOptions(language))
        else:
            terms += names([each])
    return tuple(terms)


@commands.command()
def mask(
    file: File,
    output: Output,
    lang: Annotated[str | None, typer.Option(metavar="en|ja|zh", help="The language, if no project gives it.")] = None,
    project: Annotated[Path | None, typer.Option(metavar="DIR", help="Add this project's settings and model.")] = None,
    method: Method = None,
    kinds: Kinds = None,
    allow: Allow = None,
    deny: Deny = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Mask only these columns, keys or sheets.")
    ] = None,
    skip: Annotated[list[str] | None, typer.Option(metavar="A,B", help="Leave these columns, keys or sheets.")] = None,
    report: Annotated[Path | None, typer.Option(metavar="OUT.jsonl", help="List the offsets and kinds here.")] = None,
    key_file: KeyFile = None,
    map: Map = None,
    format: Format = None,
    encoding: Encoding = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Write a copy of a text, JSONL, CSV, xlsx or Parquet file, or a folder of them, with personal data replaced."""
    from fusen.masking import MaskSettings
    from fusen.masking.files import check_apart
    from fusen.project.masked_partitions import mask_files

    check_apart(key_file, output, report, map)
    masks = open_project(project).masking if project else None
    if not (masks or lang):
        raise InputError("Give the text's language with --lang en, ja or zh.")
    base = masks.settings() if masks else MaskSettings.of(lang or "")
    settings = MaskSettings.of(
        lang or base.language,
        method or base.method,
        names(kinds) if kinds else base.kinds,
        base.allow + _terms(allow, base.language),
        base.deny + _terms(deny, base.language),
    )
    if settings.language != base.language:
        raise InputError(f"The project's language is {base.language}, and its model reads no other.")
    with progress_of("Masking") as progress:
        done = mask_files(
            settings,
            file,
            output,
            key=key_from(key_file),
            project=project,
            scheduler=scheduler,
            only=names(only),
            skip=names(skip),
            report=report,
            map=map,
            format=format,
            encoding=encoding,
            progress=progress,
        )
    print_report(done, as_json)


@commands.command()
def unmask(
    file: File,
    output: Output,
    map: Map = None,
    key_file: KeyFile = None,
    lang: Annotated[str, typer.Option(metavar="en|ja|zh", help="Tells the encoding of a file not in UTF-8.")] = "en",
    format: Format = None,
    encoding: Encoding = None,
) -> None:
    """Put back the values that `--method reversible` took out."""
    from fusen.core.languages import check_language
    from fusen.formats import ReadOptions
    from fusen.masking.files import check_apart, unmask_file

    check_apart(key_file, output)
    options = ReadOptions(check_language(lang), format, encoding=encoding)
    with progress_of("Unmasking") as progress:
        done = unmask_file(file, output, map=map, key=key_from(key_file), options=options, progress=progress)
    print(f"Restored {done.restored:,} values.")
    if done.unknown:
        notice(f"{done.unknown:,} placeholders are not in the map, and were left as they are.")


@commands.command()
def masking(
    folder: Folder,
    set_up: Annotated[bool, typer.Option("--set-up", help="Do what `init --template pii` does.")] = False,
    kinds: Annotated[list[str] | None, typer.Option(metavar="PERSON,PHONE", help="Add labels for these kinds.")] = None,
    method: Method = None,
    allow: Allow = None,
    deny: Deny = None,
    as_json: Json = False,
) -> None:
    """Show or change how a project masks. A list takes the place of the earlier one."""
    project = open_project(folder)
    if set_up or kinds:
        project.masking.set_up(names(kinds) or None)
    if method or allow or deny:
        project.masking.configure(method, *(each and _terms(each, project.language) for each in (allow, deny)))
    status = project.masking.status()
    lists = {"kinds": ", ".join(status["kinds"] or ["all"])} | {
        each: f"{len(status[each])} terms" for each in ("allow", "deny")
    }
    return print_json(status) if as_json else print_table("", ("setting", "value"), (status | lists).items())
