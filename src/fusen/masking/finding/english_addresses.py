"""Street addresses in Latin letters.

No one pattern fits every country. An address is grown from a part that is unmistakable, such as "12 Elm St",
"Apt 4" or "TX 78701", over the numbers and proper names on both sides of it.
"""

from collections.abc import Iterable, Iterator

import regex

from fusen.core import Span
from fusen.masking.finding.patterns import END, LATIN, SHAPED, START
from fusen.masking.finding.vocabulary import compiled, in_english


def _any(*lists: str) -> str:
    return rf"{in_english(*lists)}{END}"


_ORDINAL = r"\d{1,3}(?:st|nd|rd|th)"
_NUMBER = rf"(?:#|(?i:no)\.? ?)?(?:{_ORDINAL}|\d{{1,6}}[A-Za-z]?(?:[-/]\d{{1,4}}[A-Za-z]?){{0,2}}){END}(?![-:/,.]?\d|%)"
_NOT_A_YEAR = r"(?!(?:19|20)\d\d)"
_FILLER = rf"{_any('function')}(?![-']\p{{L}})"
_WORD = rf"(?!{_FILLER})[{LATIN}][{LATIN}'-]{{0,30}}(?![{LATIN}])"
_PROPER = rf"(?=\p{{Lu}}){_WORD}"
_SHORTENED = r"(?:\.(?<=\b\p{L}{1,3}\.))?"
_STREET_NAME = rf"(?:{_WORD}{_SHORTENED}|{_ORDINAL})"
_PROPER_NAME = rf"(?:(?:{_any('particles')} |[dl]'){{0,2}}{_PROPER}{_SHORTENED})"
_STREET = r"(?i:street|st|road|rd|avenue|ave|boulevard|blvd|lane|ln|drive|terrace|crescent|highway|parkway)" + END
_UNIT = (
    rf"(?:{_any('units')}\.? ?#?(?:\d{{1,5}}(?:-?[A-Za-z])?|[A-Z]-?\d{{0,4}})|#\d{{1,4}}(?:-\d{{1,4}}|[A-Za-z])?"
    rf"|{_ORDINAL} (?i:floor|fl)|\d{{1,3}}/?F){END}"
)
_BOX = r"(?i:(?:(?:g?p\.? ?o\.?|post|post office|(?:psc|unit) \d{1,5},?) ?box|private bag|postfach) \d{1,6})"
_LETTERED_POSTCODE = rf"(?i:[a-z]{{1,2}}\d[a-z\d]? \d[abd-hjlnp-uw-z]{{2}}|[a-z]\d[a-z] ?\d[a-z]\d){END}"
_REGION_AND_POSTCODE = rf"{_any('regions')}(?<!\b(?i:id)|\b(?:in|on|or|me|hi|ok|oh)),? \d{{4,5}}{END}"

_UNMISTAKABLE = [
    rf"{_NUMBER},? (?:(?:{_PROPER_NAME}|{_ORDINAL}) ){{1,4}}{_any('street_after')}",  # 12 Mill Hill
    rf"{_NUMBER},? (?:{_STREET_NAME} ){{1,3}}{_STREET}(?<!(?i:hard|disk|test|minutes?|hours?|miles?) \w+)",  # 9 oak st
    rf"{_NUMBER},? (?!via ){_any('street_before')}\.? (?:{_PROPER_NAME}|{_any('particles')})",  # 12 rue de la Paix
    rf"(?!via (?!d)){_any('street_before')}\.?(?: {_PROPER_NAME}){{1,4}},? {_NUMBER}",  # Calle Mayor 5
    rf"(?=\p{{Lu}})[{LATIN}-]{{3,30}}?{_any('street_endings')}\.? {_NUMBER}",  # Hauptstraße 17
    rf"{_PROPER} (?:{_any('street_words')}\.? {_NUMBER}|{_STREET})",  # Kossuth utca 3, Church Lane
    rf"(?:[A-Z]-\d{{1,4}}|\d\d?(?:-\d{{1,3}}){{1,2}}),?(?: {_PROPER}){{1,4}}(?=, {_PROPER})",  # 2-8-1 Ginza, Tokyo
    rf"(?:{_PROPER} ){{0,2}}{_PROPER},? (?:{_REGION_AND_POSTCODE}|{_LETTERED_POSTCODE})",  # Austin, TX 78701
    r"(?i:(?:us(?:s|ns|nv|cgc) \S{1,30}\s{1,3})?[adf]po,? a[aep] \d{5})",  # American military mail
    rf"(?=(?i:ap|flat|suite|ste)){_UNIT}",
    rf"{_NUMBER} (?i:highway|hwy|route|county road) \d{{1,4}}{END}",
    _BOX,
]
_ANCHOR = compiled(rf"{START}(?=\w|#)(?:{'|'.join(_UNMISTAKABLE)})")
_ANNOUNCED = compiled(
    r"\b(?i:address(?:es)?\b[^\n.:\d]{0,30}?(?:\bis|\bto|\bwith|:)"
    r"|(?:li(?:ve[sd]?|ving)|resid(?:es?|ing)|located|is|arrived) (?:at|on|in)|(?:meet \w{2,3}|off) at"
    r"|(?:sen[dt]|ship(?:ped)?|deliver(?:ed)?|mail(?:ed)?|moved|return)(?: \w{2,10})? to)"
    rf"\s{{1,9}}(?P<value>(?:{_NUMBER} ){{1,2}}{_PROPER}|(?:{_PROPER_NAME} ){{1,3}}{_NUMBER})"
)
_CORNER = compiled(
    rf"(?i:(?:the )?(?:corner|intersection|junction) of)(?: (?:{_NUMBER}\.?|{_STREET_NAME})){{1,6}} (?:and|&)"
    rf"(?: (?:{_NUMBER}|{_PROPER_NAME}|{_any('street_after')})){{1,4}}(?<!\.)"
)

_NEW_LINE = r" {0,4},? {0,4}\r?\n[ \t>,?*|-]{0,12}"  # quoted mail and lists put marks before each line
_ABBREVIATION_DOT = rf"(?<=\b(?:\p{{L}}{{1,2}}|(?i:ave|str|apt|ste|blvd))|\d(?=\.[,\n]|\. {_UNIT}))\."
_GAP = rf"(?:{_NEW_LINE}|{_ABBREVIATION_DOT}(?:{_NEW_LINE}|,? )|, {{0,2}}| - | {{1,2}})"
_OTHER_MATTER = (
    r"(?:\p{L}{1,20} (?=\p{Ll}))?[\w.-]{1,30}[:@]"  # a label or an e-mail address
    r"|(?:\d[- .()]{0,2}){8}(?<!\d{5}-\d{3}.?)"  # a phone number
    rf"|(?<=\. ){_WORD} (?!{_any('particles', 'street_after')})\p{{Ll}}"  # a new sentence
    rf"|(?<=\d{{4}}\.?\r?\n)(?:{_any('given_names')}|(?:{_PROPER} ){{1,3}}\p{{Ll}})"  # what follows the postcode's line
)
_PARTS = [
    _UNIT,
    _BOX,
    _LETTERED_POSTCODE,
    rf"(?:\d{{3}}-\d{{4}}|\d{{5}}-\d{{3,4}}|\p{{Lu}}{{2,3}}){END}",
    rf"{_NUMBER}(?! (?:[ap]m|o'clock))",
    rf"{_PROPER_NAME}(?<!\.)|\({_PROPER}\)",
    _any("street_after", "street_words"),
    rf"{_WORD}(?: {_WORD})?(?=,?\s{{1,3}}(?:\d{{4,5}}{END}|{_UNIT}))",  # any words that a postcode or unit follows
]
_AFTER = compiled(rf"(?:{_GAP}(?!{_OTHER_MATTER})(?:{'|'.join(_PARTS)})){{0,16}}")

# These are matched backwards, from the start of what is known to be an address.
_NUMBERS_BEFORE = compiled(
    rf"(?r){START}(?<!\d[-:/.,])(?:(?:{_UNIT}(?:,? {_PROPER}){{0,3}}|{_NUMBER}\.?)(?:,? |{_NEW_LINE})){{0,3}}"
)
_STREET_BEFORE = compiled(
    rf"(?r){START}(?:{_NUMBER}(?: (?:{_STREET_NAME}|{_any('particles')})){{1,5}}(?: {_NUMBER}\.?)?"
    rf"|(?:{_PROPER_NAME} ){{1,3}}(?:{_WORD} )?{_NUMBER}\.?"
    rf"(?: {_PROPER}){{0,3}})(?:,? |{_NEW_LINE})"
)
_NAME_BEFORE = compiled(
    rf"(?r){START}(?:(?:{_NUMBER}|One) (?:{_PROPER_NAME} ){{1,3}}"
    rf"|(?<=[\p{{Ll}}:?] )(?:(?:The )?(?:{_PROPER} ){{0,2}}{_PROPER}(?:,| and) )?(?:{_PROPER} ){{0,2}})"
)
_NUMBER_BEFORE = compiled(rf"(?r){START}(?<![-:/.,$]){_NOT_A_YEAR}{_NUMBER} ")
_NUMBER_AFTER = compiled(rf",? {_NOT_A_YEAR}{_NUMBER}(?! (?!{_FILLER}|{_STREET})\p{{Ll}})")


def addresses(text: str) -> Iterator[Span]:
    for found in _ANNOUNCED.finditer(text):
        yield _grown(text, *found.span("value"))
    for found in _CORNER.finditer(text):
        yield _grown(text, *found.span())
    for found in _ANCHOR.finditer(text):
        if text[found.start()].isdigit():
            yield _grown(text, *found.span())
        else:
            before = (_ending_at(each, text, found.start()) or found for each in (_NAME_BEFORE, _STREET_BEFORE))
            yield _grown(text, min(each.start() for each in before), found.end())


def addresses_around(text: str, places: Iterable[Span]) -> Iterator[Span]:
    """The name of a place with a number next to it is part of an address."""
    for place in places:
        if place.length > 3 and (_NUMBER_AFTER.match(text, place.end) or _ending_at(_NUMBER_BEFORE, text, place.start)):
            street = _ending_at(_STREET_BEFORE, text, place.start)
            yield _grown(text, street.start() if street else place.start, place.end)


def _grown(text: str, start: int, end: int) -> Span:
    before = _ending_at(_NUMBERS_BEFORE, text, start)
    return Span(before.start() if before else start, _AFTER.match(text, end).end(), "ADDRESS", SHAPED)


def _ending_at(backwards: regex.Pattern[str], text: str, end: int) -> regex.Match[str] | None:
    return backwards.match(text, max(0, end - 120), end)
