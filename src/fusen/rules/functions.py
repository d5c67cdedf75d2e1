"""The functions of the text form: what each takes, and the piece of a rule that it makes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import partial
from typing import Any, get_args

from fusen.core import InputError
from fusen.rules import conditions as c


@dataclass(frozen=True, slots=True)
class Name:
    """A bare word, whose meaning depends on where it stands."""

    word: str


@dataclass(slots=True)
class Call:
    """A function's arguments, which are used up as they are read."""

    name: str
    lists: c.Lists
    arguments: list[Any] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)

    def misuse(self, problem: str) -> InputError:
        return InputError(f"{self.name}: {problem}. For example: {FUNCTIONS[self.name][1]}")

    def next(self, kind: Any, what: str) -> Any:
        if not self.arguments or not isinstance(self.arguments[0], kind):
            raise self.misuse(f"{what} is needed")
        return self.arguments.pop(0)

    def rest(self) -> list[Any]:
        taken, self.arguments = self.arguments, []
        return taken

    def choice(self, option: str, choices: tuple[str, ...], default: str | None) -> Any:
        if option not in self.options:
            return default
        given = self.options.pop(option)
        if (word := given.word if isinstance(given, Name) else given) not in choices:
            raise InputError(f"{option} must be one of {', '.join(choices)}.")
        return word

    def unit(self) -> Any:
        return self.choice("unit", get_args(c.Unit), "words")

    def number(self, option: str) -> int | None:
        if not isinstance(given := self.options.pop(option, None), int | None):
            raise InputError(f"{option} must be a whole number, like {option}=3.")
        return given

    def named(self, name: Name, kind: type[c.WordList | c.PairList]) -> Any:
        if not isinstance(found := self.lists.get(name.word), kind):
            known = ", ".join(key for key, each in self.lists.items() if isinstance(each, kind))
            what, way_out = ("word list", "Put a term in quotes.") if kind is c.WordList else ("table of pairs", "")
            way_out += f" There are: {known}." if known else " Lists and tables come from a rules file."
            raise InputError(f"There is no {what} called {name.word}. {way_out.strip()}")
        return found

    def strings(self, values: list[Any]) -> c.Strings:
        flat = [each for value in values for each in (value if isinstance(value, list) else [value])]
        if not all(isinstance(each, str | Name) for each in flat):
            raise self.misuse("only quoted terms and names of word lists can go here")
        return tuple(each if isinstance(each, str) else self.named(each, c.WordList) for each in flat)

    def region(self) -> c.Region:
        search = self.choice("search", (*get_args(c.Search), "text"), "sentence")
        of = self.options.pop("of", None)
        if of is not None:
            of = of.word if of in (Name("X"), Name("Y")) else self.strings([of])
        window, skip = self.number("window"), self.number("skip") or 0
        return c.Region("sentence" if search == "text" else search, of, window, skip, self.unit())

    def whole_part(self) -> Any:
        if (word := self.next(Name, "X, Y or text").word) not in ("X", "Y", "text"):
            raise self.misuse("X, Y or text is needed")
        return word

    def part(self) -> c.Part:
        is_piece = self.arguments and isinstance(self.arguments[0], c.Part)
        return self.arguments.pop(0) if is_piece else c.Part(self.whole_part())


def _term(call: Call) -> c.Node:
    return c.Term(call.strings(call.rest()), call.region(), call.choice("match", get_args(c.Match), "whole"))


def _entity(call: Call) -> c.Node:
    return c.Entity(tuple(call.next(str, "a label in quotes") for _ in range(len(call.arguments))), call.region())


def _piece(sign: int, unit: c.Unit, counted: bool, call: Call) -> c.Node:
    of = call.whole_part()
    if not (take := call.next(int, "a number") if counted else 1):
        raise call.misuse("the number must be 1 or more")
    return c.Part(of, sign * take, unit)


def _case(case: c.Casing, call: Call) -> c.Node:
    return c.Case(call.part(), case)


def _runs(kind: c.RunKind, call: Call) -> c.Node:
    return c.Runs(kind)


def _known(call: Call) -> c.Node:
    pairs = call.named(call.next(Name, "the name of a table"), c.PairList)
    by = call.choice("by", ("whole", "first_word", "last_word"), "whole")
    return c.Known(pairs, by, call.choice("ordered", ("true", "false"), "false") == "true")


def _precedes(call: Call) -> c.Node:
    first, second = call.whole_part(), call.whole_part()
    if {first, second} != {"X", "Y"}:
        raise call.misuse("X and Y are needed")
    return c.Precedes(first)


def _how_many(call: Call) -> c.Node:
    return c.Tally(tuple(call.next(c.Condition, "a condition") for _ in range(len(call.arguments) or 1)))


FUNCTIONS: dict[str, tuple[Callable[[Call], c.Node], str]] = {
    "term": (_term, 'term("wife", "husband", search=between)'),
    "regex": (lambda call: c.Regex(call.next(str, "a pattern in quotes"), call.region()), r'regex("\d{4}")'),
    "word": (lambda call: c.Word(call.choice("case", get_args(c.Casing), None), call.region()), "word(case=upper)"),
    "entity": (_entity, 'entity("PER", search=between)'),
    "equals": (lambda call: c.Equals(call.part(), call.strings(call.rest())), 'equals(X, "Ada")'),
    "same": (lambda call: c.Alike(call.part(), call.part()), "same(last_word(X), last_word(Y))"),
    "contains": (lambda call: c.Alike(call.part(), call.part(), contains=True), "contains(X, Y)"),
    "known": (_known, "known(couples)"),
    "precedes": (_precedes, "precedes(X, Y)"),
    "count": (lambda call: c.Count(call.next(c.Finding, "term, regex, word or entity")), 'count(term("!")) > 2'),
    "distance": (lambda call: c.Distance(call.unit()), "distance <= 5"),
    "length": (lambda call: c.Length(call.part(), call.unit()), "length(text) < 5"),
    "how_many": (_how_many, 'how_many(term("a"), term("b"), term("c")) >= 2'),
    "always": (lambda call: c.ALWAYS, "always"),
    **{f"is_{case}": (partial(_case, case), f"is_{case}(X)") for case in get_args(c.Casing)},
    **{kind: (partial(_runs, kind), f"{kind}()") for kind in get_args(c.RunKind)},
    **{
        name: (partial(_piece, sign, unit, counted), f"{name}(X, 2)" if counted else f"{name}(X)")
        for end, sign in (("first", 1), ("last", -1))
        for unit in get_args(c.Unit)
        for name, counted in ((f"{end}_{unit}", True), (f"{end}_{unit[:-1]}", False))
    },
}


def make(call: Call) -> c.Node:
    if call.name not in FUNCTIONS:
        close = get_close_matches(call.name, FUNCTIONS, 1)
        example = FUNCTIONS[close[0] if close else "term"][1]
        raise InputError(f"There is no function called {call.name}. Try something like: {example}")
    node = FUNCTIONS[call.name][0](call)
    if call.arguments or call.options:
        raise call.misuse("there are too many arguments" if call.arguments else f"it has no {min(call.options)}=")
    return node
