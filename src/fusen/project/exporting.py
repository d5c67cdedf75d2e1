"""A project's records, and writing them to a file."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fusen.core import InputError, Progress, Record
from fusen.formats import FORMATS, Losses, WriteOptions, output_format, write_records
from fusen.project import reading
from fusen.project.carried_sources import with_sources
from fusen.project.freshness import apply_sources, is_quick, refresh_consensus
from fusen.project.pair_records import written_as_pair
from fusen.project.parts import has_parts, joined
from fusen.project.scheme import Scheme
from fusen.project.workspace import Workspace


@dataclass(slots=True)
class ExportReport:
    output: Path
    format: str
    records: int = 0
    losses: Losses = field(default_factory=Losses)

    def to_json(self) -> dict[str, Any]:
        counts = {"records": self.records, "losses": self.losses.to_json()}
        return {"output": str(self.output), "format": self.format, **counts}

    def summary(self) -> str:
        done = f"Wrote {self.output} ({FORMATS[self.format].title}) from {self.records:,} records."
        return f"{done}\n{self.losses.summary()}".rstrip()


def project_records(
    workspace: Workspace, votes: bool, parts: bool, progress: Progress, native: bool = True
) -> Iterator[Record]:
    """Only in `native` records can a document be partly judged, or a pair's relation be repeated as its `label`."""

    def encoder() -> Any:
        return workspace.encoder()[0]

    apply_sources(workspace, encoder, is_quick, progress)
    if not votes:
        refresh_consensus(workspace, encoder, progress=progress)
    records = reading.vote_records(workspace) if votes else reading.consensus_records(workspace)
    with workspace.database.read() as connection:
        records = joined(records, native) if has_parts(connection) and not parts else records
    return map(written_as_pair, records) if native and Scheme(workspace).holds_pairs else records


def _counted(records: Iterable[Record], report: ExportReport, progress: Progress) -> Iterator[Record]:
    for record in records:
        yield record
        report.records += 1
        progress(1)


def export(
    workspace: Workspace,
    output: Path,
    progress: Progress,
    *,
    format: str | None = None,
    votes: bool = False,
    parts: bool = False,
    offsets: str | None = None,
    scheme: str | None = None,
    masked: bool | None = None,
    allow_unreviewed: bool = False,
    key: str | None = None,
    dry_run: bool = False,
) -> ExportReport:
    """A `dry_run` only counts what would be lost."""
    report, labelling = ExportReport(output, output_format(output, format)), Scheme(workspace)
    options, native = (
        WriteOptions(workspace.language, labelling.labels(), offsets, scheme),
        FORMATS[report.format].lossless,
    )
    with ExitStack() as stack:
        if dry_run:
            (cache := workspace.root / "cache").mkdir(exist_ok=True)
            output = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=cache)), output.name)
        if labelling.masks if masked is None else masked:
            from fusen.project.masking import Masking

            if votes:
                raise InputError("Votes cannot be masked. Give --unmasked to export them with their personal data.")
            records = stack.enter_context(
                Masking(workspace).exporting(output, allow_unreviewed=allow_unreviewed, key=key)
            )
        else:
            records = project_records(workspace, votes, parts, progress, native)
        if votes and native:
            with workspace.database.read() as connection:
                records = with_sources(connection, records)
        write_records(_counted(records, report, progress), output, report.format, options, report.losses)
    return report
