"""Phone, card, bank and identity numbers and postcodes that their shape or checksum gives away."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import phonenumbers
import regex
from stdnum import iban, luhn
from stdnum.jp import in_ as my_number

from fusen.core import Language, Span
from fusen.masking.finding.patterns import CHECKED, END, GUESS, SHAPED, START, Pattern

_TRUNK_ZERO_REGIONS = ("JP", "CN", "GB", "AU", "IN")
_UNIX_TIME = regex.compile(r"1[4-9]\d{8}(?:\d{3})?")
_NOT_DIGIT = regex.compile(r"\D")
_GAP = r"(?: ?[-./·・] ?| {1,2}|[ -]?\r?\n)"
_BEFORE = r"(?<![\d$€£¥]|\d[.,])"
_UNITS = r" ?(?:[円元人件個个台回点株%]|(?i:yen|usd|eur|dollars?|km|kg|mm|cm|ms|bytes?)\b)"
_AFTER = rf"(?!\d|[.,]\d{{1,3}}(?!\d|[-. ]\d)|{_UNITS})"
_EXTENSION = r"(?: ?(?:,? ?(?i:ext\.?|extension)|x|\(?内線:?|转|轉|分机) ?\d{1,6}\)?(?<!(?<!\(内線.{1,8})\)))?"
_YEARS_OR_ROUND = regex.compile(r"(?:(?:19|20)\d\d\D*){2,}|\d{1,3}(?:[ .]\d{3})*[ .]000|\d+0{5}|\d+0 ?- ?\d+00")


def digits(value: str) -> str:
    return str(_NOT_DIGIT.sub("", value))


def _is_card(value: str) -> bool:
    return 12 <= len(number := digits(value)) <= 19 and luhn.is_valid(number) and not _UNIX_TIME.fullmatch(value)


def _is_phone(value: str, regions: Sequence[str] = ()) -> bool:
    """Whether such a number is given out, as dialled in one of the regions or in a few large ones."""
    with suppress(phonenumbers.NumberParseException):
        regions = regions or (_TRUNK_ZERO_REGIONS if value[0] == "0" else ["US"])
        return any(phonenumbers.is_valid_number(phonenumbers.parse(value, region)) for region in regions)
    return False


def _could_be_phone(value: str) -> bool:
    return 8 <= len(digits(value)) <= 17 and not _YEARS_OR_ROUND.fullmatch(value)


def _pattern(kind: str, expression: str, score: float = SHAPED, **options: object) -> Pattern:
    return Pattern(kind, expression, score, needs=r"\d\d", **options)  # type: ignore[arg-type]


PATTERNS = [
    _pattern("CARD", r"(?<!\d|\d\.)\d{13,19}(?!\d)", CHECKED, check=_is_card),
    _pattern("CARD", rf"(?<!\d)\d{{4}}(?:{_GAP}\d{{4}}){{3}}(?:[- ]\d{{3}}(?![\d/]))?(?!\d)", check=_could_be_phone),
    _pattern("CARD", rf"(?<!\d)\d{{4}}(?:{_GAP}?\d){{9,15}}(?!\d)", CHECKED, check=_is_card),
    _pattern("CARD", rf"(?<!\d)3\d{{3}}{_GAP}\d{{6}}{_GAP}\d{{4,5}}(?!\d)"),
    _pattern("CARD", r"(?<![*xX\d])(?:\d{4}[- ]?)?(?:[*xX]{4}[- ]?){2,3}\d{4}(?!\d)"),
    _pattern("BANK", rf"{START}[A-Za-z]{{2}}\d\d[A-Za-z0-9]{{11,30}}{END}", CHECKED, check=iban.is_valid),
    _pattern("BANK", rf"{START}[A-Z]{{2}}\d\d(?:[ -][A-Z0-9]{{4}}){{2,7}}(?:[ -]\d[A-Z0-9]{{0,2}})?{END}", CHECKED),
    _pattern("BANK", rf"{START}[a-z]{{2}}\d\d [a-z0-9]{{4}}(?: \d{{4}}){{2,6}}(?: \d{{1,3}})?{END}", CHECKED),
    _pattern("NATIONAL_ID", r"(?<![\d-])\d{3}(?P<gap>[- .])\d\d(?P=gap)\d{4}(?!-?\d)", CHECKED),
    _pattern(
        "NATIONAL_ID",
        r"(?<!\d|\d[- ])\d{4}[- ]?\d{4}[- ]?\d{4}(?![- ]?\d)",
        CHECKED,
        check=lambda value: my_number.is_valid(digits(value)),
    ),
    _pattern("NATIONAL_ID", r"(?<!\d)[1-9]\d{5}[- ]?(?:19|20)\d\d ?[01]\d[0-3]\d[- ]?\d{3}[\dXx](?!\d)", CHECKED),
    _pattern("NATIONAL_ID", rf"{START}[A-Z]{{2}} ?\d\d ?\d\d ?\d\d ?[A-D]{END}"),  # British national insurance
    _pattern("NATIONAL_ID", rf"{START}(?:[A-Z]{{2}}\d{{7}}|[EG]\d{{8}}|[A-Z][12]\d{{8}}){END}", GUESS),  # passports
    _pattern(
        "PHONE", rf"\(?\+ ?\d{{1,4}}(?:(?:{_GAP}| ?\(|\) ?-?){{0,2}}\d){{6,14}}{_EXTENSION}", check=_could_be_phone
    ),
    _pattern(
        "PHONE",
        rf"{_BEFORE}(?:\d{{1,3}}[- .]?)?\(\d{{2,5}}\)[- ]?\d{{2,4}}(?:[-. ]?\d{{2,4}}){{1,2}}(?!\d){_EXTENSION}",
    ),
    _pattern(
        "PHONE",
        rf"{_BEFORE}(?:(?:00)?1[-. ])?(?:0\d{{1,4}}{_GAP}\d{{1,4}}|\d{{3}}{_GAP}\d{{3,4}}){_GAP}\d{{3,4}}{_AFTER}{_EXTENSION}",
        check=_could_be_phone,
    ),
    _pattern("PHONE", rf"{_BEFORE}(?:86[- ]?)?1[3-9]\d[- ]?(?:\d{{4}}|\*{{4}})[- ]?\d{{4}}{_AFTER}"),
    _pattern("PHONE", rf"{_BEFORE}0\d{{1,4}}[- ]?\d{{6,8}}{_AFTER}{_EXTENSION}", check=_could_be_phone),
    _pattern("PHONE", rf"{_BEFORE}[1-9]\d{{9,10}}{_AFTER}{_EXTENSION}", check=_is_phone),
    _pattern("PHONE", rf"{_BEFORE}0(?: ?\d){{9,10}}{_AFTER}", check=_is_phone),
    _pattern(
        "PHONE",
        rf"{_BEFORE}\d{{2,5}}(?P<gap>[-. ])\d{{2,5}}(?:(?P=gap)\d{{2,5}}){{0,4}}(?![:/]\d){_AFTER}",
        GUESS,
        check=lambda value: _could_be_phone(value) and not regex.fullmatch(r"\d+\.\d+", value),
    ),
    _pattern("POSTCODE", r"〒 ?(?P<value>\d{3} ?-? ?\d{4})(?!\d)", CHECKED),
    _pattern("POSTCODE", rf"(?<![\d-])\d{{3}}-\d{{4}}(?!-\d){_AFTER}", GUESS),
    _pattern("POSTCODE", r"(?<![\d-])\d{5}-\d{4}(?!-?\d)"),
    Pattern(
        "POSTCODE",
        rf"{START}(?:[A-Z]{{1,2}}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{{2}}|[A-Z]\d[A-Z] ?\d[A-Z]\d){END}",
        needs=r"\d",
    ),
    # Whatever it is, so long a number or code singles someone or something out.
    _pattern(
        "ID",
        rf"{_BEFORE}\d{{9,}}+{_AFTER}",
        GUESS / 2,
        check=lambda value: not (value.endswith("0000") or _UNIX_TIME.fullmatch(value)),
    ),
    _pattern(
        "ID",
        rf"{START}(?<!-)[A-Z]{{1,5}}(?:[-_]?\d{{2,4}}[-_])?[-_]?\d{{5,}}+(?:-?[A-Z0-9]{{1,8}}){{0,3}}{END}",
        GUESS / 2,
    ),
]


def stored_as_number(text: str, language: Language) -> Iterator[Span]:
    """A spreadsheet drops a phone number's leading 0 or +, and a card number's sixteenth digit."""
    if not regex.fullmatch(r"[1-9]\d{8,15}", text) or text.endswith("00000"):
        return
    if regex.fullmatch(r"(?:2[2-7]|[3-6]\d)\d{13}0", text):
        yield Span(0, len(text), "CARD", SHAPED)
    elif len(text) <= 13 and not _UNIX_TIME.fullmatch(text):
        is_national = language != "en" and _is_phone("0" + text, [{"ja": "JP", "zh": "CN"}[language]])
        if (
            is_national
            or (len(text) > 10 and _is_phone("+" + text))
            or (len(text) == 10 and _is_phone("0" + text, ["GB"]))
        ):
            yield Span(0, len(text), "PHONE", SHAPED)
