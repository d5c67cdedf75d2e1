"""Dates, dates of birth and ages."""

from collections.abc import Iterator

import regex

from fusen.core import Span
from fusen.masking.finding.patterns import ANNOUNCED, CHECKED, END, START, Pattern

_YEAR, _MONTH, _DAY = r"(?:1[89]|20)\d\d", r"(?:1[0-2]|0?[1-9])", r"(?:[12]\d|3[01]|0?[1-9])"
_TIME = r"(?:(?:T| )\d\d?:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d:?\d\d| ?(?i:[ap]m)\b)?)?"
_BEFORE, _AFTER = r"(?<!\d|\d[-/.])", r"(?![-/.]?\d)"

_MONTH_NAME = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?)"
)
_ORDINAL = (
    rf"(?:{_DAY}(?:st|nd|rd|th)?|(?:twenty[- ]|thirty[- ])?(?:first|second|third|(?:four|fif|six|seven|eigh|nin)th)"
    r"|(?:ten|eleven|twelf|(?:thir|four|fif|six|seven|eigh|nine)teen|twentie|thirtie)th)"
)
_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?,? )?"
_NUMBER_WORD = (
    r"(?:(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:[- ](?:one|two|three|four|five|six|seven|eight|nine))?"
    r"|(?:thir|four|fif|six|seven|eigh|nine)teen|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
)

_NUMERAL = "〇○零一二三四五六七八九十廿"
_COUNT = rf"(?:\d\d?|[{_NUMERAL}]{{1,3}})"
_ERA = r"(?:明治|大正|昭和|平成|令和|民[国國]|(?<![A-Za-z])[MTSHR]\.?|[昭平令])"
_CJK_YEAR = (
    rf"(?:{_ERA} ?(?:元|\d{{1,3}}|{_COUNT})|(?:西暦 ?)?(?:{_YEAR}|[一二][{_NUMERAL}]{{3}})) ?(?:\([^()]{{2,8}}\))?年"
)
_CJK_DAY = rf"(?: ?(?:初?{_COUNT} ?[日号號]|初{_COUNT}))"

_DATES = [
    Pattern("DATE", expression, CHECKED, needs=needs)
    for needs, expression in [
        (r"\d[-/. ]", rf"{_BEFORE}{_YEAR}(?P<gap> ?[-/.] ?){_MONTH}(?P=gap){_DAY}(?!\d|\.\d){_TIME}"),
        (r"\d[-/.]\d", rf"{_BEFORE}{_DAY}(?P<gap>[-/.]){_DAY}(?P=gap){_YEAR}(?!\d){_TIME}"),
        (r"\d[-/]\d", rf"{_BEFORE}(?:\d\d?/\d\d?/\d\d|[0-3]\d-[0-3]\d-\d\d){_AFTER}{_TIME}"),
        (r"\d[-/.]\d", rf"{_BEFORE}(?:{_YEAR}(?:/{_MONTH}|[-.](?:0[1-9]|1[0-2]))|{_MONTH}/{_YEAR}){_AFTER}"),
        (r"\d[-/.]\d", rf"{_ERA} ?\d\d?(?P<gap>[-/.]){_MONTH}(?P=gap){_DAY}{_AFTER}"),
        (r"\d{8}", rf"{START}(?<![-$¥]){_YEAR}(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01]){END}(?![-円元])"),
        # A day without its year looks like a fraction, so the words around it must speak of time.
        (r"\d/\d", rf"(?<=\b(?i:on|by|until|since|from|due|exp|expires|expiry):? )\d\d?/\d\d?{_AFTER}"),
        (
            r"\d/\d",
            rf"{START}{_BEFORE}{_MONTH}/{_DAY}(?= ?(?:\([月火水木金土日]\)|\d\d?[:時]|に|まで|から|より|以降|付))",
        ),
        (
            rf"(?i){_MONTH_NAME}",
            rf"(?i){START}{_WEEKDAY}(?:{_ORDINAL}(?: of |[-/ ]?){_MONTH_NAME}(?:\.?,?[-/ ]?{_YEAR}|[-/]\d\d|(?<!may)"
            rf"|(?-i:(?<=May|MAY))|(?<=(?:of|st|nd|rd|th) may))"
            rf"|{_MONTH_NAME}\.?[- ](?:the )?{_ORDINAL}(?<!may (?:first|second))(?: ?- ?{_DAY})?(?:,?[- ]?{_YEAR})?"
            rf"|{_MONTH_NAME}\.?,?(?: of)?[- ](?:{_YEAR}|'\d\d)){END}{_TIME}",
        ),
        (
            _YEAR,
            rf"(?<=\b(?i:in|since|until|from|of|during|born|circa|year|a|early|late) ){_YEAR}"
            rf"(?: ?(?:-|to) ?{_YEAR})?{END}{_AFTER}",
        ),
        ("(?i)day", r"(?i)(?<=\b(?:on|last|next|this) )(?:mon|tues|wednes|thurs|fri|satur|sun)day\b"),
        (_YEAR, rf"{_BEFORE}{_YEAR} ?- ?(?:{_YEAR}|(?=(?i:present|now)))(?!\d)"),
        ("年", rf"(?<!\d)(?:{_CJK_YEAR}|\d\d年(?= ?{_COUNT}月|生|出生))(?: ?{_COUNT} ?月(?:{_CJK_DAY}{_TIME})?)?"),
        ("月", rf"(?<![\d{_NUMERAL}])(?:{_COUNT} ?月{_CJK_DAY}|{_MONTH}月(?![間间分齢龄]))"),
        (rf"(?i){_MONTH_NAME}", rf"(?<=\b(?i:in|last|next|since|until) )(?=\p{{Lu}}\p{{Ll}})(?i:{_MONTH_NAME})\b"),
    ]
]
_BIRTH_BEFORE = regex.compile(
    r"(?ri)(?:\b(?:born|birth|birthday|birthdate|d\.?o\.?b)\b|生年月日|誕生日|生まれ[はた]|出生|生日|生于|生於)\D{0,20}\Z"
)
_BIRTH_AFTER = regex.compile(r" ?(?:に?生まれ|に?出生|生(?![産产效活命])|に誕生)")


class Dates:
    """A date of birth is a date too, so it is found when either kind is wanted."""

    kinds = frozenset(["DATE", "BIRTH_DATE"])

    def find(self, text: str) -> Iterator[Span]:
        for pattern in _DATES:
            for date in pattern.find(text):
                yield date
                before = _BIRTH_BEFORE.match(text, max(0, date.start - 40), date.start)
                if before or _BIRTH_AFTER.match(text, date.end):
                    yield Span(date.start, date.end, "BIRTH_DATE", ANNOUNCED)


_AGE = rf"{START}(?P<value>\d{{1,3}}|{_NUMBER_WORD})"
_CLAUSE_END = r"(?=[.,;!?)](?!\d)|\s*$|\n| (?:and|but|now|this|last|next|in|on|today|so|when|with|years?)\b)"
AGES = [
    Pattern(
        "AGE",
        rf"(?i){_AGE}[- ]?(?:(?:years?|yrs?|months?)[- ](?:old|of age)|y[/.]?o\b)",
        needs=r"(?i)old|age|y[/.]?o\b",
    ),
    Pattern("AGE", rf"(?i)\bage[ds]?(?: of| is)? {_AGE}{END}", needs="(?i)age"),
    Pattern("AGE", rf"(?i)\b(?:turn(?:s|ed|ing)?|i'?m|i am|s?he(?:'s| is| was)) {_AGE}(?<!one){_CLAUSE_END}"),
    Pattern("AGE", r"(?<=\p{Lu}\p{Ll}{1,20}(?:, | \())[1-9]\d(?=[,)] \p{Ll}| ?[MF]\b)", needs=r"\d\d"),
    Pattern(
        "AGE",
        rf"(?<![\d{_NUMERAL}])満?(?:\d{{1,3}}|[{_NUMERAL}百两]{{1,4}}) ?"
        r"(?:[歳才](?:代|\d\d?[かヶカヵ]月)?|多?周?[岁歲])",
        needs="[歳才岁歲]",
    ),
    Pattern("AGE", r"(?<=[\p{Han}ぁ-ゖ]{2}\()[1-9]\d(?=\)[はがをにのと、]|[・、,][男女])", needs=r"\(\d"),
    Pattern("AGE", rf"{START}\d\d?(?=[Yy] ?/? ?[MF]{END})|(?<=\b[Aa]n? )[1-9]\d(?=[MF] (?:with|who|presents))"),
    Pattern("AGE", rf"(?<!\d)[1-9]0代(?!目)|生後 ?{_COUNT}(?:[かヶカヵ]月|日|週)", needs="代|生後"),
]
