"""Finding many terms at once, on the folded view and between token boundaries."""

from collections.abc import Iterable, Iterator

from ahocorasick_rs import AhoCorasick, Implementation

from fusen.text.folding import FoldedText
from fusen.text.tokens import Tokens


class TermMatcher:
    """Matches terms that are already folded."""

    def __init__(self, terms: Iterable[str]) -> None:
        self.terms = [term for term in terms if term]
        self._automaton = AhoCorasick(self.terms, store_patterns=False, implementation=Implementation.ContiguousNFA)

    def find(self, tokens: Tokens) -> Iterator[tuple[int, int, str]]:
        """Yield the start, end and term of every match, overlapping ones included."""
        folded = FoldedText(tokens.text)
        starts, ends = set(tokens.starts), set(tokens.ends)
        for term, folded_start, folded_end in self._automaton.find_matches_as_indexes(folded.text, True):
            start, end = folded.original(folded_start, folded_end)
            if start in starts and end in ends:
                yield start, end, self.terms[term]
