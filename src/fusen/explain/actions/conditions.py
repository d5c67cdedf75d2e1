"""The conditions that statements add up to."""

from collections.abc import Iterator
from dataclasses import replace

from fusen.explain import phrases as p
from fusen.explain.logic import combination, comparison, negation
from fusen.explain.phrases import Amount, Group, Meanings, Place, Senseless, Setting, Statement
from fusen.explain.statements import condition_of
from fusen.rules import conditions as c
from fusen.rules.index import Ranges, TextIndex, normal_form

_SOME = Amount(">", 0)


def _with_titles(setting: Setting, condition: c.Condition) -> Iterator[c.Condition]:
    """Where a span takes in a title, "Dr" is still before the name that the person has in mind."""
    match condition:
        case c.Term(terms, c.Region("left" | "right" as side, "X" | "Y" as of, skip=0), "whole"):
            name = setting.arguments[of == "Y"]
            is_at_edge = name.startswith if side == "left" else name.endswith
            if any(is_at_edge(form) and form != name for form in map(normal_form, c.spelled_out(terms))):
                inside = c.Term(terms, c.Region("start" if side == "left" else "end", of, 1))
                yield combination("any", (condition, inside))


def _counted_otherwise(statement: Statement) -> Iterator[c.Condition]:
    """Some count neighbours as one word apart, and take "near X and Y" to be near the two together."""
    place = statement.predicate
    if not isinstance(place, Place) or not (reach := place.reach):
        return
    if statement.subject.parts and (not place.anchor or place.anchor.parts):
        if reach.operator == "==" and reach.number and not place.counts_gap:
            yield condition_of(statement.subject, replace(place, reach=replace(reach, number=reach.number - 1)))
    elif place.search == "near" and place.anchor and place.anchor.is_pair:
        yield condition_of(statement.subject, replace(place, anchor=None))


def assertion(setting: Setting, statement: Statement) -> Meanings:
    """Like is compared with like: "X and Y's last word" is about the last words of both."""
    condition = condition_of(statement.subject, statement.predicate)
    yield condition, any(isinstance(each, c.Alike) and each.first.take != each.second.take for each in condition.walk())
    for other in (*_with_titles(setting, condition), *_counted_otherwise(statement)):
        yield other, 2


def excepting(statement: Statement, things: Group, join: p.Mode = "all") -> Meanings:
    """ "a" is between them but not "b"."""
    predicate = p.plain(statement.predicate)
    if things.parts and statement.subject.parts:  # "..., but Y does not"
        denied = condition_of(things, p.Negated(predicate))
    elif things.parts:
        raise Senseless
    elif isinstance(predicate, p.Has | p.Is | p.Affix):
        denied = condition_of(statement.subject, p.Negated(replace(predicate, things=things)))
    elif not statement.subject.parts:
        denied = condition_of(things, p.Negated(predicate))
    else:
        raise Senseless
    yield combination(join, (condition_of(statement.subject, statement.predicate), denied)), 0


def this_not_that(wanted: Group, things: Group, predicate: p.Predicate, join: p.Mode = "all") -> Meanings:
    return excepting(Statement(wanted, predicate), things, join)


def distance(args: Group, extent: Amount) -> Meanings:
    if args.is_pair:
        yield comparison(c.Distance(extent.unit), extent), 0


def join_clauses(first: c.Condition, second: c.Condition, join: p.Mode = "all") -> Meanings:
    yield combination(join, (first, second)), 0


def regroup(first: c.Condition, inner: p.Mode, second: c.Condition, join: p.Mode, rest: c.Condition) -> Meanings:
    """Clauses otherwise group from the right."""
    return join_clauses(combination(inner, (first, second)), rest, join)


def contradict(clause: c.Condition) -> Meanings:
    yield negation(clause), 0


def not_so(statement: Statement) -> Meanings:
    return contradict(condition_of(statement.subject, statement.predicate))


def not_all(args: Group, predicate: p.Predicate) -> Meanings:
    return not_so(Statement(args, predicate))


def unless(first: c.Condition, second: c.Condition) -> Meanings:
    return join_clauses(first, negation(second))


def alone(setting: Setting, things: Group, place: Place) -> Meanings:
    """Only "a" is between X and Y."""
    if place.search == "between" and things.mode == "any":
        index = TextIndex(c.spelled_out(things.strings()), setting.language)
        longest = int(index.words_inside(Ranges(index.offsets[:-1], index.offsets[1:])).max())
        yield combination("all", (condition_of(things, place), c.Compare(c.Distance(), "<=", longest))), 0


def no_others(args: Group, entity: c.Entity, number: int = 2) -> Meanings:
    """X and Y are the only people."""
    if args.is_pair and number == 2:
        yield comparison(c.Count(entity), Amount("==", 2)), 0


def others(setting: Setting, entity: c.Entity, amount: Amount = _SOME, none: bool = False) -> Meanings:
    """ "Other people" are those besides the arguments, of which one or both may be people."""
    amount = Amount("==", 0) if none else amount
    for doubt, own in enumerate({"relation": (2, 1), "span": (1,), "class": (0,)}[setting.kind]):
        if not amount.least:
            yield comparison(c.Count(entity), replace(amount, number=amount.number + own)), doubt
