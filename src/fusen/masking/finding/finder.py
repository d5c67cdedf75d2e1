"""Running every detector, and settling what they found."""

from collections.abc import Hashable, Iterable, Mapping, Sequence

from fusen.core import InputError, Language, Span
from fusen.masking.finding.detectors import Detectors
from fusen.masking.finding.kinds import checked_kinds
from fusen.masking.finding.plain import PlainText
from fusen.masking.finding.recurrence import Haystack, Values, recurring_values
from fusen.masking.finding.uniting import unite


class Finder:
    """Finds the given kinds, or all, in texts of one language. One finder can serve several threads.

    Terms in `allow` are left alone unless they are part of something longer. Terms in `deny` are always found, as
    OTHER or as the kind that a mapping gives them.
    """

    def __init__(
        self,
        language: Language,
        kinds: Iterable[str] | None = None,
        allow: Iterable[str] = (),
        deny: Iterable[str] | Mapping[str, str] = (),
    ) -> None:
        self.language, self.kinds = language, checked_kinds(kinds)
        self._detectors = Detectors(language, self.kinds)
        self._allowed = _listed(dict.fromkeys(allow, ""))
        self._denied = _listed(deny if isinstance(deny, Mapping) else dict.fromkeys(deny, "OTHER"))

    def find(
        self,
        texts: Sequence[str],
        contexts: Sequence[str | None] | None = None,
        *,
        extra: Sequence[Iterable[Span]] | None = None,
        groups: Sequence[Hashable] | None = None,
    ) -> list[list[Span]]:
        """For each text, sorted spans that do not overlap, labelled with their kind.

        `contexts` are the headings or keys that the texts stood under. `extra` are spans found elsewhere, which
        keep their labels. Texts with the same entry in `groups` are parts of one document, such as a row's cells:
        a value found in one is found in all.
        """
        views = [PlainText(text) for text in texts]
        found = self._detectors.detect([view.text for view in views], contexts or [None] * len(texts))
        for view, spans, added in zip(views, found, extra or (), strict=extra is not None):
            spans += map(view.from_original, added)
        documents: dict[Hashable, list[int]] = {}
        for position, group in enumerate(range(len(texts)) if groups is None else groups):
            documents.setdefault(group, []).append(position)
        for parts in documents.values():
            settled = self._settle([views[at].text for at in parts], [found[at] for at in parts])
            for position, spans in zip(parts, settled, strict=True):
                found[position] = unite(map(views[position].to_original, spans))
        return found

    def _settle(self, texts: Sequence[str], found: Sequence[list[Span]]) -> list[list[Span]]:
        if not any(found) and not self._denied:
            return list(found)
        haystacks = [Haystack(text, self.language) for text in texts]
        found = [self._without_allowed(*each) for each in zip(haystacks, found, strict=True)]
        known = Values(
            {
                value: span.label
                for text, spans in zip(texts, found, strict=True)
                for span in (*unite(each for each in spans if each.label == "PERSON"), *unite(spans))
                for value in recurring_values(text, span, self.language)
            }
        )
        return [
            [
                *spans,
                *self._without_allowed(haystack, list(known.find(haystack))),
                *(self._denied.find(haystack) if self._denied else ()),
            ]
            for haystack, spans in zip(haystacks, found, strict=True)
        ]

    def _without_allowed(self, haystack: Haystack, spans: list[Span]) -> list[Span]:
        if not self._allowed or not spans:
            return spans
        exposed = list(haystack.text)
        for term in self._allowed.find(haystack):
            exposed[term.start : term.end] = " " * term.length
        return [span for span in spans if any(map(str.isalnum, exposed[span.start : span.end]))]


def _listed(terms: Mapping[str, str]) -> Values | None:
    if any(term.strip() and not any(map(str.isalnum, term)) for term in terms):
        raise InputError("Each allowed or denied term needs a letter or a digit: punctuation is ignored in matching.")
    return Values({PlainText(term).text: kind for term, kind in terms.items()}, literal=True) if terms else None
