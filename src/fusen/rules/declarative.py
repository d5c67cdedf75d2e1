"""A declarative rule: a condition, and the vote that it casts where the condition holds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from hashlib import sha256
from typing import Any, get_args

from fusen.core import InputError, LabelKind
from fusen.core.labels import check_name
from fusen.rules import conditions as c
from fusen.rules.parsing import NAME, check_text, parse_condition, parse_span_rule
from fusen.rules.printing import as_text
from fusen.rules.votes import Verdict

_NAME_CHARACTERS = 80
_ARGUMENTS: dict[LabelKind, set[str]] = {"class": set(), "span": {"X"}, "relation": {"X", "Y"}}
_JSON_FIELDS = {"name": str, "kind": str, "label": str, "against": bool, "reverse": bool, "rule": str, "lists": dict}


def arguments_used(node: c.Node) -> set[str]:
    used: set[object] = set()
    for piece in node.walk():
        match piece:
            case c.Region("between") | c.Known() | c.Precedes() | c.Distance():
                used |= {"X", "Y"}
            case c.Region("left" | "right" | "near", None):
                used.add("X")
            case c.Region():
                used |= {piece.search, piece.of}
            case c.Part():
                used.add(piece.of)
    return {argument for argument in get_args(c.Argument) if argument in used}


def named_list(name: str, entries: object) -> c.WordList | c.PairList:
    """A word list from strings, or a table from pairs of strings."""
    if not re.fullmatch(NAME, name) or name.lower() in ("x", "y", "and", "or", "not"):
        raise InputError(f"A list cannot be called {name[:50]!r}. Use letters, digits and _, starting with a letter.")
    if isinstance(entries, list | tuple) and entries:
        if all(isinstance(each, str) for each in entries):
            return c.WordList(name, tuple(entries))
        if all(isinstance(each, list | tuple) and [*map(type, each)] == [str, str] for each in entries):
            return c.PairList(name, tuple((first, second) for first, second in entries))
    raise InputError(f"The list {name} must hold one or more strings, or pairs of strings.")


@dataclass(frozen=True, slots=True)
class Rule:
    """`against` rules the label out; `reverse` makes a relation run from Y to X; a span rule `proposes` its X.

    A rule with no name is named after what it says.
    """

    name: str
    kind: LabelKind
    label: str
    condition: c.Condition = c.ALWAYS
    against: bool = False
    reverse: bool = False
    proposes: c.Proposal | None = None

    def __post_init__(self) -> None:
        if self.kind not in _ARGUMENTS:
            raise InputError(f"A rule's kind is span, relation or class, not {self.kind[:50]!r}.")
        if (self.kind == "span") != (self.proposes is not None):
            raise InputError("A span rule must say what it proposes, and no other kind can.")
        if self.reverse and self.kind != "relation":
            raise InputError("Only a relation can be reversed.")
        if self.proposes and arguments_used(self.proposes):
            raise InputError('What a span rule marks cannot depend on X or Y. Put that part after "where".')
        if not arguments_used(self.condition) <= _ARGUMENTS[self.kind]:
            raise InputError(
                "A span rule has X but no Y, so it cannot use Y, between, distance, precedes or known."
                if self.kind == "span"
                else "A class rule judges the whole text, which has no X or Y. Use text, or search=start or end."
            )
        check_text(self.text)
        check_name(self.label, "a rule's label")
        if not self.name:
            object.__setattr__(self, "name", self._own_name())
        check_name(self.name, "a rule's name")

    def _own_name(self) -> str:
        line = f"{self.verdict}: {self.text}"
        digest = sha256(line.encode()).hexdigest()[:6]
        return line if len(line) <= _NAME_CHARACTERS else f"{line[: _NAME_CHARACTERS - 8]}… {digest}"

    @classmethod
    def parse(
        cls,
        text: str,
        kind: LabelKind,
        label: str,
        *,
        name: str = "",
        against: bool = False,
        reverse: bool = False,
        lists: c.Lists | None = None,
    ) -> "Rule":
        """Read the text form. `lists` holds the word lists and tables that it may name."""
        proposes, condition = parse_span_rule(text, lists) if kind == "span" else (None, parse_condition(text, lists))
        return cls(name, kind, label, condition, against, reverse, proposes)

    @property
    def text(self) -> str:
        """The text form, which `parse` reads back given this rule's `lists`."""
        if self.proposes is None:
            return as_text(self.condition)
        return as_text(self.proposes) + ("" if self.condition == c.ALWAYS else f" where {as_text(self.condition)}")

    @property
    def verdict(self) -> Verdict:
        return Verdict(self.label, self.against, self.reverse)

    def pieces(self) -> Iterator[c.Node]:
        yield from self.condition.walk()
        if self.proposes:
            yield from self.proposes.walk()

    @property
    def lists(self) -> c.Lists:
        return {piece.name: piece for piece in self.pieces() if isinstance(piece, c.WordList | c.PairList)}

    @property
    def entity_labels(self) -> set[str]:
        return {label for piece in self.pieces() if isinstance(piece, c.Entity) for label in piece.labels}

    def with_entity_renamed(self, old: str, new: str) -> "Rule":
        def renamed(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(renamed, value))
            if not isinstance(value, c.Node) or isinstance(value, c.WordList | c.PairList):
                return value
            parts = {field.name: renamed(getattr(value, field.name)) for field in fields(value)}
            if isinstance(value, c.Entity):
                parts["labels"] = tuple(new if label == old else label for label in value.labels)
            return replace(value, **parts)

        return replace(self, condition=renamed(self.condition), proposes=renamed(self.proposes))

    def to_json(self) -> dict[str, Any]:
        lists = {
            name: [entry if isinstance(entry, str) else list(entry) for entry in each.entries]
            for name, each in self.lists.items()
        }
        vote = {"label": self.label, "against": self.against, "reverse": self.reverse}
        return {"name": self.name, "kind": self.kind, **vote, "rule": self.text, "lists": lists}

    @classmethod
    def from_json(cls, data: object) -> "Rule":
        if not isinstance(data, dict):
            raise InputError('A rule must be an object, like {"kind": "class", "label": "A", "rule": "always"}.')
        for key, value in data.items():
            if key not in _JSON_FIELDS:
                raise InputError(f"A rule has no key {key!r}. Its keys are {', '.join(_JSON_FIELDS)}.")
            if not isinstance(value, _JSON_FIELDS[key]):
                wanted = {str: "a string", bool: "true or false", dict: "an object"}[_JSON_FIELDS[key]]
                raise InputError(f'A rule\'s "{key}" must be {wanted}.')
        if missing := [key for key in ("kind", "label", "rule") if key not in data]:
            raise InputError(f'The rule has no "{missing[0]}". Add it.')
        options = {key: value for key, value in data.items() if key not in ("rule", "lists")}
        lists = {name: named_list(name, entries) for name, entries in data.get("lists", {}).items()}
        return cls.parse(data["rule"], **options, lists=lists)
