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
from fusen.masking.finding.uniting import unite
from fusen.text import tokenize

_SENTENCE = regex.compile(r"(?m)[^\n。!?]{1,240}(?:[。!?]|$|(?<=[,、 ]))|[^\n。!?]{1,240}")
_SCRIPT = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
_SPEAKER = regex.compile(r"(?m)(?<=^|\] ?|\d:\d\d )(?:(?P<pet_name>[ぁ-ゖー]{2,5})|[\p{Han}ぁ-ー]{1,6})(?=:)")
_SET_APART = regex.compile(r"(?m)(?<=^|[(\t])\p{Han}{2,4}(?=$|[)\t\r])")
_LIST_ITEM = regex.compile(r"、(?P<name>\p{Han}{2,3})[、和与及]")
_BATCH_CHARACTERS = 8000  # each character's vector takes 3 kB until it is judged


class EastAsian:
    def __init__(self, language: Language) -> None:
        self._language = language
        self._guesser = Guesser(language)
        self._rules = japanese.find if language == "ja" else chinese.find

    def find_all(self, texts: Sequence[str]) -> list[list[Span]]:
        sentences = [[each for each in _SENTENCE.finditer(text) if _SCRIPT.search(each[0])] for text in texts]
        guesses: dict[str, list[Span]] = {}
        for batch in batches(dict.fromkeys(each[0] for text in sentences for each in text), _BATCH_CHARACTERS, len):
            tokens = [tokenize(sentence, self._language) for sentence in batch]
            guesses.update(zip(batch, self._guesser.guess(tokens), strict=True))
        found = []
        for text, parts in zip(texts, sentences, strict=True):
            guessed = [
                Span(part.start() + span.start, part.start() + span.end, span.label, GUESS)
                for part in parts
                for span in guesses[part[0]]
                if _SCRIPT.search(part[0], span.start, span.end)  # Latin names are left to the English model
            ]
            spans = [_as_address(text, span) for span in self._rules(text, [*guessed, *_standing_alone(text)])]
            found.append([*spans, *_listed_with(text, unite(span for span in spans if span.label == "PERSON"))])
        return found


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
