"""Japanese tokens: Sudachi's short units (mode A) with their parts of speech."""

import threading
from functools import cache
from typing import Any

import regex
import sudachipy

from fusen.text.tokens import Tokens

# Sudachi takes 49,149 bytes at once, and 65,535 after normalising, where one character can become 33 bytes.
_PIECE = regex.compile(r".{1,1900}(?:\Z|(?<=[。\n]))|.{1,1900}", regex.DOTALL)
_thread = threading.local()


@cache
def _dictionary() -> Any:
    return sudachipy.Dictionary(dict="core")


@cache
def _tag(part_of_speech: int) -> str:
    return "-".join(level for level in _dictionary().pos_of(part_of_speech)[:4] if level != "*")


def tokenize(text: str) -> Tokens:
    if not hasattr(_thread, "tokenizer"):  # a Sudachi tokenizer cannot be shared between threads
        _thread.tokenizer = _dictionary().create(sudachipy.SplitMode.A, fields={"pos"})
    starts, ends, words, tags = [], [], [], []
    for piece in _PIECE.finditer(text):
        offset = piece.start()
        for morpheme in _thread.tokenizer.tokenize(piece[0]):
            start, end = offset + morpheme.begin(), offset + morpheme.end()
            word = text[start:end]
            if word and not word.isspace():
                starts.append(start)
                ends.append(end)
                words.append(word)
                tags.append(_tag(morpheme.part_of_speech_id()))
    return Tokens(text, starts, ends, words, tags)
