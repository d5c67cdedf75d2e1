"""Japanese and Chinese organisations: the nouns next to a legal form or an ending such as 病院 or 公司."""

from collections.abc import Iterator

import regex

from fusen.core import Span
from fusen.masking.finding.patterns import SHAPED
from fusen.masking.finding.segments import run_after, run_before
from fusen.masking.finding.vocabulary import listed, words
from fusen.text import Tokens

_LEGAL_FORM = regex.compile(listed("ja", "legal_forms"))
JAPANESE_ENDING = regex.compile(
    rf"(?:{listed('ja', 'org_endings')}|(?P<vague>{listed('ja', 'vague_org_endings')}))(?![生卒員長]|院生)"
)
_PROPER_START = regex.compile(r"[ぁ-ゖ]{3}")
_PUBLIC_BODY = regex.compile(r"(?r)[国都府県市区町]立[ぁ-ゖ]{0,5}\p{Han}{0,6}")
_CHINESE_ENDING = regex.compile(listed("zh", "org_endings") + "(?![生卡])")
_JAPANESE_NOUNS = ("名詞", "接尾辞-名詞的", "接頭辞", "形状詞-一般", "記号")
_CHINESE_PROPER_NOUNS = ("ns", "nt", "nz", "nr", "nrt", "nrfg", "eng")


def is_nameless(word: str) -> bool:
    """Whether a Japanese word is a general one for a person or a body, such as お客様 or 総合."""
    forms = {word, word.lstrip("おご御").removesuffix("さま").removesuffix("様")}
    lists = ("nameless", "things", "roles", "job_titles", "honorifics", "org_endings", "ORG", "PHONE")
    return any(forms & words("ja", name) for name in lists)


def _in_japanese_name(word: str, tag: str) -> bool:
    if word.isdigit() or word in words("ja", "beside_organisations"):
        return False
    return word in "・&○〇△×" or (tag.startswith(_JAPANESE_NOUNS) and "副詞可能" not in tag)


def japanese_organisations(tokens: Tokens) -> Iterator[Span]:
    text = tokens.text
    for form in _LEGAL_FORM.finditer(text):
        if before := run_before(tokens, form.start(), _in_japanese_name):
            yield Span(tokens.starts[before[0]], form.end(), "ORG", SHAPED)
        # After "X株式会社" comes a department or a person. Other legal forms always lead their name.
        after = run_after(tokens, form.end() + text.startswith(" ", form.end()), _in_japanese_name)
        if after and not (before and form[0].endswith(("会社", ")"))):
            yield Span(form.start(), tokens.ends[after[-1]], "ORG", SHAPED)
    for ending in JAPANESE_ENDING.finditer(text):
        run = run_before(tokens, ending.start(), _in_japanese_name)
        name = text[tokens.starts[run[0]] : ending.start()] if run else ""
        if ending["vague"]:
            is_named = any("固有名詞" in tokens.tags[index] for index in run) or _PROPER_START.match(name)
        else:
            is_named = not is_nameless(name) and not all(is_nameless(tokens.words[index]) for index in run)
        if public := _PUBLIC_BODY.match(text, max(0, ending.start() - 12), ending.start()):
            yield Span(public.start(), ending.end(), "ORG", SHAPED)
        if is_named:
            yield Span(ending.start() - len(name), ending.end(), "ORG", SHAPED)


def _in_chinese_name(word: str, tag: str) -> bool:
    if word in words("zh", "beside_organisations") or (tag == "v" and len(word) == 1):
        return False
    return word in "()" or word.startswith("第") or (word.isalpha() and (tag[0] in "nvjablfstx" or tag == "eng"))


def chinese_organisations(tokens: Tokens) -> Iterator[Span]:
    """A registered company's name is the whole run of nouns. Any other needs a proper noun to start it."""
    for ending in _CHINESE_ENDING.finditer(tokens.text):
        run = run_before(tokens, ending.start() + 1, _in_chinese_name)
        is_registered = tokens.text.endswith(("有限", "责任", "責任"), 0, ending.start())
        starts = [tokens.starts[index] for index in run if is_registered or tokens.tags[index] in _CHINESE_PROPER_NOUNS]
        if (
            starts
            and starts[0] < ending.start()
            and tokens.text[starts[0] : ending.start()] not in words("zh", "nameless")
        ):
            yield Span(starts[0], ending.end(), "ORG", SHAPED)
