"""Chinese addresses, from the province or street down to the room."""

from collections.abc import Iterable, Iterator

import regex

from fusen.core import Span
from fusen.masking.finding.patterns import CHECKED, GUESS
from fusen.masking.finding.vocabulary import listed

_LETTER = r"(?:(?![的了是在到至与或给把请您你我他她们这那吗呢吧从往])\p{Han})"
_COUNT = r"(?:[A-Za-z]?\d{1,5}(?:-\d{1,4}){0,3}|[A-Za-z]|[〇零一二三四五六七八九十百]{1,5})"
_AREA, _STREET, _ESTATE = (listed("zh", name) for name in ("areas", "streets", "estates"))
_DOOR = rf"(?: ?(?:[东西南北中甲乙丙附之] ?)?{_COUNT} ?{listed('zh', 'doors')})"
_ROOM = r"(?: ?(?:之\d{1,2}|[A-Z]?\d{1,4}(?:-\d{1,4}){0,3}(?![\d年月日元个件-])))"
_BUILDING = rf"(?: ?(?:{_LETTER}|[A-Za-z]){{1,12}}?(?:{_ESTATE}{_DOOR}{{0,6}}+|{_DOOR}{{1,6}}+))"
_DETAIL = rf"(?:{_DOOR}{{1,6}}+{_BUILDING}{{0,2}}{_ROOM}?|(?<={_ESTATE}) ?\d{{1,3}}-\d{{1,4}}(?:-\d{{1,4}})?)"

_PROVINCE = regex.compile(listed("zh", "provinces"))
_FROM_AREA = regex.compile(
    rf"(?:(?P<level>{_LETTER}{{2,7}}?{_AREA}) ?){{1,5}}(?P<level>{_LETTER}{{1,10}}?(?:{_STREET}|{_ESTATE})){{0,3}}"
    rf"(?P<level>{_LETTER}{{0,8}}?{_DETAIL})?(?<! )"
)
_FROM_STREET = regex.compile(rf"(?:{_STREET}|{_ESTATE}){_DETAIL}")
_STREET_NAME = regex.compile(rf"(?r)(?:{_LETTER}|(?<={_AREA}) |[A-Za-z]){{1,40}}")
_LEADS_IN = regex.compile(r"(?r)[住寄送搬址为為于於去来]|改成")


def addresses(text: str, places: Iterable[Span]) -> Iterator[Span]:
    for start in {found.start() for found in _PROVINCE.finditer(text)} | {place.start for place in places}:
        if found := _FROM_AREA.match(text, start):
            is_detailed = len(found.captures("level")) > 1
            yield Span(start, found.end(), *(("ADDRESS", CHECKED) if is_detailed else ("PLACE", GUESS)))
    for door in _FROM_STREET.finditer(text):
        if name := _STREET_NAME.match(text, max(0, door.start() - 40), door.start()):
            lead = _LEADS_IN.search(text, name.start(), name.end() - 1)
            yield Span(lead.end() if lead else name.start(), door.end(), "ADDRESS", CHECKED)
