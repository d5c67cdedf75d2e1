"""Chinese names of people and places, from the model's guesses, jieba's dictionary and the words around them."""

from collections.abc import Iterator

import regex

from fusen.core import Span
from fusen.masking.finding.chinese_addresses import addresses
from fusen.masking.finding.organisations import chinese_organisations
from fusen.masking.finding.patterns import SHAPED, Pattern
from fusen.masking.finding.vocabulary import listed, words
from fusen.text import Tokens

_SURNAME = listed("zh", "surnames")
_GIVEN = r"(?:(?![的了是在和与及或说给把被让请您你我他她们这那吗呢吧])\p{Han})"
_NAMED = regex.compile(
    rf"(?P<name>{_SURNAME}{_GIVEN}{{0,2}}?)(?:{listed('zh', 'honorifics')}|[,:(] ?[男女][,)性、;])"
    rf"|(?P<name>{_SURNAME})(?P<job>{listed('zh', 'job_titles')})"
    rf"|(?P<name>{_SURNAME}某某?)"
    rf"|(?<=[我他她]叫|名叫|名字是|姓名是|姓名为|名字叫)(?P<name>{_SURNAME}{_GIVEN}{{1,2}})"
    rf"|(?<=[我他她贵]姓)(?P<name>{_SURNAME})"
)
_ALSO_GRAMMAR = "向于应曾和常连解"
_AFTER_NAME = regex.compile(rf"(?r){listed('zh', 'honorifics', 'job_titles')}|[的了是说谁你我他她吗呢]")
_EPONYM = regex.compile(listed("zh", "eponymous"))
_NATIONALITY = Pattern("NATIONALITY", rf"{listed('zh', 'peoples')}族|\p{{Han}}国(?=国?籍)", needs="族|籍")
_NAME_TAGS = ("nr", "ns", "nt", "nz", "x")


def worth_guessing(tokens: Tokens) -> range:
    """Any word may hide a name, as most surnames are ordinary characters too."""
    return range(len(tokens))


def find(tokens: Tokens, guessed: list[Span]) -> Iterator[Span]:
    text = tokens.text
    credible = [span for guess in guessed if (span := _fitted(tokens, guess)) and not _EPONYM.match(text, span.end)]
    yield from credible
    yield from _named(tokens)
    yield from chinese_organisations(tokens)
    yield from _NATIONALITY.find(text)
    yield from addresses(text, [span for span in credible if span.label == "PLACE"])


def _fitted(tokens: Tokens, guess: Span) -> Span | None:
    """The model judges characters one by one. Where a guess ends inside a word, the word is taken or left whole."""
    inside = tokens.covering(guess.start, guess.end)
    first, last, start, end = inside[0], inside[-1], guess.start, guess.end
    if tokens.starts[first] < start and tokens.tags[first].startswith(_NAME_TAGS):
        start = tokens.starts[first]
    if tokens.ends[last] > end:
        starts_like_a_name = tokens.starts[last] == start and tokens.text[start] in words("zh", "surnames")
        if tokens.tags[last].startswith(_NAME_TAGS) or (starts_like_a_name and len(tokens.words[last]) == 2):
            end = tokens.ends[last]
        elif guess.label == "PERSON" and tokens.starts[last] - start >= 3:
            end = tokens.starts[last]
    if guess.label == "PERSON" and (after := _AFTER_NAME.match(tokens.text, start + 1, end)):
        end = after.start()
    name = tokens.text[start:end]
    if len(name) == 1 and (guess.label != "PERSON" or name not in words("zh", "surnames")):
        return None
    is_general = any(name.lstrip("本该我贵") in words("zh", each) for each in ("org_endings", "roles", "nameless"))
    return None if is_general else Span(start, end, guess.label, guess.score)


def _named(tokens: Tokens) -> Iterator[Span]:
    """A surname before a title or after "我叫", unless it is part of an ordinary word, as 高 is in 提高 and 高工资."""
    for found in _NAMED.finditer(tokens.text, overlapped=True):
        start, end = found.span("name")
        inside = tokens.covering(start, end)
        first, tag = inside[0], tokens.tags[inside[0]]
        if tokens.starts[first] < start or tokens.text[start] in _ALSO_GRAMMAR:
            continue
        is_word = len(inside) == 1 and end - start > 1 and not tag.startswith(_NAME_TAGS)
        is_phrase = len(inside) > 1 and tag in ("p", "d", "c", "v")
        job_runs_on = len(found["job"] or "") == 1 and tokens.ends[tokens.covering(end, end + 1)[0]] > end + 1
        if not (is_word or is_phrase or job_runs_on):
            yield Span(start, end, "PERSON", SHAPED)
