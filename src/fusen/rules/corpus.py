"""Candidates indexed once, on which any number of rules then run quickly."""

from collections.abc import Collection, Iterable, Mapping
from functools import cache, cached_property

import numpy as np

from fusen.core import Candidate, Document, InputError, Language, Span, without_overlaps
from fusen.rules.conditions import Condition
from fusen.rules.declarative import Rule
from fusen.rules.entities import Entities
from fusen.rules.index import Ranges, TextIndex
from fusen.rules.interpreter import Interpreter
from fusen.rules.places import Places
from fusen.rules.proposals import proposed
from fusen.rules.votes import Mask
from fusen.text import Tokens


class Corpus:
    """`spans` gives each document's spans by its id; without it, they are the arguments of its candidates."""

    def __init__(
        self, candidates: Iterable[Candidate], language: Language, spans: Mapping[str, Collection[Span]] | None = None
    ) -> None:
        self.candidates = list(candidates)
        self.language = language
        self._given_spans = spans
        documents = {(each.document.id, each.document.text): each.document for each in self.candidates}
        self.documents: list[Document] = list(documents.values())
        self._text_numbers = {text: number for number, text in enumerate(dict.fromkeys(text for _, text in documents))}
        self.index = TextIndex(list(self._text_numbers), language)
        numbers = np.array([self._text_numbers[text] for _, text in documents], np.int64)
        self._texts = Ranges(self.index.offsets[numbers], self.index.offsets[numbers + 1] - 1)
        self.places = self._locate({key: number for number, key in enumerate(documents)})
        self._interpreter = Interpreter(self.places, cache(lambda: Entities(self._document_spans, self._texts)))

    def __len__(self) -> int:
        return len(self.candidates)

    def _locate(self, numbers: Mapping[tuple[str, str], int]) -> Places:
        rows = []
        for each in self.candidates:
            document = each.document
            x = each.head or Span(0, len(document.text), "")
            y = each.tail or x
            rows.append((numbers[document.id, document.text], x.start, x.end, y.start, y.end))
        table = np.array(rows, np.int64).reshape(-1, 5).T
        documents, texts = table[0], self._texts[table[0]]
        offsets = table[1:] + texts.starts
        if (outside := ((offsets < texts.starts) | (offsets > texts.ends)).any(axis=0)).any():
            document = self.candidates[int(outside.argmax())].document
            raise InputError(f"A candidate's span lies outside document {document.id}. Offsets count characters.")
        whole = np.array([each.head is None for each in self.candidates], bool)
        return Places(self.index, Ranges(*offsets[:2]), Ranges(*offsets[2:]), whole, documents)

    @cached_property
    def _document_spans(self) -> list[Collection[Span]]:
        if self._given_spans is not None:
            return [self._given_spans.get(document.id, ()) for document in self.documents]
        spans: list[list[Span]] = [[] for _ in self.documents]
        for number, candidate in zip(self.places.documents.tolist(), self.candidates, strict=True):
            spans[number] += filter(None, (candidate.head, candidate.tail))
        return list(spans)

    @cached_property
    def entity_labels(self) -> list[str]:
        return sorted({span.label for spans in self._document_spans for span in spans} - {""})

    def entities_in(self, document: Document) -> Collection[Span]:
        """The spans that this corpus knows in a document, which need not be one of its own."""
        if self._given_spans is not None:
            return self._given_spans.get(document.id, ())
        owners = zip(self.documents, self._document_spans, strict=True)
        return next((spans for own, spans in owners if own.id == document.id and own.text == document.text), ())

    def tokens(self, document: Document) -> Tokens:
        return self.index.tokenised[self._text_numbers[document.text]]

    @cached_property
    def _on_documents(self) -> Interpreter:
        count = len(self.documents)
        return self._interpreter.on(
            Places(self.index, self._texts, self._texts, np.ones(count, bool), np.arange(count))
        )

    @cached_property
    def _pairs(self) -> Mask:
        return np.array([each.tail is not None for each in self.candidates], bool)

    def holds(self, condition: Condition) -> Mask:
        return self._interpreter.holds(condition).copy()

    def matches(self, rule: Rule) -> Mask:
        """The candidates that a rule votes on. Class and span rules look at each candidate's document."""
        if rule.kind == "relation":
            return self._interpreter.holds(rule.condition) & self._pairs
        if rule.kind == "class":
            return self._on_documents.holds(rule.condition)[self.places.documents]
        marked = np.zeros(len(self.documents), bool)
        for places in self._accepted(rule, self._on_documents):
            marked[places.documents] = True
        return marked[self.places.documents]

    def _accepted(self, rule: Rule, documents: Interpreter) -> Iterable[Places]:
        if rule.proposes is None:
            raise InputError(f"The rule {rule.name} labels a {rule.kind}, so it has no spans.")
        for rows, ranges in proposed(documents, rule.proposes, rule.condition):
            places = Places(self.index, ranges, ranges, np.zeros(len(rows), bool), documents.places.documents[rows])
            yield places[np.flatnonzero(documents.on(places).holds(rule.condition))]

    def spans(self, rule: Rule) -> list[list[Span]]:
        """What a span rule marks in each candidate's document. Of two overlapping spans, the longer stays."""
        found: dict[int, list[Span]] = {}
        sources = (rule.name,)
        for places in self._accepted(rule, self._on_documents):
            offsets = self._texts.starts[places.documents]
            local = Ranges(places.x.starts - offsets, places.x.ends - offsets)
            for number, (start, end) in zip(places.documents.tolist(), local.pairs(), strict=True):
                found.setdefault(number, []).append(Span(start, end, rule.label, sources=sources))
        for number, spans in found.items():
            found[number] = without_overlaps(sorted(spans, key=lambda span: (-span.length, span.start)))
        return [found.get(number, []) for number in self.places.documents.tolist()]

    def evidence(self, rule: Rule, row: int) -> list[tuple[int, int]]:
        """The characters of a candidate's text that make a rule fire; for a span rule, its spans and their cues."""
        number = self.places.documents[row]
        if rule.kind == "relation":
            subjects = [self.places[np.array([row])]]
        else:
            subjects = [self._on_documents.places[np.array([number])]]
        found = []
        if rule.kind == "span":
            accepted = self._accepted(rule, self._interpreter.on(subjects[0]))
            subjects = [places[np.array([at])] for places in accepted for at in range(len(places))]
            found = [subject.x for subject in subjects]
        found += [ranges for subject in subjects for ranges in self._interpreter.on(subject).evidence(rule.condition)]
        offset = int(self._texts.starts[number])
        pairs = {(start - offset, end - offset) for ranges in found for start, end in ranges.pairs() if start < end}
        return sorted(pairs)
