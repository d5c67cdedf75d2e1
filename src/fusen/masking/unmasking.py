"""Putting back what reversible masking took out."""

from collections.abc import Iterable, Iterator

from fusen.core import Progress, Span, no_progress
from fusen.masking.fields import Field, P, Part
from fusen.masking.replacing import PLACEHOLDER
from fusen.masking.vault import Entries


class Unmasking:
    """The `Rewriter` that restores. It counts the placeholders `restored`, and the `unknown` ones, which stay."""

    restores = True

    def __init__(self, entries: Entries, progress: Progress = no_progress) -> None:
        self._entries, self._progress = entries, progress
        self.restored = self.unknown = 0
        self.left_out: set[str] = set()

    def __call__(self, parts: Iterable[P]) -> Iterator[P]:
        for part in parts:
            for field in part.fields:
                self._restore(field)
            self._progress(1)
            yield part

    def _restore(self, field: Field) -> None:
        placeholders = list(PLACEHOLDER.finditer(field.text))
        known = [
            (Span(each.start(), each.end(), ""), self._entries[each[1]])
            for each in placeholders
            if each[1] in self._entries
        ]
        self.restored, self.unknown = self.restored + len(known), self.unknown + len(placeholders) - len(known)
        if known:
            field.replace((span, value) for span, (value, _) in known)
            if known[0][0].length == len(field.text):
                field.restored_as = known[0][1][1]

    def would_edit(self, parts: Iterable[Part]) -> Iterator[Field]:
        return iter(())
