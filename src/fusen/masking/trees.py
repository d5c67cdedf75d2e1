"""The fields of a record of any shape, and the record again once they are edited.

Offsets into a record's text, and the words that they quote, follow the text.
"""

import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from itertools import chain
from typing import Any

import regex
from pydantic_core import from_json

from fusen.core import InputError, limits
from fusen.formats.columns import TEXT_HEADINGS
from fusen.formats.tables import heading
from fusen.masking.fields import Field, Part, Path, Role, Stored

Later = Callable[[], Any]
"""Gives a value as it is after the edits."""

_IDS = ("id", "_id")
_OFFSETS = (("start", "end"), ("start_offset", "end_offset"), ("begin", "end"), ("start_position", "end_position"))
_LABELS = frozenset(["label", "labels", "type", "entity", "entity_type", "entity_group", "tag"])
_LABEL = regex.compile(r"[A-Z]+(?:[-_][A-Z]+)*")
_SPACE = regex.compile(r"\s*")
_TOKENS = ("tokens", "words")
_STRUCTURE = {*_IDS, *_LABELS, *_TOKENS, *TEXT_HEADINGS, *chain(*_OFFSETS), "meta", "spans", "data", "name", "role"}
"""Keys that say nothing of anyone, whatever name a record's text may hold."""
_RESTORED: dict[Stored, Callable[[str], Any]] = {"text": str, "number": int, "date": datetime.fromisoformat}
_plain = lru_cache(maxsize=1024)(heading)


def _digits(number: float | Decimal) -> str | None:
    """A whole number's digits. Fractions are measurements, whose digits would pass for anything."""
    return str(int(number)) if isinstance(number, int) or (math.isfinite(number) and number == int(number)) else None


def _refuse_repeats(entries: list[tuple[str, Any]]) -> None:
    if len(dict(entries)) < len(entries):
        raise ValueError("only one value of a repeated key would be looked at")


def _is_range(start: object, end: object, text: Field) -> bool:
    return type(start) is int and type(end) is int and 0 <= start < end <= len(text.text)


def _aligned(tokens: Sequence[str], text: str) -> list[tuple[int, int]] | None:
    """Where the tokens are in the text, if they make up all of it."""
    places, end = [], 0
    for token in tokens:
        if not text.startswith(token, start := end if token[:1].isspace() else _SPACE.match(text, end).end()):
            return None
        places.append((start, end := start + len(token)))
    return None if text[end:].strip() else places


class Tree(Part):
    """A part whose fields are gathered from nested values."""

    __slots__ = ("original", "rewritten")
    rewritten: Later

    def __init__(self, original: Any, place: Mapping[str, int]) -> None:
        super().__init__([], place)
        self.original = original

    @classmethod
    def of(cls, value: object, place: Mapping[str, int]) -> "Tree":
        tree = cls(value, place)
        tree.rewritten = tree._visit(value, (), None)
        return tree

    def add(self, field: Field) -> Field:
        self.fields.append(field)
        return field

    def entries(
        self, entries: Sequence[tuple[Field | int, Any]], path: Path, text: Field | None, is_record: bool
    ) -> list[Later]:
        """The values of an object or a row, under their keys or positions. `text` is what offsets count in."""
        names = [_plain(key.text) if isinstance(key, Field) else "" for key, _ in entries]
        values = [value for _, value in entries]
        later = self._following(names, values, text) if text else {}
        headings = ("text",) if text else TEXT_HEADINGS
        texts = [at for at, name in enumerate(names) if name in headings and isinstance(values[at], str | Field)]
        if not later and texts:
            at, before = min(texts, key=lambda at: names[at] != "text"), len(self.fields)
            later[at] = self._visit(values[at], (*path, entries[at][0]), None)
            text = next((each for each in self.fields[before:] if values[at] in (each, each.text)), None)
        # Label Studio keeps the text under "data", beside what refers to it.
        for at in sorted(range(len(entries)), key=lambda at: names[at] != "data"):
            if at not in later:
                before, is_id = len(self.fields), names[at] in _IDS and is_record
                later[at] = self._visit(values[at], (*path, entries[at][0]), text, "id" if is_id else "value")
                if names[at] == "data" and text is None:
                    text = next((each for each in self.fields[before:] if each.keys[-2:] == ["data", "text"]), None)
        return [later[at] for at in range(len(entries))]

    def _following(self, names: list[str], values: list[Any], text: Field) -> dict[int, Later]:
        """If these are the entries of a span or a token: its offsets, the words that it quotes, and its label."""
        offsets = next((pair for pair in _OFFSETS if pair[0] in names and pair[1] in names), None)
        if offsets is None:
            return {}
        first, last = map(names.index, offsets)
        start, end = values[first], values[last]
        if not _is_range(start, end, text):
            return {}
        quotes = [at for at, value in enumerate(values) if isinstance(value, str) and value == text.text[start:end]]
        labels = [at for at, name in enumerate(names) if name in _LABELS]
        if not quotes and not labels:  # they may be times
            return {}
        later: dict[int, Later] = {first: lambda: text.moved(start, end)[0], last: lambda: text.moved(start, end)[1]}
        later |= {at: self._label(values[at], text.path) for at in labels}
        return later | dict.fromkeys(quotes, lambda: text.excerpt(start, end))

    def _label(self, label: Any, path: Path) -> Later:
        """A detector might take a label such as ORG or STREET_ADDRESS for a name."""
        if isinstance(label, str):
            return self._leaf(Field(label, path, "key", checked=bool(_LABEL.fullmatch(label))), label)
        later = [self._label(each, path) for each in label] if isinstance(label, list) else None
        return self._visit(label, path, None) if later is None else lambda: [each() for each in later]

    def _leaf(self, field: Field, value: Any) -> Later:
        self.add(field)
        return lambda: _RESTORED[field.restored_as or "text"](field.rewritten) if field.edits else value

    def _visit(self, value: Any, path: Path, text: Field | None, role: Role = "value") -> Later:
        if len(path) > limits.NESTING:
            raise InputError(f"A record may be nested {limits.NESTING} levels deep at most.")
        if isinstance(value, str):
            return self._embedded(value, path, text) or self._leaf(Field(value, path, role), value)
        if isinstance(value, Field):
            return self._leaf(value, value.text)
        if isinstance(value, Mapping):
            return self._object(value, path, text)
        if isinstance(value, list | tuple):
            return self._list(value, path, text)
        if isinstance(value, date):
            return self._leaf(Field(str(value).removesuffix(" 00:00:00"), path, role, "date"), value)
        if isinstance(value, int | float | Decimal) and not isinstance(value, bool) and (digits := _digits(value)):
            return self._leaf(Field(digits, path, role, "number"), value)
        return lambda: value

    def _embedded(self, value: str, path: Path, text: Field | None) -> Later | None:
        """JSON within a string, where escapes would hide what it says."""
        if value.lstrip()[:1] in ("{", "["):
            with suppress(ValueError):
                inner = from_json(value)
                json.loads(value, object_pairs_hook=_refuse_repeats)
                later = self._visit(inner, path, text)
                return lambda: value if (new := later()) == inner else json.dumps(new, ensure_ascii=False, default=str)
        return None

    def _object(self, value: Mapping[str, Any], path: Path, text: Field | None) -> Later:
        keys = [Field(key, path, "key") for key in value]
        self.fields += (key for key in keys if key.text not in _STRUCTURE)
        values = self.entries(list(zip(keys, value.values(), strict=True)), path, text, is_record=not path)
        return lambda: dict(zip(distinct(key.rewritten for key in keys), (each() for each in values), strict=True))

    def _list(self, items: Sequence[Any], path: Path, text: Field | None) -> Later:
        if text and len(items) == 3 and _is_range(items[0], items[1], text) and isinstance(items[2], str):
            label = self._label(items[2], path)
            return lambda: [*text.moved(items[0], items[1]), label()]
        if all(isinstance(item, str) for item in items) and items[1:] and (words := self._tokens(items, path, text)):
            return words
        later = [self._visit(item, (*path, at), text) for at, item in enumerate(items)]
        return lambda: [each() for each in later]

    def _tokens(self, tokens: Sequence[str], path: Path, text: Field | None) -> Later | None:
        """Tokens are read as the text that they make up, since "090", "-" and "1234" say nothing one by one."""
        places = _aligned(tokens, text.text) if text else None
        if not places and path and isinstance(path[-1], Field) and heading(path[-1].text) in _TOKENS:
            spaced = sum(map(str.isascii, tokens)) > len(tokens) / 2
            text = self.add(Field((" " if spaced else "").join(tokens), path))
            places = _aligned(tokens, text.text)
        return (lambda: [text.excerpt(*place) for place in places]) if text and places else None


def distinct(names: Iterable[str], longest: int | None = None) -> list[str]:
    """Names that masking made equal get a number."""
    taken: dict[str, None] = {}
    for name in names:
        free, number = name, 1
        while free in taken:
            number += 1
            free = f"{name[: longest and longest - len(str(number)) - 1]} {number}"
        taken[free] = None
    return list(taken)
