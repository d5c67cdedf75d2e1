"""Values that a heading, a label or the words just before them announce."""

from collections.abc import Iterator

import regex

from fusen.core import LANGUAGES, Span
from fusen.masking.finding import tables
from fusen.masking.finding.kinds import KINDS
from fusen.masking.finding.labels import NUMBERED, ROLE, Label, read_label
from fusen.masking.finding.names import could_be_name, name_at
from fusen.masking.finding.patterns import ANNOUNCED, END, GUESS, LATIN, SHAPED, START
from fusen.masking.finding.vocabulary import any_of, listed, words

_CODE = (
    r"(?:[A-Z]{1,4} (?=\d))?(?=[A-Za-z_/.-]{0,12}\d)[A-Za-z0-9]{1,40}+"
    r"(?:[-_/.][A-Za-z0-9]{1,40}+| \d{2,}+(?![-/:.]\d|[年月歳岁件円元])| [A-Z]\b){0,8}"
)
_NUMBER_PLATE = r"\p{Han}{1,4} ?\d{2,3} ?[ぁ-ん] ?[\d-]{2,5}|\p{Han}[A-Z][ ·]?[A-Z\d]{5,6}"
_DIALLED = r"[+(]{0,2}\d(?:[-. ()]{0,2}\d)"
_NUMBER_SHAPES = {
    "PHONE": rf"{_DIALLED}{{3,16}}",
    "CARD": r"\d(?:[- ]?[\d*]){2,20}",
    "BANK": rf"{_CODE}|[A-Z]{{6}}[A-Z0-9]{{2,5}}{END}",
    "NATIONAL_ID": _CODE,
    "ID": rf"{_CODE}|{_NUMBER_PLATE}",
    "POSTCODE": rf"(?i:[a-z]{{1,2}}\d[a-z\d]? ?\d[a-z][a-z\d]{END})|\d{{3,6}}(?:[- ]\d{{2,4}}| ?[A-Z]{{2}}\b)?",
    "AGE": r"\d{1,3}(?![\d%]|[.,]\d)",
    "BIRTH_DATE": r"[MTSHR]?\d{1,8}(?:[-/. ]\d{1,4}){0,2}",
}
_WORD_SHAPES = {
    "ADDRESS": r"(?:(?!\.(?<=\w{4}\.) |[,、]\p{Han})[^\s\"|;。<@]| (?! )){1,160}+(?!@)",
    "ORG": r"(?:(?!\. )[^\s\"|;。,、(<]| (?! )){1,60}",
    "PLACE": r"\p{L}{1,20}(?:[ -]\p{Lu}\p{L}{1,20}){0,3}",
    "NATIONALITY": r"\p{L}{1,20}(?:[ -]\p{Lu}\p{L}{1,20}){0,2}",
}
_SHAPES = {kind: regex.compile(shape) for kind, shape in (_NUMBER_SHAPES | _WORD_SHAPES).items()}
_ACCOUNT_NAME = regex.compile(r"[!#-&*-+\--:=?-{}~]{3,64}")
_NOTHING = regex.compile("(?i)" + "|".join(listed(language, "nothing") for language in LANGUAGES))
_HAS_NUMBER = regex.compile(r"[\d〇一二三四五六七八九十]|^[A-Z]{8,11}$")

_LABEL = regex.compile(r"(?r)[\p{L}#][\p{L}\d#_ ./()'・-]{0,39}")
_SEPARATOR = regex.compile(
    r"""(?<=[\p{L}#.)\d])["'*]{0,2} {0,8}(?:(?P<plain>:(?!//|(?<=\d:)\d\d)|=)|[\t|>→]|[】\]]:?)"""
)
_OPENING = regex.compile(r"[ \t\"'「『*〒]{0,20}(?:\r?\n[ \t]{0,20}(?![^\n:]{1,20}:))?")
_FIELD_END = regex.compile(r" ?(?:$|[\s,、;|/(<\"様殿]|さん|先生|医師|女士)")

# In running text, a cue may stand a few words before its number: "my card ending in 4242".
_CUES = {cue for language in LANGUAGES for name in (*_NUMBER_SHAPES, "numbering") for cue in words(language, name)}
_CUE = regex.compile(rf"(?:{START}|(?![{LATIN}])){any_of(_CUES)}(?:(?<![{LATIN}])|(?![{LATIN}]))")
_LINK = regex.compile(
    r"(?i)(?:[ .,:#?'\"「=-]|\([^()\d]{1,12}\)|\b(?:is|was|are|it'?s|it|number|no|ends?|ending|in|with|on|at)\b"
    r"|[はがをの第为為是]|普通|当座|預金|下4桁|末尾|尾号|后四位){0,10}+(?=[A-Za-z+(_-]{0,12} ?\d|\p{Han}[A-Z])"
)
_QUANTITY = regex.compile(r"[,.]\d|[円元件個个回名人年月日点]| ?(?:%|(?i:times|days|years|dollars|usd|items)\b)")
_CALL = regex.compile(
    r"(?i)(?:\b(?:calls?|ring|dial|text|reach|messages?|sms|phone)\b|電話|連絡|电话|手机|致电|拨打|联系)"
    rf"[^\d.。\n]{{0,24}}?(?P<value>{_DIALLED}{{6,14}})"
)


def whole_cell(text: str, heading: str, offset: int = 0) -> Iterator[Span]:
    """A cell under a telling heading is its value, unless it is plainly something else."""
    meaning, value = read_label(heading).meaning, text.strip().strip('"')
    kind = "PERSON" if meaning == ROLE else meaning
    if kind not in KINDS or len(value) > (60 if kind == "PERSON" else 200):
        return
    if not any(map(str.isalnum, value)) or _NOTHING.fullmatch(value) or value == heading.strip():
        return
    lacks_number = kind in _NUMBER_SHAPES and kind != "ID" and not _HAS_NUMBER.search(value)
    if not lacks_number and (meaning != ROLE or could_be_name(value)):
        start = offset + text.index(value)
        yield Span(start, start + len(value), kind, ANNOUNCED)


class Labelled:
    kinds = frozenset([*_SHAPES, "PERSON"])

    def find(self, text: str) -> Iterator[Span]:
        for offset, cell, heading in tables.cells(text):
            yield from whole_cell(cell, heading, offset)
        yield from _fields(text)
        if _HAS_NUMBER.search(text):
            yield from _numbers(text)


def _fields(text: str) -> Iterator[Span]:
    """Values after "label:". They are read from the end, since each stops where the next label starts."""
    limit = len(text)
    for separator in reversed(list(_SEPARATOR.finditer(text))):
        end = separator.start()
        if not (written := _LABEL.match(text, max(0, end - 40), end)):
            continue
        if text.endswith("</", 0, written.start()):  # a closing tag
            continue
        label = read_label(written[0])
        start = _OPENING.match(text, separator.end()).end()
        # A bar, tab, arrow or bracket also follows what is no label, so only an exact label counts there.
        if not separator["plain"] and len(written[0].strip()) > len(label.cue) + 10 * bool(label.cue):
            continue
        value = _value(text, label, start, limit) if start < limit else None
        if value and (
            separator["plain"] or read_label(text[value.start : value.end]).cue != text[value.start : value.end].lower()
        ):  # or it is a header row
            yield value
        last_word = max(written.start(), text.rfind(" ", written.start(), end) + 1)
        cue_start = end - len(label.cue)
        limit = cue_start if label.cue and (last_word == written.start() or cue_start < last_word) else last_word


def _value(text: str, label: Label, start: int, limit: int) -> Span | None:
    kind, end = {NUMBERED: "ID", ROLE: "PERSON"}.get(label.meaning, label.meaning), start
    if kind == "PERSON":
        end = name_at(text, start, limit)
        if label.meaning == ROLE and not (_FIELD_END.match(text, end, limit) and could_be_name(text[start:end])):
            return None
    elif kind in _SHAPES:
        shapes = [_SHAPES[kind], _ACCOUNT_NAME] if label.meaning == "ID" else [_SHAPES[kind]]
        end = max((found.end() for shape in shapes if (found := shape.match(text, start, limit))), default=start)
    value = text[start:end].rstrip(" .,、")
    if len(value) < (3 if label.meaning == NUMBERED else 1) or _NOTHING.fullmatch(value):
        return None
    return Span(start, start + len(value), kind, GUESS if label.meaning == NUMBERED else ANNOUNCED)


def _numbers(text: str) -> Iterator[Span]:
    for call in _CALL.finditer(text):
        if not _QUANTITY.match(text, call.end()):
            yield Span(call.start("value"), call.end(), "PHONE", SHAPED)
    for cue in _CUE.finditer(text.replace("İ", "I").lower()):  # the one letter whose lower case is longer
        if not (link := _LINK.match(text, cue.end())):
            continue
        meaning = read_label(text[max(0, cue.start() - 20) : cue.end()]).meaning
        kind = "ID" if meaning == NUMBERED else meaning
        if kind in _NUMBER_SHAPES and (found := _SHAPES[kind].match(text, link.end())):
            shortest = {"AGE": 1, "CARD": 3, "POSTCODE": 3, "ID": 3}.get(meaning, 4)
            if len(found[0]) >= shortest and not _QUANTITY.match(text, found.end()):
                yield Span(found.start(), found.end(), kind, GUESS if meaning == NUMBERED else ANNOUNCED)
