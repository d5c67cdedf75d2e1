"""From an explanation to the rules that it could mean."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from fusen.core import Candidate, InputError, LabelKind, Language
from fusen.explain.asides import without_conclusions
from fusen.explain.chart import SLACK, Chart, Phrase, is_unskippable, skip_cost
from fusen.explain.grammar import grammar
from fusen.explain.lexing import languages_of, lex
from fusen.explain.phrases import Setting
from fusen.explain.terms import Terms
from fusen.explain.vocabulary import vocabulary
from fusen.explain.words import Word
from fusen.rules import Corpus, Lists, Rule, Verdict
from fusen.rules import conditions as c
from fusen.rules.index import normal_form
from fusen.rules.parsing import check_text

MOST_CHARACTERS = 500
_MOST_READINGS = 24
_PROPOSALS: tuple[c.Proposal, ...] = (c.Runs("names"), c.Runs("capitalised"), c.Runs("noun_phrases"), c.Word())


@dataclass(frozen=True, slots=True)
class Parse:
    """A rule, how far-fetched it is as a reading, and the words of the explanation that it makes no use of."""

    rule: Rule
    cost: int
    skipped: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Parsed:
    """`refused` says why a reading is no rule. Where nothing was read, `unplaced` holds the negations and numbers."""

    language: Language
    words: list[Word]
    parses: list[Parse]
    refused: dict[c.Condition, str]
    unplaced: tuple[str, ...]


class Reader:
    """Reads explanations of one vote on one example."""

    def __init__(
        self, kind: LabelKind, verdict: Verdict, example: Candidate | None, corpus: Corpus, lists: Lists
    ) -> None:
        self.kind, self.verdict, self.example, self._lists = kind, verdict, example, lists
        self._setting = Setting(kind, corpus.language)
        self._example_text = normal_form.__wrapped__(example.document.text) if example else ""
        self._entity_labels = set(corpus.entity_labels)
        self.own: Corpus | None = None
        """The example alone, as a corpus."""
        if example:
            arguments = [span for span in (example.head, example.tail) if span and kind == "relation"]
            spans = {*corpus.entities_in(example.document), *arguments}
            if example.head and example.tail:
                x, y = (example.document.text[span.start : span.end] for span in (example.head, example.tail))
                self._setting = replace(self._setting, arguments=(normal_form(x), normal_form(y)))
            self.own = Corpus([example], corpus.language, {example.document.id: spans})
            self._entity_labels.update(self.own.entity_labels)

    def lex(self, text: str) -> tuple[Language, list[Word]]:
        """Of the languages that the script allows, the one in which most of the text is known."""
        options = []
        for language in languages_of(text, self._setting.language):
            extra = vocabulary(language, self._entity_labels, self._lists, self.example)
            options.append((language, lex(text, language, extra, self._example_text, self.kind == "relation")))
        return max(options, key=lambda option: sum(word.end - word.start for word in option[1] if word.senses))

    def parse(self, text: str) -> Parsed:
        if len(text) > MOST_CHARACTERS:
            raise InputError(
                f"The explanation has {len(text):,} characters; the limit is {MOST_CHARACTERS}. "
                "Split it into shorter ones."
            )
        check_text(text)
        language, words = self.lex(text)
        rules = grammar(language)
        reason = without_conclusions(words, rules)
        aside = [word for word in words if word not in reason]
        clauses = Chart(reason, self._guesses(text, reason), rules, self._setting).readings()
        parses: dict[Rule, Parse] = {}
        refused: dict[c.Condition, str] = {}
        for clause in clauses:
            unused = aside + [word for at, word in enumerate(reason) if not clause.used >> at & 1]
            skipped = tuple(
                text[word.start : word.end]
                for word in sorted(unused, key=lambda word: word.start)
                if skip_cost(word, rules) > SLACK or word.is_content
            )
            try:
                for rule in self._rules(clause.meaning):
                    parses.setdefault(rule, Parse(rule, clause.cost, skipped))
            except InputError as error:  # such as "between X and Y" said of a class
                refused[clause.meaning] = str(error)
        unplaced = tuple(text[word.start : word.end] for word in reason if is_unskippable(word, rules))
        return Parsed(language, words, list(parses.values())[:_MOST_READINGS], refused, () if clauses else unplaced)

    def _guesses(self, text: str, words: list[Word]) -> list[Phrase]:
        terms = Terms(text, words, self.own, self._example_text)
        pronouns = terms.referred_to() if self.kind != "span" else ()  # there, "it" is the span
        return [*terms.unquoted(), *terms.listed(), *terms.respelled(), *pronouns]

    def _rules(self, condition: c.Condition) -> Iterator[Rule]:
        label, against, reverse = self.verdict.label, self.verdict.against, self.verdict.reverse
        for proposal, rest in _span_rules(condition) if self.kind == "span" else [(None, condition)]:
            yield Rule("", self.kind, label, rest, against, reverse, proposal)


def _span_rules(condition: c.Condition) -> list[tuple[c.Proposal | None, c.Condition]]:
    """What to mark. An explanation seldom says, so each usual kind of span is a reading, and the example decides."""
    conjuncts = condition.conditions if isinstance(condition, c.And) else (condition,)
    for each in conjuncts:
        if isinstance(each, c.Equals) and each.part == c.Part("X"):
            rest = tuple(other for other in conjuncts if other is not each)
            return [(c.Term(each.terms), rest[0] if len(rest) == 1 else c.And(rest))]
    return [(proposal, condition) for proposal in _PROPOSALS]
