"""The conditions that statements add up to."""

from dataclasses import replace

from fusen.explain import phrases as p
from fusen.explain.logic import combination, comparison, negation
from fusen.explain.phrases import Amount, Group, Meanings, Place, Senseless, Setting, Statement
from fusen.explain.statements import condition_of
from fusen.rules import conditions as c
from fusen.rules.index import Ranges, TextIndex


def assertion(statement: Statement) -> Meanings:
    """Like is compared with like: "X and Y's last word" is about the last words of both."""
    condition = condition_of(statement.subject, statement.predicate)
    yield condition, any(isinstance(each, c.Alike) and each.first.take != each.second.take for each in condition.walk())


def excepting(statement: Statement, things: Group, join: p.Mode = "all") -> Meanings:
    """ "a" is between them but not "b"."""
    predicate = p.plain(statement.predicate)
    if isinstance(predicate, p.Has | p.Is | p.Affix):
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
