"""The command for the acceptance check."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from unicodedata import normalize

import typer

from fusen.cli.options import Folder, Json, open_project
from fusen.cli.output import print_json, print_table
from fusen.core import InputError

if TYPE_CHECKING:
    from fusen.masking.acceptance import PassMark
    from fusen.project.audit_reports import AuditReport

commands = typer.Typer()

Unreviewed = Annotated[
    bool, typer.Option("--allow-unreviewed", help="Leave unreviewed documents to the detectors and the model.")
]


def _share(text: str, option: str) -> float:
    """From "1%" or "0.01". A bare 1 or 95 can only be meant as a percentage."""
    plain = normalize("NFKC", text).strip().replace(",", ".")
    try:
        number = float(plain.removesuffix("%"))
    except ValueError:
        raise InputError(f"Write {option} as a percentage, like 1% or 95%.") from None
    return round(number / 100, 12) if plain.endswith("%") or number >= 1 else number


def _print_plan(mark: "PassMark", plan: dict[str, Any], folder: Path) -> None:
    rate, confidence = f"{100 * mark.leak_rate:g}%", f"{100 * mark.confidence:g}%"
    print(
        f"Under {rate} of documents with a leak, at {confidence} confidence, takes a sample of {plan['size']:,} "
        f"of the {plan['population']:,}, with up to {plan['tolerated']} leaks.\n"
        "Nothing was drawn. To fix this pass mark and draw the sample:\n\n"
        f"  fusen audit {folder} --leak-rate {rate} --confidence {confidence} --tolerate {mark.tolerated}\n"
    )


def _print_audit(report: "AuditReport") -> None:
    print(report.summary())
    for title, rates in (("kind", report.kinds), ("worker", report.workers)) if report.overall.checked else ():
        rows = [
            (name, each.checked, each.leaks, f"{each.lower:.2%}", f"{each.upper:.2%}") for name, each in rates.items()
        ]
        print_table("", (title, "checked", "with a leak", "at least", "at most"), rows)
    for leak in report.leaks:
        print(f"Leak in {leak['id']}: {', '.join(leak['kinds'])}")
    if report.verdict == "open":
        print("Check the sample on the Acceptance page of `fusen serve`, or with --sample OUT.csv and --checked FILE.")


@commands.command()
def audit(
    folder: Folder,
    leak_rate: Annotated[
        str | None, typer.Option(metavar="1%", help="Set the pass mark, on documents with a leak, and draw the sample.")
    ] = None,
    confidence: Annotated[str | None, typer.Option(metavar="95%", help="The pass mark's confidence.")] = None,
    tolerate: Annotated[int | None, typer.Option(help="Pass with up to so many leaks, in a larger sample.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only work out the sample's size.")] = False,
    again: Annotated[bool, typer.Option("--again", help="Start another round. The report shows all.")] = False,
    allow_unreviewed: Unreviewed = False,
    sample: Annotated[Path | None, typer.Option(metavar="OUT", help="Write the sample, to check it in a file.")] = None,
    checked: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Read it back; each label is ok, or the kinds that leak.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Check a random sample of the masked documents against a pass mark, and report pass or fail."""
    from fusen.masking.acceptance import PassMark

    audits = open_project(folder).audit
    last = audits.report()
    starts = bool(leak_rate or confidence or tolerate is not None or again)
    mark = last.mark if last else PassMark()
    mark = PassMark(
        _share(leak_rate, "--leak-rate") if leak_rate else mark.leak_rate,
        _share(confidence, "--confidence") if confidence else mark.confidence,
        mark.tolerated if tolerate is None else tolerate,
    )
    if dry_run or not (last or starts or sample or checked):
        plan = audits.plan(**asdict(mark))
        return (
            print_json({"verdict": None, "mark": asdict(mark), **plan}) if as_json else _print_plan(mark, plan, folder)
        )
    if starts and (again or not last or mark != last.mark):
        audits.start(**asdict(mark), again=again, allow_unreviewed=allow_unreviewed)
    if checked:
        audits.read_checks(checked)
    if sample:
        audits.write_sample(sample)
    report = audits.report()
    assert report
    return print_json(report.to_json()) if as_json else _print_audit(report)
