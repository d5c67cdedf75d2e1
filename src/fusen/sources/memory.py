"""The dictionary of what has been labelled in a project. It grows with answers and learns from rejections."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from fusen.core import Span, without_overlaps
from fusen.text import TermMatcher, Tokens, fold

SOURCE = "labelled"
_RECENT_TERMS = 500


@dataclass(slots=True)
class _Term:
    accepted: Counter[str] = field(default_factory=Counter)
    rejected: int = 0
    lower_case: int = 0


class Memory:
    def __init__(self) -> None:
        self._terms: defaultdict[str, _Term] = defaultdict(_Term)
        self._lessons: dict[int, list[tuple[str, str | None]]] = {}
        # New terms go to a small matcher of their own, so that an answer never rebuilds the large one.
        self._settled = self._recent = TermMatcher([])
        self._indexed = 0

    def learn(self, key: int, text: str, spans: Sequence[Span], suggested: Iterable[Span]) -> None:
        """Take in a document's spans and what was suggested for it, in place of what `key` taught before."""
        kept = {(span.start, span.end) for span in spans}
        refused = {(span.start, span.end) for span in suggested if span.label} - kept
        lessons: list[tuple[str, str | None]] = [(text[span.start : span.end], span.label) for span in spans]
        lessons += [(text[start:end], None) for start, end in refused]
        self._count(self._lessons.get(key, []), -1)
        self._count(lessons, 1)
        self._lessons[key] = lessons

    def _count(self, lessons: list[tuple[str, str | None]], step: int) -> None:
        for surface, label in lessons:
            term = self._terms[fold(surface)]
            if label:
                term.accepted[label] += step
                term.lower_case += step * surface.islower()
            else:
                term.rejected += step

    def distrusts(self, surface: str) -> bool:
        """Whether people have turned these words down more often than they have labelled them."""
        term = self._terms.get(fold(surface))
        return term is not None and term.rejected > term.accepted.total()

    def spans(self, tokens: Tokens) -> list[Span]:
        self._index()
        found = []
        for matcher in (self._settled, self._recent):
            for start, end, folded in matcher.find(tokens):
                term, surface = self._terms[folded], tokens.text[start:end]
                label, count = next(iter(term.accepted.most_common(1)), ("", 0))
                # "US" and "May" say nothing about "us" and "may".
                if count and not self.distrusts(surface) and (term.lower_case or not surface.islower()):
                    score = count / (term.accepted.total() + term.rejected + 0.5)
                    found.append(Span(start, end, label, round(score, 4), (SOURCE,)))
        return without_overlaps(sorted(found, key=lambda span: -span.length))

    def _index(self) -> None:
        if self._indexed == len(self._terms):
            return
        terms, settled = list(self._terms), len(self._settled.terms)
        if len(terms) - settled > _RECENT_TERMS:
            self._settled, settled = TermMatcher(terms), len(terms)
        self._recent, self._indexed = TermMatcher(terms[settled:]), len(terms)
