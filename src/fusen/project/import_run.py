"""An import from start to end: its files are read, split and stored in one transaction."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from typing import Any

from sqlalchemy import Connection

from fusen.core import Label, Progress, Record
from fusen.core.batches import batches
from fusen.core.labels import LABEL_KEYS
from fusen.formats import Losses, ReadOptions, detect_format, read_labels
from fusen.formats.brat import partner
from fusen.project.carried_sources import without_sources
from fusen.project.importing import Import, ImportOptions, ImportReport
from fusen.project.inputs import Records, name_of, path_of, records_of
from fusen.project.parts import Splitter
from fusen.project.vote_matrices import class_names, one_record_per_vote
from fusen.project.workspace import Workspace
from fusen.store import labels, votes
from fusen.store.bulk import BATCH

_BATCH_CHARACTERS = 4_000_000


def _once_each(sources: Sequence[Records]) -> list[Records]:
    """A brat document's two files are one source, though `*` names both."""
    paths = set(map(path_of, sources))
    texts = {partner(path) for path in paths if path and path.suffix.lower() == ".ann"} - {None}
    return [source for source in sources if path_of(source) not in texts]


def _declare(connection: Connection, declared: Sequence[Label], report: ImportReport) -> None:
    """Add a label config's labels. One that the project had before this import stays as it is."""
    spellings = labels.Spellings(connection)
    spellings.added = report.labels
    for label in declared:
        name = spellings.name(label.kind, label.name)
        if any((each.kind, each.name) == (label.kind, name) for each in report.labels):
            others = [each for each in labels.all_labels(connection) if (each.kind, each.name) != (label.kind, name)]
            is_free = label.key in set(LABEL_KEYS) - {each.key for each in others}
            report.losses["label_keys"] += bool(label.key) and not is_free
            head, tail = (end and spellings.name("span", end) for end in (label.head, label.tail))
            labels.update(
                connection, name, replace(label, name=name, key=label.key if is_free else None, head=head, tail=tail)
            )


def import_sources(workspace: Workspace, sources: Sequence[Records], progress: Progress, **given: Any) -> ImportReport:
    """`given` holds the fields of `ImportOptions` and of `ReadOptions`."""
    options = ImportOptions(**{each.name: given.pop(each.name) for each in fields(ImportOptions) if each.name in given})
    reading = ReadOptions(workspace.language, voter=options.voter, text_only=options.text_only, **given)
    sources = _once_each(sources)
    if options.split:  # they are read twice
        sources = [list(each) if isinstance(each, Iterator) else each for each in sources]
    with workspace.database.write() as connection:
        known = labels.all_labels(connection)
        spans, classes = ([each.name for each in known if each.kind == kind] for kind in ("span", "class"))
        reading = replace(reading, span_label=reading.span_label or (spans[0] if len(spans) == 1 else None))
        weak_voters = {name for name, kind in votes.all_voters(connection) if kind == "rule"}

        def records(source: Records, losses: Losses) -> Iterator[Record]:
            found = without_sources(connection, records_of(source, reading, losses), not options.text_only)
            if not options.weak:
                return found
            names = class_names(path_of(source), classes)
            return one_record_per_vote(found, names, f"{options.voter or 'rule'} ", weak_voters)

        run, splitter = Import(connection, options), Splitter(connection, options.split, options.id_prefix)
        for source in sources if options.split else ():
            splitter.survey(records(source, Losses()))
        least, report = _BATCH_CHARACTERS // BATCH, run.report
        for source in sources:
            stream = splitter(records(source, report.losses))
            for batch in batches(stream, _BATCH_CHARACTERS, lambda record: max(least, len(record.document.text))):
                run.add(name_of(source, reading), batch)
                progress(len(batch))
        for path in filter(None, map(path_of, sources)):
            report.formats.append(detect_format(path, reading))
            if not options.text_only:
                _declare(connection, read_labels(path, reading, labels.all_labels(connection), report.losses), report)
        return report
