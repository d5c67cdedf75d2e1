"""Rules files, and the word lists and tables of pairs beside them."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from fusen.core import InputError, Label, LabelKind
from fusen.core.errors import located
from fusen.formats import ReadOptions
from fusen.formats.lines import extension, file_name, read_lines
from fusen.formats.rows import TABLE_EXTENSIONS
from fusen.formats.tables import below_title, heading, read_table
from fusen.rules.conditions import PairList, WordList
from fusen.rules.declarative import Rule, named_list
from fusen.rules.matrix import check_unique_names
from fusen.rules.parsing import NAME, STRING, unquoted

_PAIR_NAMES = (("x", "y"), ("head", "tail"))
_PAIR_HEADINGS = {name for names in _PAIR_NAMES for name in names}
_LIST = re.compile(rf"(?P<kind>words|pairs)\s+(?P<name>{NAME})\s*=\s*(?P<value>.*)")
_FILE = re.compile(rf"file\(\s*({STRING})\s*\)")
_STRINGS = re.compile(rf"(?:(?:{STRING})\s*[,，、]?\s*)++")
_RULE = re.compile(
    r"(?:\[(?P<name>[^\]]*)\]\s*+)?(?P<against>not\s++)?(?P<reverse>reverse\s++)?"
    rf"(?:(?P<quoted>{STRING})\s*+|(?P<label>[^:：\"(]++))[:：](?P<text>.*)"
)


def read_pairs(path: Path, options: ReadOptions = ReadOptions()) -> list[tuple[str, str]]:
    """The first two columns of a table. A header, if there is one, names them X and Y, or head and tail."""
    table = read_table(path, options, _PAIR_HEADINGS)
    header = [heading(cell) for cell in table.header or ()]
    columns = next(([*map(header.index, names)] for names in _PAIR_NAMES if set(names) <= set(header)), None)
    if columns is None:  # a name such as "Head" in one of the first rows does not make a header
        table, columns = read_table(path, options, ()), [0, 1]
        table = replace(table, rows=below_title(table.rows))
    pairs = []
    for line, cells in table.rows:
        head, tail = (cells[at].strip() if at < len(cells) else "" for at in columns)
        if not (head and tail):
            raise InputError(f"{table.place(line)}: a pair needs two cells, divided by a comma or a tab.")
        pairs.append((head, tail))
    return pairs


def read_words(path: Path, options: ReadOptions = ReadOptions()) -> list[str]:
    """One term a line, or in a workbook or CSV file a cell."""
    if extension(file_name(path, options)) in TABLE_EXTENSIONS:
        cells = (cell for _, row in read_table(path, options, ()).rows for cell in row)
        return [cell.strip() for cell in cells if cell.strip()]
    return [line.strip() for line in read_lines(path, options) if line.strip()]


def _list_entries(kind: str, value: str, folder: Path, options: ReadOptions) -> list[str] | list[tuple[str, str]]:
    if file := _FILE.fullmatch(value):
        path = folder / unquoted(file[1])
        if not path.resolve().is_relative_to(folder.resolve()):
            raise InputError("A list must be in the rules file's folder, or in a folder inside it.")
        return (read_words if kind == "words" else read_pairs)(path, replace(options, name=None))
    strings = [unquoted(each) for each in re.findall(STRING, value)]
    if not _STRINGS.fullmatch(value) or (kind == "pairs" and len(strings) % 2):
        raise InputError(f'After =, write file("name") or quoted {kind}, like "Ada", "Bo".')
    return strings if kind == "words" else list(zip(strings[::2], strings[1::2], strict=True))


def _kind(label: str, kinds: Mapping[str, set[LabelKind]]) -> LabelKind:
    if label not in kinds:
        known = f"Its labels are {', '.join(kinds)}." if kinds else "Add the label first."
        raise InputError(f"The project has no label {label!r}. {known}")
    if len(kinds[label]) > 1:
        raise InputError(f'Several kinds of label are called {label!r}. Write this rule in JSON, with its "kind".')
    return min(kinds[label])


def _text_rules(path: Path, options: ReadOptions, kinds: Mapping[str, set[LabelKind]]) -> Iterator[Rule]:
    lists: dict[str, WordList | PairList] = {}
    for number, line in enumerate(map(str.strip, read_lines(path, options)), 1):
        if not line or line.startswith("#"):
            continue
        with located(f"{file_name(path, options)}, line {number}"):
            if found := _LIST.fullmatch(line):
                entries = _list_entries(found["kind"], found["value"], path.parent, options)
                lists[found["name"]] = named_list(found["name"], entries)
            elif found := _RULE.fullmatch(line):
                label = unquoted(found["quoted"]) if found["quoted"] else found["label"].strip()
                yield Rule.parse(
                    found["text"].strip(),
                    _kind(label, kinds),
                    label,
                    name=(found["name"] or "").strip(),
                    against=bool(found["against"]),
                    reverse=bool(found["reverse"]),
                    lists=lists,
                )
            else:
                raise InputError('Write a rule as LABEL: condition, like SPAM: term("subscribe").')


def _json_rules(path: Path, options: ReadOptions, kinds: Mapping[str, set[LabelKind]]) -> Iterator[Rule]:
    lines = list(read_lines(path, options))
    name = file_name(path, options)
    pieces = [(f"{name}, line {number}", line) for number, line in enumerate(lines, 1) if line.strip()]
    for place, piece in pieces if ".jsonl" in name.lower() else [(name, "".join(lines))]:
        try:
            data = json.loads(piece)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{place}: this is not valid JSON ({error}).") from None
        for number, each in enumerate(data if isinstance(data, list) else [data], 1):
            with located(f"{place}, rule {number}" if isinstance(data, list) else place):
                if isinstance(each, dict) and "kind" not in each and isinstance(each.get("label"), str):
                    each = each | {"kind": _kind(each["label"], kinds)}
                yield Rule.from_json(each)


def read_rules(path: Path, options: ReadOptions = ReadOptions(), labels: Iterable[Label] = ()) -> list[Rule]:
    """Read a text, JSON or JSON Lines file of rules. The project's `labels` tell each rule's kind."""
    kinds: dict[str, set[LabelKind]] = {}
    for label in labels:
        kinds.setdefault(label.name, set()).add(label.kind)
    name = file_name(path, options)
    is_json = name.lower().removesuffix(".gz").endswith((".json", ".jsonl"))
    rules = list((_json_rules if is_json else _text_rules)(path, options, kinds))
    with located(name):
        if not rules:
            raise InputError('there are no rules. Write one a line, like SPAM: term("subscribe").')
        check_unique_names(rules)
    return rules
