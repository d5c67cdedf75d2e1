"""A text cut into tokens that keep their offsets."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

from fusen.core import Span


@dataclass(frozen=True, slots=True)
class Tokens:
    """Parallel lists, one entry per token. White space belongs to no token.

    `tags` are the language's own parts of speech; `fusen.text.speech` maps them to common ones.
    """

    text: str
    starts: list[int]
    ends: list[int]
    words: list[str]
    tags: list[str]

    def __len__(self) -> int:
        return len(self.starts)

    def covering(self, char_start: int, char_end: int) -> range:
        """The tokens that share a character with a range of the text."""
        return range(bisect_right(self.ends, char_start), bisect_left(self.starts, char_end))

    def span(self, token_start: int, token_end: int, label: str, score: float | None = None) -> Span:
        return Span(self.starts[token_start], self.ends[token_end - 1], label, score)

    def split_for(self, spans: Iterable[Span]) -> tuple["Tokens", list[int]]:
        """Cut tokens so that no span ends inside one. Also gives the token each new one came from."""
        cuts: dict[int, set[int]] = {}
        for offset in {edge for span in spans for edge in (span.start, span.end)}.difference(self.starts, self.ends):
            for token in self.covering(offset, offset):
                cuts.setdefault(token, set()).add(offset)
        if not cuts:
            return self, list(range(len(self)))
        starts, ends, parents = [], [], []
        for token, (start, end) in enumerate(zip(self.starts, self.ends, strict=True)):
            inner = sorted(cuts.get(token, ()))
            starts += [start, *inner]
            ends += [*inner, end]
            parents += [token] * (len(inner) + 1)
        words = [self.text[start:end] for start, end in zip(starts, ends, strict=True)]
        return Tokens(self.text, starts, ends, words, [self.tags[parent] for parent in parents]), parents
