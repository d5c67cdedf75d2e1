"""The shapes of people's names, for where something else has said that a name comes next."""

import regex

from fusen.masking.finding.patterns import END, LATIN
from fusen.masking.finding.vocabulary import compiled, in_english, listed, words
from fusen.text import tokenize

NAME_WORD = rf"[{LATIN}]{{1,30}}(?:['-](?!ll|re|ve)[{LATIN}]{{2,30}}){{0,3}}(?![{LATIN}])"
NOT_A_NAME = rf"(?!{in_english('function', 'roles', 'titles')}{END}(?!-|(?<=\b\w)\.))"
HONORIFIC = rf"(?:{listed('ja', 'honorifics')}|{listed('zh', 'honorifics')})"

_PART = rf"(?:\p{{L}}\.(?= ?\p{{L}})|{NAME_WORD})"
_LATIN_NAME = compiled(
    rf"(?:(?i:{listed('en', 'titles')})\.? )?(?:{NOT_A_NAME}|(?=\p{{Lu}}\p{{Ll}}+ \p{{Lu}})){_PART}"
    rf"(?:(?: |(?<=\.)|(?<=\b\p{{Lu}}\p{{L}}+(?<! \w+ \w+)), (?=\p{{Lu}})){NOT_A_NAME}{_PART}){{0,4}}"
)
_LETTER = rf"(?:(?!{HONORIFIC}|です|と申|といい)[\p{{Han}}\p{{Katakana}}\p{{Hiragana}}ー・·])"
_CJK_NAME = regex.compile(
    rf"\p{{Han}}(?: \p{{Han}}(?!\w)){{2,5}}|{_LETTER}{{1,16}}+(?: {{1,2}}(?![男女]性?(?!\p{{L}})){_LETTER}{{1,10}}+)?"
)
_CHINESE_NAME = regex.compile(rf"{listed('zh', 'surnames')}\p{{Han}}{{1,2}}")


def name_at(text: str, start: int, limit: int) -> int:
    """Where a name that begins at `start` ends."""
    found = _LATIN_NAME.match(text, start, limit) or _CJK_NAME.match(text, start, limit)
    return int(found.end()) if found else start


def could_be_name(value: str) -> bool:
    """Tells "Jo Park" from "Thanks a lot", since either can follow "Customer:"."""
    if _LATIN_NAME.fullmatch(value):
        parts = value.split()
        return len(parts) > 1 and all(part[0].isupper() or part in words("en", "particles") for part in parts)
    if not _CJK_NAME.fullmatch(value) or len(value) > 12:
        return False
    if _CHINESE_NAME.fullmatch(value) and tokenize(value, "zh").tags[0].startswith(("S", "B-nr", "B-x")):
        return True
    tags = tokenize(value + "さん", "ja").tags[:-1]  # before さん, a word that is also a name is read as one
    return bool(tags) and "人名" in tags[0] and not any(tag.startswith(("助", "動")) for tag in tags)
