"""What a quoted string stands for: a term, a list of terms, or a pattern around the arguments."""

import regex

from fusen.explain.grammar import Sense
from fusen.explain.logic import combination
from fusen.rules import conditions as c
from fusen.rules.index import normal_form

_ARGUMENT = regex.compile(r"(?<![\p{Latin}\d])((?i:person|entity|人物|实体) ?[12]|[XYＸＹ])(?![\p{Latin}\d-])")
_ITEM = r"(?:[\p{Han}\p{Hiragana}\p{Katakana}ー]+|\p{L}{3,})"
_LIST = regex.compile(rf"{_ITEM}(?:[/／]{_ITEM})+|{_ITEM}(?:[,、] ?{_ITEM}){{2,}}")


def _pattern(pieces: list[str]) -> c.Condition | None:
    """The pieces are words and arguments in turn. Each stretch of words lies right beside its arguments."""
    beside = []
    for at in range(1, len(pieces), 2):
        argument: c.Argument = "X" if normal_form(pieces[at])[-1] in "x1" else "Y"
        for words, region in (
            (pieces[at - 1], c.Region("left", argument, 1)),
            (pieces[at + 1], c.Region("right", argument, 1)),
        ):
            beside += [c.Term((words.strip(),), region)] if normal_form(words) else []
    return combination("all", beside) if beside else None


def senses_of(string: str, example: str, has_arguments: bool) -> tuple[Sense, ...]:
    """What the example has word for word is a term, whatever it looks like. `example` is in normal form.

    In '"wife," or "husband."' the marks belong to the explanation, unless the example has them too.
    """
    string, bare = string.strip(), string.strip().rstrip(",.")
    keeps_mark = normal_form(string) in example if example else string.endswith(".")
    string = string if keeps_mark or not bare[-1:].isalnum() else bare
    senses: tuple[Sense, ...] = (("STRING", c.Term((string,))),)
    if normal_form(string) in example:
        return senses
    if _LIST.fullmatch(string):
        return (("STRING", c.Term(tuple(regex.findall(_ITEM, string)))),)
    pattern = _pattern(_ARGUMENT.split(string)) if has_arguments else None
    return (("PATTERN", pattern), ("LITERAL", c.Term((string,)))) if pattern else senses
