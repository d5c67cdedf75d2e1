"""Finding the quoted strings of an explanation, also where the marks are mixed or one is missing."""

from dataclasses import dataclass

import regex

from fusen.rules.index import normal_form

_OPENERS, _CLOSERS = "「『｢《【〈«‹〝„‚", "」』｣》】〉»›〟〞"
_DOUBLE, _SINGLE, _LETTER = '"“”＂', "'‘’＇`´", r"[\p{Latin}\d]"
_PAIRED = regex.compile(
    rf"""(?|[{_DOUBLE}„]([^{_DOUBLE}]+)[{_DOUBLE}]|「([^」]+)」|『([^』]+)』|｢([^｣]+)｣|《([^》]+)》|【([^】]+)】"""
    r"""|«([^»]+)»|`([^`]+)`|(?:''|``)([^'`]+)''"""
    # A single quote beside a letter on its outer side is an apostrophe.
    rf"""|(?<!{_LETTER})['‘’＇](.+?)['’＇](?!{_LETTER}))"""
)
_MARK = regex.compile(
    rf"[{_OPENERS}{_CLOSERS}]|[{_DOUBLE}]+|(?<!{_LETTER})[{_SINGLE}]+(?!s\b)|[{_SINGLE}]+(?!(?:s|t|re|d|ll|ve|m)\b)"
)
_APOSTROPHE = regex.compile(rf"(?<=s)[{_SINGLE}](?!{_LETTER})|(?<={_LETTER})[{_SINGLE}]{_LETTER}")
_TWO_STRINGS = regex.compile(rf"{_LETTER}[{_SINGLE}{_DOUBLE}],? (?:\w+ )?[{_SINGLE}{_DOUBLE}]{_LETTER}")


@dataclass(frozen=True, slots=True)
class Quote:
    """With no `string`, a mark that has no partner."""

    start: int
    end: int
    string: str = ""
    opens: bool = True


def _opens(text: str, mark: regex.Match[str], is_inside: bool) -> bool:
    if mark[0] in _OPENERS + _CLOSERS:
        return mark[0] in _OPENERS
    before, after = text[: mark.start()][-1:], text[mark.end() :][:1]
    is_free_before, is_free_after = before in " ([", after in " )]"
    if is_free_before != is_free_after:
        return is_free_before
    return not is_inside and mark[0] not in "”’"


def _mended(text: str) -> list[Quote]:
    """Any mark closes any other."""
    found: list[Quote] = []
    for mark in _MARK.finditer(text):
        last = found[-1] if found and found[-1].opens and not found[-1].string else None
        opens = _opens(text, mark, last is not None)
        if last and not opens and normal_form(string := text[last.end : mark.start()]):
            found[-1] = Quote(last.start, mark.end(), string)
        elif not _APOSTROPHE.match(text, mark.start()):
            found.append(Quote(mark.start(), mark.end(), opens=opens))
    return found


def quotes_in(text: str) -> list[Quote]:
    paired = [Quote(each.start(), each.end(), each[1]) for each in _PAIRED.finditer(text) if normal_form(each[1])]
    has_stray_mark = any(
        not any(each.start <= mark.start() < each.end for each in paired)
        for mark in _MARK.finditer(text)
        if not _APOSTROPHE.match(text, mark.start())
    )
    is_overrun = any(
        _TWO_STRINGS.search(each.string) or (text[each.start] in _SINGLE and f" {text[each.start]}" in each.string)
        for each in paired
    )
    return _mended(text) if has_stray_mark or is_overrun else paired


def masked(text: str, quotes: list[Quote]) -> str:
    """The text with a noun for the tokenizer in place of whatever is quoted, and no stray mark."""
    for each in quotes:
        size = each.end - each.start
        text = text[: each.start] + (f"「{'字' * (size - 2)}」" if each.string else " " * size) + text[each.end :]
    return text
