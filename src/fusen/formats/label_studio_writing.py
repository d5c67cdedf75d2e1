"""Writing tasks for Label Studio. Weak labels become its predictions."""

from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import Any

from fusen.core import Record
from fusen.formats.json_values import write_array
from fusen.formats.label_studio import KINDS
from fusen.formats.label_studio_results import results_of
from fusen.formats.losses import Losses
from fusen.formats.options import WriteOptions
from fusen.formats.packing import writing
from fusen.formats.records import OURS


def _task(records: list[Record], losses: Losses) -> dict[str, Any]:
    """Label Studio numbers tasks itself and refuses users that it does not have, so ids and names go under our key."""
    document = records[0].document
    plain = {
        key: value for key, value in document.meta.items() if key != "text" and isinstance(value, str | int | float)
    }
    nested = {key: value for key, value in document.meta.items() if key not in plain}
    task: dict[str, Any] = {
        "data": {"text": document.text, **plain},
        "meta": {OURS: {"id": document.id, **({"meta": nested} if nested else {})}},
    }
    for record in (each for each in records if each.annotation.judged):
        annotation = losses.fitted(record, "against", *["workers"] * (not record.weak)).annotation
        losses["details"] += sum(bool(span.sources) for span in annotation.spans or ())
        losses["details"] += sum(bool(each.meta or each.score is not None) for each in annotation.relations or ())
        judged = [kind for kind in KINDS if getattr(annotation, kind) is not None]
        answer = {
            "result": results_of(annotation, document.text),
            **({"model_version": record.worker or "fusen"} if record.weak else {"ground_truth": record.gold}),
            OURS: {"judged": judged, "worker": record.worker, **({"decision": True} if record.decision else {})},
        }
        task.setdefault("predictions" if record.weak else "annotations", []).append(answer)
    return task


def write(records: Iterable[Record], path: Path, options: WriteOptions, losses: Losses) -> None:
    with writing(path) as file:
        write_array((_task(list(own), losses) for _, own in groupby(records, lambda each: each.document.id)), file)
