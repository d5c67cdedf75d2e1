"""JSON Lines for Hugging Face `datasets`, which takes the columns' types from the first rows and allows no others."""

from collections.abc import Iterable
from pathlib import Path

from fusen.core import Record
from fusen.formats import parquet
from fusen.formats.json_values import dumped, write_lines
from fusen.formats.kinds import kinds_in, with_judged_spans
from fusen.formats.lines import extension
from fusen.formats.losses import Losses
from fusen.formats.options import WriteOptions
from fusen.formats.packing import writing
from fusen.formats.tokenised import TAGS, TOKENS, tokens_and_tags


def _row(record: Record, has_classes: bool, options: WriteOptions, losses: Losses) -> dict[str, object]:
    record = losses.fitted(record, "relations", "against", "details", "roles", *["classes"] * (not has_classes))
    document, classes = record.document, record.annotation.classes
    words, tags = tokens_and_tags(record, options, losses)
    row: dict[str, object] = {"id": document.id, "text": document.text, TOKENS: words, TAGS: tags}
    if has_classes:
        alone = classes and len(classes) == 1 and not classes[0].startswith("[")
        row["label"] = "" if classes is None else classes[0] if alone else dumped(classes).decode()
    return row | {"meta": dumped(document.meta).decode(), "worker": record.worker or ""}


def write(records: Iterable[Record], path: Path, options: WriteOptions, losses: Losses) -> None:
    kinds, records = kinds_in(records, options)
    records = with_judged_spans(records, losses) if "span" in kinds else records
    if extension(path.name) == ".parquet":
        return parquet.write(records, path, options, losses)
    with writing(path) as file:
        return write_lines((_row(record, "class" in kinds, options, losses) for record in records), file)
