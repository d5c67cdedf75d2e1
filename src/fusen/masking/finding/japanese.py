"""Japanese names of people, organisations and places, from Sudachi's dictionary and the words around them."""

from collections.abc import Iterator
from itertools import groupby

import regex

from fusen.core import Span
from fusen.masking.finding.japanese_addresses import addresses
from fusen.masking.finding.labels import read_label
from fusen.masking.finding.patterns import GUESS, SHAPED
from fusen.masking.finding.segments import run_after, run_before
from fusen.masking.finding.uniting import joined, unite
from fusen.masking.finding.vocabulary import listed, words
from fusen.text import Tokens, tokenize

_HONORIFIC = regex.compile(
    rf" ?(?P<word>{listed('ja', 'honorifics')}|(?P<job>{listed('ja', 'job_titles')})|と申し|と言います|といいます)"
)
_EPONYM = regex.compile(rf"{listed('ja', 'eponymous')}(?![院棟人律理])")
_LEGAL_FORM = regex.compile(listed("ja", "legal_forms"))
_ORG_ENDING = regex.compile(listed("ja", "org_endings") + "(?![生卒員]|院生)")
_WITHIN_NAME = regex.compile(r" {0,2}|[・=]")
_KANA = r"[ぁ-ゖァ-ー]"
_READING = regex.compile(
    rf" ?(?:{listed('ja', 'honorifics')} ?)?[(《〈\[/] ?(?:\p{{L}}{{2,4}}: ?)?"
    rf"(?P<value>{_KANA}{{2,16}}(?: {{1,2}}{_KANA}{{2,12}})?|\p{{Lu}}[A-Za-z]{{1,15}},? \p{{Lu}}[A-Za-z]{{1,15}})(?= ?[)》〉\]/、,]|\s|$)"
)
_GIVEN_AFTER_SPACE = regex.compile(
    rf" {{1,2}}(?P<value>(?:(?!{listed('ja', 'honorifics', 'job_titles')})\p{{Han}}){{1,3}}+|[ァ-ー]{{2,6}}+|[ぁ-ゖ]{{2,4}}?)"
    rf"(?=$|[\s(),、。/]|{listed('ja', 'honorifics', 'job_titles')}|です|と申)"
)


def find(text: str, guessed: list[Span]) -> Iterator[Span]:
    """`guessed` is what the model found."""
    tokens = tokenize(text, "ja")
    proper = [*(part for span in guessed for part in _credible(tokens, span)), *_from_dictionary(tokens)]
    proper = [span for span in proper if not _EPONYM.match(text, span.end)]
    people = unite([*(span for span in proper if span.label == "PERSON"), *_addressed(tokens)])
    yield from (span for span in proper if span.label != "PERSON")
    for name in joined(text, unite(_with_given_name(tokens, name) for name in people), _WITHIN_NAME):
        yield name
        if reading := _READING.match(text, name.end):
            yield Span(*reading.span("value"), "PERSON", SHAPED)
    yield from _organisations(tokens)
    yield from addresses(text, [span for span in proper if span.label == "PLACE"])


def _credible(tokens: Tokens, guess: Span) -> Iterator[Span]:
    """A guess at a person, less the honorifics, particles and set phrases that it ran into."""
    if guess.label != "PERSON":
        yield guess
        return
    inside = tokens.covering(guess.start, guess.end)
    is_kana = bool(
        regex.fullmatch(r"[ぁ-ゖ]{4,} ?[ぁ-ゖ]*", tokens.text, pos=guess.start, endpos=guess.end)
    )  # often cut wrongly
    for belongs, run in groupby(inside, lambda at: _may_be_name(tokens.words[at], tokens.tags[at], is_kana)):
        indices = list(run)
        part = tokens.span(indices[0], indices[-1] + 1, "PERSON", guess.score)
        if belongs and (part.length > 1 or tokens.text[part.start] >= "㐀"):
            yield part


def _may_be_name(word: str, tag: str, is_kana: bool) -> bool:
    return not _is_nameless(word) and (is_kana or not tag.startswith(("助", "感動詞", "代名詞", "補助記号")))


def _from_dictionary(tokens: Tokens) -> Iterator[Span]:
    for index, tag in enumerate(tokens.tags):
        if "人名" in tag:
            yield tokens.span(index, index + 1, "PERSON", SHAPED)
        elif "地名" in tag and len(tokens.words[index]) > 1:
            suffix = tokens.words[index + 1 : index + 2] in (
                ["都"],
                ["府"],
                ["県"],
                ["市"],
                ["区"],
                ["町"],
                ["村"],
                ["駅"],
            )
            if tag.endswith("国") and tokens.text.startswith(("人", "籍", "国籍"), tokens.ends[index]):
                yield tokens.span(index, index + 2, "NATIONALITY", SHAPED)
            else:
                yield tokens.span(index, index + 1 + suffix, "PLACE", GUESS)


def _is_nameless(word: str) -> bool:
    bare = word.lstrip("おご御").removesuffix("さま").removesuffix("様")
    return any(
        {word, bare} & words("ja", name) for name in ("nameless", "things", "roles", "job_titles", "honorifics", "ORG")
    )


def _in_name(word: str, tag: str) -> bool:
    return tag.startswith(("名詞", "接尾辞-名詞的")) and "数詞" not in tag and not _is_nameless(word)


def _addressed(tokens: Tokens) -> Iterator[Span]:
    """Whatever is called "さん" is a name, unless it is a word for a role or a trade."""
    for honorific in _HONORIFIC.finditer(tokens.text):
        word = tokens.covering(*honorific.span("word"))
        if tokens.starts[word[0]] != honorific.start("word") or tokens.ends[word[-1]] > honorific.end() + 2:
            continue
        if len(honorific["word"]) == 1 and tokens.ends[word[-1]] != honorific.end():  # 様子, 氏名
            continue
        run = run_before(tokens, honorific.start(), _in_name)
        if not run:
            continue
        proper = [index for index in run[-3:] if "固有名詞" in tokens.tags[index]]
        if proper and (not honorific["job"] or proper[-1] == run[-1]):
            yield tokens.span(proper[0], run.stop, "PERSON", SHAPED)
        elif not honorific["job"] and not regex.search("[者員屋家手主師生長方様]$", tokens.words[run[-1]]):
            if not (honorific["word"] == "様" and regex.match("[のなに]", tokens.text, pos=honorific.end())):  # "-like"
                yield tokens.span(run[-2:][0], run.stop, "PERSON", GUESS)


def _with_given_name(tokens: Tokens, name: Span) -> Span:
    """Given names are coined freely, so the dictionary has far fewer of them than of surnames."""
    inside = tokens.covering(name.start, name.end)
    if len(inside) > 1 or not tokens.tags[inside[0]].endswith(("姓", "地名-一般")):
        return name
    spaced = _GIVEN_AFTER_SPACE.match(tokens.text, name.end)
    if spaced and not _is_nameless(spaced["value"]) and not read_label(spaced["value"]).meaning:
        return Span(name.start, spaced.end(), "PERSON", name.score)
    return name


def _in_organisation(word: str, tag: str) -> bool:
    is_noun = tag.startswith(("名詞", "接尾辞-名詞的", "接頭辞", "形状詞-一般", "記号")) and "副詞可能" not in tag
    return (
        (is_noun or word in "・&")
        and not word.isdigit()
        and word not in ("年", "月", "日", "様", "御中", "入社", "卒業")
    )


def _organisations(tokens: Tokens) -> Iterator[Span]:
    text = tokens.text
    for form in _LEGAL_FORM.finditer(text):
        before = run_before(tokens, form.start(), _in_organisation)
        after = run_after(tokens, form.end() + (not before and text.startswith(" ", form.end())), _in_organisation)
        if before:
            yield Span(tokens.starts[before[0]], form.end(), "ORG", SHAPED)
        elif after:
            yield Span(form.start(), tokens.ends[after[-1]], "ORG", SHAPED)
    for ending in _ORG_ENDING.finditer(text):
        run = run_before(tokens, ending.start(), _in_organisation)
        name = text[tokens.starts[run[0]] : ending.start()] if run else ""
        if name and not _is_nameless(name) and not all(_is_nameless(tokens.words[index]) for index in run):
            yield Span(ending.start() - len(name), ending.end(), "ORG", SHAPED)
