"""Files that list labels and hold no documents: doccano's label_config.json and Label Studio's XML."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from fusen.core import InputError, Label, LabelKind, Record, limits
from fusen.core.errors import located
from fusen.formats.json_values import read_objects, write_array
from fusen.formats.lines import file_name, read_text
from fusen.formats.losses import Losses
from fusen.formats.objects import as_object
from fusen.formats.options import AmbiguityError, Choice, ReadOptions, WriteOptions
from fusen.formats.packing import writing

DOCCANO_KINDS: dict[str, LabelKind] = {"span": "span", "relation": "relation", "category": "class"}
_DOCCANO_KEYS = {"suffixKey", "suffix_key", "backgroundColor", "background_color"}
_TAGS: dict[str, LabelKind] = {"Label": "span", "Relation": "relation", "Choice": "class"}


def _colour(given: object) -> str | None:
    return given if isinstance(given, str) and re.fullmatch(r"#[0-9a-fA-F]{6}", given) else None


def is_doccano_label(data: Mapping[str, Any]) -> bool:
    return "text" in data and bool(_DOCCANO_KEYS & data.keys())


def _kind_in_name(name: str) -> LabelKind | None:
    words: dict[str, LabelKind] = {**DOCCANO_KINDS, "class": "class"}
    return next((kind for word, kind in words.items() if word in Path(name).name.lower()), None)


def read_doccano(path: Path, options: ReadOptions, known: Sequence[Label], losses: Losses) -> list[Label]:
    """The file does not say of which kind its labels are, but its name or the `known` labels may."""
    name = file_name(path, options)
    entries = [(as_object(value, place), place) for value, place in read_objects(path, options)]
    names = [str(entry.get("text") or "").strip() for entry, _ in entries]
    kinds = {label.kind for label in known if label.name in names}
    kind: Any = options.label_kind or _kind_in_name(name) or (kinds.pop() if len(kinds) == 1 else None)
    if kind is None:
        raise AmbiguityError(
            f"{name} does not say what its labels are for. Give --label-kind span, relation or class.",
            "label_kind",
            [Choice(each, ", ".join(names[:5])) for each in DOCCANO_KINDS.values()],
        )
    labels = []
    for text, (entry, place) in zip(names, entries, strict=True):
        key, modifier, colour = (
            entry.get(f"{first}_{second}") or entry.get(first + second.title())
            for first, second in (("suffix", "key"), ("prefix", "key"), ("background", "color"))
        )
        losses["label_keys"] += bool(key and modifier)
        with located(place):
            labels.append(Label(text, kind, key=str(key) if key and not modifier else None, color=_colour(colour)))
    return labels


def doccano_labels(labels: Iterable[Label], kind: LabelKind) -> list[dict[str, Any]]:
    return [
        {
            "text": label.name,
            "prefixKey": None,
            "suffixKey": label.key,
            "backgroundColor": label.color or "#209cee",
            "textColor": "#ffffff",
        }
        for label in labels
        if label.kind == kind
    ]


def write_doccano(records: Iterable[Record], path: Path, options: WriteOptions, losses: Losses) -> None:
    """doccano takes one kind of label a file: the one in the file's name, or else the first that the project has."""
    kinds = [kind for kind in DOCCANO_KINDS.values() if any(label.kind == kind for label in options.labels)]
    labels = doccano_labels(options.labels, _kind_in_name(path.name) or next(iter(kinds), "span"))
    losses["other_labels"] += len(options.labels) - len(labels)
    with writing(path) as file:
        write_array(labels, file)


@dataclass(frozen=True, slots=True)
class Controls:
    """The names in a Label Studio configuration: of its Labels, Choices and Text tags, and of the task's field."""

    spans: str | None = "label"
    classes: str | None = "class"
    text: str = "text"
    data_key: str = "text"


def parse_label_studio_config(xml: str) -> tuple[list[Label], Controls]:
    if re.search(r"<!(?:DOCTYPE|ENTITY)", xml):
        raise InputError("a labelling configuration cannot declare entities.")
    try:
        root = ElementTree.fromstring(xml.strip())
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(f"this is not valid XML ({error}).") from None
    labels = [
        Label(name, _TAGS[tag.tag], tag.get("hint", ""), tag.get("hotkey"), _colour(tag.get("background")))
        for tag in root.iter()
        if tag.tag in _TAGS and (name := (tag.get("alias") or tag.get("value", "")).strip())
    ]
    spans, classes = (next((tag.attrib for tag in root.iter(name)), {}) for name in ("Labels", "Choices"))
    texts = [tag.attrib for tag in root.iter("Text") if tag.get("value", "").startswith("$")]
    target = (spans or classes).get("toName")
    text = next((each for each in texts if each.get("name") == target), texts[0] if texts else {})
    data_key = text.get("value", "$text").removeprefix("$")
    return labels, Controls(spans.get("name"), classes.get("name"), text.get("name", target or "text"), data_key)


def read_label_studio(path: Path, options: ReadOptions, known: Sequence[Label], losses: Losses) -> list[Label]:
    xml = read_text(path, options, limits.REQUEST_BYTES)
    with located(file_name(path, options)):
        return parse_label_studio_config(xml)[0]


def write_label_studio(records: Iterable[Record], path: Path, options: WriteOptions, losses: Losses) -> None:
    names, view = Controls(), ElementTree.Element("View")
    groups = {
        "Relation": ("Relations", {}),
        "Label": ("Labels", {"name": names.spans or "", "toName": names.text}),
        "Choice": ("Choices", {"name": names.classes or "", "toName": names.text, "choice": "multiple"}),
    }
    for tag, (group, attributes) in groups.items():
        if labels := [label for label in options.labels if label.kind == _TAGS[tag]]:
            parent = ElementTree.SubElement(view, group, attributes)
            for label in labels:
                details = {"value": label.name, "background": label.color, "hint": label.description}
                ElementTree.SubElement(parent, tag, {key: value for key, value in details.items() if value})
    ElementTree.SubElement(view, "Text", name=names.text, value=f"${names.data_key}")
    ElementTree.indent(view)
    with writing(path) as file:
        file.write(ElementTree.tostring(view, "unicode").encode() + b"\n")
