"""Writing for doccano, in the shape of the type of project that holds these kinds of label."""

import tempfile
from collections.abc import Collection, Iterable
from itertools import chain, count, groupby
from pathlib import Path
from typing import Any

from fusen.core import LabelKind, Record
from fusen.formats.delimited import DOCCANO_COLUMNS, write_rows
from fusen.formats.json_values import dumped, write_array, write_lines
from fusen.formats.kinds import kinds_in
from fusen.formats.label_configs import DOCCANO_KINDS, doccano_labels
from fusen.formats.lines import extension
from fusen.formats.losses import Losses
from fusen.formats.offsets import UTF_16, has_other_units, to_unit
from fusen.formats.options import WriteOptions
from fusen.formats.packing import file_safe, writing, writing_archive
from fusen.formats.records import OURS, extras_of


def _example(record: Record, kinds: Collection[LabelKind], unit: str, losses: Losses) -> dict[str, Any]:
    """doccano keeps other keys as metadata and exports them again, but fails unless every line has the same."""
    unfit = ["relations"] * ("relation" not in kinds) + ["classes"] * ("class" not in kinds)
    record = losses.fitted(record, "against", "details", *unfit)
    text, annotation, ours = record.document.text, record.annotation, extras_of(record)
    data: dict[str, Any] = {"id": record.document.id, "text": text}
    if "span" not in kinds:
        losses["spans"] += len(annotation.spans or ())
    elif annotation.spans is not None:
        ranges = to_unit(text, [(span.start, span.end) for span in annotation.spans], unit)
        spans = [(*pair, span.label) for pair, span in zip(ranges, annotation.spans, strict=True)]
        if "relation" in kinds:
            keys = "start_offset", "end_offset", "label"
            data["entities"] = [{"id": at, **dict(zip(keys, span, strict=True))} for at, span in enumerate(spans)]
            if annotation.relations is not None:
                data["relations"] = [
                    {"id": at, "from_id": each.head, "to_id": each.tail, "type": each.label}
                    for at, each in enumerate(annotation.relations)
                ]
        else:
            data["entities" if "class" in kinds else "label"] = spans
        if spans and has_other_units(text):
            ours["offsets"] = unit
    if "class" in kinds and annotation.classes is not None:
        data["cats" if "span" in kinds else "label"] = annotation.classes
    return data | {OURS: ours}


def _write_annotators(
    records: Iterable[Record], path: Path, kinds: Collection[LabelKind], options: WriteOptions, losses: Losses
) -> None:
    names: dict[str | None, str] = {None: "all"}
    with writing_archive(path) as archive, tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        for worker, own in groupby(records, lambda record: record.worker):
            if worker not in names:
                safe, taken = file_safe(worker or ""), {name.casefold() for name in names.values()}
                numbered = (f"{safe} {number}" if number > 1 else safe for number in count(1))
                names[worker] = next(name for name in numbered if name.casefold() not in taken)
            with Path(folder, f"{names[worker]}.jsonl").open("ab") as file:
                write_lines((_example(each, kinds, options.offsets or UTF_16, losses) for each in own), file)
        for name in (f"{name}.jsonl" for name in names.values()):
            if Path(folder, name).exists():
                archive.write(Path(folder, name), name)
        for word, kind in DOCCANO_KINDS.items():
            if labels := doccano_labels(options.labels, kind):
                with archive.open(f"label_config.{word}.json", "w") as config:
                    write_array(labels, config)


def _row(record: Record, losses: Losses) -> list[str]:
    record = losses.fitted(record, "relations", "against")
    losses["spans"] += len(record.annotation.spans or ())
    classes = record.annotation.classes or ()
    losses["renamed"] += sum("#" in name for name in classes)
    losses["nothing_here"] += record.annotation.classes == ()
    return [
        record.document.id,
        record.document.text,
        "#".join(name.replace("#", "_") for name in classes),
        dumped(extras_of(record)).decode(),
    ]


def write(records: Iterable[Record], path: Path, options: WriteOptions, losses: Losses) -> None:
    if extension(path.name) == ".csv":
        return write_rows(chain([DOCCANO_COLUMNS], (_row(each, losses) for each in records)), path)
    kinds, records = kinds_in(records, options)
    kinds |= {"span"} if "relation" in kinds or not kinds else set()
    if path.suffix.lower() == ".zip":
        return _write_annotators(records, path, kinds, options, losses)
    with writing(path) as file:
        write_values = write_array if extension(path.name) == ".json" else write_lines
        return write_values((_example(each, kinds, options.offsets or UTF_16, losses) for each in records), file)
