"""Names and addresses in Japanese or Chinese: the model's guesses, and the language's rules on top."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import regex

from fusen.core import Language, Span
from fusen.core.batches import batches
from fusen.masking.finding import chinese, japanese
from fusen.masking.finding.guesser import Guesser
from fusen.masking.finding.labels import read_label
from fusen.masking.finding.names import could_be_name
from fusen.masking.finding.patterns import GUESS
from fusen.masking.finding.segments import segment
from fusen.masking.finding.uniting import unite
from fusen.text import Tokens, tokenize

_SENTENCE = regex.compile(r"(?m)[^\n。!?]{1,240}(?:[。!?]|$|(?<=[,、 ]))|[^\n。!?]{1,240}")
_SCRIPT = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
_SPEAKER = regex.compile(r"(?m)(?<=^|\] ?|\d:\d\d )(?:(?P<pet_name>[ぁ-ゖー]{2,5})|[\p{Han}ぁ-ー]{1,6})(?=:)")
_SET_APART = regex.compile(r"(?m)(?<=^|[(\t])\p{Han}{2,4}(?=$|[)\t\r])")
_LIST_ITEM = regex.compile(r"、(?P<name>\p{Han}{2,3})[、和与及]")
_CONTEXT = 3
_BATCH_CHARACTERS = 8000  # each character's vector takes 3 kB until it is judged


class EastAsian:
    def __init__(self, language: Language) -> None:
        self._language = language
        self._guesser = Guesser(language)
        self._rules = japanese if language == "ja" else chinese

    def find_all(self, texts: Sequence[str], settled: Sequence[list[Span]]) -> list[list[Span]]:
        """What is `settled` will be masked whatever it is, so the model need not read it."""
        segmented = [segment(text, self._language) for text in texts]
        passages = [list(self._passages(*each)) for each in zip(segmented, settled, strict=True)]
        guesses: dict[str, list[Span]] = {}
        for batch in batches(dict.fromkeys(part for each in passages for _, part in each), _BATCH_CHARACTERS, len):
            guesses.update(
                zip(batch, self._guesser.guess([tokenize(each, self._language) for each in batch]), strict=True)
            )
        found = []
        for text, tokens, parts in zip(texts, segmented, passages, strict=True):
            guessed = [
                Span(offset + span.start, offset + span.end, span.label, GUESS)
                for offset, passage in parts
                for span in guesses[passage]
                if _SCRIPT.search(passage, span.start, span.end)  # Latin names are left to the English model
            ]
            spans = [_as_address(text, span) for span in self._rules.find(tokens, [*guessed, *_standing_alone(text)])]
            found.append([*spans, *_listed_with(text, unite(span for span in spans if span.label == "PERSON"))])
        return found

    def _passages(self, tokens: Tokens, settled: list[Span]) -> Iterator[tuple[int, str]]:
        """The model takes most of the time, so it reads only a few words on each side of a possible name."""
        skipped = {index for span in unite(settled) for index in tokens.covering(span.start, span.end)}
        wanted = set(self._rules.worth_guessing(tokens)) - skipped
        for sentence in _SENTENCE.finditer(tokens.text):
            inside = tokens.covering(sentence.start(), sentence.end())
            stretches = (
                tokens.span(max(inside.start, index - _CONTEXT), min(inside.stop, index + _CONTEXT + 1), "")
                for index in inside
                if index in wanted
            )
            for stretch in unite(stretches):
                if _SCRIPT.search(passage := tokens.text[stretch.start : stretch.end]):
                    yield stretch.start, passage


def _standing_alone(text: str) -> Iterator[Span]:
    """A chat's speaker, or a word in brackets or a cell of its own, gives the model no context to go by."""
    for word in (*_SPEAKER.finditer(text), *_SET_APART.finditer(text)):
        if not read_label(word[0]).meaning and (word.lastgroup == "pet_name" or could_be_name(word[0])):
            yield Span(word.start(), word.end(), "PERSON", GUESS)


def _listed_with(text: str, people: list[Span]) -> Iterator[Span]:
    """What stands between two names in a list is a name."""
    for before, after in pairwise(people):
        if item := _LIST_ITEM.fullmatch(text, before.end, after.start):
            yield Span(item.start("name"), item.end("name"), "PERSON", GUESS)


def _as_address(text: str, span: Span) -> Span:
    """The model has one class for places, whether or not they have a house number."""
    is_numbered = span.label == "PLACE" and any(map(str.isdigit, text[span.start : span.end]))
    return replace(span, label="ADDRESS") if is_numbered else span
