"""The word lists in `words/`, one file per language."""

import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

import regex

from fusen.core import Language


@cache
def _lists(language: Language) -> dict[str, str]:
    return tomllib.loads((files(__package__) / "words" / f"{language}.toml").read_text(encoding="utf-8"))


@cache
def words(language: Language, name: str) -> frozenset[str]:
    """In the files, white space parts the entries, and an underscore stands for a space within one."""
    return frozenset(entry.replace("_", " ") for entry in _lists(language).get(name, "").split())


def any_of(entries: Iterable[str]) -> str:
    """An expression for the longest of the entries. It is a tree of prefixes, so its speed hardly depends on them."""
    rests: dict[str, list[str]] = {}
    for entry in sorted(entries):
        rests.setdefault(entry[:1], []).append(entry[1:])
    optional = rests.pop("", None) is not None
    branches = [regex.escape(first, literal_spaces=True) + any_of(rest) for first, rest in rests.items()]
    if not optional and len(branches) == 1:
        return str(branches[0])
    return f"(?:{'|'.join(branches)}){'?' * optional}" if branches else ""


def listed(language: Language, *names: str) -> str:
    """An expression for any entry of the named lists."""
    return f"(?:{any_of(entry for name in names for entry in words(language, name))})"


def in_english(*names: str) -> str:
    """An expression for `compiled`: any entry of the named English lists, in any letter case."""
    return f"(?:{'|'.join(f'(?&{name})' for name in names)})"


def compiled(expression: str) -> regex.Pattern[str]:
    """Each English list is spelled out once, however often it is used: a long one takes long to compile."""
    names = sorted(set(regex.findall(r"\(\?&(\w+)\)", expression)))
    definitions = "".join(f"(?P<{name}>(?i:{listed('en', name)}))" for name in names)
    return regex.compile(f"{expression}(?(DEFINE){definitions})" if names else expression)
