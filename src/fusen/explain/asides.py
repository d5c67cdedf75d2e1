"""The parts of an explanation that restate the label, whose "not" is no part of the rule."""

from fusen.explain.chart import SLACK, skip_cost
from fusen.explain.grammar import Grammar
from fusen.explain.words import Word

_IN_A_CONCLUSION = ("ARG", "NOT", "NONE", "LIST")
_OF_A_TEST = ("APPEARS", "HAS", "TEXT", "UNIT", "APART", "LINKED", "LENGTH")


def without_conclusions(words: list[Word], rules: Grammar) -> list[Word]:
    """Leave out "not married, because ...", "..., so no" and a sentence such as "They are not siblings." """

    def says_nothing(aside: list[Word]) -> bool:
        return all(skip_cost(word, rules) <= SLACK or any(map(word.meaning, _IN_A_CONCLUSION)) for word in aside)

    def is_reason(part: list[Word]) -> bool:
        """The start of "it suggests that ..." is none."""
        return any(word.is_content for word in part) or not says_nothing(part)

    def only_denies(aside: list[Word]) -> bool:
        """With no "because" or "so" to mark it, it must not look like a test: "son does not appear"."""
        is_denial = any(word.meaning("NOT") or word.meaning("NONE") for word in aside)
        is_test = any(any(map(word.meaning, _OF_A_TEST)) and not word.meaning("FILLER") for word in aside)
        names_nothing = not any(word.meaning("ENTITY") or word.meaning("LIST") for word in aside)
        return is_denial and names_nothing and not is_test and says_nothing(aside)

    for at, word in enumerate(words):
        if word.meaning("BECAUSE") and at and says_nothing(words[:at]):
            return without_conclusions(words[at:], rules)
        if word.meaning("THEREFORE") and is_reason(words[:at]) and says_nothing(words[at + 1 :]):
            return without_conclusions(words[: at + 1], rules) if words[at + 1 :] else words
    for at, word in enumerate(words[:-1]):
        is_answer = at == 1 and word.meaning("COMMA")
        if (word.meaning("STOP") or is_answer) and only_denies(words[:at]):
            return without_conclusions(words[at + 1 :], rules)
        is_correction = word.meaning("COMMA") and words[at + 1].meaning("NOT") and words[-1] is not words[at + 1]
        if (word.meaning("STOP") or is_correction) and only_denies(words[at + 1 :]) and not says_nothing(words[:at]):
            return words[:at]
    return words
