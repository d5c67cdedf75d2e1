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

_CHUNKS = {"NP", "VP", "PP", "ADVP", "ADJP", "SBAR", "PRT", "CONJP", "INTJ", "LST", "UCP"}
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
    tag_names: Sequence[str] = ()

    def cells(self, line: str) -> list[str]:
        """A token may be white space itself, in files of characters."""
        line = line.rstrip("\r\n\t ")
        if not line or line.isspace():
            return []
        cells = line.split("\t") if self.tabs and "\t" in line else _SPACES.split(line)
        if len(cells) > self.width > 1 and not cells[0]:
            return cells[1:]
        return [cell.strip(" ") or " " for cell in cells]

    def is_comment(self, line: str, cells: list[str]) -> bool:
        """A token may start with # too, but then the line has the usual columns."""
        return line.startswith("#") and bool(self.token or self.problem(cells) or len(cells) != self.width)

    def problem(self, cells: list[str]) -> str | None:
        if len(cells) != self.width:
            return f"there are {len(cells)} columns, where other lines have {self.width}."
        for column in () if self.bare else self.tags:
            if parse_tag(cells[column]) is None:
                return f"column {column + 1} holds no tag, such as B-PER or O."
        return None


def _tag_columns(columns: dict[int, list[str]]) -> list[int]:
    """Those of entities: phrase chunks and word boundaries are tagged alike, and count only when alone."""
    labels = {}
    for at, cells in columns.items():
        counts = Counter(cells)
        tags = {cell: tag for cell in counts if (tag := parse_tag(cell))}
        if sum(counts[cell] for cell in tags) >= 0.9 * len(cells) and not tags.keys() <= _PLACEHOLDERS:
            labels[at] = {label for _, label in tags.values() if label}
    chunks = [at for at, names in labels.items() if names and names <= _CHUNKS]
    typed = [at for at, names in labels.items() if names and at not in chunks]
    others = [at for at in labels if at not in chunks and OUTSIDE in columns[at]]
    return (
        typed + [at for at in others if typed and at > typed[0] and set(columns[at]) == {OUTSIDE}]
        or (others or chunks or list(labels))[-1:]
    )


def _is_annotator(sentences: list[list[list[str]]], column: int) -> bool:
    """The same all through each sentence."""
    names = [{row[column] for row in rows} for rows in sentences]
    return all(len(each) == 1 for each in names) and not set().union(*names) <= _PLACEHOLDERS | {OUTSIDE}


def layout_of(lines: Sequence[str], options: ReadOptions) -> Layout:
    content = [line for line in lines if line.strip() and not line.startswith(("#", DOCUMENT_START))]
    content = content or [line for line in lines if line.strip()]
    layout = Layout(2 * sum("\t" in line.rstrip() for line in content) > len(content))
    if not content:
        return layout
    width = Counter(len(layout.cells(line)) for line in content).most_common(1)[0][0]
    layout = replace(layout, width=width)
    parsed = [(line, layout.cells(line)) for line in lines]
    sentences = [
        kept
        for _, group in groupby(parsed, lambda each: bool(each[1]))
        if (
            kept := [
                cells for line, cells in group if len(cells) == width and not line.startswith(("# ", DOCUMENT_START))
            ]
        )
    ]
    columns = {at: [row[at] for rows in sentences for row in rows] for at in range(width)}
    if not sentences:
        return layout
    numbered = sum(bool(_NUMBER.fullmatch(cell)) for cell in columns[0]) >= 0.8 * len(columns[0])
    token = int(numbered and width > 2 and not all(map(parse_tag, columns[1])))
    if (
        width == 2
        and set(columns[0]) & {OUTSIDE}
        and all(map(parse_tag, columns[0]))
        and not _tag_columns({1: columns[1]})
    ):
        token = 1  # the tag comes first
    words = columns.pop(token)
    one_by_one = options.language != "en" and all(len(word) == 1 for word in words)
    layout = replace(layout, token=token, unspaced=is_unspaced(words) or one_by_one)
    if numbered and token:
        del columns[0]
    if numbered and width == _UNIVERSAL_WIDTH and not options.label_column:
        has_entities = any(map(ENTITY_IN_MISC.search, columns[width - 1]))
        return replace(layout, is_universal=True, has_entities=has_entities, has_others=True)
    if options.label_column:
        if not (options.label_column.isdecimal() and int(options.label_column[:9]) - 1 in columns):
            raise InputError(f"--label-column takes the number of one of its {width} columns, other than the token's.")
        tags, bare = [int(options.label_column) - 1], True
    elif not (tags := _tag_columns(columns)):
        tags, bare = (
            [at for at, cells in columns.items() if options.tags or 3 * cells.count(OUTSIDE) > len(cells)][-1:],
            True,
        )
    else:
        bare = False
    annotator = width - 1 if tags and width - 1 > max(*tags, token) and _is_annotator(sentences, width - 1) else None
    unread = [cells for at, cells in columns.items() if at not in (*tags, annotator)]
    return replace(
        layout,
        tags=tuple(tags),
        bare=bare,
        annotator=annotator,
        has_others=any(not {cell.strip() for cell in cells} <= _PLACEHOLDERS for cells in unread),
        tag_names=[name.strip() for name in options.tags.split(",")] if options.tags else (),
    )


def looks_like_conll(lines: Sequence[str]) -> bool:
    """Whether nearly every line is one token with a tag, or a row of CoNLL-U."""
    layout = layout_of(lines, ReadOptions())
    rows = [cells for line in lines if (cells := layout.cells(line)) and not line.startswith(("#", DOCUMENT_START))]
    fitting = [cells for cells in rows if not layout.problem(cells) and " " not in cells[layout.token].strip()]
    if not rows or len(fitting) < 0.9 * len(rows):
        return False
    if layout.is_universal:
        return layout.tabs and any(cells[7] == "root" or cells[6] == BLANK for cells in fitting)
    tags = {cells[column] for cells in fitting for column in layout.tags}
    is_typed = any((parse_tag(tag) or (OUTSIDE, ""))[1] for tag in tags)
    has_sentences = any(not line.strip() for line in lines)
    return (is_typed and not layout.bare and (OUTSIDE in tags or has_sentences or layout.width < 3)) or (
        OUTSIDE in tags and has_sentences
    )
