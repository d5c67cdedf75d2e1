"""WebAnno TSV 3, which INCEpTION writes too: a document a file, a token a line, and columns for each layer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fusen.core import InputError, Record, limits
from fusen.core.errors import located
from fusen.formats.lines import file_name, read_lines, stem
from fusen.formats.losses import Losses
from fusen.formats.options import ReadOptions
from fusen.formats.records import RecordBuilder
from fusen.formats.webanno_text import Text, unescaped

MARK = "#FORMAT=WebAnno TSV 3"
_LAYER = re.compile(r"#T_(SP|CH|RL)=(.*)")
_TOKEN = re.compile(r"(\d+-\d+)(\.\d+)?\t(\d{1,9})-(\d{1,9})\t([^\t]*)\t?(.*)")
_STACKED = re.compile(r"(?:\\.|[^|\\])++")
_NUMBERED = re.compile(r"((?:\\.|[^\\])*?)(?:\[(\d+)(?:_(\d+))?\])?")
_GRAMMAR = re.compile(r"\.api\.(?:lexmorph|segmentation|syntax|transform)\.")
_LABEL_FEATURES = ("value", "label", "entity", "type", "referencetype")


@dataclass(slots=True)
class _Layer:
    """A relation layer's last feature names the layer that it joins; a chain's items are spans, each with a link."""

    kind: str
    name: str
    features: list[str]
    column: int
    spans: dict[str, dict[str, Any]] = field(default_factory=dict)

    def described(self, values: dict[str, str]) -> dict[str, Any]:
        """The label, and the other features as metadata. With no value, the layer's name is the label."""
        given = {name: unescaped(value) for name, value in values.items() if value not in ("*", "_")}
        named = [name for wanted in _LABEL_FEATURES for name in self.features if name.lower() == wanted]
        chosen = next(iter(named or given), "")
        return {"label": given.pop(chosen, "").strip() or self.name.rpartition(".")[2], "meta": given or None}


class _Document:
    def __init__(self, losses: Losses) -> None:
        self.text, self.layers, self._losses = Text(), list[_Layer](), losses
        self._links: list[tuple[_Layer | None, str, str, dict[str, Any]]] = []

    def add_layer(self, kind: str, declaration: str) -> None:
        name, *features = declaration.split("|")
        column = self.layers[-1].column + len(self.layers[-1].features) if self.layers else 0
        self.layers.append(_Layer(kind, name, features or [""], column))

    def add_labels(self, token: str, start: int, end: int, cells: list[str]) -> None:
        for layer in self.layers:
            own = dict(zip(layer.features, cells[layer.column :], strict=False))
            slots = [at for at, name in enumerate(layer.features) if name.startswith("ROLE_")]
            if all(cell in ("_", "") for cell in own.values()):
                continue
            if _GRAMMAR.search(layer.name):
                self._losses["token_columns"] += 1
                continue
            for at in slots:  # each has a second column, for its targets
                self._losses["slots"] += own.pop(layer.features[at], "_") not in ("_", "*")
                own.pop(layer.features[min(at + 1, len(layer.features) - 1)], None)
            stacks = {name: _STACKED.findall(cell) for name, cell in own.items() if cell != "_"}
            (self._add_relations if layer.kind == "RL" else self._add_spans)(layer, token, start, end, stacks)

    def _add_spans(self, layer: _Layer, token: str, start: int, end: int, stacks: dict[str, list[str]]) -> None:
        """Items with one number are one span; one with none covers just its token."""
        links = stacks.pop("referenceRelation", []) if layer.kind == "CH" else []
        items: dict[str, dict[str, str]] = {}
        for feature, stack in stacks.items():
            for depth, item in enumerate(stack):
                value, number, _ = found.groups() if (found := _NUMBERED.fullmatch(item)) else (item, None, None)
                key = number or (f"{token}/{depth}" if depth else token)
                if depth < len(links):
                    label, _, key = links[depth].rpartition("->")
                    chain, _, place = key.partition("-")
                    following = f"{chain}-{int(place) + 1}" if place.isdecimal() and len(place) < 9 else ""
                    if key not in layer.spans:
                        self._links.append((layer, key, following, layer.described({"referenceType": label})))
                items.setdefault(key, {})[feature] = value
        for key, values in items.items():
            span = layer.spans.setdefault(key, {"start": start, "end": end, **layer.described(values)})
            span["start"], span["end"] = min(start, span["start"]), max(end, span["end"])

    def _add_relations(self, layer: _Layer, token: str, start: int, end: int, stacks: dict[str, list[str]]) -> None:
        """A relation stands at its tail, and names its head's token and both ends' numbers; 0 is none."""
        base = next((each for each in self.layers if f"BT_{each.name}" == layer.features[-1]), None)
        for depth, item in enumerate(stacks.pop(layer.features[-1], [])):
            source, head, tail = found.groups() if (found := _NUMBERED.fullmatch(item)) else (item, None, None)
            values = {name: re.sub(r"\[\d+\]$", "", stack[depth]) for name, stack in stacks.items() if stack[depth:]}
            head, tail = (
                own if number in (None, "0") else str(number) for number, own in ((head, source), (tail, token))
            )
            self._links.append((base, head, tail, layer.described(values)))

    def labels(self) -> dict[str, Any]:
        layers = [layer for layer in self.layers if not _GRAMMAR.search(layer.name)]
        unique: dict[tuple[Any, ...], tuple[int, dict[str, Any]]] = {}
        positions = {}
        for layer in layers:
            for key, span in layer.spans.items():
                identity = span["start"], span["end"], span["label"]
                if span["start"] == span["end"] or identity in unique:
                    self._losses["repeated" if identity in unique else "zero_length"] += 1
                if span["start"] != span["end"]:
                    positions[layer.name, key] = unique.setdefault(identity, (len(unique), span))[0]
        relations = []
        for base, *keys, described in self._links:
            head, tail = (positions.get((base.name if base else "", key)) for key in keys)
            if head is not None and tail is not None and head != tail:
                relations.append({"head": head, "tail": tail, **described})
            elif not (base and base.kind == "CH" and keys[1] not in base.spans):  # a chain's end
                self._losses["loose_relations"] += 1
        data = {"spans": [span for _, span in unique.values()]} if any(each.kind != "RL" for each in layers) else {}
        return data | ({"relations": relations} if data and any(each.kind != "SP" for each in layers) else {})


def read_document(path: Path, options: ReadOptions, about: dict[str, Any], losses: Losses) -> Record:
    name, document, meta = file_name(path, options), _Document(losses), dict[str, str]()
    for number, line in enumerate((line.rstrip("\r\n") for line in read_lines(path, options)), 1):
        with located(f"{name}, line {number}"):
            if number == 1 and not line.startswith(MARK):
                raise InputError(f"WebAnno's files start with {MARK}. Export it as TSV 3 from there.")
            if found := _LAYER.fullmatch(line):
                document.add_layer(found[1], found[2].strip())
            elif line.startswith("#Text="):
                document.text.add_line(unescaped(line.removeprefix("#Text=")))
            elif found := _TOKEN.fullmatch(line):
                token, part, start, end, word, cells = found.groups()
                place = document.text.part(int(start), int(end)) if part else document.text.token(int(start), word)
                if not options.text_only:
                    document.add_labels(token + (part or ""), *place, cells.split("\t"))
            elif line.startswith("#"):
                key, _, value = line[1:].partition("=")
                meta |= {key: value} if value and number > 1 and not document.text.length else {}
            elif line.strip():
                raise InputError("this is not a token's line, like 1-1, a tab, 0-4, a tab and the token.")
            if document.text.length > limits.DOCUMENT_CHARACTERS:
                raise InputError(f"a document may have {limits.DOCUMENT_CHARACTERS:,} characters at most.")
    labels = {} if options.text_only else document.labels()
    return RecordBuilder()({"text": document.text.whole(), "meta": meta, **about, **labels}, name)


def read(path: Path, options: ReadOptions, losses: Losses) -> Iterator[Record]:
    yield read_document(path, options, {"id": stem(file_name(path, options))}, losses)
