"""A language's lexicon and productions, read from the files in `data`. `data/common.toml` explains their notation."""

import inspect
import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import product
from typing import Any

from fusen.core import Language
from fusen.explain import actions, phrases
from fusen.rules import parse_condition
from fusen.rules.index import normal_form

Sense = tuple[str, Any]
"""A category of the grammar, and what a phrase means as one."""

_ARGUMENTS = {"X": phrases.X, "Y": phrases.Y, "both": phrases.PAIR, "either": phrases.Group(phrases.PAIR.items)}
_VALUES: dict[str, Callable[[str], Any]] = {
    "ARG": _ARGUMENTS.__getitem__,
    "TEXT": lambda _: phrases.TEXT,
    "THING": parse_condition,
    "ENCLOSED": parse_condition,
    "NUMBER": int,
    "FREQUENCY": int,
    "NTH": int,
    "COUNTED": int,
}
_SYMBOL = re.compile(r"(?P<tight>~ )?(?P<category>[A-Za-z_]+)(?::(?P<name>\w+))?(?P<optional>\?)?")


@cache
def data_file(name: str) -> dict[str, Any]:
    return tomllib.loads((files("fusen.explain") / "data" / f"{name}.toml").read_text("utf-8"))


@dataclass(frozen=True, slots=True)
class Symbol:
    """`parameter` is the action's name for it, if the action takes it. Only filler may precede a `tight` one."""

    category: str
    parameter: str | None
    tight: bool


@dataclass(frozen=True, slots=True)
class Production:
    category: str
    symbols: tuple[Symbol, ...]
    action: Callable[..., phrases.Meanings]
    takes_setting: bool
    cost: int


@dataclass(frozen=True, slots=True)
class Grammar:
    """`productions` are keyed by their first symbol, `words` by normal form, and `entities` name common types.

    `spellings` are the single words that the phrases are made of.
    """

    words: dict[str, list[Sense]]
    entities: dict[str, str]
    productions: dict[str, list[Production]]
    skip_costs: dict[str, int]
    spellings: set[str]


def alternatives(pattern: str) -> Iterator[str]:
    """Spell out "a|{b,c} d{,s}" as a, b d, b ds, c d and c ds."""
    for phrase in pattern.split("|"):
        if innermost := re.search(r"\{([^{}]*)\}", phrase):
            for choice in innermost[1].split(","):
                yield from alternatives(phrase[: innermost.start()] + choice + phrase[innermost.end() :])
        elif form := normal_form(phrase):
            yield form


def _productions(action_name: str, line: str) -> Iterator[Production]:
    action = actions.ACTIONS[action_name]
    parameters = inspect.signature(action).parameters
    category, _, body = line.partition(" = ")
    body, _, cost = body.partition(" +")
    choices: list[list[Symbol | None]] = []
    for found in _SYMBOL.finditer(body):
        name = found["name"] or found["category"].lower()
        symbol = Symbol(found["category"], name if name in parameters else None, bool(found["tight"]))
        choices.append([symbol, None] if found["optional"] else [symbol])
    for symbols in product(*choices):
        yield Production(category, tuple(filter(None, symbols)), action, "setting" in parameters, int(cost or 0))


@cache
def grammar(language: Language) -> Grammar:
    built = Grammar({}, {}, {}, data_file("common")["skip_costs"], set())
    for source in map(data_file, (*data_file(language)["include"], language)):
        for key, pattern in source.get("words", {}).items():
            category, _, value = key.partition(" ")
            sense = category, _VALUES[category](value) if category in _VALUES else value or True
            for phrase in dict.fromkeys(alternatives(pattern)):
                built.words.setdefault(phrase, []).append(sense)
        for name, pattern in source.get("entities", {}).items():
            built.entities.update(dict.fromkeys(alternatives(pattern), name))
        for action_name, lines in source["productions"].items():
            for production in (each for line in lines for each in _productions(action_name, line)):
                built.productions.setdefault(production.symbols[0].category, []).append(production)
    built.spellings.update(word for phrase in (*built.words, *built.entities) for word in phrase.split())
    return built
