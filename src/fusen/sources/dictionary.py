"""Dictionaries: the longest match, on the folded view, between token boundaries."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from fusen.core import Annotation, Language, Record, Span, without_overlaps
from fusen.sources.protocol import SourceContext, Term
from fusen.text import TermMatcher, Tokens, fold, tokenize

_LEAST_PRECISION = 1 / 3


class Dictionary:
    def __init__(self, context: SourceContext) -> None:
        self.language = context.language
        self._labels: dict[str, str] = {}
        self._only_in: dict[str, str] = {}
        for term in context.terms():
            folded = fold(term.text)
            # A term that is listed under two labels is surely something, but of no known type.
            self._labels[folded] = term.label if self._labels.get(folded, term.label) == term.label else ""
            if term.only_in:
                self._only_in[folded] = term.only_in
        self._matcher = TermMatcher(self._labels)

    def __contains__(self, folded: str) -> bool:
        return folded in self._labels

    def spans(self, tokens: Tokens, id: str = "") -> list[Span]:
        """A term does not count in the only document that it was learnt from, where it could not be wrong."""
        found = [
            Span(start, end, self._labels[term])
            for start, end, term in self._matcher.find(tokens)
            if self._only_in.get(term) != id
        ]
        return without_overlaps(sorted(found, key=lambda span: (-span.length, span.start))) if found[1:] else found

    def annotate(self, records: Sequence[Record]) -> Iterator[Annotation]:
        for record in records:
            yield Annotation(tuple(self.spans(tokenize(record.document.text, self.language), record.document.id)))


def extract_terms(examples: Iterable[Record], language: Language) -> list[Term]:
    """Each labelled string with its commonest label, unless the examples mostly leave it unmarked."""
    labelled = [record for record in examples if record.annotation.spans is not None]
    uses: defaultdict[str, list[tuple[str, str, str]]] = defaultdict(list)
    for record in labelled:
        for span in record.annotation.spans or ():
            if surface := record.document.text[span.start : span.end].strip():
                uses[fold(surface)].append((surface, span.label, record.document.id))
    matcher, unmarked = TermMatcher(uses), Counter[str]()
    for record in labelled:
        for start, end, term in matcher.find(tokenize(record.document.text, language)):
            unmarked[term] += not any(span.start < end and start < span.end for span in record.annotation.spans or ())
    terms = []
    for term, used in uses.items():
        surfaces, labels, ids = zip(*used, strict=True)
        if len(used) >= _LEAST_PRECISION * (len(used) + unmarked[term]):
            terms.append(Term(surfaces[0], Counter(labels).most_common(1)[0][0], None if len(set(ids)) > 1 else ids[0]))
    return terms
