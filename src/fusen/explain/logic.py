"""Building conditions in one plain form, so that two ways of saying a thing give one reading."""

from collections.abc import Iterable
from dataclasses import replace

from fusen.explain.phrases import Amount, Mode, Senseless
from fusen.rules import conditions as c

_OPPOSITE: dict[c.Operator, c.Operator] = {"<": ">=", "<=": ">", "==": "!=", "!=": "==", ">=": "<", ">": "<="}


def negation(condition: c.Condition) -> c.Condition:
    if isinstance(condition, c.Compare):
        return replace(condition, operator=_OPPOSITE[condition.operator])
    return condition.condition if isinstance(condition, c.Not) else c.Not(condition)


def _merged(conditions: list[c.Condition]) -> list[c.Condition]:
    """Alternatives that differ only in their terms become one."""
    merged: dict[c.Condition, c.Condition] = {}
    for condition in conditions:
        if isinstance(condition, c.Term | c.Equals):
            key = replace(condition, terms=("_",))
            earlier = merged.get(key)
            terms = (earlier.terms if isinstance(earlier, c.Term | c.Equals) else ()) + condition.terms
            merged[key] = replace(condition, terms=tuple(dict.fromkeys(terms)))
        else:
            merged[condition] = condition
    return list(merged.values())


def _denials_merged(conditions: list[c.Condition]) -> list[c.Condition]:
    """ "Not a, and not b" is "not a or b"."""
    return [negation(each) for each in _merged([negation(each) for each in conditions])]


def combination(mode: Mode | Amount, conditions: Iterable[c.Condition]) -> c.Condition:
    if isinstance(mode, Amount):
        return _counted(mode, tuple(conditions))
    if mode == "none":
        return negation(combination("any", conditions))
    join = c.And if mode == "all" else c.Or
    flat = [
        each
        for condition in conditions
        for each in (
            condition.conditions if isinstance(condition, c.And | c.Or) and type(condition) is join else [condition]
        )
    ]
    flat = _denials_merged(flat) if mode == "all" else _merged(flat)
    return flat[0] if len(flat) == 1 else join(tuple(flat))


def _counted(amount: Amount, conditions: tuple[c.Condition, ...]) -> c.Condition:
    if (amount.operator, amount.number) in ((">=", 1), (">", 0)):
        return combination("any", conditions)
    if (amount.operator, amount.number) in (("==", 0), ("<", 1)):
        return combination("none", conditions)
    if len(conditions) > 1:
        return comparison(c.Tally(conditions), amount)
    if not isinstance(conditions[0], c.Finding):
        raise Senseless
    return comparison(c.Count(conditions[0]), amount)


def comparison(measure: c.Measure, amount: Amount) -> c.Condition:
    compared = c.Compare(measure, amount.operator, amount.number)
    return c.And((c.Compare(measure, ">=", amount.least), compared)) if amount.least else compared
