"""Tokens, sentences and the folded view of a text, per language."""

from fusen.text.folding import FoldedText, fold
from fusen.text.languages import tokenize
from fusen.text.matching import TermMatcher
from fusen.text.tokens import Tokens

__all__ = ["FoldedText", "TermMatcher", "Tokens", "fold", "tokenize"]
