"""Commands that train and use the model."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from fusen.cli.options import (
    Encoding,
    Folder,
    Format,
    Json,
    LabelColumn,
    Offsets,
    Output,
    Scheduler,
    Sheet,
    Tags,
    TextColumn,
    open_project,
)
from fusen.cli.output import notice, percent, print_json, print_report, print_table, progress_of
from fusen.core import InputError

if TYPE_CHECKING:
    from fusen.metrics import Evaluation

commands = typer.Typer()


@commands.command()
def train(
    folder: Folder,
    learner: Annotated[
        Literal["crf", "bilstm", "alcrowd"], typer.Option(help="For spans. The last two need the neural extra.")
    ] = "crf",
    as_json: Json = False,
) -> None:
    """Train a model on the current consensus."""
    project = open_project(folder)
    if not project.encoder_is_ready:
        notice("Downloading and converting the encoder. This happens once; later runs start at once.")
    with progress_of("Training") as progress:
        report = project.train(learner, progress=progress)
    print_report(report, as_json)


@commands.command()
def predict(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A project's folder, or a packaged model's.")],
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    output: Output,
    format: Format = None,
    text_column: TextColumn = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    offsets: Offsets = None,
    scheduler: Scheduler = None,
) -> None:
    """Label a file with the current model."""
    from fusen.integrations.extractor import load
    from fusen.learn.model_files import DESCRIPTION

    with progress_of("Predicting") as progress:
        labeller = load(folder) if (folder / DESCRIPTION).exists() else open_project(folder)
        reading = {
            "format": format,
            "text_column": text_column,
            "sheet": sheet,
            "encoding": encoding,
            "offsets": offsets,
        }
        labeller.predict(file, output, scheduler=scheduler, progress=progress, **reading)
    print(f"Wrote {output}.")


@commands.command()
def package(
    folder: Folder,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT", help="The folder to write.")],
) -> None:
    """Write the current model, with its encoder, as a folder that runs without the project."""
    open_project(folder).package(output)
    print(f"Wrote {output}. Run it with `fusen predict {output} FILE -o OUT`, or with fusen.load in Python.")


def print_evaluation(evaluation: "Evaluation") -> None:
    for kind, scores in evaluation.kinds.items():
        rows = [
            (
                label,
                percent(counts.precision),
                percent(counts.recall),
                percent(counts.f1),
                counts.tp + counts.fn,
            )
            for label, counts in [*sorted(scores.labels.items()), ("all", scores.total)]
        ]
        print_table(f"{scores.documents:,} documents", (kind, "precision", "recall", "F1", "true"), rows)


@commands.command()
def evaluate(
    folder: Folder,
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]")] = None,
    format: Format = None,
    text_column: TextColumn = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    offsets: Offsets = None,
    label_column: LabelColumn = None,
    tags: Tags = None,
    folds: Annotated[int | None, typer.Option(min=2, help="Cross-validate people's labels instead.")] = None,
    as_json: Json = False,
) -> None:
    """Score the model on a labelled file, or on the project's gold documents."""
    if folds and file:
        raise InputError("Give a file or --folds, not both: cross-validation uses the project's own labels.")
    with progress_of("Scoring") as progress:
        project = open_project(folder)
        if folds:
            evaluation = project.cross_validate(folds, progress=progress)
        else:
            evaluation = project.evaluate(
                file,
                progress=progress,
                format=format,
                text_column=text_column,
                sheet=sheet,
                encoding=encoding,
                offsets=offsets,
                label_column=label_column,
                tags=tags,
            )
    if as_json:
        print_json(evaluation.to_json())
    else:
        print_evaluation(evaluation)
