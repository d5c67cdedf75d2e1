"""Values that a heading, a label or the words just before them announce."""

from collections.abc import Iterator

import regex

from fusen.core import LANGUAGES, Span
from fusen.masking.finding.kinds import KINDS
from fusen.masking.finding.labels import NUMBERED, ROLE, Label, read_label
from fusen.masking.finding.names import could_be_name, name_at
from fusen.masking.finding.patterns import ANNOUNCED, END, GUESS, LATIN, SHAPED, START
from fusen.masking.finding.vocabulary import any_of, listed, words

_CODE = r"(?:[A-Z]{1,4} (?=\d))?(?=[A-Za-z_/.-]{0,12}\d)[A-Za-z0-9]{1,40}+(?:[-_/.][A-Za-z0-9]{1,40}+| \d{2,}+(?![-/:.]\d|[年月歳岁件円元])| [A-Z]\b){0,8}"
_FREE_TEXT = r"[^\s\"|;。](?:[^\s\"|;。]| (?! )){0,160}(?<![.,、])"
_SHAPES = {
    kind: regex.compile(shape)
    for kind, shape in {
        "PHONE": r"[+(]{0,2}\d(?:[-. ()]{0,2}\d){3,16}",
        "CARD": r"\d(?:[- ]?[\d*]){2,20}",
        "BANK": rf"{_CODE}|[A-Z]{{6}}[A-Z0-9]{{2,5}}{END}",
        "NATIONAL_ID": _CODE,
        "ID": rf"{_CODE}|\p{{Han}}{{1,4}} ?\d{{2,3}} ?[ぁ-ん] ?[\d-]{{2,5}}",
        "POSTCODE": rf"(?i:[a-z]{{1,2}}\d[a-z\d]? ?\d[a-z][a-z\d]{END})|\d{{3,6}}(?:[- ]\d{{2,4}}| ?[A-Z]{{2}}\b)?",
        "AGE": r"\d{1,3}(?![\d%]|[.,]\d)",
        "BIRTH_DATE": r"[MTSHR]?\d{1,8}(?:[-/. ]\d{1,4}){0,2}",
        "ADDRESS": _FREE_TEXT,
        "ORG": r"[^\s\"|;。,、(](?:[^\s\"|;。,、(]| (?! )){0,60}(?<![. ])",
        "PLACE": r"\p{L}{1,20}(?:[ -]\p{Lu}\p{L}{1,20}){0,3}",
        "NATIONALITY": r"\p{L}{1,20}(?:[ -]\p{Lu}\p{L}{1,20}){0,2}",
    }.items()
}
_ACCOUNT_NAME = regex.compile(r"[!#-&*-+\--:<-{}~]{3,64}(?<!\.)")
_NOTHING = regex.compile(
    rf"(?i:n/?a|none|null|nan|unknown|true|false|yes|no|same as \w+|{listed('ja', 'nothing')}|{listed('zh', 'nothing')})"
)
_FIELD_END = regex.compile(r" ?(?:$|[\r\n\t ,、;|/(<\"様殿]|さん|先生|医師|女士)")
_OPENING = regex.compile(r"[ \t\"'「『*〒]{0,20}(?:\r?\n[ \t]{0,20}(?![^\n:]{1,20}:))?")
_SEPARATOR = regex.compile(r"""(?<=[\p{L}#.)\d])["'*]{0,2} {0,8}(?::(?!//|\d\d\b(?<=\d:..))|=|\t|[】\]]:?)""")
_LABEL = regex.compile(r"(?r)[\p{L}#][\p{L}\d#_ ./()'・-]{0,39}")

# In running text, the cue may stand a few words before a number: "my card, which ends 4242".
_NUMBER_KINDS = ("PHONE", "CARD", "BANK", "NATIONAL_ID", "POSTCODE", "BIRTH_DATE", "AGE", "ID")
_CUES = {cue for language in LANGUAGES for name in (*_NUMBER_KINDS, "numbering") for cue in words(language, name)}
_CUE = regex.compile(rf"(?:{START}|(?![{LATIN}])){any_of(_CUES)}(?:(?<![{LATIN}])|(?![{LATIN}]))")
_LINK = regex.compile(
    r"(?i)(?:[ .,:#?'\"「=-]|\([^()\d]{1,12}\)|\b(?:is|was|are|it'?s|it|number|no|ends?|ending|in|with|on|at)\b|[はがをの第为為是]"
    r"|普通|当座|預金|下4桁|末尾|尾号|后四位){0,10}+"
)
_SOON_A_DIGIT = regex.compile(r"[A-Za-z+(_-]{0,12} ?\d")
_QUANTITY = regex.compile(r"[,.]\d|[円元件個个回名人年月日点]| ?(?:%|(?i:times|days|years|dollars|usd|items)\b)")
_CALL = regex.compile(
    r"(?i)(?:\b(?:call|calls|ring|dial|text|reach|messages?|sms|phone)\b|電話|連絡|电话|手机|致电|拨打|联系)[^\d.。\n]{0,24}?"
    r"(?P<value>[+(]{0,2}\d(?:[-. ()]{0,2}\d){6,14})"
)


def whole_cell(text: str, heading: str) -> Iterator[Span]:
    """A cell under a telling heading is its value, unless it is plainly something else."""
    kind, value = read_label(heading).meaning, text.strip()
    if not any(map(str.isalnum, value)) or len(value) > 200 or _NOTHING.fullmatch(value):
        return
    start = text.index(value)
    if kind == ROLE:
        kind = "PERSON" if could_be_name(value) else ""
    elif (kind == "PERSON" and len(value) > 60) or (
        kind in _NUMBER_KINDS and kind != "ID" and not regex.search(r"[\d〇一二三四五六七八九十]|^[A-Z]{8,11}$", value)
    ):
        kind = ""
    if kind in KINDS:
        yield Span(start, start + len(value), kind, ANNOUNCED)


class Labelled:
    kinds = frozenset([*_SHAPES, "PERSON"])

    def find(self, text: str) -> Iterator[Span]:
        yield from _fields(text)
        if regex.search(r"\d", text):
            yield from _numbers(text)


def _fields(text: str) -> Iterator[Span]:
    """Values after "label:". They are read from the end, since each stops where the next label starts."""
    limit = len(text)
    for separator in reversed(list(_SEPARATOR.finditer(text))):
        end = separator.start()
        if not (written := _LABEL.match(text, max(0, end - 40), end)):
            continue
        label = read_label(written[0])
        start = _OPENING.match(text, separator.end()).end()
        if start < limit and (value := _value(text, label, start, limit)):
            yield value
        last_word = max(written.start(), text.rfind(" ", written.start(), end) + 1)
        cue_start = end - len(label.cue)
        limit = cue_start if label.cue and (last_word == written.start() or cue_start < last_word) else last_word


def _value(text: str, label: Label, start: int, limit: int) -> Span | None:
    kind, end = "ID" if label.meaning == NUMBERED else label.meaning, start
    if kind in ("PERSON", ROLE):
        end = name_at(text, start, limit)
        is_whole_field = _FIELD_END.match(text, end, limit)
        if kind == ROLE and not (is_whole_field and could_be_name(text[start:end])):
            return None
        kind = "PERSON"
    elif kind in _SHAPES:
        found = _SHAPES[kind].match(text, start, limit)
        if label.meaning == "ID" and (token := _ACCOUNT_NAME.match(text, start, limit)):
            found = token if not found or token.end() > found.end() else found
        end = found.end() if found else start
    if end == start or _NOTHING.fullmatch(text, start, end) or (label.meaning == NUMBERED and end - start < 3):
        return None
    return Span(start, end, kind, GUESS if label.meaning == NUMBERED else ANNOUNCED)


def _numbers(text: str) -> Iterator[Span]:
    for call in _CALL.finditer(text):
        if not _QUANTITY.match(text, call.end()):
            yield Span(*call.span("value"), "PHONE", SHAPED)
    for cue in _CUE.finditer(text.replace("İ", "I").lower()):
        start = _LINK.match(text, cue.end()).end()
        if not _SOON_A_DIGIT.match(text, start):
            continue
        meaning = read_label(text[max(0, cue.start() - 20) : cue.end()]).meaning
        kind = "ID" if meaning == NUMBERED else meaning
        if kind in _NUMBER_KINDS and (found := _SHAPES[kind].match(text, start)):
            shortest = 1 if kind == "AGE" else 4 if meaning in (NUMBERED, "BANK", "NATIONAL_ID", "BIRTH_DATE") else 3
            if len(found[0]) >= shortest and not _QUANTITY.match(text, found.end()):
                yield Span(start, found.end(), kind, GUESS if meaning == NUMBERED else ANNOUNCED)
