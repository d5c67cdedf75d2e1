"""Reading the text form by recursive descent. Nothing in it is executed, and nothing in it can name a file."""

import re
from collections.abc import Callable
from typing import Any, get_args
from unicodedata import normalize

from fusen.core import InputError
from fusen.rules import conditions as c
from fusen.rules.functions import Call, Name, make

MOST_CHARACTERS = 20_000
NAME = r"[^\W\d]\w*"
STRING = r""""(?:[^"]|"")*+"|'(?:[^']|'')*+'|“[^”]*”|「[^」]*」"""

_TOKEN = re.compile(rf"(?P<string>{STRING})|(?P<number>\d+)|(?P<name>{NAME})|(?P<mark>[<>=!]=|\S)")


def unquoted(string: str) -> str:
    quote = string[0]
    return string[1:-1].replace(quote * 2, quote) if quote in "\"'" else string[1:-1]


def check_text(text: str) -> None:
    if len(text) > MOST_CHARACTERS:
        raise InputError(
            f"The rule has {len(text):,} characters; the limit is {MOST_CHARACTERS:,}. "
            "Put long lists of terms in a named word list."
        )
    if re.search("[\ud800-\udfff]", text):
        raise InputError("The rule holds half of a surrogate pair. Type that character again.")


class _Parser:
    def __init__(self, text: str, lists: c.Lists) -> None:
        check_text(text)
        self.lists = lists
        self.tokens = list(_TOKEN.finditer(text))
        self.at = 0

    def peek(self, ahead: int = 0) -> str:
        if self.at + ahead >= len(self.tokens):
            return ""
        token = self.tokens[self.at + ahead]
        # A Japanese or Chinese keyboard types full-width brackets and commas.
        return normalize("NFKC", token[0]).replace("、", ",") if token.lastgroup == "mark" else token[0]

    def accept(self, word: str) -> bool:
        found = self.peek().lower() == word
        self.at += found
        return found

    def expected(self, what: str) -> InputError:
        if self.at >= len(self.tokens):
            return InputError(f"The rule ends where {what} is expected.")
        column = self.tokens[self.at].start() + 1
        if self.peek() in ('"', "'", "“", "「"):
            return InputError(f"The quote at character {column} is not closed.")
        return InputError(f"At character {column}, {what} is expected, not {self.peek()[:30]}.")

    def expect(self, mark: str) -> None:
        if not self.accept(mark):
            raise self.expected(mark)

    def expect_end(self) -> None:
        if self.peek():
            raise self.expected('"and", "or" or the end of the rule')

    def joined(self, word: str, operand: Callable[[int], Any], join: type[c.And | c.Or], depth: int) -> Any:
        operands = [operand(depth)]
        while self.accept(word):
            operands.append(operand(depth))
        return operands[0] if len(operands) == 1 else join(tuple(map(self.condition, operands)))

    def disjunction(self, depth: int) -> Any:
        return self.joined("or", self.conjunction, c.Or, depth)

    def conjunction(self, depth: int) -> Any:
        return self.joined("and", self.negation, c.And, depth)

    def negation(self, depth: int) -> Any:
        c.check_nesting(depth)
        if self.accept("not"):
            # "not (...)" is one level of the rule, as it is printed.
            return c.Not(self.condition(self.negation(depth + (self.peek() != "("))))
        value = self.value(depth)
        if (operator := self.peek()) not in get_args(c.Operator):
            return value
        self.at += 1
        measure, number = self.called(value), self.value(depth)
        if not isinstance(measure, c.Measure) or not isinstance(number, int):
            raise InputError(
                f"{operator} compares distance, count, length or how_many with a number, like distance > 10. "
                'For text, use equals(X, "Ada") or same(X, Y).'
            )
        operators: dict[str, c.Operator] = {each: each for each in get_args(c.Operator)}
        return c.Compare(measure, operators[operator], number)

    def value(self, depth: int) -> Any:
        if self.accept("("):
            inner = self.disjunction(depth + 1)
            self.expect(")")
            return inner
        if self.accept("["):
            return self.separated("]", lambda: self.disjunction(depth + 1))
        word = self.peek()
        kind = self.tokens[self.at].lastgroup if word else "mark"
        if kind == "mark":
            raise self.expected('something like term("wife")')
        self.at += 1
        if kind == "string":
            return unquoted(word)
        if kind == "number":
            if len(word) > 10 or int(word) > c.LARGEST_NUMBER:
                raise InputError(f"A number in a rule can be {c.LARGEST_NUMBER:,} at most.")
            return int(word)
        if not self.accept("("):
            return Name(word)
        call = Call(word, self.lists)
        self.separated(")", lambda: self.argument(call, depth + 1))
        return make(call)

    def separated(self, closer: str, item: Callable[[], Any]) -> list[Any]:
        items = []
        while not self.accept(closer):
            items.append(item())
            if not self.accept(",") and self.peek() != closer:
                raise self.expected(f"a comma or {closer}")
        return items

    def argument(self, call: Call, depth: int) -> None:
        if self.peek(1) == "=":
            if (option := self.peek()) in call.options:
                raise InputError(f"{option} is given twice. Keep one.")
            self.at += 2
            call.options[option] = self.disjunction(depth)
        else:
            value = self.disjunction(depth)
            call.arguments.append(self.called(value) if call.name == "how_many" else value)

    def called(self, value: Any) -> Any:
        """A function with no arguments needs no brackets."""
        return make(Call(value.word, self.lists)) if isinstance(value, Name) else value

    def condition(self, value: Any) -> c.Condition:
        value = self.called(value)
        if isinstance(value, c.Condition):
            return value
        if isinstance(value, c.Measure):
            raise InputError("distance, count, length and how_many need a comparison, like distance <= 5.")
        if isinstance(value, c.Runs):
            raise InputError(f"{value.kind}() proposes spans, so it can only start a span rule.")
        raise InputError('A condition is needed, like term("wife", search=between).')


def parse_condition(text: str, lists: c.Lists | None = None) -> c.Condition:
    parser = _Parser(text, lists or {})
    value = parser.disjunction(0)
    parser.expect_end()
    return parser.condition(value)


def parse_span_rule(text: str, lists: c.Lists | None = None) -> tuple[c.Proposal, c.Condition]:
    """Read `PROPOSAL` or `PROPOSAL where CONDITION`."""
    parser = _Parser(text, lists or {})
    proposal = parser.called(parser.disjunction(0))
    if not isinstance(proposal, c.Proposal):
        raise InputError(
            "A span rule starts with what it marks (term, regex, word, entity, noun_phrases, names or capitalised), "
            'like: capitalised() where term("Mr.", search=left, window=1)'
        )
    condition = parser.condition(parser.disjunction(0)) if parser.accept("where") else c.ALWAYS
    parser.expect_end()
    return proposal, condition
