"""Tables inside a text, in Markdown or with tabs or commas: the first row's headings speak for the cells below."""

from collections.abc import Iterator

import regex

from fusen.masking.finding.labels import announced_kind

_LINE = regex.compile(r"[^\r\n]+")
_CELLS = {mark: regex.compile(rf'(?<=^|[{mark}])(?:"[^"]{{0,200}}"|[^{mark}]*)') for mark in "|\t,"}
_LONGEST_HEADING = 30


def cells(text: str) -> Iterator[tuple[int, str, str]]:
    """Each cell's offset, text and heading."""
    mark, headings = "", list[str]()
    for line in _LINE.finditer(text) if "\n" in text else ():
        row = list(_CELLS[mark].finditer(line[0])) if mark else []
        if mark and len(row) == len(headings):
            yield from ((line.start() + cell.start(), cell[0], each) for cell, each in zip(row, headings, strict=True))
        else:
            mark, headings = _header(line[0])


def _header(line: str) -> tuple[str, list[str]]:
    for mark, cell in _CELLS.items():
        headings = cell.findall(line) if mark in line else []
        if headings and all(len(each.strip()) <= _LONGEST_HEADING and ":" not in each for each in headings):
            announcing = sum(announced_kind(each) is not None for each in headings)
            # One is too few: it may be a label with its value beside it, or a word in a sentence.
            if announcing > 1 or (announcing and mark == "|" and len(headings) > 4):
                return mark, headings
    return "", []
