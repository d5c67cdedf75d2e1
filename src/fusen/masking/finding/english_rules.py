"""Where English wording says that a name comes next, and how far a name reaches."""

from collections.abc import Iterator

import regex
from babel import Locale

from fusen.core import Span
from fusen.masking.finding.casing import MODAL_NAMES, Casing
from fusen.masking.finding.names import NAME_WORD, NOT_A_NAME
from fusen.masking.finding.patterns import END, GUESS, LATIN, START, Pattern
from fusen.masking.finding.vocabulary import any_of, compiled, in_english, listed, words

_PROPER = rf"(?=\p{{Lu}}){NOT_A_NAME}(?:\p{{Lu}}\.(?= ?\p{{Lu}})|{NAME_WORD})(?![@\d])"
_MORE = rf"(?:(?: (?:{in_english('particles')} ){{0,2}}|(?<=\.)){_PROPER}){{0,3}}"
_NAME = rf"(?P<value>{_PROPER}{_MORE})"
_NAME_IN_ANY_CASE = rf"(?P<value>{NOT_A_NAME}{NAME_WORD}(?: {listed('en', 'ordinary_names')}{END})?{_MORE})"
_PLACES = words("en", "places") | {name.lower() for name in Locale("en").territories.values() if " " in name}

_NAME_IS = r"mrs?\.?|ms\.|dr\.|(?:my|his|her|first|last|full|maiden|family|given|'s) (?:sur)?name(?: is|'s| was|\?)"
_IS_CALLED = rf"{listed('en', 'titles')}\.?|calls? me|named (?:him|her)|{listed('en', 'relatives')},?(?: \w+s called)?"
_SIGN_OFF = r"regards|sincerely|cheers|thanks|thank you|best|yours truly|wishes"
_SPOKEN_TO = (
    r"hi|hello|hey|dear|thanks|thank you|this is|it'?s|i'm|i am|(?:speak|spoke|talk|talked) (?:to|with)|ask for"
)
_LIVES_IN = r"(?:live[sd]?|living|based|born|grew up|am|'m) in|(?:originally|am|'m) from|(?:moved|flew|travell?ing) to"
_COMPANY_ENDING = rf"(?=\p{{Lu}}|inc|ltd|llc)(?i:{listed('en', 'company_endings')}){END}"

_CERTAIN = [
    Pattern("PERSON", rf"\b(?i:{_NAME_IS}) {_NAME_IN_ANY_CASE}"),
    Pattern("PERSON", rf"\b(?i:{_IS_CALLED}) {_NAME}"),
    Pattern("PERSON", rf"\b(?i:{_SIGN_OFF}),?\s{{0,3}}\n\s{{0,3}}{_NAME}(?=\r?\n|$)", needs="\n"),
    Pattern("PERSON", rf"(?<![{LATIN}\d_@./-])(?=\p{{Lu}})(?i:{listed('en', 'given_names')}){END}(?![_@])", GUESS),
    Pattern("ORG", rf"{START}(?:{_PROPER},? (?:& |and )?){{1,4}}{_COMPANY_ENDING}", needs=_COMPANY_ENDING),
    Pattern("ORG", rf"\b(?i:work(?:s|ed|ing)? (?:for|at)|employed (?:by|at)) {_NAME}"),
    Pattern("PLACE", rf"{START}(?i:{any_of(_PLACES)}){END}"),
    Pattern("NATIONALITY", rf"{START}(?=\p{{Lu}})(?i:{listed('en', 'nationalities')}){END}"),
]
# Other words stand in these places too, so a find needs a word that is not everyday English.
_LIKELY = [
    Pattern("PERSON", rf"\b(?i:{_SPOKEN_TO}|said|cc|patient|pt|customer|client|agent),? {_NAME}", GUESS),
    Pattern("PERSON", rf"(?m)(?:^|\] ?|^<|\d:\d\d ){_NAME}(?=[:>] ?\S| \(\d)", GUESS),  # who speaks in a chat
    Pattern("PERSON", rf"{START}(?P<value>{_PROPER})'s (?!\p{{Lu}})", GUESS, needs="'s"),
    Pattern("PERSON", rf"(?<![\w.])(?:\p{{Lu}}\. ){{1,3}}{_PROPER}", GUESS, needs=r"\p{Lu}\. "),
    Pattern("PLACE", rf"\b(?i:{_LIVES_IN}) {_NAME}", GUESS),
]
EPONYM = regex.compile(rf"(?i)(?:'s)? {listed('en', 'eponymous')}\b|{listed('ja', 'eponymous')}")
_REST_OF_NAME = compiled(rf"(?:-{NAME_WORD})?(?:\.(?<=\b\p{{Lu}}\.))?(?: \p{{L}}\.?(?= \p{{Lu}}))?{_MORE}")
_REST_OF_PROPER_NAME = compiled(rf"(?:, {_PROPER},? (?:and|&) {_PROPER})?(?: {_PROPER}(?!:)){{0,3}}")
_INITIALS_BEFORE = regex.compile(rf"(?r){START}(?:(?:\p{{Lu}}\. ?){{1,3}}|\p{{L}}')")
_WORD_BEFORE = regex.compile(rf"(?r){START}(?P<word>{NAME_WORD})(?: \p{{L}}\.?)?[ -]")
_WORD_AFTER = regex.compile(rf"(?: \p{{L}}\.?)? (?P<word>{NAME_WORD})(?![:@\d])")


def with_rules(guessed: list[Span], as_typed: str, text: str, casing: Casing) -> Iterator[Span]:
    """The model's guesses and the rules' finds. `text` has had its capitals restored."""
    certain = [span for pattern in _CERTAIN for span in pattern.find(text)]
    likely = [span for pattern in _LIKELY for span in pattern.find(text)]
    for span in (*guessed, *certain, *(each for each in likely if not casing.is_everyday(text[each.start : each.end]))):
        if EPONYM.match(text, span.end):
            continue
        is_lower = as_typed[span.start : span.end].islower()
        if span.label == "PERSON":
            yield _whole_name(text, span, is_lower, casing)
        elif span.label == "NATIONALITY":
            yield span
        else:
            yield Span(span.start, _REST_OF_PROPER_NAME.match(text, span.end).end(), span.label, span.score)


def _whole_name(text: str, span: Span, is_lower: bool, casing: Casing) -> Span:
    """The model often stops at an initial, or takes one word of an unfamiliar name."""

    def is_part(word: str) -> bool:
        if word.islower() and (not is_lower or word in (*MODAL_NAMES, "best", "good")):
            return False
        return word.lower() not in words("en", "titles") and not casing.is_everyday(word)

    start, end = span.start, _REST_OF_NAME.match(text, span.end).end()
    if initials := _INITIALS_BEFORE.match(text, max(0, start - 12), start):
        start = initials.start()
    if (before := _WORD_BEFORE.match(text, max(0, start - 40), start)) and is_part(before["word"]):
        start = before.start()
    if (after := _WORD_AFTER.match(text, end)) and is_part(after["word"]):
        end = after.end()
    return Span(start, end, "PERSON", span.score)
