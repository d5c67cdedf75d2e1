"""Chinese names of people, organisations and places, and addresses, from jieba's dictionary and the words around."""

from collections.abc import Iterator

import regex

from fusen.core import Span
from fusen.masking.finding.patterns import CHECKED, GUESS, SHAPED, Pattern
from fusen.masking.finding.segments import chinese_words, run_before
from fusen.masking.finding.vocabulary import listed, words
from fusen.text import Tokens

_SURNAME = listed("zh", "surnames")
_TITLE = listed("zh", "honorifics", "job_titles")
_GIVEN = r"(?:(?![的了是在和与及或说给把被让请您你我他她们这那吗呢吧])\p{Han})"
_NAMED = regex.compile(
    rf"(?P<value>{_SURNAME}{_GIVEN}{{0,2}}?)(?={listed('zh', 'honorifics')}|[,(] ?[男女][,)性])"
    rf"|(?P<value>{_SURNAME}(?:某某?)?)(?={_TITLE})"
    rf"|(?<=[我他她]叫|名叫|名字是|姓名是|姓名为|名字叫)(?P<value>{_SURNAME}{_GIVEN}{{1,2}})"
    rf"|(?<=[我他她贵]姓)(?P<value>{_SURNAME})"
)
_FOREIGN = regex.compile(r"[·・•]\p{Han}")
_ORG_ENDING = regex.compile(listed("zh", "org_endings") + "(?![生卡])")
_NATIONALITY = Pattern(
    "NATIONALITY",
    rf"{listed('zh', 'peoples')}族|\p{{Han}}国(?=国籍|籍)|(?<=\P{{L}})\p{{Han}}{{2,4}}(?=国籍)",
    needs="族|籍",
)

_COUNT = r"(?:[A-Za-z]?\d{1,5}(?:-\d{1,4}){0,3}|[A-Za-z]|[〇零一二三四五六七八九十百]{1,5})"
_NAME = r"(?:(?![的了是在到至与或给把请您你我他她们这那吗呢吧从往])\p{Han})"
_AREA = r"(?:省|自治区|自治州|市|区|區|县|縣|旗|镇|鎮|乡|鄉|街道|村)"
_STREET = r"(?:路|街|大道|道|巷|弄|胡同|里|村|屯)"
_ESTATE = r"(?:小区|小區|花园|花園|家园|公寓|大厦|大廈|大楼|大樓|广场|廣場|中心|新村|苑|园|園|城|府|湾|庭|院|社区|SOHO)"
_DOOR = rf"(?: ?(?:[东西南北中甲乙丙附之] ?)?{_COUNT} ?(?:号楼|号院|号|號|弄|巷|段|栋|棟|幢|座|单元|單元|层|層|楼|樓|室|房|户|组|期|区|门|F))"
_ROOM = r"(?: ?(?:之\d{1,2}|[A-Z]?\d{1,4}(?:-\d{1,4}){0,3}(?![\d年月日元个件-])))"
_DETAIL = rf"(?:{_DOOR}{{1,6}}+(?: ?(?:{_NAME}|[A-Za-z]){{1,12}}?(?:{_ESTATE}{_DOOR}{{0,6}}+|{_DOOR}{{1,6}}+)){{0,2}}{_ROOM}?)"
_DOOR_AFTER_STREET = regex.compile(
    rf"(?:{_STREET}|{_ESTATE})(?:{_DETAIL}|(?<={_ESTATE}) ?\d{{1,3}}-\d{{1,4}}(?:-\d{{1,4}})?)"
)
_FROM_AREA = regex.compile(
    rf"(?:{_NAME}{{2,7}}?{_AREA} ?){{1,5}}(?:{_NAME}{{1,10}}?(?:{_STREET}|{_ESTATE})){{0,3}}(?:{_NAME}{{0,8}}?{_DETAIL})?"
)
_PROVINCE = regex.compile(listed("zh", "provinces"))
_LEADS_IN = regex.compile(r"(?r)(?:住|位于|位於|寄|送|搬|址|为|為|于|於|去|来|改成)")


def find(text: str, guessed: list[Span]) -> Iterator[Span]:
    """`guessed` is what the model found."""
    tokens = chinese_words(text)
    places = [span for span in guessed if span.label == "PLACE"]
    yield from guessed
    yield from _named(tokens)
    yield from _organisations(tokens)
    yield from _NATIONALITY.find(text)
    yield from _addresses(text, places)


def _named(tokens: Tokens) -> Iterator[Span]:
    for found in _NAMED.finditer(tokens.text, overlapped=True):
        start, end = found.span("value")
        inside = tokens.covering(start, end)
        first, last = inside[0], inside[-1]
        is_word = first == last and end - start > 1 and not tokens.tags[first].startswith("nr")
        # 高 in 提高总量, or in 高工资, is no surname.
        title = regex.match(_TITLE, tokens.text, pos=end)
        cuts_word = title and len(title[0]) == 1 and tokens.ends[tokens.covering(end, end + 1)[0]] > end + 1
        is_grammar = (
            (tokens.tags[first] in ("p", "d", "c", "v") and first < last) or tokens.text[start] in "向于应曾和常连解"
        )
        if tokens.starts[first] == start and not (is_word or cuts_word or is_grammar):
            yield Span(start, end, "PERSON", SHAPED)


def _in_organisation(word: str, tag: str) -> bool:
    if word in "()":
        return True
    is_noun = tag[0] in "nvjabl" or tag in ("eng", "x", "f", "s", "t") or word.startswith("第")
    is_verb = tag == "v" and (len(word) == 1 or word in words("zh", "nameless"))
    return (
        is_noun
        and word.isalpha()
        and not is_verb
        and word not in ("年", "月", "日", "今天", "昨天", "明天", "现在", "目前")
    )


def _organisations(tokens: Tokens) -> Iterator[Span]:
    for ending in _ORG_ENDING.finditer(tokens.text):
        run = run_before(tokens, ending.start() + 1, _in_organisation)
        is_registered = tokens.text.endswith(("有限", "责任", "責任"), 0, ending.start())
        proper = [index for index in run if tokens.tags[index] in ("ns", "nt", "nz", "nr", "nrt", "nrfg", "eng")]
        if proper or (run and is_registered):
            start = tokens.starts[run[0] if is_registered else proper[0]]
            if start < ending.start() and tokens.text[start : ending.start()] not in words("zh", "nameless"):
                yield Span(start, ending.end(), "ORG", SHAPED)


_STREET_NAME = regex.compile(rf"(?r)(?:{_NAME}|(?<={_AREA}) |[A-Za-z]){{1,40}}")


def _addresses(text: str, places: list[Span]) -> Iterator[Span]:
    for start in {found.start() for found in _PROVINCE.finditer(text)} | {place.start for place in places}:
        if found := _FROM_AREA.match(text, start):
            is_detailed = len(regex.findall(rf"{_AREA}|{_STREET}", found[0])) > 1
            yield Span(
                start,
                start + len(found[0].rstrip()),
                "ADDRESS" if is_detailed else "PLACE",
                CHECKED if is_detailed else GUESS,
            )
    for door in _DOOR_AFTER_STREET.finditer(text):
        if name := _STREET_NAME.match(text, max(0, door.start() - 40), door.start()):
            lead = _LEADS_IN.search(text, name.start(), name.end() - 1)
            yield Span(lead.end() if lead else name.start(), door.end(), "ADDRESS", CHECKED)
