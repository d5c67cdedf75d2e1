"""E-mail addresses, URLs, account handles and network addresses."""

from ipaddress import ip_address

from fusen.masking.finding.patterns import CHECKED, END, EVIDENT, GUESS, LATIN, START, Pattern

_LOCAL = rf"[{LATIN}0-9_][{LATIN}0-9._%+'&=#$*!~-]{{0,127}}"
_LABEL = rf"[{LATIN}0-9][{LATIN}0-9_-]{{0,62}}+"
_SPELLED_AT = r" ?(?:[\[(<{](?i:at|@|アット(?:マーク)?)[\])>}]|アットマーク|[★☆◎●]) ?"
_SPELLED_DOT = r"(?:\.| ?(?:[\[(<{](?i:dot|\.)[\])>}]|ドット) ?| (?i:dot) )"
# Endings that are seldom a word or a file's extension, so that "report.py" and "done.it works" stay.
_ENDING = (
    "(?:com|net|org|edu|gov|info|biz|io|dev|app|xyz|jp|cn|uk|de|fr|au|ca|nz|tw|hk|kr|sg|ru|br|nl|eu|ch|se|dk|fi|cz|hu"
    "|COM|NET|ORG|JP)"
)
# Punctuation belongs to a URL only where more of the URL follows.
_PATH = r"(?:[.,;:!?*']{0,3}(?:[#-&+\-/0-9=@_~\p{Latin}]++|\([!-&*-~]{0,80}\))|(?<=[/=])[\p{Han}\p{Katakana}ー]++)*+"
_BYTE = r"(?:25[0-5]|2[0-4]\d|[01]?\d?\d)"


def _is_ipv6(value: str) -> bool:
    try:
        ip_address(value)
    except ValueError:
        return False
    return any(character.isdigit() for character in value)


PATTERNS = [
    Pattern("EMAIL", rf"{START}{_LOCAL}@{_LABEL}(?:\.{_LABEL}){{0,8}}(?<=\p{{L}}\d?)", EVIDENT, needs="@"),
    Pattern("EMAIL", rf"{START}{_LOCAL}(?: @\s?|@\s){_LABEL}(?:\.{_LABEL}){{0,4}}\.{_ENDING}{END}", needs="@"),
    Pattern(
        "EMAIL",
        rf"(?<![{LATIN}0-9])[\p{{Han}}\p{{Katakana}}]{{1,8}}@{_LABEL}(?:\.{_LABEL}){{1,8}}",
        needs=r"[\p{Han}\p{Katakana}]@",
    ),
    Pattern(
        "EMAIL",
        rf"{START}{_LOCAL}(?:{_SPELLED_DOT}{_LABEL}){{0,3}}(?:{_SPELLED_AT}|@| (?i:at) (?=\S{{1,63}} (?i:dot) ))"
        rf"{_LABEL}(?:{_SPELLED_DOT}{_LABEL}){{1,4}}",
        needs=rf"{_SPELLED_AT}|(?i:dot)[ \])]|ドット",
    ),
    Pattern("ID", rf"(?<![{LATIN}0-9_.@/])@[A-Za-z_][A-Za-z0-9_.-]{{1,38}}(?<![.-])", GUESS, needs="@"),
    Pattern(
        "ID",
        r"(?i:\b(?:user ?(?:name|id)?|login|handle|line ?id|skype)|ユーザー名|微信号?|用户名)(?: is|は|是)? ?"
        r"(?P<value>[A-Za-z]{1,30}(?:[\d_]|\.\w)[A-Za-z\d_.]{0,30}(?<!\.))",
        needs=r"[A-Za-z][\d_.]",
    ),
    Pattern("URL", rf"(?:(?i:h?ttps?|s?ftp)://|{START}(?i:www)\.)(?=\w){_PATH}", EVIDENT, needs=r"://|(?i:www)\."),
    Pattern(
        "URL",
        rf"(?<![{LATIN}0-9_-])(?:{_LABEL}\.){{1,5}}{_ENDING}(?:\.[a-z]{{2}})?{END}(?:(?=[/:?]){_PATH})?",
        GUESS,
        needs=rf"\.{_ENDING}",
    ),
    Pattern("IP", rf"(?<![\d.]){_BYTE}(?:\.{_BYTE}){{3}}(?!\.?\d)", CHECKED, needs=r"\d\.\d"),
    Pattern(
        "IP",
        r"(?<![0-9A-Za-z])(?:[0-9A-Fa-f]{0,4}:){2,7}(?:\d{1,3}(?:\.\d{1,3}){3}|[0-9A-Fa-f]{1,4})?(?![0-9A-Za-z])",
        CHECKED,
        check=_is_ipv6,
        needs=":",
    ),
    Pattern("IP", rf"{START}[0-9A-Fa-f]{{2}}(?:[:-][0-9A-Fa-f]{{2}}){{5}}{END}", needs="[:-]"),
]
