"""Commands for the things that vote."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fusen.cli.options import Encoding, Folder, Json, Scheduler, Sheet, TextColumn, names, open_project
from fusen.cli.output import notice, percent, print_json, print_table, progress_of, ratios
from fusen.core import InputError

if TYPE_CHECKING:
    from fusen.project.source_stats import Stats

commands = typer.Typer()
source = typer.Typer(help="Dictionaries, models, rules and language models that pre-label.", no_args_is_help=True)
commands.add_typer(source, name="source")

_TARGETS = {"?": "type left open", "-": "dropped"}
Name = Annotated[str, typer.Argument(metavar="NAME")]


@source.command()
def add(
    folder: Folder,
    kind: Annotated[str, typer.Argument(metavar="dictionary|phrases|model|rules|llm", help="Or a plug-in's kind.")],
    what: Annotated[
        str,
        typer.Argument(metavar="WHAT", help="A file; 'examples' for the project's labels; a model; a server's URL."),
    ],
    name: Annotated[str | None, typer.Option(help="What to call it. Adding a name again replaces it.")] = None,
    label: Annotated[str | None, typer.Option(help="The label of terms that have none.")] = None,
    label_map: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="ORG=CMP,MISC=?", help="Their labels to ours; ? leaves the type open."),
    ] = None,
    grow: Annotated[
        str | None, typer.Option(help="Phrases: noun, modified, predicate, dependencies or a pattern.")
    ] = None,
    pipeline: Annotated[str | None, typer.Option(help="Phrases: the spaCy pipeline that gives dependencies.")] = None,
    model: Annotated[str | None, typer.Option(help="LLM: the model's name on the server.")] = None,
    option: Annotated[list[str] | None, typer.Option(metavar="KEY=VALUE", help="A plug-in's option.")] = None,
    text_column: TextColumn = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Register a source."""
    from fusen.sources.label_maps import parse_label_map

    options = {key: value for key, _, value in (each.partition("=") for each in option or ())}
    given = {"grow": grow, "pipeline": pipeline, "model": model} | options
    reading = {"text_column": text_column, "sheet": sheet, "encoding": encoding}
    project = open_project(folder)
    added = project.sources.add(
        kind, what, name=name, label=label, label_map=parse_label_map(names(label_map)), reading=reading, options=given
    )
    print(f"Added {', '.join(each.name for each in added)}." if len(added) < 4 else f"Added {len(added)} rules.")
    label_map = added[0].options.get("map", {})
    if any(theirs != ours for theirs, ours in label_map.items()):
        print("Label map (change it with --map):")
        for target in sorted(set(label_map.values()), reverse=True):
            theirs = ", ".join("any other" if key == "*" else key for key, ours in label_map.items() if ours == target)
            print(f"  {_TARGETS.get(target, target)}: {theirs}")
    print(f"Next: fusen apply {folder}")


@source.command("list")
def list_(folder: Folder, as_json: Json = False) -> None:
    """List the sources."""
    found = open_project(folder).sources.stats()
    if as_json:
        return print_json({"sources": list(map(asdict, found))})
    rows = [(each.name, each.kind, each.what, "" if each.terms is None else each.terms, each.pending) for each in found]
    return print_table("", ("source", "kind", "from", "terms", "documents to see"), rows)


@source.command()
def remove(folder: Folder, name: Name) -> None:
    """Remove a source, or all the rules of a file, with their votes."""
    print(f"Removed {', '.join(open_project(folder).sources.remove(name))}.")


@commands.command()
def apply(
    folder: Folder,
    only: Annotated[list[str] | None, typer.Argument(metavar="[SOURCE]...")] = None,
    again: Annotated[bool, typer.Option("--again", help="Start over, which also retries failed documents.")] = False,
    file: Annotated[
        Path | None, typer.Option("--input", metavar="FILE", help="Run on this file or folder of partitions instead.")
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="OUT", help="Where its votes go.")] = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Run the sources on the documents that they have not seen."""
    if bool(file) != bool(output):
        raise InputError("Give --input and --output together.")
    with progress_of("Applying") as progress:
        if file and output:
            open_project(folder).apply_to(file, output, *only or (), scheduler=scheduler, progress=progress)
            notice(f"Wrote {output}.")
            return
        applied = open_project(folder).apply(*only or (), again=again, scheduler=scheduler, progress=progress)
    if not applied:
        raise InputError("The project has no sources. Add one with `fusen source add`.")
    if as_json:
        print_json({"sources": list(map(asdict, applied))})
    else:
        rows = [(each.name, each.documents, each.voted, each.failures, each.dropped) for each in applied]
        print_table("", ("source", "documents seen", "voted on", "failed on", "findings dropped"), rows)
    for each in applied:
        if each.first_failure:
            notice(f"{each.name} failed on {each.failures:,} documents, first with: {each.first_failure}")
    if stopped := [f"{each.name} stopped: {each.error}" for each in applied if each.error]:
        sys.exit(f"Error: {' '.join(stopped)} Run `fusen apply` again to resume.")


def _print_stats(stats: "Stats") -> None:
    print("{documents:,} documents: {answered:,} answered, {gold:,} gold.".format(**stats.status))
    rows = [
        (each.name, percent(each.coverage), each.spans, *ratios(each.scores), each.failures, each.dropped, each.pending)
        for each in stats.sources
        if "span" in each.votes_on
    ]
    if rows:
        header = ("source", "coverage", "spans", "precision", "recall", "F1", "failed", "dropped", "to see")
        print_table("Spans", header, rows)
    for kind, analysis in stats.rules.items():
        print_table(
            f"{kind.capitalize()} rules: {analysis.coverage:.1%} of {analysis.candidates:,} candidates",
            *analysis.table(),
        )


@commands.command()
def stats(
    folder: Folder,
    errors: Annotated[str | None, typer.Option(metavar="SOURCE", help="Show this source's mistakes instead.")] = None,
    as_json: Json = False,
) -> None:
    """Each source's coverage, and its precision and recall on labelled documents."""
    project = open_project(folder)
    if errors is None:
        return print_json(project.stats().to_json()) if as_json else _print_stats(project.stats())
    found = project.sources.errors(errors)
    if as_json:
        return print_json(found)
    rows = [(each["id"], "failed", each["message"], "") for each in found.pop("failed")]
    for bucket, excerpts in found.items():
        rows += [
            (each["id"], bucket, each["text"][span["start"] : span["end"]], span["label"])
            for each in excerpts
            for span in each["spans"]
        ]
    return print_table("", ("document", "mistake", "text", "label"), rows)
