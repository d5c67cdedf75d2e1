"""What an import would read, without storing any of it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from fusen.core import InputError, Label, LabelKind, Record
from fusen.core.errors import located
from fusen.formats import AmbiguityError, Losses, ReadOptions, describe, read_labels, read_records
from fusen.formats.records import record_to_json
from fusen.project.parts import Cutter
from fusen.text.cutting import Unit

RECORDS_READ, CHARACTERS_READ = 20_000, 5_000_000
RECORDS_SHOWN, CHARACTERS_SHOWN = 5, 600


def _start(path: Path, options: ReadOptions, losses: Losses) -> tuple[list[Record], bool]:
    """The first records, and whether they are all."""
    records: list[Record] = []
    characters = 0
    for record in read_records(path, options, losses):
        if len(records) >= RECORDS_READ or characters >= CHARACTERS_READ:
            return records, False
        records.append(record)
        characters += len(record.document.text)
    return records, True


def _shown(records: list[Record]) -> list[dict[str, Any]]:
    """The first documents, each as its first voter with anything to show has it."""
    chosen: dict[str, Record] = {}
    for record in records:
        earlier = chosen.get(record.document.id)
        if not earlier.annotation.labels() if earlier else len(chosen) < RECORDS_SHOWN:
            chosen[record.document.id] = record
    return [
        record_to_json(each) | {"text": each.document.text[:CHARACTERS_SHOWN], "length": len(each.document.text)}
        for each in chosen.values()
    ]


def _contents(path: Path, options: ReadOptions, split: Unit | None, known: Sequence[Label]) -> dict[str, Any]:
    losses, cutter = Losses(), Cutter(split)
    records, complete = _start(path, options, losses)
    if options.text_only:
        records = [Record(record.document) for record in records]
    cutter.survey(records)
    parts = []
    for record in records:
        with located(record.place):
            parts += cutter.parts(record)
    declared = [] if options.text_only else read_labels(path, options, known, losses)
    labels: Counter[tuple[LabelKind, str]] = Counter({(label.kind, label.name): 0 for label in declared})
    labels.update(used for record in records for used in record.annotation.labels() if used[1])
    voters = Counter(record.worker for record in records if record.worker and record.annotation.judged)
    return {
        "complete": complete,
        "documents": len({record.document.id for record in records}),
        "parts": len({part.document.id for part in parts}),
        "labels": [{"kind": kind, "name": name, "count": count} for (kind, name), count in labels.items()],
        "voters": [{"name": name, "count": count} for name, count in voters.items()],
        "records": _shown(parts),
        "losses": losses.to_json(),
    }


def preview(path: Path, options: ReadOptions, split: Unit | None = None, known: Sequence[Label] = ()) -> dict[str, Any]:
    """How the file is read, with its `contents`; or with a `question` or an `error` if it cannot be read so.

    `known` are the project's labels. The counts of a large file are those of its start, and `complete` is then false.
    """
    found: dict[str, Any] = {}
    if len(spans := [label.name for label in known if label.kind == "span"]) == 1:
        options = replace(options, span_label=options.span_label or spans[0])
    try:
        found |= asdict(describe(path, options))
        return found | {"contents": _contents(path, options, split, known)}
    except AmbiguityError as error:
        question = {"option": error.option, "choices": list(map(asdict, error.choices)), "message": str(error)}
        return found | {"question": question}
    except InputError as error:
        return found | {"error": str(error)}
