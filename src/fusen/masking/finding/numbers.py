"""Phone, card, bank and identity numbers and postcodes that their shape or checksum gives away."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

import phonenumbers
import regex
from stdnum import iban, luhn
from stdnum.jp import in_ as my_number

from fusen.core import Language, Span
from fusen.masking.finding.patterns import CHECKED, END, GUESS, SHAPED, START, Pattern

_TRUNK_ZERO_REGIONS = ("JP", "CN", "GB", "AU", "IN")
_HOME_REGIONS = {"en": ["GB"], "ja": ["JP"], "zh": ["CN"]}
_UNIX_TIME = regex.compile(r"1[4-9]\d{8}(?:\d{3})?")
_NOT_DIGIT = regex.compile(r"\D")
_YEARS_OR_ROUND = regex.compile(r"(?:(?:19|20)\d\d\D+)+(?:19|20)\d\d|\d{1,3}(?:[ .]\d{3})*[ .]000|\d+0-\d+00|\d+\.\d+")

_GAP = r"(?: ?[-./·・] ?| {1,2}|[ -]?\r?\n-?)"
_EXTENSION = r"(?: ?(?:,? ?(?i:ext\.?|extension)|x|内線:?|转|轉|分机) ?\d{1,6}| ?\(内線:? ?\d{1,6}\))?"
# Only weak shapes are let off for looking like an amount: a plain phone number is one whatever stands beside it.
_UNIT = r"[円元人件個个台回点株%]| ?(?i:yen|usd|eur|dollars?|km|kg|mm|cm|ms|bytes?)\b"
_NO_AMOUNT_BEFORE, _NO_AMOUNT_AFTER = r"(?<![\d$€£¥]|\d\.)", rf"(?!\.?\d|{_UNIT})"


def _digits(value: str) -> str:
    return str(_NOT_DIGIT.sub("", value))


def _is_card(value: str) -> bool:
    return bool(luhn.is_valid(_digits(value))) and not _UNIX_TIME.fullmatch(value)


def _is_my_number(value: str) -> bool:
    return bool(my_number.is_valid(_digits(value)))


def _is_phone(value: str, regions: Sequence[str] = ()) -> bool:
    """Whether such a number is given out, as dialled in one of the regions or in a few large ones."""
    with suppress(phonenumbers.NumberParseException):
        regions = regions or (_TRUNK_ZERO_REGIONS if value[0] == "0" else ["US"])
        return any(phonenumbers.is_valid_number(phonenumbers.parse(value, region)) for region in regions)
    return False


def _is_irregular(value: str) -> bool:
    """Long enough to identify, and not a row of years, a round amount, a range or a decimal."""
    return len(_digits(value)) >= 8 and not _YEARS_OR_ROUND.fullmatch(value)


def _is_serial(value: str) -> bool:
    return not (value.endswith("0000") or _UNIX_TIME.fullmatch(value))


# Matches may overlap, so that a number is found even where its neighbour's digits run into it.
_number = partial(Pattern, needs=r"\d(?:\D{0,3}\d){3}", overlapped=True)

_CARDS = [
    _number("CARD", r"(?<!\d|\b0\.)\d{13,19}(?!\d)", CHECKED, check=_is_card),
    _number("CARD", r"(?<![\d.])[2-6]\d{14,18}(?!\d)", GUESS, check=_is_serial),  # one with a slip in it
    _number("CARD", rf"(?<!\d)\d{{4}}(?:{_GAP}\d{{4}}){{3}}(?:[- ]\d{{3}}(?![-\d/]))?(?!\d)", check=_is_irregular),
    _number("CARD", rf"(?<!\d)3\d{{3}}{_GAP}\d{{6}}{_GAP}\d{{4,5}}(?!\d)"),
    _number("CARD", r"(?<!\d|\d[- ])[2-6](?:[- ]?\d){12,18}(?![- ]?\d)", CHECKED, check=_is_card),
    _number("CARD", r"(?<![*xX\d])(?:\d{4}[- ]?)?(?:[*xX]{4}[- ]?){2,3}\d{4}(?!\d)"),
]
_IBANS = [
    _number("BANK", rf"{START}[A-Za-z]{{2}}\d\d[A-Za-z0-9]{{11,30}}{END}", CHECKED, check=iban.is_valid),
    _number("BANK", rf"{START}[A-Z]{{2}}\d\d(?:[ -][A-Z0-9]{{4}}){{2,7}}(?:[ -]\d[A-Z0-9]{{0,2}})?{END}", CHECKED),
    _number("BANK", rf"{START}[a-z]{{2}}\d\d [a-z0-9]{{4}}(?: \d{{4}}){{2,6}}(?: \d{{1,3}})?{END}", CHECKED),
]
_NATIONAL_IDS = [
    _number("NATIONAL_ID", r"(?<!\d|\d-)\d{3}(?P<gap> ?[- .] ?)\d\d(?P=gap)\d{4}(?!-?\d)", CHECKED),  # SSN
    _number("NATIONAL_ID", r"(?<!\d|\d-)\d{4}[- ]?\d{4}[- ]?\d{4}(?!-?\d)", CHECKED, check=_is_my_number),
    _number("NATIONAL_ID", r"(?<!\d|\d[- ])[1-9]\d{3}[- ]\d{4}[- ]\d{4}(?![- ]?\d)", GUESS, check=_is_irregular),
    _number("NATIONAL_ID", r"(?<!\d)[1-9]\d{5}[- ]?(?:19|20)\d\d ?[01]\d[0-3]\d[- ]?\d{3}[\dXx](?!\d)", CHECKED),
    _number("NATIONAL_ID", rf"{START}[A-Z]{{2}} ?\d\d ?\d\d ?\d\d ?[A-D]{END}"),  # British national insurance
    _number("NATIONAL_ID", rf"{START}[A-Z]{{2}}\d{{8}}[A-Z]{{2}}{END}"),  # Japanese residence card
    _number("NATIONAL_ID", rf"{START}(?:[A-Z]{{2}}\d{{7}}|[EG]\d{{8}}|[A-Z][12]\d{{8}}){END}", GUESS),  # passports
]
_IN_THREE_PARTS = rf"(?:(?:00)?1[-. ])?(?:0\d{{1,4}}{_GAP}\d{{1,4}}|\d{{3}}{_GAP}\d{{3,4}}){_GAP}\d{{3,4}}"
_IN_EVEN_PARTS = r"\d{2,5}(?P<gap>[-. ])\d{2,5}(?:(?P=gap)\d{2,5}){0,4}(?![-:/]\d)"
_PHONES = [
    _number("PHONE", rf"\(?\+ ?\d{{1,4}}(?:(?:{_GAP}| ?\(|\) ?-?){{0,2}}\d){{6,14}}+{_EXTENSION}", check=_is_irregular),
    _number(
        "PHONE", rf"(?<!\d)(?:\d\d?[- .]?)?\(\d{{2,5}}\)[- ]?\d{{2,5}}(?:[-. ]?\d{{2,4}}){{1,2}}(?!\d){_EXTENSION}"
    ),
    _number("PHONE", r"(?<!\d)0\d{1,4} ?\(\d{1,4}\) ?\d{4}(?!\d)"),
    _number("PHONE", rf"(?<!\d){_IN_THREE_PARTS}(?!\d){_EXTENSION}", check=_is_irregular),
    _number("PHONE", r"(?<![\d$¥])(?:86[- ]?)?1[3-9]\d[- ]?(?:\d{4}|\*{4})[- ]?\d{4}(?<!0{6})(?!\d)"),  # Chinese mobile
    _number("PHONE", rf"(?<!\d|\b0\.)0\d{{1,4}}[- ]?\d{{6,8}}(?!\d){_EXTENSION}", check=_is_irregular),
    _number("PHONE", rf"{_NO_AMOUNT_BEFORE}[1-9]\d{{9,10}}(?<!0{{5}}){_NO_AMOUNT_AFTER}{_EXTENSION}", check=_is_phone),
    _number("PHONE", r"(?<!\d)0(?: ?\d){9,10}(?!\d)", check=_is_phone),
    _number(
        "PHONE", rf"{_NO_AMOUNT_BEFORE}{_IN_EVEN_PARTS}{_NO_AMOUNT_AFTER}", GUESS, check=_is_irregular, overlapped=False
    ),
]
_POSTCODES = [
    _number("POSTCODE", r"〒 ?\d{3} ?-? ?\d{4}(?!\d)", CHECKED),
    _number("POSTCODE", rf"(?<![\d-])\d{{3}}-\d{{4}}(?!-\d){_NO_AMOUNT_AFTER}", GUESS),
    _number("POSTCODE", r"(?<![\d-])\d{5}-\d{4}(?!-?\d)"),
    Pattern("POSTCODE", rf"{START}(?:[A-Z]{{1,2}}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{{2}}|[A-Z]\d[A-Z] ?\d[A-Z]\d){END}"),
]
# Whatever it is, so long a number or code singles someone or something out.
_CODE = r"[A-Z]{1,5}(?:[-_]?\d{2,4}[-_](?=\d{3})|[-_]?(?=\d{5}))\d{3,20}(?:-?[A-Z0-9]{1,8}){0,3}"
_SERIALS = [
    _number("ID", rf"{_NO_AMOUNT_BEFORE}\d{{9,}}+{_NO_AMOUNT_AFTER}", GUESS / 2, check=_is_serial),
    _number("ID", rf"{START}(?<!-){_CODE}{END}", GUESS / 2),
]
PATTERNS = [*_CARDS, *_IBANS, *_NATIONAL_IDS, *_PHONES, *_POSTCODES, *_SERIALS]

_STORED = regex.compile(r"[1-9]\d{8,15}(?<!00000)")
_CARD_CUT_SHORT = regex.compile(r"(?:2[2-7]|[3-6]\d)\d{13}0")


def stored_as_number(text: str, language: Language) -> Iterator[Span]:
    """A spreadsheet drops a phone number's leading 0 or +, and a card number's sixteenth digit."""
    if not _STORED.fullmatch(text) or _UNIX_TIME.fullmatch(text):
        return
    if _CARD_CUT_SHORT.fullmatch(text):
        yield Span(0, len(text), "CARD", SHAPED)
    elif _is_phone("0" + text, _HOME_REGIONS[language]) or (len(text) > 10 and _is_phone("+" + text)):
        yield Span(0, len(text), "PHONE", SHAPED)
