"""A regular expression as a detector.

Every repeat in these expressions is bounded, or can start only where a run of its characters starts, so time
grows with the text's length and no faster.
"""

from collections.abc import Callable, Iterator

from fusen.core import Span
from fusen.masking.finding.vocabulary import compiled

GUESS, SHAPED, CHECKED, ANNOUNCED, EVIDENT = 0.3, 0.6, 0.8, 0.9, 1.0
"""How sure a find's kind is. It decides only which kind names characters that were found twice."""

LATIN = r"\p{Latin}\p{Greek}\p{Cyrillic}\p{M}"
"""For a character class: the letters of scripts that put spaces between words."""
START, END = rf"(?<![{LATIN}0-9])", rf"(?![{LATIN}0-9])"
"""Word boundaries that also hold next to Japanese and Chinese, where \\b does not."""


class Pattern:
    """Finds the group `value`, or the whole match where there is no such group.

    A text is searched only if it holds `needs`, which is quicker to look for.
    """

    def __init__(
        self,
        kind: str,
        expression: str,
        score: float = SHAPED,
        *,
        check: Callable[[str], object] | None = None,
        needs: str = "",
        overlapped: bool = False,
    ) -> None:
        self.kinds = frozenset([kind])
        self._kind, self._score, self._check, self._overlapped = kind, score, check, overlapped
        self._expression = compiled(expression)
        self._needs = compiled(needs)
        self._group = "value" if "value" in self._expression.groupindex else 0

    def find(self, text: str) -> Iterator[Span]:
        if not self._needs.search(text):
            return
        for match in self._expression.finditer(text, overlapped=self._overlapped):
            if self._check is None or self._check(match[self._group]):
                yield Span(match.start(self._group), match.end(self._group), self._kind, self._score)
