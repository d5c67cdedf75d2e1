"""Any rule in plain English, Japanese or Chinese. The wording is in `data/say_*.toml`."""

from collections.abc import Iterable
from typing import assert_never

from fusen.core import LabelKind, Language
from fusen.explain.grammar import data_file
from fusen.explain.logic import negation
from fusen.rules import Rule
from fusen.rules import conditions as c


class Speaker:
    def __init__(self, language: Language, kind: LabelKind) -> None:
        self._wording = data_file(f"say_{language}")
        self._text = self.say("part.text" if kind == "class" else "part.sentence")
        self._arguments = self.say("part.arguments") if kind == "relation" else "X"

    def say(self, key: str, *blanks: object, second: bool = False) -> str:
        """Where a wording has two forms, the `second` is its negative or its plural."""
        section, _, name = key.partition(".")
        wording = self._wording[section][name]
        return str(wording if isinstance(wording, str) else wording[second]).format(*blanks)

    def _joined(self, key: str, pieces: Iterable[str]) -> str:
        return self.say(f"join.{key}").join(pieces)

    def _strings(self, strings: c.Strings) -> str:
        said = [self._quoted(each) if isinstance(each, str) else self.say("thing.list", each.name) for each in strings]
        return self._joined("terms", said)

    def _quoted(self, string: str) -> str:
        return self.say("thing.quoted", string, second=any(mark in string for mark in self.say("thing.quoted", "")))

    def _quantity(self, number: int, unit: str) -> str:
        return self.say(f"unit.{unit}", number, second=number != 1)

    def thing(self, thing: c.Proposal) -> str:
        match thing:
            case c.Term():
                return self.say(f"thing.{thing.match}", self._strings(thing.terms))
            case c.Regex():
                return self.say("thing.regex", thing.pattern)
            case c.Word():
                return self.say(f"thing.{thing.case or 'word'}")
            case c.Entity(labels):
                return self.say("thing.entity", self._joined("terms", labels)) if labels else self.say("thing.span")
            case c.Runs():
                return self.say(f"runs.{thing.kind}")

    def place(self, region: c.Region) -> str:
        if region.search in ("X", "Y", "sentence"):
            return self.say("place.in", self._text if region.search == "sentence" else region.search)
        if region.search == "between":
            return self.say("place.between")
        default = self._text if region.search in ("start", "end") else self._arguments
        anchor = self._strings(region.of) if isinstance(region.of, tuple) else region.of or default
        window, skip = (self._quantity(number or 0, region.unit) for number in (region.window, region.skip))
        if region.window is None:
            form = "beyond" if region.skip else "anywhere"
        elif region.skip:
            form = "exactly" if region.window == region.skip + 1 else "band"
        else:
            is_adjacent = region.window == 1 and (region.unit == "words" or region.search in ("start", "end"))
            form = "adjacent" if is_adjacent else "within"
        return self.say(f"{region.search}.{form}", anchor, window, skip)

    def _part(self, part: c.Part) -> str:
        whole = self._text if part.of == "text" else part.of
        if not part.take:
            return whole
        key = f"part.{'first' if part.take > 0 else 'last'}_{part.unit}"
        return self.say(key, whole, abs(part.take), second=abs(part.take) > 1)

    def _comparison(self, comparison: c.Compare) -> str:
        def amount(unit: str) -> str:
            return self.say(f"compare.{comparison.operator}", self._quantity(comparison.number, unit))

        match measure := comparison.measure:
            case c.Count(c.Word(None, region)):
                return self.say("measure.words", amount("words"), self.place(region))
            case c.Count(finding):
                return self.say("measure.count", self.thing(finding), self.place(finding.region), amount("times"))
            case c.Distance():
                return self.say("measure.distance", amount(measure.unit))
            case c.Length():
                return self.say("measure.length", self._part(measure.part), amount(measure.unit))
            case c.Tally(conditions):
                return self.say(
                    "measure.tally", amount("items"), self._joined("items", map(self.condition, conditions))
                )

    def _operand(self, condition: c.Condition) -> str:
        said = self.condition(condition)
        return self.say("join.brackets", said) if isinstance(condition, c.And | c.Or) else said

    def condition(self, condition: c.Condition, negated: bool = False) -> str:
        def clause(key: str, *blanks: object) -> str:
            return self.say(f"clause.{key}", *blanks, second=negated)

        match condition:
            case c.Term() | c.Regex() | c.Word() | c.Entity():
                return clause("found", self.thing(condition), self.place(condition.region))
            case c.Equals():
                return clause("equals", self._part(condition.part), self._strings(condition.terms))
            case c.Alike(first, second, contains):
                return clause("contains" if contains else "same", self._part(first), self._part(second))
            case c.Case():
                return clause(condition.case, self._part(condition.part))
            case c.Known():
                subject = self.say(f"pair.{condition.by}")
                return clause("known_ordered" if condition.ordered else "known", subject, condition.pairs.name)
            case c.Precedes(leader):
                return clause("precedes", leader, "Y" if leader == "X" else "X")
            case c.Compare():
                return self.condition(negation(condition)) if negated else self._comparison(condition)
            case c.And(()):
                return clause("always")
            case c.And() | c.Or():
                key = "and" if isinstance(condition, c.And) else "or"
                return clause("whole", self._joined(key, map(self._operand, condition.conditions)))
            case c.Not():
                return self.condition(condition.condition, not negated)
            case _:
                assert_never(condition)


def reads(rule: Rule, language: Language) -> str:
    """When the rule votes, in plain words. The label is left to the caller."""
    speaker = Speaker(language, rule.kind)
    if rule.proposes is None:
        return speaker.condition(rule.condition)
    marked = speaker.thing(rule.proposes)
    if not isinstance(rule.proposes, c.Runs) and rule.proposes.region != c.Region():
        marked = speaker.say("thing.placed", marked, speaker.place(rule.proposes.region))
    if rule.condition == c.ALWAYS:
        return speaker.say("clause.marks", marked)
    return speaker.say("clause.marks_where", marked, speaker.condition(rule.condition))
