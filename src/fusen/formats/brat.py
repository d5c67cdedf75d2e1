"""Reading brat's standoff format: NAME.txt with NAME.ann beside it, and annotation.conf."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from fusen.core import InputError, Label, Record
from fusen.core.errors import located
from fusen.formats.lines import file_name, read_lines, read_text
from fusen.formats.losses import Losses
from fusen.formats.offsets import anchored
from fusen.formats.options import ReadOptions
from fusen.formats.records import RecordBuilder

NOTE = "note"
_OFFSETS = r"\d{1,9} \d{1,9}"
_SPAN = re.compile(rf"(T\S*)\s+(\S+) ({_OFFSETS}(?:;{_OFFSETS})*)(?:\s(.*))?")
_RELATION = re.compile(r"(R\S*)\s+(\S+) \S+?:(\S+) \S+?:(\S+)\s*")
_DETAIL = re.compile(r"([AMN#])\S*\s+(\S+) (\S+)(?: ([^\t]*))?(?:\t(.*))?")
_SECTIONS = {"[entities]": "span", "[events]": "span", "[relations]": "relation"}


def partner(path: Path) -> Path | None:
    """The .ann of a .txt, or the reverse."""
    other = {".txt": ".ann", ".ann": ".txt"}.get(path.suffix.lower())
    found = (path.with_suffix(suffix) for suffix in (other, other.upper())) if other else ()
    return next((each for each in found if each.is_file()), None)


@dataclass(slots=True)
class _Standoff:
    text: str
    losses: Losses
    spans: dict[str, dict[str, Any]] = field(default_factory=dict)
    relations: dict[str, dict[str, Any]] = field(default_factory=dict)
    details: list[tuple[str, str, object]] = field(default_factory=list)

    def _add_span(self, id: str, label: str, offsets: str, words: str | None) -> None:
        parts = sorted((int(start), int(end)) for start, end in (part.split() for part in offsets.split(";")))
        if any(self.text[end:start].strip() for (_, end), (start, _) in pairwise(parts)):
            self.losses["discontinuous"] += 1
        elif parts[0][0] == parts[-1][1]:
            self.losses["zero_length"] += 1
        else:
            self.losses["joined"] += len(parts) > 1
            start, end = anchored(self.text, parts[0][0], parts[-1][1], words or None)
            self.spans[id] = {"start": start, "end": end, "label": label}

    def add(self, line: str) -> None:
        if found := _SPAN.fullmatch(line):
            self._add_span(*found.groups())
        elif found := _RELATION.fullmatch(line):
            self.relations[found[1]] = {"head": found[3], "tail": found[4], "label": found[2]}
        elif line.startswith("*") and len(equal := line.split()) > 3:
            for head, tail in pairwise(equal[2:]):
                self.relations[f"* {len(self.relations)}"] = {"head": head, "tail": tail, "label": equal[1]}
        elif line.startswith("E"):
            self.losses["events"] += 1
        elif found := _DETAIL.fullmatch(line):
            kind, name, target, value, words = found.groups()
            self.details.append((target, NOTE, words or "") if kind == "#" else (target, name, value or True))
        elif line.strip():
            raise InputError("this is not a line of brat's standoff format.")

    def labels(self) -> dict[str, Any]:
        for target, name, value in self.details:
            if item := self.spans.get(target) or self.relations.get(target):
                item.setdefault("meta", {})[name] = value
            else:
                self.losses["event_notes"] += 1
        unique: dict[tuple[Any, ...], tuple[int, dict[str, Any]]] = {}
        positions = {
            id: unique.setdefault((span["start"], span["end"], span["label"]), (len(unique), span))[0]
            for id, span in self.spans.items()
        }
        relations = [
            each | {"head": positions[each["head"]], "tail": positions[each["tail"]]}
            for each in self.relations.values()
            if len({positions.get(each["head"]), positions.get(each["tail"])} - {None}) == 2
        ]
        self.losses["repeated"] += len(self.spans) - len(unique)
        self.losses["loose_relations"] += len(self.relations) - len(relations)
        return {"spans": [span for _, span in unique.values()], "relations": relations}


def has_relations(path: Path, options: ReadOptions) -> bool:
    return any(line.startswith(("R", "*")) for line in read_lines(path, options))


def read_document(path: Path, options: ReadOptions, about: dict[str, Any], related: bool, losses: Losses) -> Record:
    """`path` is the .ann, and `about` the record's id and worker. In a `related` collection, no relation is "none"."""
    name = file_name(path, options)
    if (text_path := partner(path)) is None:
        raise InputError(f"{name} has no .txt of the same name beside it. Import the folder, or a zip of it.")
    text = read_text(text_path, replace(options, name=str(Path(name).with_suffix(text_path.suffix))))
    standoff, is_empty = _Standoff(text, losses), True
    for number, line in enumerate(() if options.text_only else read_lines(path, options), 1):
        with located(f"{name}, line {number}"):
            standoff.add(line.rstrip("\r\n"))
        is_empty &= line.isspace()
    labels = standoff.labels()
    if options.text_only or (is_empty and options.empty != "nothing"):  # brat needs an empty file to begin with
        losses["unseen"] += not options.text_only
        labels = {}
    elif not related:
        del labels["relations"]
    return RecordBuilder()({"text": text, **about, **labels}, name)


def read(path: Path, options: ReadOptions, losses: Losses) -> Iterator[Record]:
    if path.suffix.lower() == ".txt":
        if (found := partner(path)) is None:
            raise InputError(f"{path.name} has no .ann of the same name beside it.")
        path = found
    yield read_document(path, options, {"id": path.stem}, has_relations(path, options), losses)


def read_configuration(path: Path, options: ReadOptions, known: Sequence[Label], losses: Losses) -> list[Label]:
    """A relation keeps the labels of its ends where it allows only one pair of them."""
    labels: dict[tuple[Any, str], Label] = {}
    kind: Any = None
    for number, line in enumerate(map(str.strip, read_lines(path, options)), 1):
        if line.startswith("["):
            kind = _SECTIONS.get(line.lower())
        elif kind and line and not line.startswith(("#", "!", "<", "-", "ENTITY-NESTING")):
            name, ends = line.split()[0], re.findall(r"Arg[12]:([^,\s]+)", line)
            is_typed = kind == "relation" and len(ends) == 2 and all(("span", end) in labels for end in ends)
            head, tail = ends if is_typed and (kind, name) not in labels else (None, None)
            with located(f"{file_name(path, options)}, line {number}"):
                labels[kind, name] = Label(name, kind, head=head, tail=tail, symmetric="symmetric" in line)
    return list(labels.values())
