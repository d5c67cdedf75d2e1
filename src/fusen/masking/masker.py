"""Finding personal data in documents, and replacing it."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import regex

from fusen.core import Document, InputError, Language, Span
from fusen.formats.columns import TEXT_HEADINGS
from fusen.formats.tables import heading
from fusen.masking import keys
from fusen.masking.fields import Edit, Field, Part, Stored
from fusen.masking.finding import Finder, announced_kind, unite
from fusen.masking.finding.detectors import NAMED_KINDS
from fusen.masking.replacing import Replacer
from fusen.masking.run import Run
from fusen.masking.settings import KEYED, MaskSettings

Detector = Callable[[Sequence[str]], Sequence[Iterable[Span]]]
"""Something more that finds spans in each of a batch of texts, such as a project's model."""

# Serial numbers look like these, and a record's id is not personal just for being one.
_NOT_IN_IDS = frozenset(["ID", "DATE", "POSTCODE", "AGE", "ORG", "PLACE", "NATIONALITY"])
_MADE_OF_PARTS = frozenset(["PERSON", "ADDRESS", "PHONE", "BIRTH_DATE", "CARD", "BANK", "NATIONAL_ID"])
_IDENTIFIER = regex.compile(r"_?[a-z][A-Za-z0-9_.-]*")
_KANA, _HAN = regex.compile(r"[\p{Hiragana}\p{Katakana}]"), regex.compile(r"\p{Han}")
_finder = lru_cache(maxsize=4)(Finder)


@dataclass(frozen=True, slots=True)
class Masked:
    """A masked text. Its edits give offsets, kinds and replacements, and never a value."""

    text: str
    edits: tuple[Edit, ...]

    def to_json(self) -> dict[str, Any]:
        return {"text": self.text, "spans": [edit.to_json() for edit in self.edits]}


class _Question(NamedTuple):
    """What the detectors are asked about a field. Most keys and many cells ask the same."""

    text: str
    heading: str | None
    is_prose: bool


def _question(field: Field) -> _Question | None:
    if field.checked or not field.text.strip():
        return None
    return _Question(field.text, _heading(field), field.stored == "text" and field.role in ("value", "lines"))


def _heading(field: Field) -> str | None:
    if field.role == "key" or field.heading is not None:
        return field.heading or None
    names = [step.text for step in field.path if isinstance(step, Field) and step.role != "title"]
    return _read_together(*names[-2:]) if len(names) > 1 else next(iter(names), None)


@lru_cache(maxsize=4096)
def _read_together(outer: str, inner: str) -> str:
    """Nested keys narrow each other, as "phone" and "number" do; and "first" says nothing, but under "name" it does."""
    both = f"{outer} {inner}"
    if not announced_kind(both) and announced_kind(outer) in _MADE_OF_PARTS and heading(inner) not in TEXT_HEADINGS:
        return outer
    return both


def _credible(field: Field, spans: list[Span]) -> list[Span]:
    """Masking an id or a key breaks what reads the file, and a model takes "lang" for a name.

    So a key that looks like a program's identifier is a name only if it is someone's full name.
    """
    if field.role == "id":
        return [span for span in spans if span.label not in _NOT_IN_IDS]
    if field.role == "key" and _IDENTIFIER.fullmatch(field.text):
        named = "".join(field.text[span.start : span.end] for span in spans if span.label == "PERSON")
        if field.text.isalpha() or sum(map(str.isalpha, named)) < sum(map(str.isalpha, field.text)):
            return [span for span in spans if span.label not in NAMED_KINDS]
    return spans


def _recurs(field: Field, span: Span) -> bool:
    """Whether a value from elsewhere in the document is that value in an id or a record's own key too."""
    if field.role == "id":
        return span.label not in _NOT_IN_IDS or span.length == len(field.text)
    return field.role != "key" or bool(field.path) or not (field.text.isalpha() and field.text.islower())


class Masker:
    """Masks texts with the given settings. It keeps no state, and can serve several threads.

    `key` is a secret, by default that in FUSEN_KEY. Hashes and reversible masking need one; with one, surrogates are
    the same in every run.
    """

    def __init__(self, settings: MaskSettings, key: str | None = None, more: Detector | None = None) -> None:
        self.settings, self._more = settings, more
        self.secret = keys.required(key) if settings.method in KEYED else None
        if settings.method == "surrogate":
            self.secret = keys.secret_or_default(key)
        self._key = keys.stretched(self.secret) if self.secret else os.urandom(32)
        self._finder = _finder(settings.language, settings.kinds, settings.allow, settings.deny)
        self._spreader = _finder(settings.language, (), settings.allow, settings.deny)

    def _detected(self, fields: Sequence[Field]) -> Iterator[Sequence[Span]]:
        questions = [_question(field) for field in fields]
        distinct = list(filter(None, dict.fromkeys(questions)))
        extra = None
        if self._more:
            prose = list(dict.fromkeys(each.text for each in distinct if each.is_prose))
            added = dict(zip(prose, self._more(prose), strict=True))
            extra = [added[each.text] if each.is_prose else () for each in distinct]
        found = self._finder.find([each.text for each in distinct], [each.heading for each in distinct], extra=extra)
        answers = dict(zip(distinct, found, strict=True))
        for field, question in zip(fields, questions, strict=True):
            spans = answers[question] if question else []
            spans = unite([*spans, *field.given]) if field.given else spans
            yield _credible(field, spans) if spans else spans

    def find(self, documents: Sequence[Sequence[Field]]) -> list[list[tuple[Field, Sequence[Span]]]]:
        """Each document's fields with their spans. A value found in one of its fields is found in all."""
        detected = self._detected([field for fields in documents for field in fields])
        found = [[(field, next(detected)) for field in fields] for fields in documents]
        places = [
            (number, at)
            for number, pairs in enumerate(found)
            if any(spans for _, spans in pairs) and len(pairs) > 1
            for at in range(len(pairs))
        ]
        places += [(number, 0) for number, fields in enumerate(documents) if len(fields) == 1 and fields[0].given]
        spread = self._spreader.find(
            [found[number][at][0].text for number, at in places],
            extra=[found[number][at][1] for number, at in places],
            groups=[number for number, _ in places],
        )
        for (number, at), spans in zip(places, spread, strict=True):
            field, own = found[number][at]
            if spans != own:
                found[number][at] = field, unite([*own, *(span for span in spans if _recurs(field, span))])
        return found

    def replacer(self, remember: Callable[[str, str, Stored], None] | None = None) -> Replacer:
        """A new one for each file, which numbers its pseudonyms from 1."""
        if self.settings.method == "reversible" and remember is None:
            raise InputError("Reversible masking writes a map beside its output, so it works on files only.")
        return Replacer(self.settings.language, self.settings.method, self._key, remember)

    def mask(self, texts: Iterable[str]) -> list[Masked]:
        """Each text is a document. Pseudonyms are consistent through all of them."""
        parts = [Part([Field(Document("", text).text)], {}) for text in ([texts] if isinstance(texts, str) else texts)]
        return [Masked(field.rewritten, tuple(field.edits)) for part in Run(self)(parts) for field in part.fields]


def _language_of(text: str) -> Language:
    if _KANA.search(text):
        return "ja"
    han = "".join(_HAN.findall(text))
    missing = {codec: len(han) - len(han.encode(codec, "ignore")) // 2 for codec in ("cp932", "gb2312")}
    return "en" if not han else "ja" if missing["cp932"] < missing["gb2312"] else "zh"


def mask(
    text: str,
    lang: str | None = None,
    *,
    method: str = "tag",
    kinds: Iterable[str] | None = None,
    allow: Iterable[str] = (),
    deny: Iterable[str] = (),
    key: str | None = None,
) -> str:
    """The text with its personal data replaced. Without `lang`, its script tells the language."""
    settings = MaskSettings.of(lang or _language_of(text), method, kinds, allow, deny)
    return Masker(settings, key).mask([text])[0].text
