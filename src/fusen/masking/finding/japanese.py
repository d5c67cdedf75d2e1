"""Japanese names of people and places, from the model's guesses, Sudachi's dictionary and the words around them."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

import regex

from fusen.core import Span
from fusen.masking.finding.japanese_addresses import addresses
from fusen.masking.finding.labels import read_label
from fusen.masking.finding.names import could_be_name
from fusen.masking.finding.organisations import JAPANESE_ENDING, is_nameless, japanese_organisations
from fusen.masking.finding.patterns import GUESS, SHAPED
from fusen.masking.finding.segments import run_before
from fusen.masking.finding.uniting import joined, unite
from fusen.masking.finding.vocabulary import listed
from fusen.text import Tokens, tokenize

_TITLE = listed("ja", "honorifics", "job_titles")
_HONORIFIC = regex.compile(
    rf" ?(?P<word>{listed('ja', 'honorifics')}|(?P<job>{listed('ja', 'job_titles')})|と申し|と言います|といいます)"
)
_TRADE = regex.compile("[者員屋家手主師生長方様]$")
_LIKE = regex.compile("様[のなに]")  # すりガラス様の: "like ground glass"
_EPONYM = regex.compile(rf"{listed('ja', 'eponymous')}(?![院棟人律理])")
_PLACE_ENDINGS = frozenset("都府県市区町村駅")
_NEVER_IN_A_NAME = ("助", "感動詞", "代名詞", "補助記号", "副詞", "名詞-普通名詞-副詞可能")
_ALL_HIRAGANA = regex.compile(r"[ぁ-ゖ]{3,} ?[ぁ-ゖ]+")
_WITHIN_NAME = regex.compile(r" {0,2}|[・=]")

_LIKE_A_NAME = regex.compile(
    r"[ァ-ー]{2,12}[・= ][ァ-ー]"  # katakana in two parts
    r"|(?<!\p{Han})\p{Han}{1,3}(?:です|って|くん|ちゃん)"
    r"|(?<!\p{Han})\p{Han}{1,2}[とはがも](?<=(?:^|[、。とは ])\w{2,3})"  # a short word that is a sentence's subject
)

_KANA = r"[ぁ-ゖァ-ー]"
_READING = regex.compile(
    rf" ?(?:{_TITLE} ?)?[(《〈\[/] ?(?:\p{{L}}{{2,4}}: ?)?"
    rf"(?P<value>{_KANA}{{2,16}}(?:[ ・]{{1,2}}{_KANA}{{2,12}})?|\p{{Lu}}[A-Za-z]{{1,15}},? \p{{Lu}}[A-Za-z]{{1,15}})"
    r"(?= ?[)》〉\]/、,]|\s|$)"
)
_ENDS_NAME = rf"(?=$|[\s(),、。/]|{_TITLE}|です|と申)"
_GIVEN_AFTER_SPACE = regex.compile(
    rf" {{1,2}}(?P<value>(?:\p{{Han}}{{1,3}}?|[ァ-ー]{{2,6}}|[ぁ-ゖ]{{2,4}}?)){_ENDS_NAME}"
)
_SPACED_OUT = regex.compile(rf"(?<!\S)\p{{Han}}(?: (?!{_TITLE})\p{{Han}}(?!\p{{Han}}|:)){{2,5}}")
# One kanji left over beside a name is part of it, unless it is one of these words.
_ODD_KANJI_BEFORE = regex.compile(
    r"(?<=(?<!\p{Han}|\d)(?![故父母妻夫兄姉弟妹娘孫元前現旧新各両同全約第今昨毎他私僕俺])\p{Han})"
)
_ODD_KANJI_AFTER = regex.compile(
    rf"(?!{_TITLE}|[家等他及達宅邸方側派案班組内作著談発着印拝記男女])\p{{Han}}(?:(?!\p{{Han}})|(?={_TITLE}))"
)


def worth_guessing(tokens: Tokens) -> Iterator[int]:
    """The tokens that may be part of a name. Most of a report is ordinary words, which the model need not read."""
    for index, (word, tag) in enumerate(zip(tokens.words, tokens.tags, strict=True)):
        if word.isascii() or not tag.startswith(("名詞", "記号", "感動詞", "副詞")):
            continue
        if "固有名詞" in tag or _is_also_a_name(word) or _LIKE_A_NAME.match(tokens.text, tokens.starts[index]):
            yield index
    for ending in JAPANESE_ENDING.finditer(tokens.text):
        yield from tokens.covering(max(0, ending.start() - 3), ending.start())


@lru_cache(maxsize=50_000)
def _is_also_a_name(word: str) -> bool:
    is_hiragana = "ぁ" <= word < "ァ" and len(word) > 2
    return is_hiragana or (len(word) > 1 and could_be_name(word))


def find(tokens: Tokens, guessed: list[Span]) -> Iterator[Span]:
    text = tokens.text
    proper = [*(part for span in guessed for part in _credible(tokens, span)), *_from_dictionary(tokens)]
    proper = [span for span in proper if not (_EPONYM.match(text, span.end) or _is_label(text, span.start, span.end))]
    yield from (span for span in proper if span.label != "PERSON")
    people = unite([*(span for span in proper if span.label == "PERSON"), *_addressed(tokens), *_spaced_out(text)])
    for name in joined(text, unite(_whole_name(tokens, name) for name in people), _WITHIN_NAME):
        yield name
        if reading := _READING.match(text, name.end):
            yield Span(reading.start("value"), reading.end("value"), "PERSON", SHAPED)
    yield from japanese_organisations(tokens)
    yield from addresses(text, [span for span in proper if span.label == "PLACE"])


def _credible(tokens: Tokens, guess: Span) -> Iterator[Span]:
    """A guess at a person, less the honorifics, particles and labels that it ran into."""
    if guess.label != "PERSON":
        if not is_nameless(tokens.text[guess.start : guess.end]) and guess.length > 1:
            yield guess
        return
    is_cut_blindly = _ALL_HIRAGANA.fullmatch(tokens.text, guess.start, guess.end)

    def may_be_name(index: int) -> bool:
        word = tokens.words[index]
        if is_nameless(word) or _is_label(tokens.text, tokens.starts[index], tokens.ends[index]):
            return False
        return bool(is_cut_blindly) or not tokens.tags[index].startswith(_NEVER_IN_A_NAME)

    for belongs, run in groupby(tokens.covering(guess.start, guess.end), may_be_name):
        indices = list(run)
        part = tokens.span(indices[0], indices[-1] + 1, "PERSON", guess.score)
        if belongs and (part.length > 1 or tokens.text[part.start] >= "㐀"):
            yield part


def _is_label(text: str, start: int, end: int) -> bool:
    return text.startswith(":", end) and bool(read_label(text[start:end]).meaning)


def _from_dictionary(tokens: Tokens) -> Iterator[Span]:
    for index, (word, tag) in enumerate(zip(tokens.words, tokens.tags, strict=True)):
        if "人名" in tag and not word.isascii():
            yield tokens.span(index, index + 1, "PERSON", SHAPED)
        elif tag.endswith("地名-国") and tokens.text.startswith(("人", "籍", "国籍"), tokens.ends[index]):
            yield tokens.span(index, index + 2, "NATIONALITY", SHAPED)
        elif "地名" in tag and len(word) > 1 and not word.isascii():
            has_ending = not _PLACE_ENDINGS.isdisjoint(tokens.words[index + 1 : index + 2])
            yield tokens.span(index, index + 1 + has_ending, "PLACE", GUESS)


def _in_name(word: str, tag: str) -> bool:
    is_noun = tag.startswith(("名詞", "接尾辞-名詞的")) and not tag.startswith(_NEVER_IN_A_NAME)
    return is_noun and not word.isdigit() and not is_nameless(word)


def _addressed(tokens: Tokens) -> Iterator[Span]:
    """Whatever is called "さん" is a name, unless it is a word for a role or a trade."""
    for honorific in _HONORIFIC.finditer(tokens.text):
        start, end = honorific.span("word")
        inside = tokens.covering(start, end)
        is_in_a_word = tokens.starts[inside[0]] < start or (end - start == 1 and tokens.ends[inside[-1]] > end)
        if is_in_a_word or not (run := run_before(tokens, honorific.start(), _in_name)):
            continue
        proper = [index for index in run[-3:] if "固有名詞" in tokens.tags[index]]
        if proper and (not honorific["job"] or proper[-1] == run[-1]):
            yield tokens.span(proper[0], run.stop, "PERSON", SHAPED)
        elif not (honorific["job"] or _TRADE.search(tokens.words[run[-1]]) or _LIKE.match(tokens.text, start)):
            yield tokens.span(run[-2:][0], run.stop, "PERSON", GUESS)


def _spaced_out(text: str) -> Iterator[Span]:
    """Letters and forms space a name's characters out: 山 田 花 子."""
    for found in _SPACED_OUT.finditer(text):
        if "人名" in tokenize(found[0].replace(" ", ""), "ja").tags[0]:
            yield Span(found.start(), found.end(), "PERSON", SHAPED)


def _whole_name(tokens: Tokens, name: Span) -> Span:
    """Names are coined freely, so the dictionary often knows only a part of one."""
    text, inside = tokens.text, tokens.covering(name.start, name.end)
    start, end = name.start, name.end
    if text[start] >= "㐀" and _ODD_KANJI_BEFORE.match(text, start):
        start -= 1
    if text[end - 1] >= "㐀" and _ODD_KANJI_AFTER.match(text, end) and not _starts_longer_word(tokens, end):
        end += 1
    elif len(inside) == 1 and tokens.tags[inside[0]].endswith(("姓", "地名-一般")):
        given = _GIVEN_AFTER_SPACE.match(text, end)
        if given and not is_nameless(given["value"]) and not read_label(given["value"]).meaning:
            end = given.end()
    return Span(start, end, "PERSON", name.score)


def _starts_longer_word(tokens: Tokens, offset: int) -> bool:
    return tokens.ends[tokens.covering(offset, offset + 1)[0]] > offset + 1
