"""Names and addresses in Japanese or Chinese: the model's guesses, and the language's rules on top."""

from collections.abc import Sequence
from dataclasses import replace

import regex

from fusen.core import Language, Span
from fusen.core.batches import batches
from fusen.masking.finding import chinese, japanese
from fusen.masking.finding.guesser import Guesser
from fusen.text import tokenize

_SENTENCE = regex.compile(r"[^\n。!?]{1,240}(?:[。!?]|$|(?<=[,、 ]))|[^\n。!?]{1,240}", regex.MULTILINE)
_SCRIPT = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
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
            guesses.update(
                zip(batch, self._guesser.guess([tokenize(each, self._language) for each in batch]), strict=True)
            )
        found = []
        for text, parts in zip(texts, sentences, strict=True):
            guessed = [
                replace(span, start=part.start() + span.start, end=part.start() + span.end)
                for part in parts
                for span in guesses[part[0]]
                if _SCRIPT.search(part[0], span.start, span.end)
            ]
            found.append([_as_address(text, span) for span in self._rules(text, guessed)] if parts else [])
        return found


def _as_address(text: str, span: Span) -> Span:
    """The model has one class for places, whether or not they have a house number."""
    is_numbered = span.label == "PLACE" and any(map(str.isdigit, text[span.start : span.end]))
    return replace(span, label="ADDRESS") if is_numbered else span
