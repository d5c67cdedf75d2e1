"""Which column of a CoNLL file holds what, told from its first lines."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from fusen.core import InputError
from fusen.formats.options import ReadOptions
from fusen.formats.tagging import OUTSIDE, is_unspaced, parse_tag

DOCUMENT_START = "-DOCSTART-"
BLANK = "_"
SAMPLE_LINES = 20_000
ENTITY_IN_MISC = re.compile(r"(?:^|\|)(?i:NER?|ENE|name)=([^|]+)")

Columns = dict[int, list[str]]
_CHUNKS = {"NP", "VP", "PP", "ADVP", "ADJP", "SBAR", "PRT", "CONJP", "INTJ", "LST", "UCP"}
_TAG_HEADINGS = {"tag", "tags", "label", "ner", "ner_tag", "ner_tags", "entity"}
_PLACEHOLDERS = {BLANK, "-", "-X-", ""}
_NUMBER = re.compile(r"\d+(?:[-.]\d+)?")
_SPACES = re.compile(r"[ \t]+")
_UNIVERSAL_WIDTH = 10


@dataclass(frozen=True, slots=True)
class Layout:
    """Columns count from 0. `has_entities` says that CoNLL-U's last column holds tags, and `bare` that tags may be
    labels alone. `has_others` is whether some column says something that is not read."""

    tabs: bool
    width: int = 1
    token: int = 0
    tags: tuple[int, ...] = ()
    annotator: int | None = None
    is_universal: bool = False
    has_entities: bool = False
    has_others: bool = False
    bare: bool = False
    unspaced: bool = False

    def cells(self, line: str) -> list[str]:
        """A token may be a space itself, in files of characters."""
        line = line.rstrip("\r\n\t ")
        if not line or line.isspace():
            return []
        cells = line.split("\t") if self.tabs and "\t" in line else _SPACES.split(line)
        if len(cells) > self.width > 1 and not cells[0]:
            return cells[1:]
        return [cell.strip(" ") or " " for cell in cells]

    def is_comment(self, line: str, cells: list[str]) -> bool:
        """A token may start with # too, but then the line has the usual columns."""
        return line.startswith("#") and bool(self.token or self.problem(cells) or (self.bare and "=" in cells))

    def is_header(self, cells: list[str]) -> bool:
        return len(cells) == self.width and any(cells[column].lower() in _TAG_HEADINGS for column in self.tags)

    def problem(self, cells: list[str]) -> str | None:
        if len(cells) != self.width:
            return f"there are {len(cells)} columns, where other lines have {self.width}."
        for column in () if self.bare else self.tags:
            if parse_tag(cells[column]) is None:
                return f"column {column + 1} holds no tag, such as B-PER or O."
        return None


def _labels(cells: list[str]) -> set[str] | None:
    """The labels in a column of tags; None if it is no such column."""
    counts = Counter(cells)
    tags = {cell: tag for cell in counts if (tag := parse_tag(cell))}
    if (
        sum(counts[cell] for cell in tags) < 0.9 * (len(cells) - (cells[0].lower() in _TAG_HEADINGS))
        or tags.keys() <= _PLACEHOLDERS
    ):
        return None
    return {label for _, label in tags.values() if label}


def _tag_columns(columns: Columns) -> list[int]:
    """Those of entities, which may nest. Phrase chunks and word boundaries look alike, and count only when alone."""
    labels = {at: names for at, cells in columns.items() if (names := _labels(cells)) is not None}
    chunks = [at for at, names in labels.items() if names and names <= _CHUNKS]
    if typed := [at for at, names in labels.items() if names and at not in chunks]:
        return typed + [at for at in labels if at > typed[0] and set(columns[at]) == {OUTSIDE}]
    return ([at for at in labels if at not in chunks and OUTSIDE in columns[at]] or chunks or list(labels))[-1:]


def _tags(columns: Columns, options: ReadOptions) -> tuple[list[int], bool]:
    """The columns of tags, and whether those may be bare labels or numbers."""
    if chosen := options.label_column:
        if chosen not in (numbers := [str(at + 1) for at in columns]):
            raise InputError(f"--label-column takes the number of a column: {', '.join(numbers)}.")
        return [int(chosen) - 1], True
    if tags := _tag_columns(columns):
        return tags, False
    return [at for at, cells in columns.items() if options.tags or 3 * cells.count(OUTSIDE) > len(cells)][-1:], True


def _token_column(columns: Columns) -> int:
    """The first, unless that numbers the tokens or holds their tags."""
    if len(columns) < 2 or _labels(columns[1]) is not None:
        return 0
    is_numbered = sum(bool(_NUMBER.fullmatch(cell)) for cell in columns[0]) >= 0.8 * len(columns[0])
    return int(is_numbered if len(columns) > 2 else bool(_labels(columns[0])))


def _is_annotator(sentences: list[list[list[str]]], column: int) -> bool:
    """The same all through each sentence."""
    names = [{row[column] for row in rows} for rows in sentences]
    return all(len(each) == 1 for each in names) and not set().union(*names) <= {OUTSIDE}


def _sentences(lines: Sequence[str], layout: Layout) -> list[list[list[str]]]:
    rows = (layout.cells(line) for line in lines if not line.startswith(("# ", DOCUMENT_START)))
    groups = ([cells for cells in group if len(cells) == layout.width] for _, group in groupby(rows, bool))
    return list(filter(None, groups))


def layout_of(lines: Sequence[str], options: ReadOptions) -> Layout:
    filled = [line for line in lines if line.strip()]
    content = [line for line in filled if not line.startswith(("#", DOCUMENT_START))] or filled
    layout = Layout(2 * sum("\t" in line.rstrip() for line in content) > len(content))
    widths = Counter(len(layout.cells(line)) for line in content)
    layout = replace(layout, width=(width := max(widths, key=widths.__getitem__, default=1)))
    if not (sentences := _sentences(lines, layout)):
        return layout
    columns = {at: [row[at] for rows in sentences for row in rows] for at in range(width)}
    words = columns.pop(token := _token_column(columns))
    layout = replace(layout, token=token, unspaced=is_unspaced(words, options.language))
    if token and width > 2:
        del columns[0]
    if token and width == _UNIVERSAL_WIDTH and not options.label_column:
        has_entities = any(map(ENTITY_IN_MISC.search, columns[width - 1]))
        return replace(layout, is_universal=True, has_entities=has_entities, has_others=True)
    tags, bare = _tags(columns, options)
    annotator = width - 1 if tags and width - 1 > max(*tags, token) and _is_annotator(sentences, width - 1) else None
    unread = {cell.strip() for at, cells in columns.items() if at not in (*tags, annotator) for cell in cells}
    return replace(layout, tags=tuple(tags), bare=bare, annotator=annotator, has_others=not unread <= _PLACEHOLDERS)


def looks_like_conll(lines: Sequence[str]) -> bool:
    """Whether nearly every line is one token with a tag, or a row of CoNLL-U."""
    layout = layout_of(lines, ReadOptions())
    rows = [cells for line in lines if (cells := layout.cells(line)) and not line.startswith(("#", DOCUMENT_START))]
    rows = rows[1:] if rows and layout.is_header(rows[0]) else rows
    fitting = [cells for cells in rows if not layout.problem(cells) and " " not in cells[layout.token].strip()]
    if not rows or len(fitting) < 0.9 * len(rows):
        return False
    if layout.is_universal:
        return layout.tabs and any(cells[6] in ("0", BLANK) for cells in fitting)
    tags = {cells[column] for cells in fitting for column in layout.tags}
    if OUTSIDE in tags and any(line.isspace() for line in lines):
        return True
    # Lines of prose can end in "S-Bahn" or "B-52" too.
    starts = {tag[0] for tag in map(parse_tag, tags) if tag and tag[1]}
    return not layout.bare and bool(starts) and (OUTSIDE in tags or "I" in starts or "E" in starts)
