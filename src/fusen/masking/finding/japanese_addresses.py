"""Japanese addresses, from the prefecture or town down to the building and room."""

from collections.abc import Iterable, Iterator

import regex

from fusen.core import Span
from fusen.masking.finding.patterns import CHECKED
from fusen.masking.finding.vocabulary import listed

_PREFECTURE = listed("ja", "prefectures")
_COUNT = r"(?:\d{1,5}|[〇一二三四五六七八九十百千]{1,5})"
_LETTER = r"[\p{Han}ァ-ー○△×]"
_NO_QUANTITY = r"(?![年月日時人名件円%])"

# A town's name may hold kana (霞が関, みなとみらい) and numbers (北1条), but no particle that would end it.
_TOWN_KANA = r"(?!から|まで|より|です|にある|[はをにへ]\p{Han}|[はをにでがと]\d)[ぁ-ゖ]"
_TOWN = rf"(?:{_LETTER}|{_TOWN_KANA}|(?<=[都道府県市区町村郡])\s{{1,2}}|\d\d?(?=[条線]))"
_FIRST_NUMBER = (
    rf"{_COUNT} ?(?:丁目|番地|番(?![目組号線])|地割)|{_COUNT}(?= ?[-の] ?{_COUNT})"
    rf"|(?<=[町村字]|[市区郡]{_LETTER}{{1,8}})\d{{1,5}}+(?![\p{{Han}}%.,/:])"
)
_NEXT_NUMBER = rf"(?: ?[-の] ?| (?=\d{{1,4}}[-番号])|(?<!\d)){_COUNT}(?!\d)(?: ?(?:番地|番|号室|号))?{_NO_QUANTITY}"
_NUMBERED = regex.compile(rf"{_TOWN}{{0,32}}? ?(?:{_FIRST_NUMBER})(?:{_NEXT_NUMBER}){{0,4}}{_NO_QUANTITY}")
_DISTRICTS = regex.compile(
    rf"{_PREFECTURE} ?(?:(?:{_LETTER}{{1,6}}?|[ぁ-ゖ]{{2,6}}?{_LETTER}{{0,2}}?)[市区町村郡]){{1,3}}"
    rf"(?:(?!在住|出身|勤務|周辺|付近|近郊|内|立|役){_LETTER}){{0,8}}"
)
_START = regex.compile(
    rf"{_PREFECTURE}|(?<!{_LETTER}){_LETTER}{{1,6}}(?:[市区町村郡]|(?={_COUNT}丁目))"
    rf"|(?<=〒 ?\d{{3}}-?\d{{4}}\s{{0,3}}){_LETTER}"
)

_ROOM = rf"(?: ?(?:[A-Z]?-?{_COUNT}(?:号室|号棟|号館|号|階|F|室)|[A-Z]棟|[A-Z]?-?\d{{3,4}}(?![-\d年円/])))"
_NAME = rf"(?:{_LETTER}|[A-Za-z・&']|(?<=[A-Za-z]) (?=[A-Za-z])|(?<=第)\d\d?|[がの](?=[丘森杜台]))"
_NAMED_BUILDING = rf"(?:(?<=\s)[ぁ-ゖ]{{2,6}}{_NAME}{{0,12}}|{_NAME}{{0,24}}|[ぁ-ゖ]{{2,5}}){listed('ja', 'buildings')}"
_BUILDING = regex.compile(
    rf"[ 、,]{{0,2}}(?:\r?\n[ \t]{{0,12}})?(?!(?i:tel|fax)|電話|携帯|\p{{L}}{{1,8}} ?:)"
    rf"(?:{_NAMED_BUILDING}(?:{_TOWN}{{1,12}}?{_ROOM}{{1,3}}|{_NAME}{{0,12}}+{_ROOM}{{0,3}})"
    rf"|(?:{_NAME}{{2,30}}?)?{_ROOM}{{1,3}})"
)


def addresses(text: str, places: Iterable[Span]) -> Iterator[Span]:
    """An address starts at a place's name and needs a block number, or else a prefecture and a town."""
    for found in _DISTRICTS.finditer(text):
        yield Span(found.start(), found.end(), "ADDRESS", CHECKED)
    for start in {found.start() for found in _START.finditer(text)} | {place.start for place in places}:
        if found := _NUMBERED.match(text, start):
            building = _BUILDING.match(text, found.end())
            yield Span(start, (building or found).end(), "ADDRESS", CHECKED)
