"""What takes the place of a value."""

from base64 import b32encode
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import regex

from fusen.core import Language, Span
from fusen.masking.fields import Field, Stored
from fusen.masking.finding import KINDS
from fusen.masking.keys import digest
from fusen.masking.settings import Method
from fusen.text import fold

if TYPE_CHECKING:
    from fusen.masking.surrogates import Surrogates

# A sheet's name cannot hold square brackets, so there they are round.
PLACEHOLDER = regex.compile(r"[\[(][^\[\]()#]{1,500}#([a-z2-7]{12})[\])]")
_IN_PLACEHOLDERS = regex.compile(r"[\[\]()#]")
_NUMBERS = frozenset(["PHONE", "CARD", "BANK", "NATIONAL_ID", "POSTCODE"])
_LINE = regex.compile(r"\S(?:[^\r\n]*\S)?")
_LONGEST_UNSPACED_NAME = 10


def _identity(value: str, kind: str) -> str:
    """Equal for the spellings of one value."""
    return "".join(filter(str.isalnum, fold(value)) if kind in _NUMBERS else fold(value).split())


def _full_names(names: Iterable[str]) -> dict[str, str]:
    """By the identity of a surname or given name: the full name, where only one of `names` has it."""
    owners: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for name in names:
        parts = name.split()
        if len(parts) == 1 and not name.isascii() and len(name) <= _LONGEST_UNSPACED_NAME:
            parts = [part for cut in range(1, len(name)) for part in (name[:cut], name[cut:])]
        for part in parts if len(parts) > 1 else ():
            owners[_identity(part, "PERSON")].setdefault(_identity(name, "PERSON"), name)
    return {part: next(iter(full.values())) for part, full in owners.items() if len(full) == 1}


def _pieces(field: Field, spans: Sequence[Span]) -> Iterator[Span]:
    if field.stored != "text" or field.role == "title":
        yield Span(0, len(field.text), max(spans, key=lambda span: span.length).label)
    elif field.role == "lines":
        for span in spans:
            yield from (
                Span(line.start(), line.end(), span.label) for line in _LINE.finditer(field.text, span.start, span.end)
            )
    else:
        yield from spans


class Replacer:
    """Replaces in the documents of one file, through which pseudonyms keep their numbers.

    `remember` is given each reversible placeholder's code, value and way of storing.
    """

    def __init__(
        self,
        language: Language,
        method: Method,
        key: bytes,
        remember: Callable[[str, str, Stored], None] | None = None,
    ) -> None:
        self._language, self._method, self._key, self._remember = language, method, key, remember
        self._numbers: defaultdict[str, dict[bytes, int]] = defaultdict(dict)

    def __call__(self, found: Sequence[tuple[Field, Sequence[Span]]]) -> None:
        """Edit the fields of one document at their spans, which are in order and apart."""
        names = (
            field.text[each.start : each.end] for field, spans in found for each in spans if each.label == "PERSON"
        )
        full_names = _full_names(names) if self._method in ("pseudonym", "surrogate") else {}
        for field, spans in found:
            if spans:
                field.replace((span, self._replacement(field, span, full_names)) for span in _pieces(field, spans))

    def _replacement(self, field: Field, span: Span, full_names: dict[str, str]) -> str:
        value, kind, distinct = field.text[span.start : span.end], span.label, field.role in ("key", "id")
        tag = KINDS[kind].tag(self._language) if kind in KINDS else _IN_PLACEHOLDERS.sub("_", kind)
        if self._method == "tag":
            return self._numbered(tag, value) if distinct else f"[{tag}]"
        if self._method == "reversible":
            assert self._remember
            code = b32encode(digest(self._key, "reversible", field.stored, value)).decode()[:12].lower()
            self._remember(code, value, field.stored)
            return f"[{tag}#{code}]"
        whole = full_names.get(_identity(value, kind), value) if kind == "PERSON" and not distinct else value
        identity = _identity(whole, kind)
        if self._method == "hash":
            return f"[{tag}_{digest(self._key, 'hash', identity).hex()[:16]}]"
        # Two people may be given the same made-up name, which would merge their records.
        if self._method == "surrogate" and not distinct:
            return self._surrogates(value, kind, whole, digest(self._key, "surrogate", identity)) or f"[{tag}]"
        return self._numbered(tag, identity)

    def _numbered(self, tag: str, identity: str) -> str:
        numbers = self._numbers[tag]
        return f"[{tag}_{numbers.setdefault(digest(self._key, identity)[:12], len(numbers) + 1)}]"

    @cached_property
    def _surrogates(self) -> "Surrogates":
        from fusen.masking.surrogates import Surrogates  # Faker takes a while to import

        return Surrogates(self._language)
