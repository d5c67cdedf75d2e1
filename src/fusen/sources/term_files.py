"""Reading terms from a table, a word list, or the patterns of spaCy and Prodigy."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain, islice
from pathlib import Path

from fusen.core import InputError, limits
from fusen.formats import ReadOptions, detect_format
from fusen.formats.detection import UnknownFormatError
from fusen.formats.lines import extension, file_name, read_lines
from fusen.formats.patterns import holds_patterns, read_patterns
from fusen.formats.rows import TABLE_EXTENSIONS
from fusen.formats.tables import TITLE_ROWS, Row, heading, read_table
from fusen.sources.protocol import Term
from fusen.text import fold

_TERM_HEADINGS = ["term", "surface", "word", "phrase", "pattern", "entity", "name", "title", "text"]
_TERM_HEADINGS += ["用語", "単語", "表記", "見出し語", "名称", "名前", "词语", "词条", "术语", "词"]
_LABEL_HEADINGS = ("label", "type", "tag", "category", "class", "ラベル", "種類", "分類", "标签", "类型", "类别")


def _position(header: list[str], headings: Collection[str]) -> int | None:
    names = [heading(cell) for cell in header]
    return next((names.index(name) for name in headings if name in names), None)


def _table(path: Path, options: ReadOptions, labels: Collection[str]) -> tuple[Iterator[Row], int, int | None]:
    """The rows, and the positions of the term and of the label."""
    headings = [heading(options.text_column)] if options.text_column else _TERM_HEADINGS
    table = read_table(path, options, headings)
    # "Name" beside a label is an entry, not a heading; nor is one word far down a list.
    if table.header and not set(table.header) & set(labels):
        top = [cells for _, cells in islice(read_table(path, options, ()).rows, 1)]
        label = _position(table.header, _LABEL_HEADINGS)
        if label is not None or top == [table.header] or len(table.header) > len(top[0]) or options.text_column:
            return table.rows, _position(table.header, headings) or 0, label
    if options.text_column:
        raise InputError(f"{table.name}: no column is headed {options.text_column!r}.")
    rows = read_table(path, options, ()).rows
    sample = list(islice(rows, 200))
    width = Counter(len(cells) for _, cells in sample).most_common(1)[0][0] if sample else 1
    if width > 2:
        raise InputError(f"{table.name} has {width} columns. Head two of them 'term' and 'label'.")
    sample = [row for at, row in enumerate(sample) if len(row[1]) >= width or at > 2]  # less a title
    if width == 1:
        return chain(sample, rows), 0, None
    if heading(sample[0][1][1]) in _LABEL_HEADINGS:
        return chain(sample[1:], rows), 0, 1
    known = [sum(cells[at].strip() in labels for _, cells in sample if cells[1:]) for at in (0, 1)]
    return chain(sample, rows), *((1, 0) if known[0] > known[1] else (0, 1))


def holds_examples(path: Path, options: ReadOptions) -> bool:
    """Whether a file has labelled documents, whose spans are the terms."""
    if not path.exists() or holds_patterns(path, options):
        return False
    try:
        return detect_format(path, options) not in ("text", "csv", "tsv", "xlsx")
    except UnknownFormatError:
        return False


def _rows(path: Path, options: ReadOptions, labels: Collection[str]) -> tuple[Iterator[Row], int, int | None]:
    if holds_patterns(path, options):
        return read_patterns(path, options), 0, 1
    if extension(file_name(path, options)) in TABLE_EXTENSIONS or options.text_column or _is_headed(path, options):
        return _table(path, options, labels)
    return enumerate((line.split("\t") for line in read_lines(path, options)), 1), 0, 1


def _is_headed(path: Path, options: ReadOptions) -> bool:
    """Whether a text file is a table, as Excel's "Unicode text" is."""
    top = ({heading(cell) for cell in line.split("\t")} for line in islice(read_lines(path, options), TITLE_ROWS))
    return any(cells.intersection(_TERM_HEADINGS) and cells.intersection(_LABEL_HEADINGS) for cells in top)


def read_terms(path: Path, options: ReadOptions, labels: Collection[str], label: str | None) -> Iterator[Term]:
    """`label` is for the entries that have none; `labels` are the project's, which a file may spell in any case."""
    name = file_name(path, options)
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    rows, term_at, label_at = _rows(path, options, labels)
    spellings = {fold(known): known for known in labels}
    count = 0
    for line, cells in rows:
        term = cells[term_at].strip() if term_at < len(cells) else ""
        own = cells[label_at].strip() if label_at is not None and label_at < len(cells) else ""
        if not term:
            continue
        if max(len(term), len(own)) > limits.NAME_CHARACTERS:
            raise InputError(f"{name}, line {line}: a term or label may have {limits.NAME_CHARACTERS} characters.")
        if (count := count + 1) > limits.TERMS:
            raise InputError(f"{name}: a dictionary may have {limits.TERMS:,} entries. Split it in two.")
        yield Term(term, own if own in labels else spellings.setdefault(fold(own), own) or label or "")
