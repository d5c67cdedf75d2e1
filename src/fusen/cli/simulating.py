"""The command that measures what a model costs in human work."""

from pathlib import Path
from typing import Annotated

import typer

from fusen.cli.options import Encoding, Format, Json, Lang, TextColumn
from fusen.cli.output import percent, print_json, print_table, progress_of

commands = typer.Typer()


@commands.command()
def simulate(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The labelled file that plays the annotator.")],
    test: Annotated[Path, typer.Option(metavar="FILE", help="The labelled file to score on.")],
    lang: Lang,
    budget: Annotated[int, typer.Option(metavar="TOKENS", min=1, help="Tokens to read, plus 5 per document.")],
    strategy: Annotated[
        str, typer.Option(metavar="coverage|least-confidence|mnlp|random", help="How the next document is chosen.")
    ] = "coverage",
    seed: Annotated[int, typer.Option(help="Another seed shuffles the file another way.")] = 0,
    points: Annotated[int, typer.Option(min=1, help="How often to score on the way.")] = 10,
    encoder: Annotated[str | None, typer.Option(help="As for `fusen init`.")] = None,
    keep: Annotated[Path | None, typer.Option(metavar="DIR", help="Keep the simulated project here.")] = None,
    plot: Annotated[Path | None, typer.Option(metavar="OUT.svg", help="Also draw the curves.")] = None,
    format: Format = None,
    text_column: TextColumn = None,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Replay a labelled file as the annotator, and give F1 against tokens read, documents and actions."""
    from fusen.project.simulating import simulate

    with progress_of("Simulating") as progress:
        simulation = simulate(
            file,
            test,
            lang,
            budget,
            strategy=strategy,
            seed=seed,
            points=points,
            encoder=encoder,
            folder=keep,
            progress=progress,
            format=format,
            text_column=text_column,
            encoding=encoding,
        )
    if as_json:
        print_json(simulation.to_json())
    else:
        units = ("tokens", "documents", "actions")
        rows = [(*(f"{point[unit]:,}" for unit in units), percent(point["f1"])) for point in simulation.points()]
        print_table("", (*units, f"{simulation.kind} F1"), rows)
    if plot:  # after the figures, which a path that cannot be written must not lose
        plot.write_text(simulation.svg(), "utf-8")
