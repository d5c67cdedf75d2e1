"""Turning reasons into rules."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fusen.cli.options import Folder, Json, open_project
from fusen.cli.output import percent, print_json
from fusen.core import InputError

if TYPE_CHECKING:
    from fusen.project.explaining import Explained

commands = typer.Typer()

_FILTERS = {
    "example": "it does not hold for the example",
    "everything": "it labels nearly everything",
    "duplicate": "it votes like the rule",
    "unlikely": "a likelier reading was dropped",
    "error": "it cannot run:",
}


def _why_not(explained: "Explained") -> str:
    explanation = explained.explanation
    if explanation.dropped:
        first = explanation.dropped[0]
        return (
            f"It reads as: {first.reads}. That was dropped because {_FILTERS[first.filter]} {first.detail}".strip()
            + "."
        )
    message = f"No reading was found. Words understood: {', '.join(explanation.understood) or 'none'}."
    message += f" Could not place: {', '.join(explanation.unplaced)}." if explanation.unplaced else ""
    return message + (f" Try something like: {explanation.hint}" if explanation.hint else "")


def _print(explained: "Explained", chosen: int, dry_run: bool) -> None:
    for number, (reading, ids, _) in enumerate(explained.readings):
        verb = f"Reading {number + 1}" if number != chosen else "Would keep" if dry_run else "Kept"
        accuracy = "" if reading.accuracy is None else f", {percent(reading.accuracy)}% right where known"
        print(f"{verb}: {reading.rule.verdict} if {reading.reads} ({len(ids):,} documents{accuracy})")
    for each in explained.explanation.dropped[:5]:
        print(f"Dropped: {each.reads}, because {_FILTERS[each.filter]} {each.detail}".strip())


@commands.command()
def explain(
    folder: Folder,
    text: Annotated[
        str | None, typer.Argument(metavar="[TEXT]", help="The reason, in English, Japanese or Chinese.")
    ] = None,
    label: Annotated[str | None, typer.Option(help="The label that the reason is for.")] = None,
    example: Annotated[str | None, typer.Option(metavar="ID", help="The document that it was written about.")] = None,
    against: Annotated[bool, typer.Option("--against", help="It is a reason against the label.")] = False,
    reading: Annotated[int, typer.Option(min=1, help="Keep this reading rather than the first.")] = 1,
    file: Annotated[Path | None, typer.Option(help="A JSON Lines or CSV file of explanations.")] = None,
    words: Annotated[
        Path | None, typer.Option(help='Add named word lists: a JSON file like {"spouse": ["wife"]}.')
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the rule without keeping it.")] = False,
    as_json: Json = False,
) -> None:
    """Turn the reason for a label into a rule."""
    if (text is None) == (file is None) or (text is not None and label is None):
        raise InputError('Give "TEXT" with --label, or a file of explanations with --file.')
    project = open_project(folder)
    if words:
        project.rules.read_word_lists(words, keep=not dry_run)
    if file:
        results = list(project.explain_file(file, dry_run=dry_run))
        if as_json:
            reports = [each.to_json() | {"place": each.reason.place} for each in results]
            return print_json({"rules": [rule for each in reports for rule in each["rules"]], "explanations": reports})
        for each in results:
            print(f"{each.reason.place}: {each.readings[0][0].reads if each.readings else _why_not(each)}")
        return print(f"{sum(bool(each.readings) for each in results)} of {len(results)} explanations gave a rule.")
    explained = project.explain(str(text), str(label), example, against=against, reading=reading - 1, dry_run=dry_run)
    if as_json:
        return print_json(explained.to_json())
    if not explained.readings:
        raise InputError(_why_not(explained))
    return _print(explained, reading - 1, dry_run)
