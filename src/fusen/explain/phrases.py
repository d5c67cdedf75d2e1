"""What the phrases of an explanation mean before they add up to a condition. The same in every language."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from fusen.core import LabelKind, Language
from fusen.rules import conditions as c

Edge = Literal["start", "end"]
Mode = Literal["all", "any", "none"]
Meanings = Iterator[tuple[Any, int]]
"""What a phrase can mean, each with a doubt that is added to the reading's cost."""


class Senseless(Exception):
    """The phrases fit the grammar, but mean nothing together."""


@dataclass(frozen=True, slots=True)
class Setting:
    """What is being labelled, the language of the texts, and the example's X and Y in normal form."""

    kind: LabelKind
    language: Language
    arguments: tuple[str, str] = ("", "")

    @property
    def subject(self) -> "Group":
        """What an explanation is about when it does not say."""
        return {"class": TEXT, "span": X, "relation": PAIR}[self.kind]


@dataclass(frozen=True, slots=True)
class Amount:
    """`least` is the lower end of a range, such as "2 to 5"."""

    operator: c.Operator
    number: int
    unit: c.Unit = "words"
    least: int = 0


@dataclass(frozen=True, slots=True)
class Group:
    """Things to look for, or parts of the candidate, and how many of them a statement is about."""

    items: tuple[c.Finding | c.Part, ...]
    mode: Mode | Amount = "any"

    @property
    def parts(self) -> tuple[c.Part, ...]:
        return tuple(item for item in self.items if isinstance(item, c.Part))

    @property
    def is_pair(self) -> bool:
        return set(self.items) == set(PAIR.items) and self.mode == "all"

    def strings(self) -> c.Strings:
        terms = [item for item in self.items if isinstance(item, c.Term) and item.match == "whole"]
        if len(terms) < len(self.items):
            raise Senseless
        return tuple(string for term in terms for string in term.terms)


X = Group((c.Part("X"),))
Y = Group((c.Part("Y"),))
PAIR = Group((c.Part("X"), c.Part("Y")), "all")
TEXT = Group((c.Part("text"),))
ADJACENT = Amount("==", 0)


@dataclass(frozen=True, slots=True)
class Place:
    """With `counts_gap`, "3 words before X" leaves three words in between; without, it is the third word."""

    search: Literal["in", "between", "left", "right", "near", "start", "end"]
    anchor: Group | None = None
    reach: Amount | None = None
    counts_gap: bool = False


@dataclass(frozen=True, slots=True)
class Has:
    things: Group


@dataclass(frozen=True, slots=True)
class Is:
    things: Group


@dataclass(frozen=True, slots=True)
class Affix:
    """Starts or ends with. The things must lie in the first or last `unit`."""

    edge: Edge
    things: Group
    unit: c.Unit = "words"


@dataclass(frozen=True, slots=True)
class Cased:
    """With an `edge`, only the letter there."""

    case: c.Casing
    edge: Edge | None = None


@dataclass(frozen=True, slots=True)
class Sized:
    amount: Amount


@dataclass(frozen=True, slots=True)
class Same:
    """The same as `other`, or as each other; in `piece` only, if there is one.

    `loosely`, one is the other or a short form of it.
    """

    other: Group | None = None
    piece: c.Part | None = None
    loosely: bool = False


@dataclass(frozen=True, slots=True)
class Listed:
    pairs: c.PairList


@dataclass(frozen=True, slots=True)
class Negated:
    predicate: "Predicate"


@dataclass(frozen=True, slots=True)
class Joined:
    mode: Mode
    predicates: tuple["Predicate", ...]


Predicate = Place | Has | Is | Affix | Cased | Sized | Same | Listed | Negated | Joined


def plain(predicate: Predicate) -> Predicate:
    return predicate.predicate if isinstance(predicate, Negated) else predicate


@dataclass(frozen=True, slots=True)
class Statement:
    subject: Group
    predicate: Predicate
