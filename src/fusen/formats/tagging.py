"""Between spans of a text and tags on its tokens."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

import regex

from fusen.core import InputError, Language, Span, without_overlaps
from fusen.formats.losses import Losses
from fusen.text import Tokens, tokenize

UNTYPED = "ENTITY"
OUTSIDE = "O"
TokenSpan = tuple[int, int, str]
"""The first token, the one after the last, and the label."""

_TAG = regex.compile(r"(?P<place>[BIMESLU])(?:[-_](?P<label>.+))?|(?P<label>.+)-(?P<place>[BIMES])")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\u3001-\u303f\uff01-\uff60]")
_WORD_EDGES = regex.compile(r"\p{Latin}\p{Latin}")
# The letters for a span's first, inner, last and only token.
_SCHEMES = {"bio": "BIIB", "iob1": "IIII", "bioes": "BIES", "bmes": "BMES", "bilou": "BILU"}


@lru_cache(maxsize=4096)
def parse_tag(tag: str) -> tuple[str, str] | None:
    """A tag's place in its span and its label, which may be empty; None if it names no place."""
    if tag in (OUTSIDE, "o", "-", "_", ""):
        return OUTSIDE, ""
    found = _TAG.fullmatch(tag)
    return (found["place"], found["label"] or "") if found else None


def spans_of_tags(tags: Iterable[str]) -> list[TokenSpan]:
    """One reading serves every scheme: a span goes on only while a tag continues it. A bare label is its I- tag."""
    spans: list[TokenSpan] = []
    is_open = False
    for at, tag in enumerate(tags):
        place, label = parse_tag(tag) or ("I", tag)
        if is_open and place in "IMEL" and label in (spans[-1][2], ""):
            spans[-1] = spans[-1][0], at + 1, spans[-1][2]
        elif place != OUTSIDE:
            spans.append((at, at + 1, label))
        is_open = place in "BIM"
    return spans


def tags_of_spans(spans: Iterable[TokenSpan], count: int, scheme: str | None) -> list[str]:
    first, inner, last, only = list(_SCHEMES[scheme or "bio"])
    tags, previous = [OUTSIDE] * count, (-1, "")
    for start, end, label in spans:
        places = only if end - start == 1 else first + inner * (end - start - 2) + last
        if scheme == "iob1" and previous == (start, label):
            places = "B" + places[1:]
        tags[start:end] = [f"{place}-{label}" for place in places]
        previous = end, label
    return tags


def is_unspaced(words: Sequence[str], language: Language) -> bool:
    """Whether tokens are Japanese or Chinese, and so stand with no spaces between them."""
    count = sum(bool(_UNSPACED.match(word)) for word in words)
    return 3 * count > len(words) or (
        language != "en" and (10 * count > len(words) or max(map(len, words), default=0) < 2)
    )


def joined(words: Sequence[str], unspaced: bool) -> tuple[str, list[int]]:
    """A text, and where each token starts. Two Latin words keep a space even in Japanese; single letters do not."""
    pieces, starts, at = [], [], 0
    for before, word in pairwise(["", *words]):
        are_words = len(before + word) > 2 and _WORD_EDGES.match(before[-1:] + word[:1]) if unspaced else before
        pieces.append(f" {word}" if are_words else word)
        at += len(pieces[-1])
        starts.append(at - len(word))
    return "".join(pieces), starts


def starts_in(text: str, words: Iterable[str]) -> list[int] | None:
    """Where each token starts in the text that it was cut from; None if it was not."""
    starts, at = [], 0
    for word in words:
        if (at := text.find(word, at)) < 0:
            return None
        starts.append(at)
        at += len(word)
    return starts


def placed(spans: Iterable[TokenSpan], words: Sequence[str], starts: Sequence[int], untyped: str | None) -> list[Any]:
    """Spans as a record holds them."""
    return [
        {"start": starts[first], "end": starts[end - 1] + len(words[end - 1]), "label": label or untyped or UNTYPED}
        for first, end, label in spans
    ]


def tokens_for(text: str, spans: Sequence[Span], language: Language) -> Tokens:
    """Tokens that hold all of a text but its white space, cut so that no span ends inside one."""
    tokens, _ = tokenize(text, language).split_for(spans)
    if "".join(tokens.words) == "".join(text.split()):
        return tokens
    edges = {0, len(text), *tokens.starts, *tokens.ends, *(at for span in spans for at in (span.start, span.end))}
    words = [word for start, end in pairwise(sorted(edges)) for word in text[start:end].split()]
    starts = starts_in(text, words) or []
    ends = [start + len(word) for start, word in zip(starts, words, strict=True)]
    return Tokens(text, starts, ends, words, [""] * len(words))


def tokens_with_spaces(text: str, spans: Sequence[Span], language: Language) -> Tokens:
    """Tokens as spaCy has them: all white space is a token too, but for one space after another token."""
    words = tokens_for(text, spans, language)
    kept = {*words.starts, *(span.start for span in spans), *(span.end - 1 for span in spans)}
    edges = {0, len(text), *words.starts, *words.ends, *(at for span in spans for at in (span.start, span.end))}
    starts, ends = list[int](), list[int]()
    for start, end in pairwise(sorted(edges)):
        start += text[start] == " " and start not in kept and ends[-1:] == [start]
        if start < end:
            starts.append(start)
            ends.append(end)
    return Tokens(text, starts, ends, [text[a:b] for a, b in zip(starts, ends, strict=True)], [""] * len(starts))


def flattened(spans: Sequence[Span]) -> list[Span]:
    """Of spans that overlap, the longest."""
    return without_overlaps(sorted(spans, key=lambda span: (-span.length, span.start)))


def on_tokens(spans: Sequence[Span], tokens: Tokens, losses: Losses) -> list[TokenSpan]:
    """The spans that tags can hold."""
    flat, found = flattened(spans), []
    losses["overlapping"] += len(spans) - len(flat)
    for span in flat:
        first, end = bisect_left(tokens.starts, span.start), bisect_left(tokens.starts, span.end)
        if first < end:
            found.append((first, end, span.label))
        if first == end or (tokens.starts[first], tokens.ends[end - 1]) != (span.start, span.end):
            losses["trimmed" if first < end else "spans"] += 1
    return found


def named_tags(tags: Sequence[int | str], listed: str | None) -> list[str]:
    """`listed` names the numbers, with commas between. Negative ones mark tokens that training ignores."""
    names = [name.strip() for name in listed.split(",")] if listed else []
    if any(isinstance(tag, int) and tag >= len(names) for tag in tags):
        raise InputError(
            f"the tags are numbers, and {f'only {len(names)} have' if names else 'the file gives them no'} names. "
            "List them in order with --tags, like O,B-PER,I-PER."
        )
    return [tag if isinstance(tag, str) else names[tag] if tag >= 0 else OUTSIDE for tag in tags]
