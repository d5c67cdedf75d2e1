"""Which kinds of label a file will hold, for formats that settle their shape before the first record."""

from collections.abc import Iterable, Iterator
from itertools import chain

from fusen.core import LabelKind, Record, limits
from fusen.core.batches import batches
from fusen.formats.losses import Losses
from fusen.formats.options import WriteOptions

_SAMPLE_RECORDS = 1000


def peek(records: Iterable[Record]) -> tuple[list[Record], Iterator[Record]]:
    """The first records, and all of them."""
    records, budget = iter(records), 4 * limits.DOCUMENT_CHARACTERS
    head = next(batches(records, budget, lambda each: max(budget // _SAMPLE_RECORDS, len(each.document.text))), [])
    return head, chain(head, records)


def kinds_in(records: Iterable[Record], options: WriteOptions) -> tuple[set[LabelKind], Iterator[Record]]:
    """Those of the project's labels and of the first records; and all the records."""
    head, records = peek(records)
    used = {kind for record in head for kind, _ in record.annotation.labels()}
    return used | {label.kind for label in options.labels}, records


def with_judged_spans(records: Iterable[Record], losses: Losses) -> Iterator[Record]:
    """Tagging the others as outside every span would teach a model to miss them."""
    for record in records:
        if record.annotation.spans is None:
            losses["unjudged"] += 1
        else:
            yield record
