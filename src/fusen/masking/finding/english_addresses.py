"""Street addresses in Latin letters.

No one pattern fits every country. An address is grown from a part that is unmistakable, such as "12 Elm St",
"Apt 4" or "TX 78701", over the numbers and proper names on both sides of it.
"""

from collections.abc import Iterable, Iterator

import regex

from fusen.core import Span
from fusen.masking.finding.patterns import END, LATIN, SHAPED, START
from fusen.masking.finding.vocabulary import listed


def _any(*lists: str) -> str:
    return rf"(?i:{listed('en', *lists)}){END}"


_NUMBER = (
    rf"(?:#|(?i:no)\.? ?)?\d{{1,6}}(?:[A-Za-z]|st|nd|rd|th)?(?:[-/]\d{{1,4}}[A-Za-z]?){{0,2}}{END}(?![-:/,.]?\d|%)"
)
_WORD = rf"[{LATIN}][{LATIN}'-]{{0,30}}(?![{LATIN}])"
_SHORTENED = r"(?:\.(?<=\b\p{L}{1,3}\.))?"
_FILLER = rf"{_any('function')}(?![-']\p{{L}})"
_PROPER = rf"(?!{_FILLER})(?=\p{{Lu}}){_WORD}"
_STREET_NAME = rf"(?:(?!{_FILLER}){_WORD}{_SHORTENED}|\d{{1,3}}(?:st|nd|rd|th))"
_PROPER_NAME = rf"(?:(?:{_any('particles')} |[dl]'){{0,2}}{_PROPER}{_SHORTENED})"
_UNIT = (
    rf"(?:{_any('units')}\.? ?#?(?:\d{{1,5}}[A-Za-z]?|[A-Z]-?\d{{0,4}}){END}|#\d{{1,4}}(?:-\d{{1,4}}|[A-Za-z])?{END}"
    rf"|\d{{1,3}}(?:(?:st|nd|rd|th) (?i:floor|fl)|/?F){END})"
)
_BOX = r"(?i:(?:p\.? ?o\.? ?box|post ?box|post office box|gpo box|private bag|postfach|(?:psc|unit) \d{1,5},? box) \d{1,6})"
_BRITISH_OR_CANADIAN = rf"(?i:[a-z]{{1,2}}\d[a-z\d]? \d[abd-hjlnp-uw-z]{{2}}|[a-z]\d[a-z] ?\d[a-z]\d){END}"
_PLAIN_STREET = rf"(?i:street|st|road|rd|avenue|ave|boulevard|blvd|lane|ln|drive|terrace|crescent|highway|parkway){END}"

_ANCHORS = regex.compile(
    START
    + "(?:"
    + "|".join(
        [
            rf"{_NUMBER},? (?:(?:{_PROPER_NAME}|\d{{1,3}}(?:st|nd|rd|th)) ){{1,4}}{_any('street_after')}",
            rf"{_NUMBER},? (?:{_STREET_NAME} ){{1,3}}{_PLAIN_STREET}(?<!(?i:hard|disk|test|minutes?|hours?|miles?) \w+)",
            rf"{_NUMBER},? (?<!\b\p{{Ll}}+(?<!at|to|is|in|on) \d+,? (?=via )){_any('street_before')}\.? {_PROPER_NAME}",
            rf"(?!via (?!d)){_any('street_before')}\.?(?: {_PROPER_NAME}){{1,4}},? {_NUMBER}",
            rf"(?=\p{{Lu}})[{LATIN}-]{{3,30}}?{_any('street_endings')}\.? {_NUMBER}",
            rf"{_PROPER} {_any('street_words')}\.? {_NUMBER}",
            rf"{_PROPER} {_PLAIN_STREET}",
            _BOX,
            rf"(?:[A-Z]-\d{{1,4}}|\d{{1,2}}(?:-\d{{1,3}}){{1,2}}),? (?:{_PROPER} ){{0,3}}{_PROPER}(?=, {_PROPER})",
            rf"(?i:(?:us(?:s|ns|nv|cgc) {_WORD}\s{{1,3}})?[adf]po,? a[aep] \d{{5}})",
            rf"(?:{_PROPER} ){{0,2}}{_PROPER},? (?:{_any('regions')}(?<!\b(?i:id)|\b(?:in|on|or|me|hi|ok|oh)),? \d{{4,5}}{END}|{_BRITISH_OR_CANADIAN})",
            rf"(?=(?i:ap|flat|suite|ste)){_UNIT}",
        ]
    )
    + ")"
)
_ANNOUNCED = regex.compile(
    r"(?i:\baddress(?:es)?\b[^\n.:\d]{0,30}?(?:\bis|\bto|\bwith|:)|\b(?:li(?:ve[sd]?|ving)|resid(?:es?|ing)|located|is|arrived) (?:at|on|in)"
    r"|\b(?:sen[dt]|ship(?:ped)?|deliver(?:ed)?|mail(?:ed)?|moved|return)(?: \w{2,10})? to|\b(?:meet \w{2,3}|off) at)"
    rf"\s{{1,9}}(?P<value>(?:{_NUMBER} ){{1,2}}{_PROPER}|(?:{_PROPER_NAME} ){{1,3}}{_NUMBER})"
)
_CORNER = regex.compile(
    rf"(?i:(?:the )?(?:corner|intersection|junction) of)(?: (?:{_NUMBER}|{_STREET_NAME})){{1,5}} (?:and|&)"
    rf"(?: (?:{_NUMBER}|{_PROPER_NAME}|{_any('street_after')})){{1,4}}(?<!\.)"
)

_NEW_LINE = r" {0,4},? {0,4}\r?\n[ \t>,?*|-]{0,12}"
_GAP = rf"(?:{_NEW_LINE}|(?<=\b(?:\p{{L}}{{1,2}}|(?i:ave|str|apt|ste|blvd))|\d(?=\.,|\.\n|\. {_UNIT}))\.(?:{_NEW_LINE}|,? )|, {{0,2}}| - | {{1,2}})"
# A line that starts with a label, a phone number or a sentence is no longer the address.
_OTHER_MATTER = rf"(?:{_WORD} )?{_WORD}(?::|@|\.\w+@)|(?:\d[- .()]{{0,2}}){{8}}(?<!\d{{5}}-\d{{3}}.?)|(?<=\. ){_WORD} (?!{_any('particles', 'street_after')})\p{{Ll}}"
_PART = (
    rf"(?:{_UNIT}|{_BOX}|{_BRITISH_OR_CANADIAN}|\d{{3}}-\d{{4}}{END}|\d{{5}}-\d{{3,4}}{END}|{_NUMBER}(?! (?:[ap]m|o'clock))|{_PROPER_NAME}(?<!\.)|\p{{Lu}}{{2,3}}{END}|\({_PROPER}\)"
    rf"|{_any('street_after', 'street_words')}|{_WORD}(?<!\b{_FILLER}\w+)(?: {_WORD}(?<!\b{_FILLER}\w+))?(?=,?\s{{1,3}}(?:\d{{4,5}}{END}|{_UNIT})))"
)
_AFTER = regex.compile(rf"(?:{_GAP}(?!{_OTHER_MATTER}){_PART}){{0,16}}")
_BEFORE = regex.compile(
    rf"(?r){START}(?<!\d[-:/.,])(?:(?:{_UNIT}(?:,? {_PROPER}){{0,3}}|{_NUMBER}\.?)(?:,? |{_NEW_LINE})){{0,3}}"
)
_STREET_BEFORE = regex.compile(
    rf"(?r){START}(?:{_NUMBER} (?:{_STREET_NAME} ){{0,4}}{_STREET_NAME}|(?:{_PROPER_NAME} ){{1,3}}{_NUMBER}\.?(?: {_PROPER}){{0,3}})(?:,? |{_NEW_LINE})"
)
_NAME_BEFORE = regex.compile(
    rf"(?r){START}(?:{_NUMBER} (?:{_PROPER_NAME} ){{1,3}}|(?<=\p{{Ll}} )(?:(?:The )?(?:{_PROPER} ){{0,2}}{_PROPER}, )?(?:{_PROPER} ){{0,2}})"
)
_HOUSE_NUMBER = regex.compile(rf"(?:,? (?!(?:19|20)\d\d){_NUMBER}(?! (?!{_FILLER})\p{{Ll}}))")
_NUMBERED = regex.compile(rf"(?r){START}(?<![-:/.,$])(?!(?:19|20)\d\d){_NUMBER} ")


def addresses(text: str) -> Iterator[Span]:
    for found in _ANNOUNCED.finditer(text):
        yield _grown(text, *found.span("value"))
    for found in _CORNER.finditer(text):
        yield _grown(text, *found.span())
    for found in _ANCHORS.finditer(text):
        if text[found.start()].isdigit():
            yield _grown(text, *found.span())
        else:
            before = (_ending_at(each, text, found.start()) or found for each in (_NAME_BEFORE, _STREET_BEFORE))
            yield _grown(text, min(each.start() for each in before), found.end())


def addresses_around(text: str, places: Iterable[Span]) -> Iterator[Span]:
    """The name of a place with a number next to it is part of an address."""
    for place in places:
        if place.length > 3 and (_HOUSE_NUMBER.match(text, place.end) or _ending_at(_NUMBERED, text, place.start)):
            street = _ending_at(_STREET_BEFORE, text, place.start)
            yield _grown(text, street.start() if street else place.start, place.end)


def _grown(text: str, start: int, end: int) -> Span:
    before = _ending_at(_BEFORE, text, start)
    return Span(before.start() if before else start, _AFTER.match(text, end).end(), "ADDRESS", SHAPED)


def _ending_at(backwards: regex.Pattern[str], text: str, end: int) -> regex.Match[str] | None:
    return backwards.match(text, max(0, end - 120), end)
