"""The tokenizer of each language, loaded on first use."""

from collections.abc import Callable
from functools import cache
from importlib import import_module

from fusen.core import Language
from fusen.text.tokens import Tokens

_MODULES = {"en": "english", "ja": "japanese", "zh": "chinese"}


@cache
def _tokenizer(language: Language) -> Callable[[str], Tokens]:
    tokenizer: Callable[[str], Tokens] = import_module(f"fusen.text.{_MODULES[language]}").tokenize
    return tokenizer


def tokenize(text: str, language: Language) -> Tokens:
    return _tokenizer(language)(text)
