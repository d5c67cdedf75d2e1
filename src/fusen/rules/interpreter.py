"""The meaning of conditions, computed for all candidates at once."""

import operator
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, assert_never

import numpy as np
import re2

from fusen.core import Language
from fusen.core.arrays import Integers
from fusen.rules import conditions as c
from fusen.rules.entities import Entities
from fusen.rules.index import CASE_TESTS, Ranges, TextIndex, normal_form
from fusen.rules.places import Area, Hits, Places
from fusen.rules.votes import Mask

_OPERATORS: dict[c.Operator, Callable[[Integers, int], Mask]] = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
_TAKEN = {"whole": 0, "first_word": 1, "last_word": -1}


@lru_cache(maxsize=16)
def _table(known: c.Known, language: Language) -> frozenset[tuple[str, str]]:
    names = [name for pair in known.pairs.entries for name in pair]
    if take := _TAKEN[known.by]:
        # As one text, since tokenising each name alone costs several times as much.
        index = TextIndex(["\n".join(names)], language)
        lengths = np.array([len(name) for name in names])
        ends = np.cumsum(lengths + 1) - 1
        names = index.strings(index.outer_words(Ranges(ends - lengths, ends), take))
    forms = list(map(normal_form, names))
    pairs = list(zip(forms[::2], forms[1::2], strict=True))
    return frozenset(pairs if known.ordered else pairs + [(second, first) for first, second in pairs])


@lru_cache(maxsize=256)
def _detector(pattern: str) -> Any:
    """A set of one pattern only says whether it matches, which from Python costs far less than saying where."""
    detector = re2.Set.SearchSet(c.compiled(pattern).options)
    try:
        detector.Add(pattern)
        detector.Compile()
    except re2.error:  # too large for a set
        return c.compiled(pattern).search
    return detector.Match


class Interpreter:
    def __init__(self, places: Places, entities: Callable[[], Entities]) -> None:
        self.places = places
        self._index = places.index
        self._entities = entities
        # Rules being typed, and the readings of one explanation, share most of their parts.
        self.holds = lru_cache(maxsize=512)(self._holds)
        self._forms = lru_cache(maxsize=16)(self._normal_forms)

    def on(self, places: Places) -> "Interpreter":
        return Interpreter(places, self._entities)

    def _holds(self, condition: c.Condition) -> Mask:
        """The result is shared between callers, who must not change it."""
        places = self.places
        match condition:
            case c.Regex():
                held = np.zeros(len(places), bool)
                for area in places.areas(condition.region):
                    held[area.rows[self._detect(condition, area)]] = True
                return held
            case c.Term() | c.Word() | c.Entity():
                return self._measure(c.Count(condition)) > 0
            case c.Equals(part, terms):
                wanted = set(map(normal_form, c.spelled_out(terms)))
                return np.array([form in wanted for form in self._forms(part)], bool)
            case c.Alike(first, second, contains):
                test = operator.contains if contains else operator.eq
                pairs = zip(self._forms(first), self._forms(second), strict=True)
                return np.array([bool(other) and test(one, other) for one, other in pairs], bool)
            case c.Case(part, case):
                return np.array([CASE_TESTS[case](text) for text in self._index.strings(places.part(part))], bool)
            case c.Known():
                table, take = _table(condition, self._index.language), _TAKEN[condition.by]
                pairs = zip(self._forms(c.Part("X", take)), self._forms(c.Part("Y", take)), strict=True)
                return np.array([pair in table for pair in pairs], bool)
            case c.Precedes(leader):
                return places.x.starts < places.y.starts if leader == "X" else places.y.starts < places.x.starts
            case c.Compare():
                return _OPERATORS[condition.operator](self._measure(condition.measure), condition.number)
            case c.And(conditions):
                return np.equal(self._measure(c.Tally(conditions)), len(conditions))
            case c.Or(conditions):
                return self._measure(c.Tally(conditions)) > 0
            case c.Not():
                return ~self.holds(condition.condition)
            case _:
                assert_never(condition)

    def _normal_forms(self, part: c.Part) -> list[str]:
        strings = self._index.strings(self.places.part(part))
        # A sentence is rarely met twice, and would only crowd the cache.
        return list(map(normal_form.__wrapped__ if part == c.Part("text") else normal_form, strings))

    def _measure(self, measure: c.Measure) -> Integers:
        places = self.places
        total = np.zeros(len(places), np.int64)
        match measure:
            case c.Count(finding):
                for rows, _ in self.hits(finding):
                    total += np.bincount(rows, minlength=len(places))
            case c.Tally(conditions):
                for condition in conditions:
                    total += self.holds(condition)
            case c.Distance("words"):
                total += self._index.words_inside(places.between)
            case c.Distance():
                total += places.between.ends - places.between.starts
            case c.Length(part, "words"):
                first, stop = self._index.words_touching(places.part(part))
                total += stop - first
            case c.Length(part):
                total += [len(text.strip()) for text in self._index.strings(places.part(part))] or 0
        return total

    def hits(self, finding: c.Finding) -> Iterator[Hits]:
        for area in self.places.areas(finding.region):
            match finding:
                case c.Term():
                    yield from area.hits(self._index.find_terms(c.spelled_out(finding.terms), finding.match))
                case c.Word(None):
                    yield from area.hits(self._index.words)
                case c.Word(case) if case:
                    yield from area.hits(self._index.tokens[self._index.in_case(case)])
                case c.Entity(labels):
                    entities = self._entities()
                    yield from area.hits(entities.labelled(labels), entities.shifts[self.places.documents])
                case c.Regex():
                    yield self._regex_hits(finding, area)

    def _detect(self, regex: c.Regex, area: Area) -> Mask:
        detect, strings = _detector(regex.pattern), self._index.strings(area.clipped())
        matched = {string for string in set(strings) if detect(string)}
        return np.array([string in matched for string in strings], bool)

    def _regex_hits(self, regex: c.Regex, area: Area) -> Hits:
        matched, pattern = self._detect(regex, area), c.compiled(regex.pattern)
        found = [
            (row, start + match.start(), start + match.end())
            for row, (start, end) in zip(area.rows[matched].tolist(), area.clipped()[matched].pairs(), strict=True)
            for match in pattern.finditer(self._index.text[start:end])
            if match.end() > match.start()
        ]
        rows, starts, ends = np.array(found, np.int64).reshape(-1, 3).T
        return rows, Ranges(starts, ends)

    def evidence(self, condition: c.Condition) -> Iterator[Ranges]:
        """The characters that make a condition hold, for an interpreter on one candidate."""
        if not self.holds(condition)[0]:
            return
        match condition:
            case c.Term() | c.Regex() | c.Word() | c.Entity():
                yield from (ranges for _, ranges in self.hits(condition))
            case c.Compare(c.Count(finding)):
                yield from self.evidence(finding)
            case c.And(conditions) | c.Or(conditions) | c.Compare(c.Tally(conditions)):
                for each in conditions:
                    yield from self.evidence(each)
            case c.Equals(part) | c.Case(part):
                yield self.places.part(part)
            case c.Alike(first, second):
                yield from map(self.places.part, (first, second))
            case c.Known():
                yield from (self.places.part(c.Part(name, _TAKEN[condition.by])) for name in ("X", "Y"))
