"""The condition that a subject and a predicate make."""

from dataclasses import replace
from typing import Literal

from fusen.explain import phrases as p
from fusen.explain.logic import combination, comparison, negation
from fusen.explain.phrases import Amount, Group, Place, Senseless
from fusen.rules import conditions as c

_OPPOSITE = {"left": Place("right"), "right": Place("left"), "near": Place("near")}


def condition_of(subject: Group, predicate: p.Predicate) -> c.Condition:
    match predicate:
        case p.Negated(inner):
            # '"a" and "b" do not occur' denies each of them; "X and Y are not the same" denies one thing.
            if subject.mode == "all" and not _is_joint(subject, inner):
                subject = replace(subject, mode="any")
            if isinstance(inner, p.Has | p.Is) and inner.things.mode == "all":
                inner = replace(inner, things=replace(inner.things, mode="any"))
            return negation(condition_of(subject, inner))
        case p.Joined(mode, predicates):
            return combination(mode, (condition_of(subject, each) for each in predicates))
        case _ if _is_joint(subject, predicate):
            return _of_both(subject, predicate)
    return combination(
        subject.mode,
        (
            _of_part(item, predicate) if isinstance(item, c.Part) else _of_finding(item, predicate)
            for item in subject.items
        ),
    )


def _is_joint(subject: Group, predicate: p.Predicate) -> bool:
    if len(subject.parts) != 2 or subject.mode != "all":
        return False
    if isinstance(predicate, Place):
        return predicate.search in _OPPOSITE and not (predicate.anchor and predicate.anchor.parts)
    return isinstance(predicate, p.Listed) or (isinstance(predicate, p.Same) and predicate.other is None)


def _of_both(subject: Group, predicate: p.Predicate) -> c.Condition:
    match predicate:
        case p.Same():
            return _alike(subject.parts[0], subject.parts[1], predicate)
        case p.Listed(pairs) if subject.is_pair:
            return c.Known(pairs)
        case Place("near", None, Amount() as reach) if subject.is_pair:
            return comparison(c.Distance(reach.unit), reach)
        case Place(anchor=Group() as things):
            return _seen_from(things, subject, predicate)
    raise Senseless


def _alike(first: c.Part, second: c.Part, same: p.Same) -> c.Condition:
    if first.of == second.of or "text" in (first.of, second.of):
        raise Senseless
    if same.loosely:
        return combination("any", (_contains(first, second), _contains(second, first)))
    if piece := same.piece:
        first, second = replace(piece, of=first.of), replace(piece, of=second.of)
    return c.Alike(first, second) if first.of == "X" else c.Alike(second, first)


def _seen_from(things: Group, arguments: Group, place: Place) -> c.Condition:
    """X is before "a" where "a" is after X."""
    return condition_of(things, replace(place, search=_OPPOSITE[place.search].search, anchor=arguments))


def _of_part(part: c.Part, predicate: p.Predicate) -> c.Condition:
    whole = Group((c.Part(part.of),))
    match predicate:
        case p.Cased(case, None):
            return c.Case(part, case)
        case p.Cased(case, edge) if not part.take:
            return c.Case(c.Part(part.of, 1 if edge == "start" else -1, "characters"), case)
        case p.Sized(amount):
            return comparison(c.Length(part, amount.unit), amount)
        case p.Same(Group() as other) if other.parts:
            return combination(other.mode, (_alike(part, each, predicate) for each in other.parts))
        case p.Has(things) if things.parts and part.of != "text":
            return combination(things.mode, (_contains(part, each) for each in things.parts))
        case p.Is(Group((c.Entity(),)) as things) | p.Has(things) if not part.take and not things.parts:
            if part.of == "text" and isinstance(predicate, p.Is):
                raise Senseless
            return condition_of(things, Place("in", whole))
        case p.Is(Group((c.Word(case),))) if case:
            return c.Case(part, case)
        case p.Is(things) | p.Same(Group() as things, None) | Place("in", Group() as things) if not things.parts:
            if isinstance(things.mode, Amount):
                raise Senseless
            equals = c.Equals(part, things.strings())
            return negation(equals) if things.mode == "none" else equals
        case p.Affix(edge, things, unit) if not things.parts and part.take * (1 if edge == "start" else -1) >= 0:
            return condition_of(things, Place(edge, whole, Amount("<=", 1, unit)))
        case p.Affix(edge, arguments) if part == c.Part("text") and arguments != p.TEXT:
            return condition_of(arguments, Place(edge, p.TEXT))
        case Place("in", Group() as others):
            return combination(others.mode, (_contains(each, part) for each in others.parts))
        case Place() if part.of != "text" and not part.take:
            return _argument_at(part.of, predicate)
    raise Senseless


def _contains(outer: c.Part, inner: c.Part) -> c.Condition:
    if outer.of == inner.of or "text" in (outer.of, inner.of):
        raise Senseless
    return c.Alike(outer, inner, contains=True)


def _argument_at(argument: c.Argument, place: Place) -> c.Condition:
    own, other = (p.X, p.Y) if argument == "X" else (p.Y, p.X)
    match place:
        case Place("start" | "end", None | p.TEXT, reach):
            beyond = c.Word(region=c.Region("left" if place.search == "start" else "right", argument))
            return negation(beyond) if reach is None else c.Compare(c.Count(beyond), "<", reach.number)
        case Place("left" | "right" | "near", Group() as things) if not things.parts:
            return _seen_from(things, own, place)
        case Place("left" | "right" | "near", anchor, reach) if anchor == other:
            leader: c.Argument = "X" if (argument == "X") == (place.search == "left") else "Y"
            order = [] if place.search == "near" else [c.Precedes(leader)]
            return combination("all", [*order, *([comparison(c.Distance(reach.unit), reach)] if reach else [])])
    raise Senseless


def _of_finding(finding: c.Finding, place: p.Predicate) -> c.Condition:
    if not isinstance(place, Place):
        raise Senseless
    anchor = place.anchor
    if place.search == "between":
        if anchor and not anchor.is_pair:
            raise Senseless
        anchor = None
    if anchor is None or (anchor.is_pair and place.search in ("left", "right")):
        return replace(finding, region=_region(place, None))
    if anchor.parts:
        if any(part.take for part in anchor.parts):
            raise Senseless
        return combination(anchor.mode, (replace(finding, region=_region(place, part.of)) for part in anchor.parts))
    if place.search not in _OPPOSITE or (anchor.mode != "any" and len(anchor.items) > 1) or anchor.mode == "none":
        raise Senseless
    return replace(finding, region=_region(place, anchor.strings()))


def _region(place: Place, of: c.Argument | Literal["text"] | c.Strings | None) -> c.Region:
    anchor = None if of == "text" else of
    if place.search in ("in", "between"):
        return c.Region("between" if place.search == "between" else anchor if isinstance(anchor, str) else "sentence")
    if of == "text" and place.search in _OPPOSITE:
        raise Senseless
    reach = place.reach or (p.ADJACENT if place.search in ("start", "end") else None)
    if reach is None:
        return c.Region(place.search, anchor)
    position = 1 if reach == p.ADJACENT else reach.number + place.counts_gap
    window, skip = {
        "<": (position - 1, 0),
        "<=": (position, max(0, reach.least - 1)),
        "==": (position, position - 1),
        ">=": (None, position - 1),
        ">": (None, position),
    }[reach.operator]
    return c.Region(place.search, anchor, window, skip, reach.unit)
