"""Japanese addresses, from the prefecture or town down to the building and room."""

from collections.abc import Iterable, Iterator

import regex

from fusen.core import Span
from fusen.masking.finding.patterns import CHECKED
from fusen.masking.finding.vocabulary import listed

_PREFECTURE = listed("ja", "prefectures")
_COUNT = r"(?:\d{1,5}|[〇一二三四五六七八九十百千]{1,5})"
_LETTER = r"[\p{Han}ァ-ー]"
# Kana within a town's name (霞が関, みなとみらい), but not the particles that end it.
_TOWN = rf"(?:{_LETTER}|(?!から|まで|より|です|にある|[はをにへ]\p{{Han}}|[でがと]\d)[ぁ-ゖ](?<![はをにで](?=\d))|(?<=[都道府県市区町村郡])\s{{1,2}}|\d{{1,2}}(?=[条線]))"
_BLOCK = (
    rf"(?:{_COUNT} ?(?:丁目|番地|番(?![目組号線])|地割)|{_COUNT}(?= ?[-の] ?{_COUNT})|(?<=[町村字]|[市区郡]{_LETTER}{{1,8}})\d{{1,5}}+(?![\p{{Han}}%.,/:]))"
    rf"(?:(?: ?[-の] ?| (?=\d{{1,4}}[-番号])|(?<!\d)){_COUNT}(?: ?(?:番地|番|号室|号))?(?![年月日時人名件円]))"
    + "{0,4}"
)
_NUMBERED = regex.compile(rf"{_TOWN}{{0,32}}? ?{_BLOCK}(?![年月日時人名件円%])")
_DISTRICTS = regex.compile(
    rf"{_PREFECTURE} ?(?:(?:{_LETTER}{{1,6}}?|[ぁ-ゖ]{{2,6}}?{_LETTER}{{0,2}}?)[市区町村郡]){{1,3}}"
    rf"(?:(?!在住|出身|勤務|周辺|付近|近郊|内|立|役){_LETTER}){{0,8}}"
)
_START = regex.compile(
    rf"{_PREFECTURE}|(?<!{_LETTER}){_LETTER}{{1,6}}(?:[市区町村郡]|(?={_COUNT}丁目))|(?<=〒 ?\d{{3}}-?\d{{4}}\s{{0,3}}){_LETTER}"
)

_ROOM = (
    rf"(?:[A-Z]?-?\d{{1,4}}(?:号室|号棟|号館|号|階|F|室)|{_COUNT}(?:号室|階)|[A-Z]棟|[A-Z]?-?\d{{3,4}}(?![-\d年円/]))"
)
_NAME = r"(?:[\p{Han}ァ-ーA-Za-z・&']|(?<=[A-Za-z]) (?=[A-Za-z])|(?<=第)\d{1,2}|[がの](?=[丘森杜台]))"
_BUILDING = regex.compile(
    rf"[ 、,]{{0,2}}(?:\r?\n[ \t]{{0,12}})?(?!(?i:tel|fax)|電話|携帯|\p{{L}}{{1,8}} ?:)"
    rf"(?:(?:(?:(?<=\s)[ぁ-ゖ]{{2,5}})?{_NAME}{{0,24}}{listed('ja', 'buildings')}{_NAME}{{0,12}}+|[ぁ-ゖ]{{2,5}}{listed('ja', 'buildings')})(?: ?{_ROOM}){{0,3}}"
    rf"|(?:{_NAME}{{2,30}}?)?(?: ?{_ROOM}){{1,3}})"
)


def addresses(text: str, places: Iterable[Span]) -> Iterator[Span]:
    """An address starts at a place's name and needs a block number, or else a prefecture and a town."""
    for found in _DISTRICTS.finditer(text):
        yield Span(*found.span(), "ADDRESS", CHECKED)
    for start in {found.start() for found in _START.finditer(text)} | {place.start for place in places}:
        if found := _NUMBERED.match(text, start):
            building = _BUILDING.match(text, found.end())
            yield Span(start, (building or found).end(), "ADDRESS", CHECKED)
