"""Documents and what is said about them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

from fusen.core import limits
from fusen.core.errors import InputError
from fusen.core.labels import LabelKind

Language = Literal["en", "ja", "zh"]
LANGUAGES: tuple[Language, ...] = get_args(Language)
VoterKind = Literal["person", "rule", "reviewer", "gold", "consensus"]
IMPORTED = "import"
"""The voter of labels that a file brought with no name. A person's answer takes their place."""

Progress = Callable[[int], object]
"""Called with the number of documents done since the last call."""


def no_progress(count: int) -> None:
    """The `Progress` that shows nothing."""


@dataclass(frozen=True, slots=True, order=True)
class Span:
    """Half-open code-point offsets and a label. Equality ignores the other fields.

    The empty label marks a span whose type is unknown; `sources` names what proposed the span. Where rules
    vote too, `checked` says whether a person has seen it.
    """

    start: int
    end: int
    label: str
    score: float | None = field(default=None, compare=False)
    sources: tuple[str, ...] = field(default=(), compare=False)
    meta: Mapping[str, Any] | None = field(default=None, compare=False)
    checked: bool | None = field(default=None, compare=False)

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    @property
    def length(self) -> int:
        return self.end - self.start


def are_apart(spans: Iterable[Span]) -> bool:
    """Whether spans are in text order and none overlaps the next, as most lists of them are."""
    end = 0
    for span in spans:
        if span.start < end:
            return False
        end = span.end
    return True


def without_overlaps(spans: Iterable[Span]) -> list[Span]:
    """Keep each span that overlaps no earlier kept one, and return those in text order."""
    spans = list(spans)
    if are_apart(spans):
        return spans
    taken = bytearray(max(span.end for span in spans))
    kept = []
    for span in spans:
        if taken.find(1, span.start, span.end) < 0:
            taken[span.start : span.end] = b"\1" * span.length
            kept.append(span)
    return sorted(kept, key=lambda span: span.start)


@dataclass(frozen=True, slots=True, order=True)
class Relation:
    """A link between two spans, given by their positions in the annotation's `spans`."""

    head: int
    tail: int
    label: str
    score: float | None = field(default=None, compare=False)
    meta: Mapping[str, Any] | None = field(default=None, compare=False)


Link = tuple[Span, Span, Relation]
"""A relation with its head and tail, which stays valid when the list of spans changes."""


@dataclass(frozen=True, slots=True)
class Annotation:
    """Labels on one document. None means "not judged"; an empty tuple means "nothing here".

    `against` holds the labels that a rule rules out, and `class_score` a model's probability for the classes.
    """

    spans: tuple[Span, ...] | None = None
    relations: tuple[Relation, ...] | None = None
    classes: tuple[str, ...] | None = None
    against: "Annotation | None" = None
    class_score: float | None = field(default=None, compare=False)

    @property
    def judged(self) -> bool:
        return any(part is not None for part in (self.spans, self.relations, self.classes, self.against))

    def links(self) -> list[Link]:
        spans = self.spans or ()
        return [(spans[relation.head], spans[relation.tail], relation) for relation in self.relations or ()]

    @classmethod
    def linking(cls, spans: tuple[Span, ...] | None, links: Iterable[Link] | None) -> "Annotation":
        """Place relations on the spans at their ends. A relation with no span at an end is dropped."""
        if links is None:
            return cls(spans)
        exact = {span: index for index, span in enumerate(spans or ())}
        by_place = {(span.start, span.end): index for span, index in exact.items()}
        relations = []
        for *ends, relation in links:
            head, tail = (exact.get(end, by_place.get((end.start, end.end))) for end in ends)
            if head is not None and tail is not None and head != tail:
                relations.append(replace(relation, head=head, tail=tail))
        return cls(spans, tuple(dict.fromkeys(relations)))

    def over(self, earlier: "Annotation") -> "Annotation":
        """This annotation, completed with what only `earlier` judged."""
        completed = self
        if self.spans is None:
            completed = replace(self, spans=earlier.spans, relations=earlier.relations)
        elif self.relations is None and earlier.relations is not None:
            completed = replace(self, relations=Annotation.linking(self.spans, earlier.links()).relations)
        return replace(completed, classes=earlier.classes) if self.classes is None else completed

    def labels(self) -> list[tuple[LabelKind, str]]:
        """The kind and name of every label used, in order, with repeats."""
        used: list[tuple[LabelKind, str]] = [("span", span.label) for span in self.spans or ()]
        used += [("relation", relation.label) for relation in self.relations or ()]
        used += [("class", name) for name in self.classes or ()]
        return used + self.against.labels() if self.against else used

    def relabelled(self, name: Callable[[LabelKind, str], str]) -> "Annotation":
        return Annotation(
            self.spans and tuple(replace(each, label=name("span", each.label)) for each in self.spans),
            self.relations and tuple(replace(each, label=name("relation", each.label)) for each in self.relations),
            self.classes and tuple(dict.fromkeys(name("class", each) for each in self.classes)),
            self.against and self.against.relabelled(name),
        )

    def check(self, text: str) -> None:
        """Refuse spans that do not lie in `text`, and relations that do not join two spans."""
        spans = self.spans or ()
        for span in spans:
            if not 0 <= span.start < span.end:
                raise InputError(f"span {span.start}-{span.end} needs 0 <= start < end.")
            if span.end > len(text):
                raise InputError(
                    f"span {span.start}-{span.end} ends after the text ({len(text)} characters). "
                    "Offsets count Unicode characters, not bytes."
                )
        for relation in self.relations or ():
            ends = {relation.head, relation.tail}
            if len(ends) < 2 or min(ends) < 0 or max(ends) >= len(spans):
                raise InputError(
                    f"relation {relation.head}-{relation.tail} must join two different spans; "
                    f"head and tail count the record's {len(spans)} spans from 0."
                )
        if self.against:
            self.against.check(text)


@dataclass(frozen=True, slots=True)
class Document:
    """A text, which is never altered."""

    id: str
    text: str
    meta: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if len(self.text) > limits.DOCUMENT_CHARACTERS:
            raise InputError(
                f"the text has {len(self.text):,} characters; the limit is "
                f"{limits.DOCUMENT_CHARACTERS:,}. Split it into several documents."
            )

    def _repr_html_(self) -> str:
        return Record(self)._repr_html_()


@dataclass(frozen=True, slots=True)
class Candidate:
    """What a rule or a classifier decides on: a pair of spans, or with neither the whole document."""

    document: Document
    head: Span | None = None
    tail: Span | None = None


@dataclass(frozen=True, slots=True)
class Record:
    """A document with one annotation, as files and the API carry it.

    `weak` marks the worker as a rule; `gold` marks the annotation as the truth, and `decision` as a reviewer's.
    `place` says where it was read.
    """

    document: Document
    annotation: Annotation = Annotation()
    worker: str | None = None
    weak: bool = False
    gold: bool = False
    decision: bool = False
    place: str = field(default="", compare=False)

    def _repr_html_(self) -> str:
        from fusen.core.highlighting import records_html

        return records_html([self])


@dataclass(frozen=True, slots=True)
class Vote:
    """One voter's annotation of one document, and what was suggested to them at the time.

    `origin` is the file that it was imported from, and `meta` that record's metadata if not the document's.
    """

    voter: str
    annotation: Annotation
    kind: VoterKind = "person"
    time: float = 0.0
    suggested: Annotation | None = None
    seconds: float | None = None
    skipped: bool = False
    origin: str | None = None
    meta: Mapping[str, Any] | None = None
    revision: int = 0
    current: bool = True
