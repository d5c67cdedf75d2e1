"""Masking one stream of documents, and reporting on it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from fusen.core import InputError, Progress, Span, no_progress
from fusen.core.batches import batches
from fusen.formats.tables import heading
from fusen.masking.fields import Field, P, Part, Stored

if TYPE_CHECKING:
    from fusen.masking.masker import Masker

_BATCH_CHARACTERS = 150_000
_FIELD_COST = 20


@dataclass(frozen=True, slots=True)
class MaskReport:
    """How many values of each kind were replaced, and what the output could not keep."""

    documents: int
    kinds: dict[str, int]
    left_out: list[str]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def summary(self) -> str:
        kinds = ", ".join(f"{kind} {count:,}" for kind, count in self.kinds.items())
        lines = [f"Masked {sum(self.kinds.values()):,} values" + (f": {kinds}." if kinds else ".")]
        if self.left_out:
            lines.append(f"Left out, as they could hide personal data: {', '.join(self.left_out)}.")
        return "\n".join(lines)


class Scope:
    """The fields to mask: those under a name in `only`, if any, and under none in `skip`.

    A name is a column, a sheet, a key at any depth, or keys joined by dots. What is in no column, such as a title or a
    comment, is masked whatever `only` says.
    """

    def __init__(self, only: Iterable[str] = (), skip: Iterable[str] = ()) -> None:
        self._only, self._skip = set(map(heading, only)), set(map(heading, skip))
        self._met: set[str] = set()

    def __call__(self, fields: list[Field]) -> list[Field]:
        return list(filter(self._holds, fields)) if self._only or self._skip else fields

    def _holds(self, field: Field) -> bool:
        keys = list(map(heading, field.keys))
        names = {*keys, *(".".join(keys[:length]) for length in range(2, len(keys) + 1))}
        self._met |= names & (self._only | self._skip)
        in_a_column = any(isinstance(step, Field) and step.role != "title" for step in field.path)
        return bool(not (self._only and in_a_column) or names & self._only) and not names & self._skip

    def check(self) -> None:
        """A misspelt name would leave its column unmasked."""
        if unknown := sorted((self._only | self._skip) - self._met):
            raise InputError(f"No column, key or sheet called {unknown[0]!r} holds anything. Nothing was written.")


def _path_to_json(field: Field) -> list[str | int]:
    return [step.rewritten if isinstance(step, Field) else step for step in field.path]


class Run:
    """The `Rewriter` that masks. `note` is given the place, offsets and kind of each replacement."""

    restores = False

    def __init__(
        self,
        masker: "Masker",
        scope: Scope | None = None,
        remember: Callable[[str, str, Stored], None] | None = None,
        note: Callable[[Iterable[object]], None] | None = None,
        progress: Progress = no_progress,
    ) -> None:
        self._masker, self._scope, self._note, self._progress = masker, scope or Scope(), note, progress
        self._replace = masker.replacer(remember)
        self._documents, self._kinds = 0, Counter[str]()
        self.left_out: set[str] = set()

    def _found(self, parts: Iterable[P]) -> Iterator[tuple[P, list[tuple[Field, Sequence[Span]]]]]:
        def size(part: Part) -> int:
            return _FIELD_COST + sum(len(field.text) + _FIELD_COST for field in part.fields)

        for batch in batches(parts, _BATCH_CHARACTERS, size):
            found = self._masker.find([[*part.beside, *self._scope(part.fields)] for part in batch])
            yield from ((part, pairs[len(part.beside) :]) for part, pairs in zip(batch, found, strict=True))

    def __call__(self, parts: Iterable[P]) -> Iterator[P]:
        for part, found in self._found(parts):
            self._replace(found)
            for field, _ in found:
                for edit in field.edits:
                    self._kinds[edit.kind] += 1
                if self._note and field.edits:
                    self._note({**part.place, "field": _path_to_json(field), **edit.to_json()} for edit in field.edits)
            if part.place.keys() - {"sheet"}:  # the others are a file's frame, such as the names of its sheets
                self._documents += 1
                self._progress(1)
            yield part

    def would_edit(self, parts: Iterable[Part]) -> Iterator[Field]:
        if self._masker.settings.method != "tag":
            yield from (field for _, found in self._found(parts) for field, spans in found if spans)

    def report(self) -> MaskReport:
        return MaskReport(self._documents, dict(self._kinds.most_common()), sorted(self.left_out))
