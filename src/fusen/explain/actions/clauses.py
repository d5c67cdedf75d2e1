"""Statements: a subject, and what is said of it."""

from dataclasses import replace
from typing import Literal

from fusen.explain import phrases as p
from fusen.explain.actions import nouns
from fusen.explain.actions.predicates import NEAR
from fusen.explain.phrases import Amount, Group, Meanings, Place, Senseless, Setting, Statement
from fusen.rules import conditions as c

_ANYWHERE = Place("in", p.TEXT)


def state(setting: Setting, subject: Group, predicate: p.Predicate | None = None, negative: bool = False) -> Meanings:
    """With no predicate, the subject is simply there."""
    if predicate is None and subject.parts:
        raise Senseless
    predicate = predicate or _ANYWHERE
    if setting.kind == "span" and not subject.parts and isinstance(predicate, Place) and predicate.anchor is None:
        predicate = replace(predicate, anchor=p.X)
    yield Statement(subject, p.Negated(predicate) if negative else predicate), 0


def state_of_implied(setting: Setting, predicate: p.Predicate) -> Meanings:
    test = p.plain(predicate)
    if setting.kind != "relation" or isinstance(test, Place | p.Same | p.Listed):
        yield Statement(setting.subject, predicate), 0
    if setting.kind != "class" and isinstance(test, p.Has | p.Sized | p.Affix):
        yield Statement(p.TEXT, predicate), int(setting.kind == "span")


def word_at(
    setting: Setting, place: Place, test: p.Predicate, how_many: p.Mode | Amount = "any", negative: bool = False
) -> Meanings:
    """ "A word before X is ...", which may also mean the word before X."""
    negative ^= isinstance(test, p.Negated)
    test = p.plain(test)
    if how_many == "all":
        if not isinstance(test, p.Cased) or test.case == "digits":
            raise Senseless
        # All are in one case where none is in the other.
        test, negative = p.Cased("capitalised" if test.case == "lower" else "lower"), not negative
    subjects = [test.things] if isinstance(test, p.Is | p.Has) else [Group((w,)) for w, _ in nouns.word_that(test)]
    for subject in (each for each in subjects if not each.parts):
        counted = replace(subject, mode=how_many) if isinstance(how_many, Amount) else subject
        yield from state(setting, counted, place, negative)
        if place.search in ("left", "right") and place.reach is None and not isinstance(test, p.Has):
            yield from state(setting, counted, replace(place, reach=p.ADJACENT), negative)


def words_at(extent: Amount, place: Place, unit: c.Unit | None = None) -> Meanings:
    """How much text there is in a place: "fewer than 5 words between them"."""
    extent = replace(extent, unit=unit or extent.unit)
    if place.search == "between" and (place.anchor is None or place.anchor.is_pair):
        yield from apart(p.PAIR, extent)
    elif place.search == "in" and place.anchor and extent.number:
        yield Statement(place.anchor, p.Sized(extent)), 0
    elif extent.unit == "words" and place.reach is None and place.search != "in":
        yield Statement(Group((c.Word(),), extent), place), 0


def words_hold(setting: Setting, extent: Amount, place: Place, test: p.Predicate, negative: bool = False) -> Meanings:
    """The three words before Y include "a"."""
    if place.reach is None and place.search in ("left", "right") and extent.operator == "==":
        yield from word_at(setting, replace(place, reach=replace(extent, operator="<=")), test, negative=negative)


def nth_word(setting: Setting, extent: Amount, place: Place, test: p.Predicate, negative: bool = False) -> Meanings:
    if place.reach is None and place.search in ("left", "right"):
        yield from word_at(setting, replace(place, reach=extent), test, negative=negative)


def nearest_word(setting: Setting, edge: p.Edge, place: Place, test: p.Predicate) -> Meanings:
    if edge == "start" or place.search == "left":
        yield from nth_word(setting, p.ADJACENT, place, test)


def things_at(things: Group, amount: Amount, place: Place = _ANYWHERE) -> Meanings:
    """The number of people in the sentence is three."""
    return recount(Statement(things, place), amount)


def has_at(setting: Setting, args: Group, things: Group, place: Place, negative: bool = False) -> Meanings:
    """X has "a" before it."""
    if args != p.TEXT or place.anchor or place.search in ("start", "end"):
        yield from state(setting, things, replace(place, anchor=place.anchor or args), negative)


def equated(args: Group, things: Group) -> Meanings:
    yield Statement(args, p.Is(things)), 0


def ordered(arg: Group, order: Literal["left", "right"]) -> Meanings:
    """X comes first."""
    yield Statement(arg, Place(order, p.Y if arg == p.X else p.X)), 0


def apart(args: Group, extent: Amount) -> Meanings:
    if args.is_pair:
        yield Statement(args, Place("near", None, extent)), 0


def linked(args: Group, things: Group) -> Meanings:
    if args.is_pair:
        yield Statement(things, Place("between")), 0


def linking(first: Group, things: Group, second: Group) -> Meanings:
    """X "married" Y."""
    return linked(Group(first.items + second.items, "all"), things)


def described(args: Group, things: Group, owner: Group | None = None) -> Meanings:
    """X is called (Y's) "a": the words stand between the two, or near X, or at least somewhere."""
    if owner:
        yield from linking(args, things, owner)
    yield Statement(things, Place("near", replace(args, mode="any"), NEAR)), int(owner is not None)
    yield Statement(things, _ANYWHERE), 1 + (owner is not None)


def titled(arg: Group, things: Group) -> Meanings:
    """X is a "governor"."""
    if things.strings():
        yield Statement(things, Place("near", replace(arg, mode="any"), NEAR)), 0


def said_of_both(args: Group, things: Group) -> Meanings:
    """X and Y have a "son"."""
    if args.is_pair:
        yield Statement(things, _ANYWHERE), 0


def recount(statement: Statement, amount: Amount) -> Meanings:
    predicate = statement.predicate
    if isinstance(predicate, p.Has):
        for things, doubt in nouns.count(predicate.things, amount):
            yield Statement(statement.subject, p.Has(things)), doubt
    elif isinstance(predicate, Place):
        for subject, doubt in nouns.count(statement.subject, amount):
            yield Statement(subject, predicate), doubt


def negate(statement: Statement) -> Meanings:
    yield Statement(statement.subject, p.Negated(statement.predicate)), 0
