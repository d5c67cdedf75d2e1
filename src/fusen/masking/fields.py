"""The pieces of text that masking works on, whatever file they came from."""

import dataclasses
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, TypeVar

from fusen.core import Span

Role = Literal["value", "key", "id", "lines", "title"]
"""A key or an id must stay distinct from the others. Lines keep their breaks. A title is replaced as a whole."""
Stored = Literal["text", "number", "date"]
NO_HEADING = ""


@dataclass(frozen=True, slots=True)
class Edit:
    """A range of a text, its kind, and what takes its place, at `new_start` of the new text."""

    start: int
    end: int
    kind: str
    text: str
    new_start: int

    @property
    def new_end(self) -> int:
        return self.new_start + len(self.text)

    def to_json(self) -> dict[str, str | int]:
        new = {"masked_start": self.new_start, "masked_end": self.new_end}
        return {"start": self.start, "end": self.end, "label": self.kind, **new}


class Field:
    """A text, and once it has been through a `Rewriter`, its `edits` and the text that is `rewritten` with them.

    `path` leads to it through keys, which are fields themselves, and positions. `heading` stands in for the keys as a
    hint to its kind. The spans `given` are masked in any case, and in a field that people have `checked`, the
    detectors add none. Unmasking says in `restored_as` how a field that is one placeholder had been stored.
    """

    __slots__ = ("checked", "edits", "given", "heading", "path", "restored_as", "rewritten", "role", "stored", "text")

    def __init__(
        self,
        text: str,
        path: "Path" = (),
        role: Role = "value",
        stored: Stored = "text",
        heading: str | None = None,
        given: Sequence[Span] = (),
        checked: bool = False,
    ) -> None:
        self.text, self.path, self.role, self.stored = text, path, role, stored
        self.heading, self.given, self.checked = heading, given, checked
        self.edits: Sequence[Edit] = ()
        self.rewritten = text
        self.restored_as: Stored | None = None

    @property
    def keys(self) -> list[str]:
        return [step.text for step in self.path if isinstance(step, Field)]

    def replace(self, replacements: Iterable[tuple[Span, str]]) -> None:
        """The spans must be in order and apart."""
        edits, pieces, done, shift = [], [], 0, 0
        for span, text in replacements:
            edits.append(Edit(span.start, span.end, span.label, text, span.start + shift))
            pieces += [self.text[done : span.start], text]
            done, shift = span.end, shift + len(text) - span.length
        self.edits, self.rewritten = edits, "".join([*pieces, self.text[done:]])

    def moved(self, start: int, end: int) -> tuple[int, int]:
        """Where a range of the text is in the rewritten one. An edge inside an edit moves outwards."""
        if before := bisect_right(self.edits, start, key=lambda edit: edit.start):
            edit = self.edits[before - 1]
            start = edit.new_start if start < edit.end else edit.new_end + start - edit.end
        if before := bisect_left(self.edits, end, key=lambda edit: edit.start):
            edit = self.edits[before - 1]
            end = edit.new_end + max(0, end - edit.end)
        return start, end

    def excerpt(self, start: int, end: int) -> str:
        """What has become of a range of the text."""
        return self.rewritten[slice(*self.moved(start, end))]


Path = tuple[Field | int, ...]


@dataclass(slots=True)
class Part:
    """The fields of one document, such as a record or a row. `place` says where it stands in its file.

    What is found in the fields `beside` it is masked in its own too, but those are not edited.
    """

    fields: list[Field]
    place: Mapping[str, int]
    beside: Sequence[Field] = dataclasses.field(default=(), kw_only=True)


P = TypeVar("P", bound=Part)


class Rewriter(Protocol):
    """Masking or unmasking, as a file's format sees it. `left_out` takes note of what the output cannot keep."""

    left_out: set[str]
    restores: bool

    def __call__(self, parts: Iterable[P]) -> Iterator[P]:
        """Yield the parts in order, with their fields edited. It reads a batch ahead."""

    def would_edit(self, parts: Iterable[Part]) -> Iterator[Field]:
        """The fields in which a value would take the place of another, and not just a tag. Nothing is counted."""
