"""The rule language as data. `interpreter` gives it meaning; `parsing` and `printing` give it a text form."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Any, Literal

import re2

from fusen.core import InputError

Argument = Literal["X", "Y"]
Unit = Literal["words", "characters"]
Search = Literal["sentence", "between", "left", "right", "near", "start", "end", "X", "Y"]
Match = Literal["whole", "prefix", "suffix", "anywhere"]
Casing = Literal["upper", "lower", "capitalised", "digits"]
Operator = Literal["<", "<=", "==", "!=", ">=", ">"]
RunKind = Literal["noun_phrases", "names", "capitalised"]

MOST_NESTING = 20
LARGEST_NUMBER = 1_000_000


@dataclass(frozen=True, slots=True)
class Node:
    """Any piece of a rule."""

    def walk(self, depth: int = 0) -> Iterator["Node"]:
        """Yield this piece and every piece inside it."""
        check_nesting(depth)
        yield self
        for field in fields(self):
            value = getattr(self, field.name)
            for child in value if isinstance(value, tuple) and field.name != "entries" else (value,):
                if isinstance(child, Node):
                    yield from child.walk(depth + 1)


def check_nesting(depth: int) -> None:
    if depth > MOST_NESTING:
        raise InputError(f"The rule is nested more than {MOST_NESTING} deep. Split it into several rules.")


@dataclass(frozen=True, slots=True)
class WordList(Node):
    name: str
    entries: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class PairList(Node):
    name: str
    entries: tuple[tuple[str, str], ...]


Lists = Mapping[str, WordList | PairList]
Strings = tuple[str | WordList, ...]


def spelled_out(strings: Strings) -> tuple[str, ...]:
    return tuple(entry for each in strings for entry in ((each,) if isinstance(each, str) else each.entries))


def _check_strings(strings: Strings) -> None:
    if not strings or not all(entry.strip() for entry in spelled_out(strings)):
        raise InputError('A term is missing or blank. Write it in quotes, like term("wife").')


@dataclass(frozen=True, slots=True)
class Region(Node):
    """Where to look, inside the sentences that hold the candidate (for a class, the whole text).

    `left`, `right` and `near` lie around `of`: an argument, a term, or by default the arguments taken together.
    `start` and `end` lie inside `of`, by default the sentence. A match must come within `window` units of that
    edge, and leave `skip` units before it.
    """

    search: Search = "sentence"
    of: Argument | Strings | None = None
    window: int | None = None
    skip: int = 0
    unit: Unit = "words"

    def __post_init__(self) -> None:
        measured = self.window is not None or self.skip or self.of is not None or self.unit != "words"
        if measured and self.search not in ("left", "right", "near", "start", "end"):
            raise InputError(
                "of, window, skip and unit go with search=left, right, near, start or end. "
                "To limit the gap between X and Y, add: and distance <= 5."
            )
        if self.window is None and self.search in ("start", "end"):
            raise InputError(f"search={self.search} needs a window, like window=1.")
        if self.skip < 0 or (self.window is not None and self.window <= self.skip):
            raise InputError("window must be 1 or more, and larger than skip.")
        if isinstance(self.of, tuple):
            _check_strings(self.of)


@dataclass(frozen=True, slots=True)
class Term(Node):
    """Any of `terms`, folded. `match` says which of its ends must be token boundaries."""

    terms: Strings
    region: Region = Region()
    match: Match = "whole"

    def __post_init__(self) -> None:
        _check_strings(self.terms)


@lru_cache(maxsize=256)
def compiled(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
        raise InputError(
            f"The regular expression cannot be used ({reason}). "
            "Patterns follow RE2, which has no look-around and no back-references."
        ) from None


@dataclass(frozen=True, slots=True)
class Regex(Node):
    """An RE2 pattern, run on the region's text as written."""

    pattern: str
    region: Region = Region()

    def __post_init__(self) -> None:
        compiled(self.pattern)


@dataclass(frozen=True, slots=True)
class Word(Node):
    """Any word, or one in a given case."""

    case: Casing | None = None
    region: Region = Region()


@dataclass(frozen=True, slots=True)
class Entity(Node):
    """A span of the document with one of `labels`, or with any label if there are none."""

    labels: tuple[str, ...] = ()
    region: Region = Region()


Finding = Term | Regex | Word | Entity
"""Something to look for. As a condition, it holds where it is found."""


@dataclass(frozen=True, slots=True)
class Part(Node):
    """An argument or the sentence; with `take`, only its first (above 0) or last (below 0) units."""

    of: Argument | Literal["text"]
    take: int = 0
    unit: Unit = "words"


@dataclass(frozen=True, slots=True)
class Equals(Node):
    part: Part
    terms: Strings

    def __post_init__(self) -> None:
        _check_strings(self.terms)


@dataclass(frozen=True, slots=True)
class Alike(Node):
    """Two parts are the same, or with `contains` the second occurs in the first."""

    first: Part
    second: Part
    contains: bool = False


@dataclass(frozen=True, slots=True)
class Case(Node):
    part: Part
    case: Casing


@dataclass(frozen=True, slots=True)
class Known(Node):
    """Distant supervision: X and Y are a row of a table, compared whole or by their first or last word."""

    pairs: PairList
    by: Literal["whole", "first_word", "last_word"] = "whole"
    ordered: bool = False


@dataclass(frozen=True, slots=True)
class Precedes(Node):
    """The argument comes before the other one."""

    first: Argument


@dataclass(frozen=True, slots=True)
class Count(Node):
    finding: Finding


@dataclass(frozen=True, slots=True)
class Distance(Node):
    """How much lies between X and Y."""

    unit: Unit = "words"


@dataclass(frozen=True, slots=True)
class Length(Node):
    part: Part
    unit: Unit = "words"


@dataclass(frozen=True, slots=True)
class Tally(Node):
    """How many of the conditions hold."""

    conditions: tuple["Condition", ...]


Measure = Count | Distance | Length | Tally


@dataclass(frozen=True, slots=True)
class Compare(Node):
    measure: Measure
    operator: Operator
    number: int


@dataclass(frozen=True, slots=True)
class And(Node):
    """With no conditions, it always holds."""

    conditions: tuple["Condition", ...] = ()


@dataclass(frozen=True, slots=True)
class Or(Node):
    conditions: tuple["Condition", ...]


@dataclass(frozen=True, slots=True)
class Not(Node):
    condition: "Condition"


Condition = Finding | Equals | Alike | Case | Known | Precedes | Compare | And | Or | Not
ALWAYS = And()


@dataclass(frozen=True, slots=True)
class Runs(Node):
    """Unbroken runs of nouns, of proper nouns, or of capitalised words."""

    kind: RunKind


Proposal = Finding | Runs
"""The spans that a span rule chooses from."""
