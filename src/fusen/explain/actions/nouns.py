"""Things, arguments and amounts."""

from dataclasses import replace
from typing import Any

from fusen.explain import phrases as p
from fusen.explain.phrases import Amount, Group, Meanings, Setting
from fusen.rules import conditions as c

_FAMILY_NAME = {"en": c.Part("X", -1), "ja": c.Part("X", 1), "zh": c.Part("X", 1, "characters")}
_GIVEN_NAME = {"en": c.Part("X", 1), "ja": c.Part("X", -1), "zh": c.Part("X", -1, "characters")}


def same(value: Any) -> Meanings:
    yield value, 0


def one(thing: c.Finding) -> Meanings:
    yield Group((thing,)), 0


def spelled(string: c.Term, extent: Amount) -> Meanings:
    """In “免费”两个字, the number only counts the quoted characters."""
    if extent == Amount("==", len(c.spelled_out(string.terms)[0]), "characters"):
        yield string, 0


def fragment(match: c.Match, string: c.Term) -> Meanings:
    yield replace(string, match=match), 0


def word_that(test: p.Predicate) -> Meanings:
    match test:
        case p.Cased(case, None) | p.Cased("lower" as case, "start"):
            yield c.Word(case), 0
        case p.Affix(edge, things) if things.mode in ("any", "all"):
            yield c.Term(things.strings(), match="prefix" if edge == "start" else "suffix"), 0
        case p.Has(things) if things.mode == "any":
            yield c.Term(things.strings(), match="anywhere"), 0


def cased_word(case: c.Casing) -> Meanings:
    return word_that(p.Cased(case))


def listing(thing: c.Finding, things: Group, join: p.Mode | None = None) -> Meanings:
    """Commas take their sense from the "and" or "or" that ends the list."""
    items = (thing, *things.items)
    if len(things.items) > 1:
        if join in (None, things.mode):
            yield Group(items, things.mode), 0
    elif join:
        yield Group(items, join), 0
    else:
        yield Group(items, "any"), 0
        yield Group(items, "all"), 1


def pairing(first: Group, join: p.Mode, second: Group) -> Meanings:
    parts = (*first.parts, *second.parts)
    if sorted(part.of for part in parts) == ["X", "Y"]:
        yield Group(parts, join), 2 * (parts[0].take != parts[1].take)


def the_two(setting: Setting, number: int) -> Meanings:
    if number == 2 and setting.kind == "relation":
        yield p.PAIR, 0


def it(setting: Setting) -> Meanings:
    yield p.TEXT if setting.kind == "relation" else setting.subject, 0


def quantify(group: Group, quantifier: p.Mode) -> Meanings:
    if group.mode in ("any", "all"):
        yield replace(group, mode=quantifier), 0


def none_of(group: Group) -> Meanings:
    return quantify(group, "none")


def count(group: Group, amount: Amount) -> Meanings:
    if not group.parts and group.mode in ("any", "all"):
        yield replace(group, mode=amount), 0


def counting(number: int, compare: c.Operator | None = None) -> Meanings:
    """A bare number may be a lower bound: "two people" are also there when there are three."""
    yield Amount(compare or "==", number), int(compare is None and number == 1)
    if compare is None and number:
        yield Amount(">=", number), 2


def several() -> Meanings:
    yield Amount(">=", 2), 0


def measure(unit: c.Unit, number: int = 1, compare: c.Operator = "==") -> Meanings:
    yield Amount(compare, number, unit), 0


def short_of(number: int, unit: c.Unit) -> Meanings:
    return measure(unit, number, "<")


def nth(number: int, unit: c.Unit = "words") -> Meanings:
    return measure(unit, number)


def ranging(least: int, number: int, unit: c.Unit = "words") -> Meanings:
    if least < number:
        yield Amount("<=", number, unit, least), 0


def roughly(least: int, number: int, unit: c.Unit) -> Meanings:
    """ "One or two words" is a range; "two or five" is not."""
    if number == least + 1:
        yield Amount("<=", number, unit, least), 0


def in_unit(amount: Amount, unit: c.Unit) -> Meanings:
    yield replace(amount, unit=unit), 0


def nothing() -> Meanings:
    yield Amount("==", 0), 0


def piece(edge: p.Edge, unit: c.Unit, number: int = 1) -> Meanings:
    if number:
        yield c.Part("X", number if edge == "start" else -number, unit), 0


def name_part(setting: Setting, family: bool = False) -> Meanings:
    """Where the family name stands depends on the language of the texts, not that of the explanation."""
    yield (_FAMILY_NAME if family else _GIVEN_NAME)[setting.language], 0


def piece_of(setting: Setting, piece: c.Part, args: Group | None = None) -> Meanings:
    whole = args or setting.subject
    if not any(part.take for part in whole.parts):
        yield Group(tuple(replace(piece, of=part.of) for part in whole.parts), whole.mode), 0
