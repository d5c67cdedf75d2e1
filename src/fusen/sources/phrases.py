"""Phrase rules: a head word from a list, grown into its phrase by parts of speech or by dependencies."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import re2

from fusen.core import Annotation, InputError, Record, Span, without_overlaps
from fusen.sources.dictionary import Dictionary
from fusen.sources.pretrained import load_pipeline, parsed
from fusen.sources.protocol import Source, SourceContext
from fusen.text import Tokens, fold, tokenize
from fusen.text.speech import PARTS_OF_SPEECH, parts_of_speech

_NOUNS = "(NOUN|PROPN)"
PATTERNS = {
    "noun": {
        "en": f"(ADJ|{_NOUNS})* HEAD {_NOUNS}*",
        "ja": f"{_NOUNS}* HEAD {_NOUNS}*",
        "zh": f"{_NOUNS}* HEAD {_NOUNS}*",
    },
    "modified": {
        "en": f"({_NOUNS}+ 's)? (ADJ|{_NOUNS})* HEAD {_NOUNS}* ((of|in) DET? ADJ* {_NOUNS}+)?",
        "ja": f"({_NOUNS}+ の|ADJ な?)? {_NOUNS}* HEAD {_NOUNS}*",
        "zh": f"((ADJ|VERB|{_NOUNS})+ 的)? {_NOUNS}* HEAD {_NOUNS}*",
    },
    "predicate": {
        "en": "AUX* not? ADV* HEAD ADV*",
        "ja": "HEAD (VERB|AUX|て VERB|で VERB)*",
        "zh": "ADV* HEAD (了|着|过)?",
    },
}
DEPENDENCIES = "dependencies"
_REACH = 16
_PIECE = re.compile(r"""\s*(?:([()|*+?])|"([^"]*)"|([^\s()|*+?"]+)|(\S))""")
_WITHIN_PHRASE = {"compound", "nummod", "amod", "nmod", "poss", "flat", "fixed", "aux", "auxpass", "cop", "neg"}
# Tokens are written between these, which no token holds, so that a pattern over tokens is one over characters.
_OPEN, _BETWEEN, _CLOSE = "\x1c", "\x1d", "\x1e"


def _compile(side: str, template: str) -> Any:
    parts = []
    for operator, quoted, bare, stray in _PIECE.findall(side):
        if operator or stray:
            parts.append(operator or "(")  # a stray quote is left to fail below
        elif bare in PARTS_OF_SPEECH:
            parts.append(f"(?:{_OPEN}{bare}{_BETWEEN}[^{_CLOSE}]*{_CLOSE})")
        else:
            parts.append(f"(?:{_OPEN}[A-Z]+{_BETWEEN}{re2.escape(fold(quoted or bare))}{_CLOSE})")
    options = re2.Options()
    options.longest_match, options.log_errors = True, False
    try:
        return re2.compile(template.format("".join(parts)), options)
    except re2.error:
        raise InputError("A phrase pattern's brackets or quotes do not match on one side of HEAD.") from None


def _longest(spans: Iterable[Span]) -> Annotation:
    return Annotation(tuple(without_overlaps(sorted(spans, key=lambda span: (-span.length, span.start)))))


class PatternPhrases:
    def __init__(self, heads: Dictionary, pattern: str) -> None:
        left, *right = re.split(r"\bHEAD\b", pattern)
        if len(right) != 1:
            raise InputError(
                f"Grow phrases by {', '.join(PATTERNS)} or {DEPENDENCIES}, or by a pattern that has HEAD once, "
                "like 'ADJ* NOUN* HEAD'."
            )
        self._heads, self._left, self._right = heads, _compile(left, "(?:{})$"), _compile(right[0], "^(?:{})")

    def _grow(self, tokens: Tokens, written: list[str], head: Span) -> Span:
        at = tokens.covering(head.start, head.end)
        before = self._left.search("".join(written[max(0, at.start - _REACH) : at.start]))
        after = self._right.search("".join(written[at.stop : at.stop + _REACH]))
        if not (before and after):
            return replace(head, end=head.start)
        return tokens.span(at.start - before[0].count(_CLOSE), at.stop + after[0].count(_CLOSE), head.label)

    def annotate(self, records: Sequence[Record]) -> Iterator[Annotation]:
        for record in records:
            tokens = tokenize(record.document.text, self._heads.language)
            heads = self._heads.spans(tokens)
            tagged = zip(parts_of_speech(tokens), tokens.words, strict=True) if heads else ()
            written = [f"{_OPEN}{part}{_BETWEEN}{fold(word)}{_CLOSE}" for part, word in tagged]
            yield _longest(span for head in heads if (span := self._grow(tokens, written, head)).length)


class DependencyPhrases:
    def __init__(self, heads: Dictionary, pipeline: str) -> None:
        self._heads, self._pipeline = heads, load_pipeline(pipeline)
        if "parser" not in self._pipeline.pipe_names:
            raise InputError(f"The pipeline {pipeline} has no parser, so it cannot give dependencies.")

    def annotate(self, records: Sequence[Record]) -> list[Annotation]:
        found: list[list[Span]] = [[] for _ in records]
        heads = [self._heads.spans(tokenize(record.document.text, self._heads.language)) for record in records]
        wanted = [position for position, each in enumerate(heads) if each]
        for index, offset, doc in parsed(self._pipeline, [records[position] for position in wanted]):
            for head in heads[wanted[index]]:
                if offset <= head.start < head.end <= offset + len(doc.text):
                    start, end = _subtree(
                        doc.char_span(head.start - offset, head.end - offset, alignment_mode="expand")
                    )
                    found[wanted[index]].append(Span(offset + start, offset + end, head.label))
        return list(map(_longest, found))


def _subtree(head: Any) -> tuple[int, int]:
    """The head with the compound that it is part of, and the modifiers and auxiliaries that depend on them."""
    root = head.root
    while root.dep_ == "compound":
        root = root.head
    phrase = [root]
    for token in phrase:
        phrase += [child for child in token.children if child.dep_.partition(":")[0] in _WITHIN_PHRASE]
    phrase += head
    return min(token.idx for token in phrase), max(token.idx + len(token) for token in phrase)


def phrases(context: SourceContext) -> Source:
    grow, heads = context.options.get("grow") or "noun", Dictionary(context)
    if grow != DEPENDENCIES:
        return PatternPhrases(heads, PATTERNS[grow][context.language] if grow in PATTERNS else grow)
    usual = {"ja": "ja_ginza", "en": "en_core_web_sm", "zh": "zh_core_web_sm"}[context.language]
    return DependencyPhrases(heads, context.options.get("pipeline") or usual)
