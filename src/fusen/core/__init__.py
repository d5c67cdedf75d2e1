"""The frozen values that every other package exchanges."""

from fusen.core.errors import FusenError, InputError, NotFoundError
from fusen.core.labels import Label, LabelKind
from fusen.core.values import (
    IMPORTED,
    LANGUAGES,
    Annotation,
    Candidate,
    Document,
    Language,
    Link,
    Progress,
    Record,
    Relation,
    Span,
    Vote,
    VoterKind,
    are_apart,
    no_progress,
    without_overlaps,
)

__all__ = [
    "IMPORTED",
    "LANGUAGES",
    "Annotation",
    "Candidate",
    "Document",
    "FusenError",
    "InputError",
    "Label",
    "LabelKind",
    "Language",
    "Link",
    "NotFoundError",
    "Progress",
    "Record",
    "Relation",
    "Span",
    "Vote",
    "VoterKind",
    "are_apart",
    "no_progress",
    "without_overlaps",
]
