"""Places, and what else can be said of a subject."""

from dataclasses import replace
from typing import Any

from fusen.explain import phrases as p
from fusen.explain.actions import nouns
from fusen.explain.phrases import Amount, Group, Meanings, Place, Setting
from fusen.rules import conditions as c

# "Near" and "far" name no number. The one chosen is said back, so that the person can change it.
NEAR = Amount("<=", 5)
FAR = Amount(">", 10)


def place(
    search: Any = "near",
    anchor: Group | None = None,
    extent: Amount | None = None,
    immediate: bool = False,
    inside: bool = False,
    vague: bool = False,
) -> Meanings:
    if extent == p.ADJACENT and search == "near" and anchor and not anchor.parts:
        return  # 'no words like "a"' gives no distance
    if inside and extent and extent.operator == "==":
        extent = replace(extent, operator="<=")
    if inside and extent and extent.least == extent.number - 1:  # "within two or three words" has no lower end
        extent = replace(extent, least=0)
    reach = p.ADJACENT if immediate else extent or (NEAR if vague else None)
    yield Place(search, anchor, reach), 0
    if extent:
        yield Place(search, anchor, reach, counts_gap=True), 2
        if extent.operator == "==" and search != "near":
            yield Place(search, anchor, replace(extent, operator="<=")), 2


def window(search: Any, extent: Amount, anchor: Group | None = None) -> Meanings:
    """The three words before X."""
    return place(search, anchor, extent, inside=True)


def many_words() -> Meanings:
    yield FAR, 0


def next_to(adjacent: Any, anchor: Group | None = None) -> Meanings:
    return place(adjacent, anchor, immediate=True)


def far(anchor: Group | None = None) -> Meanings:
    yield Place("near", anchor, FAR), 0


def inside(args: Group) -> Meanings:
    if len(args.parts) == 1 and (part := args.parts[0]).take:
        edge: p.Edge = "start" if part.take > 0 else "end"
        yield Place(edge, Group((c.Part(part.of),)), Amount("<=", abs(part.take), part.unit)), 0
    yield Place("in", args), 0


def at_edge_of_text(edge: p.Edge) -> Meanings:
    yield Place(edge, p.TEXT), 0


def flanked(first: Group, second: Group) -> Meanings:
    """Between two things that are not just X and Y."""
    if not (first.parts and second.parts):
        for doubt, reach in enumerate((p.ADJACENT, None)):
            yield p.Joined("all", (Place("right", first, reach), Place("left", second, reach))), doubt


def enclosed(marks: c.And) -> Meanings:
    opener, closer = (Group((each,)) for each in marks.conditions if isinstance(each, c.Term))
    return flanked(opener, closer)


def _inside_words(things: Group, match: c.Match) -> Group:
    items = tuple(replace(item, match=match) if isinstance(item, c.Term) else item for item in things.items)
    return replace(things, items=items)


def has(group: Group) -> Meanings:
    yield p.Has(group), 0
    yield p.Has(_inside_words(group, "anywhere")), 2


def lacks(group: Group) -> Meanings:
    yield p.Negated(p.Has(group)), 0


def affix(setting: Setting, edge: p.Edge, group: Group) -> Meanings:
    if setting.language == "zh":  # whose tokens are characters, so that a term could lie inside the first word
        yield p.Affix(edge, group, "characters"), 0
    yield p.Affix(edge, group), int(setting.language == "zh")
    yield p.Affix(edge, _inside_words(group, "prefix" if edge == "start" else "suffix")), 2


def among(things: Group) -> Meanings:
    """People say that X is "Lee" of an "Ada Lee" too."""
    yield p.Is(things), 0
    yield p.Has(things), 2


def is_not(things: Group) -> Meanings:
    yield p.Negated(p.Is(things)), 0


def cased(case: c.Casing) -> Meanings:
    yield p.Cased(case), 0


def cased_at(edge: p.Edge, case: c.Casing) -> Meanings:
    yield p.Cased(case, edge), 0


def sized(extent: Amount) -> Meanings:
    """Nothing is no words long: "no words that suggest a wedding" is about something else."""
    if extent.number:
        yield p.Sized(extent), 0


def sized_and_cased(number: int, case: c.Casing, unit: c.Unit) -> Meanings:
    yield p.Joined("all", (p.Sized(Amount("==", number, unit)), p.Cased(case))), 0


def alike(alike: str, other: Group | None = None, piece: c.Part | None = None) -> Meanings:
    yield p.Negated(p.Same(other, piece)) if alike == "different" else p.Same(other, piece), 0
    if alike == "one" and not piece:
        yield p.Same(other, loosely=True), 2


def same_as_piece(args: Group, negative: bool = False) -> Meanings:
    """Only of a piece, since "X is Y's friend" equates nothing."""
    if all(part.take for part in args.parts):
        yield from alike("different" if negative else "same", args)


def same_at_edge(edge: p.Edge, likeness: str, unit: c.Unit) -> Meanings:
    for piece, _ in nouns.piece(edge, unit):
        yield from alike(likeness, None, piece)


def same_family(setting: Setting) -> Meanings:
    for piece, _ in nouns.name_part(setting, family=True):
        yield p.Same(None, piece), 0


def listed(table: c.PairList) -> Meanings:
    yield p.Listed(table), 0


def deny(predicate: p.Predicate) -> Meanings:
    yield p.Negated(predicate), 0


def join_predicates(first: p.Predicate, second: p.Predicate, join: p.Mode = "all") -> Meanings:
    yield p.Joined(join, (first, second)), 0


def neither(first: p.Predicate, second: p.Predicate) -> Meanings:
    yield p.Negated(p.Joined("any", (first, second))), 0
