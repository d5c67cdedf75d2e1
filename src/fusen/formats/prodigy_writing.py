"""Writing tasks for Prodigy, with the tokens that its manual views need."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from fusen.core import Record, Span
from fusen.formats.json_values import write_lines
from fusen.formats.losses import Losses
from fusen.formats.options import WriteOptions
from fusen.formats.packing import writing
from fusen.formats.records import extras_of
from fusen.formats.tagging import flattened, tokens_with_spaces
from fusen.text import Tokens


def _span(span: Span, tokens: Tokens) -> dict[str, Any]:
    covered = tokens.covering(span.start, span.end)
    ends = {"start": span.start, "end": span.end, "token_start": covered.start, "token_end": covered.stop - 1}
    return ends | {"label": span.label} | ({"meta": span.meta} if span.meta else {})


def _task(record: Record, options: WriteOptions, losses: Losses) -> dict[str, Any]:
    record = losses.fitted(record, "against")
    text, annotation = record.document.text, record.annotation
    task: dict[str, Any] = {"id": record.document.id, "text": text, "_view_id": "text"}
    if annotation.spans is not None:
        tokens = tokens_with_spaces(text, annotation.spans, options.language)
        task["tokens"] = [
            {"text": text[start:end], "start": start, "end": end, "id": at, "ws": following > end}
            for at, (start, end, following) in enumerate(
                zip(tokens.starts, tokens.ends, [*tokens.starts[1:], len(text)], strict=False)
            )
        ]
        spans = task["spans"] = [_span(span, tokens) for span in annotation.spans]
        task["_view_id"] = "ner_manual" if len(flattened(annotation.spans)) == len(spans) else "spans_manual"
        losses["details"] += sum(bool(span.sources or span.score is not None) for span in annotation.spans)
        if annotation.relations is not None:
            losses["details"] += sum(bool(each.meta or each.score is not None) for each in annotation.relations)
            task["_view_id"] = "relations"
            task["relations"] = [
                {
                    "head": head["token_end"],
                    "child": tail["token_end"],
                    "head_span": head,
                    "child_span": tail,
                    "label": label,
                }
                for head, tail, label in (
                    (spans[each.head], spans[each.tail], each.label) for each in annotation.relations
                )
            ]
    if annotation.classes is not None:
        names = dict.fromkeys([*(each.name for each in options.labels if each.kind == "class"), *annotation.classes])
        task |= {"options": [{"id": name, "text": name} for name in names], "accept": annotation.classes}
        task["_view_id"] = "choice" if annotation.spans is None else "blocks"
    if annotation.judged and not record.weak:  # with no answer, labels are suggestions
        task["answer"] = "accept"
    extras = extras_of(record)
    return task | {"_annotator_id" if key == "worker" else key: value for key, value in extras.items()}


def write(records: Iterable[Record], path: Path, options: WriteOptions, losses: Losses) -> None:
    with writing(path) as file:
        write_lines((_task(record, options, losses) for record in records), file)
