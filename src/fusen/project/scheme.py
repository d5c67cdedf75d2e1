"""What is to be labelled, and how: the labels and the guidelines."""

import re
from dataclasses import replace

from sqlalchemy import Connection

from fusen.core import InputError, Label, LabelKind
from fusen.core.labels import LABEL_KEYS
from fusen.project.workspace import Workspace
from fusen.store import labels, sources, state


class LabelInUseError(InputError):
    """Removing the label would delete annotations."""


def _rename_in_rules(connection: Connection, old: str, new: str) -> None:
    from fusen.rules import Rule

    for source in sources.all_sources(connection):
        if "rule" in source.options:
            rule = Rule.from_json(source.options["rule"]).with_entity_renamed(old, new)
            sources.update(connection, source, options={**source.options, "rule": rule.to_json()})


class Scheme:
    """`project.scheme`."""

    def __init__(self, workspace: Workspace) -> None:
        self._database = workspace.database

    def labels(self, kind: LabelKind | None = None) -> list[Label]:
        """The labels in order of creation. One that was given no key gets the first free one."""
        with self._database.read() as connection:
            stored = labels.all_labels(connection)
        free = (key for key in LABEL_KEYS if key not in {label.key for label in stored})
        keyed = [label if label.key else replace(label, key=next(free, None)) for label in stored]
        return [label for label in keyed if kind in (None, label.kind)]

    def uses(self) -> dict[tuple[str, str], int]:
        """How many annotations of people, gold and rules carry each (kind, name)."""
        with self._database.read() as connection:
            return labels.uses(connection, (*labels.HUMAN, "gold", "rule"))

    def save(self, label: Label, replaces: str | None = None) -> None:
        """Add a label; or change the one named `replaces`, whose annotations follow a new name."""
        if label.color and not re.fullmatch(r"#[0-9a-fA-F]{6}", label.color):
            raise InputError("Write a colour as #rrggbb.")
        if label.key and (len(label.key) > 1 or label.key not in LABEL_KEYS):
            raise InputError(f"A label's key must be one of {LABEL_KEYS}; the page uses the others.")
        with self._database.write() as connection:
            others = [
                each for each in labels.all_labels(connection) if (each.kind, each.name) != (label.kind, replaces)
            ]
            for other in others:
                if label.key and other.key == label.key:
                    raise InputError(f"The key {label.key} already belongs to {other.name}.")
            for end in {label.head, label.tail} - {
                None,
                *(each.name for each in others if each.kind == "span"),
            }:
                labels.add(connection, Label(str(end)))
            if replaces is None:
                labels.add(connection, label)
            else:
                labels.update(connection, replaces, label)
                if replaces != label.name:
                    sources.follow_label(connection, label.kind, replaces, label.name)
                    if label.kind == "span":
                        _rename_in_rules(connection, replaces, label.name)
            if label.kind == "relation":
                sources.start_relations_again(connection)

    def remove(self, name: str, kind: LabelKind = "span", *, force: bool = False) -> None:
        """Remove a label. If it is in use, `force` must confirm that its annotations go with it."""
        if not force and (count := self.uses().get((kind, name))):
            raise LabelInUseError(f"{name} is used by {count:,} annotations, which would be deleted with it.")
        with self._database.write() as connection:
            labels.remove(connection, kind, name)
            sources.follow_label(connection, kind, name, None)

    def _get(self, name: str, default: object) -> object:
        with self._database.read() as connection:
            return state.get(connection, name, default)

    def _put(self, name: str, value: object) -> None:
        with self._database.write() as connection:
            state.put(connection, name, value)
            state.note_change(connection, "labels")

    @property
    def guidelines(self) -> str:
        return str(self._get("guidelines", ""))

    @guidelines.setter
    def guidelines(self, text: str) -> None:
        self._put("guidelines", text)

    @property
    def multiple_classes(self) -> bool:
        """Whether a document may have several classes."""
        return bool(self._get("multiple_classes", False))

    @multiple_classes.setter
    def multiple_classes(self, allowed: bool) -> None:
        self._put("multiple_classes", allowed)

    @property
    def relation_distance(self) -> int | None:
        """The most characters between two related spans; with None, they must be in one sentence."""
        distance = self._get("relation_distance", None)
        return distance if isinstance(distance, int) else None

    @relation_distance.setter
    def relation_distance(self, characters: int | None) -> None:
        self._put("relation_distance", characters)
        with self._database.write() as connection:
            sources.start_relations_again(connection)

    @property
    def masks(self) -> bool:
        """Whether the project is for masking, so that its exports are masked."""
        return self._get("masking", None) is not None

    @property
    def holds_pairs(self) -> bool:
        """Whether files of pairs were imported, so that output repeats a pair's relation as its `label`."""
        return bool(self._get("pair_records", False))
