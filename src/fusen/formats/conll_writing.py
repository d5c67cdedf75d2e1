"""Writing CoNLL: the token and its tag, divided by a tab."""

from collections.abc import Iterable
from pathlib import Path

from fusen.core import Record
from fusen.formats import tagging
from fusen.formats.conll_layout import BLANK, DOCUMENT_START
from fusen.formats.kinds import peek, with_judged_spans
from fusen.formats.losses import Losses
from fusen.formats.options import WriteOptions
from fusen.formats.packing import writing


def _one_word(name: str) -> str:
    return "_".join(name.split())


def _lines(record: Record, with_annotator: bool, options: WriteOptions, losses: Losses) -> str:
    unfit = "relations", "classes", "against", "details", "ids", "meta", "roles"
    record = losses.fitted(record, *unfit, *["workers"] * (not with_annotator))
    text, spans = record.document.text, record.annotation.spans or ()
    tokens = tagging.tokens_for(text, tagging.flattened(spans), options.language)
    found = tagging.on_tokens(spans, tokens, losses)
    renamed = [(first, end, _one_word(label)) for first, end, label in found]
    losses["renamed"] += sum(new != old for new, old in zip(renamed, found, strict=True))
    losses["spacing"] += tagging.joined(tokens.words, options.language != "en")[0] != text
    end = f"\t{_one_word(record.worker or BLANK)}\n" if with_annotator else "\n"
    tags = tagging.tags_of_spans(renamed, len(tokens), options.scheme)
    return "".join(f"{word}\t{tag}{end}" for word, tag in zip(tokens.words, tags, strict=True))


def write(records: Iterable[Record], path: Path, options: WriteOptions, losses: Losses) -> None:
    """Voters are named in a third column."""
    head, records = peek(with_judged_spans(records, losses))
    with_annotator, document = any(record.worker for record in head), None
    with writing(path) as file:
        for record in records:
            if record.document.meta.get("doc", document) != document:
                document = record.document.meta["doc"]
                file.write(f"{DOCUMENT_START} -X- O O\n\n".encode())  # spaCy knows only this spelling
            if lines := _lines(record, with_annotator, options, losses):
                file.write(lines.encode() + b"\n")
