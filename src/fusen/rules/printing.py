"""The one-line text form of conditions."""

from typing import assert_never

from fusen.rules import conditions as c


def quoted(string: str) -> str:
    """A quote is doubled rather than escaped, so that a regular expression's backslashes stay as typed."""
    return '"' + string.replace('"', '""') + '"'


def _strings(strings: c.Strings) -> list[str]:
    return [quoted(each) if isinstance(each, str) else each.name for each in strings]


def _call(name: str, *arguments: str, **options: object) -> str:
    """Options that are None, False or 0 are defaults, and left out."""
    return f"{name}({', '.join([*arguments, *(f'{key}={value}' for key, value in options.items() if value)])})"


def _unless(value: str, default: str) -> str | None:
    return None if value == default else value


def _search(name: str, arguments: list[str], region: c.Region, **options: object) -> str:
    of = f"[{', '.join(_strings(region.of))}]" if isinstance(region.of, tuple) else region.of
    search, unit = _unless(region.search, "sentence"), _unless(region.unit, "words")
    return _call(name, *arguments, **options, search=search, of=of, window=region.window, skip=region.skip, unit=unit)


def _operand(condition: c.Condition, bracketed: tuple[type[c.And | c.Or], ...]) -> str:
    text = as_text(condition)
    return f"({text})" if isinstance(condition, bracketed) and condition.conditions else text


def as_text(node: c.Condition | c.Measure | c.Part | c.Runs) -> str:
    match node:
        case c.Term():
            return _search("term", _strings(node.terms), node.region, match=_unless(node.match, "whole"))
        case c.Regex():
            return _search("regex", [quoted(node.pattern)], node.region)
        case c.Word():
            return _search("word", [], node.region, case=node.case)
        case c.Entity():
            return _search("entity", _strings(node.labels), node.region)
        case c.Part(of, 0):
            return of
        case c.Part(of, take, unit):
            name = f"{'first' if take > 0 else 'last'}_{unit[:-1]}"
            return _call(name, of) if abs(take) == 1 else _call(name + "s", of, str(abs(take)))
        case c.Equals():
            return _call("equals", as_text(node.part), *_strings(node.terms))
        case c.Alike():
            return _call("contains" if node.contains else "same", as_text(node.first), as_text(node.second))
        case c.Case():
            return _call(f"is_{node.case}", as_text(node.part))
        case c.Known():
            return _call("known", node.pairs.name, by=_unless(node.by, "whole"), ordered=node.ordered and "true")
        case c.Precedes():
            return "precedes(X, Y)" if node.first == "X" else "precedes(Y, X)"
        case c.Count():
            return _call("count", as_text(node.finding))
        case c.Distance():
            return "distance" if node.unit == "words" else _call("distance", unit=node.unit)
        case c.Length():
            return _call("length", as_text(node.part), unit=_unless(node.unit, "words"))
        case c.Tally():
            return _call("how_many", *map(as_text, node.conditions))
        case c.Compare():
            return f"{as_text(node.measure)} {node.operator} {node.number}"
        case c.And():
            return " and ".join(_operand(each, (c.And, c.Or)) for each in node.conditions) or "always"
        case c.Or():
            return " or ".join(_operand(each, (c.Or,)) for each in node.conditions)
        case c.Not():
            return f"not {_operand(node.condition, (c.And, c.Or))}"
        case c.Runs():
            return _call(node.kind)
        case _:
            assert_never(node)
