"""CoNLL: a token a line, and a blank line after each sentence."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from fusen.core import InputError, Record, limits
from fusen.core.errors import located
from fusen.formats import tagging
from fusen.formats.conll_layout import BLANK, DOCUMENT_START, ENTITY_IN_MISC, SAMPLE_LINES, Layout, layout_of
from fusen.formats.lines import file_name, read_lines
from fusen.formats.losses import Losses
from fusen.formats.options import ReadOptions
from fusen.formats.records import RecordBuilder

_COMMENT = re.compile(r"#\s*(?P<key>[\w. ]{1,60}?)\s*(?:=\s?(?P<value>.*))?")


@dataclass(slots=True)
class _Sentence:
    line: int
    rows: list[list[str]]
    comments: dict[str, str]
    document: str | None


def _sentences(lines: Iterable[str], layout: Layout, name: str) -> Iterator[_Sentence]:
    sentence, documents, size = _Sentence(0, [], {}, None), 0, 0
    for number, line in enumerate(chain(lines, [""]), 1):
        cells = layout.cells(line)
        is_start = DOCUMENT_START in cells[:2]
        if (not cells or is_start) and sentence.rows:
            yield sentence
            sentence, size = _Sentence(0, [], {}, sentence.document), 0
        if is_start:
            sentence.document = str(documents := documents + 1)
        elif cells and layout.is_comment(line, cells):
            found = _COMMENT.fullmatch(line.rstrip("\r\n"))
            if found and found["key"].startswith("newdoc"):
                sentence.document = found["value"] or str(documents := documents + 1)
            elif found and found["value"]:
                sentence.comments[found["key"]] = found["value"]
            elif remark := line.lstrip("#").strip():
                sentence.comments["comment"] = remark
        elif cells and not (number == 1 and layout.is_header(cells)):
            if problem := layout.problem(cells):
                raise InputError(f"{name}, line {number}: {problem}")
            if (size := size + 1) > limits.DOCUMENT_CHARACTERS:
                raise InputError(f"{name}, line {number}: the sentence is too long. End each with a blank line.")
            sentence.line = sentence.line or number
            sentence.rows.append(cells)


def _surface(rows: Sequence[list[str]]) -> list[list[str]]:
    """CoNLL-U lists the words of a contraction below it, and words that are left unsaid."""
    kept, covered = list[list[str]](), 0
    for row in rows:
        first, _, last = row[0].partition("-")
        if last.isdecimal() and len(last) < 9:
            kept.append(row.copy())
            covered = int(last)
        elif first.isdecimal() and len(first) < 9 and int(first) > covered:
            kept.append(row)
        elif kept and "." not in first and (tag := ENTITY_IN_MISC.search(row[-1])):
            kept[-1][-1] += f"|NER={tag[1]}"  # the first is the one that is read
    return kept


def _record(sentence: _Sentence, layout: Layout, options: ReadOptions, losses: Losses) -> dict[str, Any]:
    rows, meta = _surface(sentence.rows) if layout.is_universal else sentence.rows, sentence.comments
    words = [row[layout.token] for row in rows]
    text = meta.pop("text", None)
    if text is None and layout.is_universal:
        gaps = ["" if "SpaceAfter=No" in row[-1] else " " for row in rows]
        text = "".join(word + gap for word, gap in zip(words, gaps, strict=True)).removesuffix(" ")
    if text is None or (starts := tagging.starts_in(text, words)) is None:
        text, starts = tagging.joined(words, layout.unspaced)
    data: dict[str, Any] = {"id": meta.pop("sent_id", None) or meta.pop("id", None), "text": text}
    data["meta"] = meta | ({"doc": sentence.document} if sentence.document else {})
    if layout.annotator and rows and (annotator := rows[0][layout.annotator]) != BLANK:
        data["worker"] = annotator
    columns = [[row[column] for row in rows] for column in layout.tags]
    if layout.has_entities:
        columns.append([found[1] if (found := ENTITY_IN_MISC.search(row[-1])) else tagging.OUTSIDE for row in rows])
    if columns and not options.text_only:
        if layout.bare:
            numbers = [[int(tag) if tag.isdecimal() and len(tag) < 9 else tag for tag in tags] for tags in columns]
            columns = [tagging.named_tags(tags, options.tags) for tags in numbers]
        spans = sorted({span for tags in columns for span in tagging.spans_of_tags(tags)})
        data["spans"] = tagging.placed(spans, words, starts, options.span_label)
    losses["token_columns"] += len(rows) * (layout.has_others and not options.text_only)
    return data


def read(path: Path, options: ReadOptions, losses: Losses) -> Iterator[Record]:
    name, lines, build = file_name(path, options), read_lines(path, options), RecordBuilder()
    sample = list(islice(lines, SAMPLE_LINES))
    with located(name):
        layout = layout_of(sample, options)
    for sentence in _sentences(chain(sample, lines), layout, name):
        with located(place := f"{name}, line {sentence.line}"):
            data = _record(sentence, layout, options, losses)
        yield build(data, place)
