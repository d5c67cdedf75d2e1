"""Commands that merge and study a project's labels."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from fusen.cli.options import Folder, Json, Plot, open_project
from fusen.cli.output import percent, print_json, print_table, progress_of, ratios

if TYPE_CHECKING:
    from fusen.metrics import HeatMap

commands = typer.Typer()


@commands.command()
def consolidate(
    folder: Folder,
    method: Annotated[
        str | None, typer.Option(metavar="model|majority|dawid-skene", help="It stays the project's.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Merge the votes of people and rules. Export and training do this by themselves."""
    with progress_of("Consolidating") as progress:
        report = open_project(folder).consolidate(method, progress=progress)
    if as_json:
        return print_json(report.to_json())
    print(f"Merged the votes on {report.documents:,} documents by the method '{report.method}'.")
    if report.inferred:
        print(f"{report.inferred:,} spans were marked by nobody; they are flagged as inferred and wait for review.")
    if report.gold:
        print("On gold documents: precision {}, recall {}, F1 {}.".format(*ratios(report.gold)))
    rows = [(each["name"], each["kind"], percent(each["reliability"])) for each in report.voters]
    return print_table("", ("voter", "on", "reliability"), rows) if rows else None


def print_heat_map(title: str, heat_map: "HeatMap") -> None:
    from rich.text import Text

    def cell(value: float | None) -> Text:
        return Text(percent(value), style="" if value is None else "{1} on {0}".format(*heat_map.colors(value)))

    rows = [(name, *map(cell, values)) for name, values in zip(heat_map.rows, heat_map.values, strict=True)]
    print_table(title, ("", *heat_map.columns), rows)


@commands.command("cross-evaluate")
def cross_evaluate(
    folder: Folder,
    by: Annotated[Literal["voter", "file"], typer.Option(help="Whose labels make a row.")] = "voter",
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    """Train on each voter's or file's labels, and score on each other's and on gold."""
    with progress_of("Cross-evaluating") as progress:
        heat_map = open_project(folder).cross_evaluate(by, progress=progress)
    if plot:
        plot.write_text(heat_map.svg(), "utf-8")
    return (
        print_json(heat_map.to_json())
        if as_json
        else print_heat_map("F1: trained on the row, scored on the column", heat_map)
    )


@commands.command()
def compare(
    folder: Folder, file: Annotated[Path | None, typer.Argument(metavar="[FILE]")] = None, as_json: Json = False
) -> None:
    """Compare training on pseudo-labels only, corrections only and both, on a file or on gold."""
    with progress_of("Comparing") as progress:
        runs = open_project(folder).compare(file, progress=progress)
    rows = [(each["training"], each["corrections"], each["pseudo_labels"], *ratios(each)) for each in runs]
    header = ("training", "corrected", "pseudo-labelled", "precision", "recall", "F1")
    return print_json({"runs": runs}) if as_json else print_table("", header, rows)


@commands.command("label-errors")
def label_errors(folder: Folder, as_json: Json = False) -> None:
    """Find likely label errors, and put them in the review queue."""
    with progress_of("Checking") as progress:
        suspects = open_project(folder).label_errors(progress=progress)
    if as_json:
        return print_json({"documents": suspects})
    print_table("", ("document", "surprise"), [(each["id"], f"{each['score']:.1f}") for each in suspects[:20]])
    return print(f"{len(suspects):,} documents wait on the Review page, the most suspect first.")
