"""What a heading, key or label such as "customer_name" or "会員番号" says of the value that goes with it."""

from functools import cache, lru_cache
from typing import NamedTuple

import regex

from fusen.core import LANGUAGES
from fusen.masking.finding.kinds import KINDS
from fusen.masking.finding.patterns import LATIN
from fusen.masking.finding.plain import PlainText
from fusen.masking.finding.vocabulary import any_of, words

ROLE, NUMBERED, THING = "role", "numbered", "thing"
"""Meanings short of a kind: someone who may be named, an id of no known owner, and nothing personal."""

_HUMP = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})")
_NOISE = regex.compile(r'\([^()]{0,20}\)|[\d\s*※?)\]】」"]+$|^[\s*"]+|必須|必填')
_GAPS = regex.compile(r"[\s_.-]+")
_PAIR = regex.compile(r" ?[/・] ?")
_SPACED_OUT = regex.compile(r"(?<=[^\0-\x7f]) | (?=[^\0-\x7f])")


class Label(NamedTuple):
    meaning: str
    cue: str = ""


def _entries(name: str) -> set[str]:
    return {_GAPS.sub(" ", entry).strip() for language in LANGUAGES for entry in words(language, name)}


@cache
def _meanings() -> dict[str, str]:
    lists = {"things": THING, "holdings": "holding", "roles": ROLE, "numbering": NUMBERED} | {k: k for k in KINDS}
    return {entry: meaning for name, meaning in lists.items() for entry in _entries(name)}


@cache
def _last_cue() -> regex.Pattern[str]:
    return regex.compile(rf"(?:(?<![{LATIN}])|(?![{LATIN}])){any_of(_meanings())}$")


def _split(label: str) -> tuple[str, Label]:
    """What stands before the longest cue that ends the label, and that cue."""
    found = _last_cue().search(label)
    # One character, such as 名, ends too many other words to count unless it stands alone.
    if not found or (len(found[0]) == 1 and label[-2:-1].isalpha() and _meanings()[found[0]] in KINDS):
        return label, Label("")
    return label[: found.start()].removesuffix("の").removesuffix("的").strip(), Label(_meanings()[found[0]], found[0])


@lru_cache(maxsize=4096)
def read_label(label: str) -> Label:
    """The last word decides, and the word before it can narrow or cancel it: "phone no.", "file name"."""
    plain = _HUMP.sub(" ", PlainText(label[-80:]).text).lower()
    plain = _SPACED_OUT.sub("", _GAPS.sub(" ", _NOISE.sub("", plain) or plain).strip())
    rest, last = _split(plain)
    if not last.meaning and len(pair := _PAIR.split(plain)) == 2 and _split(pair[0])[1].meaning in KINDS:
        return Label(_split(pair[0])[1].meaning, plain)  # "age/sex"
    if last.meaning not in KINDS and " of " in plain:
        head, _, owner = plain.partition(" of ")
        rest, last = _split(f"{owner} {head}")
    before = _split(rest)[1]
    if last.meaning == NUMBERED:
        if before.meaning in (ROLE, "holding", "PERSON"):
            return Label("ID", f"{before.cue} {last.cue}")
        if before.meaning in KINDS and before.meaning not in ("ORG", "PLACE", "AGE"):
            return Label(before.meaning, f"{before.cue} {last.cue}")
    if before.meaning == THING and last.meaning in (NUMBERED, "PERSON", "AGE"):
        return Label(THING, last.cue)
    if last.cue == "名" or (not last.meaning and plain.endswith("名")):
        owner = _split(plain[:-1])[1].meaning
        return Label(
            "PERSON" if owner == ROLE or plain == "名" else owner if owner in ("ORG", "PLACE") else THING, "名"
        )
    return Label("" if last.meaning == "holding" else last.meaning, last.cue)


def announced_kind(heading: str) -> str | None:
    """The kind that a heading or key announces, if any."""
    meaning = read_label(heading).meaning
    return meaning if meaning in KINDS else "PERSON" if meaning == ROLE else None


def is_label(text: str) -> bool:
    """Whether a text is a label and no more. Short ones in kana or Latin letters can be names too: メイ, Pan."""
    is_plain = len(text) > 4 if text < "ぁ" else len(text) > 2 or text > "㐀"
    if not is_plain or len(text) > 30:
        return False
    label = read_label(text)
    return label.meaning in KINDS and label.cue == text.lower()
