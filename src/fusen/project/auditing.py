"""`project.audit`: the acceptance check on a masking project."""

import random
import re
import time
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from fusen.core import Annotation, InputError, NotFoundError, Record
from fusen.core.batches import batches
from fusen.core.errors import located
from fusen.formats import ReadOptions, read_records, write_records
from fusen.formats.records import RecordBuilder, record_to_json
from fusen.masking.acceptance import PassMark, plan_for
from fusen.project.audit_reports import AuditReport, report_on
from fusen.project.inputs import PathLike
from fusen.project.masked_records import deciding, marked_records
from fusen.project.masking import Masking, require_review
from fusen.project.workspace import OWNER, Workspace
from fusen.store import documents, labels, masking, votes
from fusen.store.bulk import BATCH
from fusen.text import fold

CLEAN = "ok"
_NOBODY = "(unreviewed)"
_SEPARATORS = re.compile(r"\s*[,;、，]\s*")


class Audit:
    """A round's pass mark is stored with its sample, and neither changes. Every round and check stays on record."""

    def __init__(self, workspace: Workspace, masks: Masking) -> None:
        self._workspace, self._database, self._masks = workspace, workspace.database, masks

    def _lot(self, connection: Connection) -> dict[str, Any]:
        """Changes with whatever changes the export. The model counts only where it stands in for people."""
        settings = self._masks.settings()
        return {
            "documents": documents.count(connection),
            "answer": masking.newest_answer(connection),
            "rules": [list(settings.kinds or ()), list(settings.allow), list(settings.deny)],
            "model": self._workspace.models.version() if masking.unreviewed(connection) else None,
        }

    def _report(self, connection: Connection) -> AuditReport | None:
        report, lot = None, self._lot(connection)
        for number, about in enumerate(masking.rounds(connection), 1):
            sample, checks = masking.sample(connection, number), masking.checks(connection, number)
            report = report_on(about, sample, checks, about["lot"] == lot, before=report)
        return report

    def report(self) -> AuditReport | None:
        """The newest round as it stands, with the earlier ones; None before the first."""
        with self._database.read() as connection:
            return self._report(connection)

    def plan(self, leak_rate: float = 0.01, confidence: float = 0.95, tolerated: int = 0) -> dict[str, Any]:
        """The `size` of the sample that `start` would draw, and the leaks `tolerated` in it."""
        mark = PassMark(leak_rate, confidence, tolerated)
        with self._database.read() as connection:
            last = self._report(connection)
            return asdict(plan_for(mark, documents.count(connection), last.rounds_without_a_pass if last else 0))

    def start(
        self,
        leak_rate: float = 0.01,
        confidence: float = 0.95,
        tolerated: int = 0,
        *,
        again: bool = False,
        allow_unreviewed: bool = False,
        by: str = OWNER,
    ) -> AuditReport:
        """Fix the pass mark, and draw the sample. Any round but the first needs `again`."""
        mark = PassMark(leak_rate, confidence, tolerated)
        with self._database.read() as connection:
            last, lot = self._report(connection), self._lot(connection)
            if not lot["documents"]:
                raise InputError("The project has no documents to check.")
            if last and not again:
                raise InputError(
                    f"Round {last.round} has its pass mark and its sample already. --again starts another, "
                    "and the report then shows both."
                )
            if last and last.verdict == "fail" and last.current:
                raise InputError("Nothing has changed since the check failed. Correct the documents first.")
            if not allow_unreviewed:
                require_review(connection)
            plan = plan_for(mark, lot["documents"], last.rounds_without_a_pass if last else 0)
            sample, shown = self._draw(connection, plan.population, plan.size)
            kinds = [label.name for label in labels.all_labels(connection) if label.kind == "span"]
        about = {"mark": asdict(mark), "plan": asdict(plan), "lot": lot, "kinds": kinds, "time": time.time(), "by": by}
        with self._database.write() as connection:
            if len(masking.rounds(connection)) != (last.round if last else 0):
                raise InputError("Someone else has just drawn a sample.")
            masking.add_round(connection, about, sample, list(map(record_to_json, shown)))
        return self._required()

    def _draw(self, connection: Connection, population: int, size: int) -> tuple[list[dict[str, Any]], list[Record]]:
        """With the system's own chance, which nobody can foresee or repeat."""
        marked: list[Record] = []
        workers = []
        for keys in batches(sorted(random.SystemRandom().sample(range(1, population + 1), size)), BATCH):
            cast = votes.current(connection, keys, masking.BY_HAND)
            marked += marked_records(connection, documents.KEY.in_(keys))
            workers += [[vote.voter for vote in deciding(cast[key])] or [_NOBODY] for key in keys]
        shown = list(self._masks.tagged(marked))
        drawn = [
            ({"id": masked.document.id, "document": record.document.id, "workers": names}, masked)
            for record, masked, names in zip(marked, shown, workers, strict=True)
        ]
        random.SystemRandom().shuffle(drawn)  # so that the part checked so far is a fair sample too
        return [about for about, _ in drawn], [masked for _, masked in drawn]

    def _required(self) -> AuditReport:
        if report := self.report():
            return report
        raise NotFoundError("No sample has been drawn. Set the pass mark with: fusen audit DIR --leak-rate 1%")

    def document(self, position: int | None = None) -> dict[str, Any] | None:
        """A drawn document as it was masked then, by its position from 1; or else the first that is unchecked."""
        report = self._required()
        with self._database.read() as connection:
            sample = masking.sample(connection, report.round)
            said = {each["position"]: each["leaks"] for each in masking.checks(connection, report.round)}
            position = position or next((at for at in range(1, len(sample) + 1) if at not in said), None)
            if position is None:
                return None
            if not 1 <= position <= len(sample):
                raise NotFoundError(f"The sample has {len(sample)} documents.")
            about = {"position": position, "document": sample[position - 1]["document"], "leaks": said.get(position)}
            return masking.shown(connection, report.round, position) | about

    def check(self, found: Mapping[str, Iterable[str]], by: str = OWNER, round: int | None = None) -> AuditReport:
        """Record the kinds that leak in some documents of the sample, by their masked ids. No kind means clean."""
        self._required()
        with self._database.write() as connection:
            rounds = masking.rounds(connection)
            if round not in (None, len(rounds)):
                raise InputError("Another sample has been drawn in the meantime. Reload to see it.")
            positions = {each["id"]: at for at, each in enumerate(masking.sample(connection, len(rounds)), 1)}
            kinds = {fold(kind): kind for kind in ("OTHER", *rounds[-1]["kinds"])}
            checks = []
            for id, leaks in found.items():
                if id not in positions:
                    raise InputError(f"The document {id!r} is not in the sample.")
                names = [kinds.get(fold(kind.strip())) for kind in leaks]
                if None in names:
                    raise InputError(
                        f"The check of {id!r} must be {CLEAN}, or kinds among: {', '.join(kinds.values())}."
                    )
                checks.append(
                    {"position": positions[id], "leaks": list(dict.fromkeys(names)), "by": by, "time": time.time()}
                )
            masking.add_checks(connection, len(rounds), checks)
        return self._required()

    def write_sample(self, output: PathLike) -> None:
        """The drawn documents, for checking in a spreadsheet: `label` takes "ok", or the kinds that leak."""
        report = self._required()
        with self._database.read() as connection:
            shown = (masking.shown(connection, report.round, at) for at in range(1, report.sample + 1))
            write_records((replace(RecordBuilder()(each), annotation=Annotation()) for each in shown), Path(output))

    def read_checks(self, file: PathLike, by: str = OWNER) -> AuditReport:
        """`check` what a filled-in copy of `write_sample` says. A blank label leaves its document unchecked."""
        found: dict[str, list[str]] = {}
        for record in read_records(Path(file), ReadOptions(self._workspace.language)):
            if said := [word for label in record.annotation.classes or () for word in _SEPARATORS.split(label) if word]:
                found.setdefault(record.document.id, []).extend(word for word in said if fold(word) != CLEAN)
        with located(Path(file).name):
            if not found:
                raise InputError(f"no document has a label. Write {CLEAN} in that column, or the kinds that leak.")
            return self.check(found, by)
