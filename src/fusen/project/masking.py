"""`project.masking`: masking with what a project's people have marked and its model has learnt."""

import tomllib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from fusen.core import Annotation, InputError, Label, Record, Span
from fusen.masking import Masked, Masker, MaskSettings
from fusen.masking.files import start_run
from fusen.masking.finding.kinds import checked_kinds
from fusen.masking.run import Run
from fusen.masking.settings import checked_method
from fusen.masking.source import labels_of_kinds
from fusen.project.inputs import PathLike
from fusen.project.masked_records import marked_records, masked_records
from fusen.project.masking_finds import SOURCE, learnt_detector, with_detected
from fusen.project.parts import joined
from fusen.project.tasks import visible
from fusen.project.workspace import OWNER, Workspace
from fusen.store import documents, labels, masking, policy, sources, state
from fusen.store.sources import Registered

_SOURCE_KIND = "pii"


def require_review(connection: Connection) -> None:
    if left := masking.unreviewed(connection):
        raise InputError(
            f"{left:,} of {documents.count(connection):,} documents are unreviewed. Finish them in `fusen serve`, or "
            "give --allow-unreviewed to leave them to the detectors and the model."
        )


def template_kinds(template: str | None, kinds: Iterable[str] | None) -> frozenset[str]:
    """Checked before a project is created, so that a mistake leaves none behind."""
    if (template or "").strip().lower() != "pii":
        raise InputError("The only template is pii, and --kinds goes with it.")
    return checked_kinds(kinds)


def _detectors(connection: Connection) -> Registered | None:
    return next((each for each in sources.all_sources(connection) if each.kind == _SOURCE_KIND), None)


class Masking:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._database = workspace, workspace.database

    def set_up(self, kinds: Iterable[str] | None = None) -> None:
        """Make this a masking project, with a label for each of the kinds, guidelines and the detectors."""
        chosen = checked_kinds(kinds) | {"OTHER"}
        words = tomllib.loads(files("fusen.masking").joinpath("guidelines.toml").read_text("utf-8"))
        descriptions = words[self._workspace.language]
        guidelines, present = descriptions.pop("guidelines"), self._labels()
        with self._database.write() as connection:
            for kind, description in descriptions.items():
                if kind in chosen and kind not in present:
                    labels.add(connection, Label(kind, description=description))
            state.put(connection, "guidelines", state.get(connection, "guidelines") or guidelines)
            policy.put(connection, replace(policy.get(connection), mode="all"))
            masking.put_settings(connection, masking.settings(connection) or {"method": "tag"})
        self.configure()

    def configure(
        self, method: str | None = None, allow: Iterable[str] | None = None, deny: Iterable[str] | None = None
    ) -> None:
        """Change how values are replaced, or the terms that always stay or always go."""
        changes = {"method": method, "allow": allow, "deny": deny}
        with self._database.write() as connection:
            if (stored := masking.settings(connection)) is None:
                raise InputError("This project is not for masking. Make it so with: fusen masking DIR --set-up")
            stored |= {name: value for name, value in changes.items() if value is not None}
            new = MaskSettings.of(self._workspace.language, **stored)
            lists = {"allow": list(new.allow), "deny": list(new.deny)}
            masking.put_settings(connection, {"method": new.method, **lists})
            known = _detectors(connection)
            options = known.options if known else {"priority": 2, "votes_on": ["span"], "map": {}}
            sources.put(connection, known.name if known else SOURCE, _SOURCE_KIND, "", {**options, **lists})

    def _labels(self) -> dict[str, str]:
        with self._database.read() as connection:
            known = _detectors(connection)
            return labels_of_kinds(labels.all_labels(connection), known.options.get("map", {}) if known else {})

    def settings(self, method: str | None = None) -> MaskSettings:
        """A masking project's kinds are those that it has labels for. Any other project masks all."""
        with self._database.read() as connection:
            stored = masking.settings(connection)
        kinds = (self._labels() or None) if stored else None
        settings = MaskSettings.of(self._workspace.language, kinds=kinds, **stored or {})
        return replace(settings, method=checked_method(method)) if method else settings

    def status(self) -> dict[str, Any]:
        """The settings, and how many documents are `unreviewed`."""
        with self._database.read() as connection:
            counts = {"documents": documents.count(connection), "unreviewed": masking.unreviewed(connection)}
        return asdict(self.settings()) | counts

    def masker(self, settings: MaskSettings | None = None, key: str | None = None) -> Masker:
        """The detectors, with the project's model, dictionaries and rules."""
        settings = settings or self.settings()
        return Masker(settings, key, learnt_detector(self._workspace, settings, self._labels()))

    def mask(self, texts: Iterable[str], method: str | None = None, key: str | None = None) -> list[Masked]:
        """Mask texts that are not the project's. Nothing is stored."""
        return self.masker(self.settings(method), key).mask(texts)

    def suggest(self, text: str, proposed: Sequence[Span] = ()) -> tuple[Span, ...]:
        """What the detectors find in a text, united with what else is `proposed`."""
        return with_detected(text, proposed, self.settings("tag"), self._labels())

    def tagged(self, marked: Iterable[Record]) -> Iterator[Record]:
        """Records as they would be exported, but with tags, which cannot be taken for a value that was missed."""
        return masked_records(marked, Run(self.masker(self.settings("tag"))), self._labels())

    def preview(self, id: str, spans: Sequence[Span], voter: str = OWNER) -> Record:
        """A document `tagged`, with these spans for its answer."""
        with self._database.read() as connection:
            document = visible(connection, voter, id).document
        (annotation := Annotation(tuple(spans))).check(document.text)
        return next(self.tagged([Record(document, annotation)]))

    @contextmanager
    def exporting(
        self, output: PathLike, *, allow_unreviewed: bool = False, key: str | None = None
    ) -> Iterator[Iterator[Record]]:
        """The records to write to `output`: text, id and metadata masked, with a span on each replacement.

        They hold no votes, workers' names or comments. A reversible method leaves its map beside the output.
        """
        with self._database.read() as connection, ExitStack() as written:
            if not allow_unreviewed:
                require_review(connection)
            run = start_run(written, self.masker(key=key), Path(output))
            yield masked_records(joined(marked_records(connection)), run, self._labels())
