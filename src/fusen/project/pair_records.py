"""Files with one record per candidate pair: two spans, and a `label` that is their relation or "none"."""

from collections.abc import Collection
from dataclasses import replace

from fusen.core import Annotation, Record, Relation

NO_RELATION = "none"


def is_pair(annotation: Annotation) -> bool:
    """Whether the `label` of two spans only repeats what `relations` says."""
    said = tuple(relation.label for relation in annotation.relations or ()) or (NO_RELATION,)
    return len(annotation.spans or ()) == 2 and annotation.relations is not None and annotation.classes == said


def read_as_pair(annotation: Annotation, relations: Collection[str], classes: Collection[str]) -> Annotation | None:
    """The annotation with its `label` taken as a relation; None if it is a class, as the project's `classes` are."""
    if len(annotation.spans or ()) != 2 or annotation.classes is None or len(annotation.classes) != 1:
        return None
    [label] = annotation.classes
    if label in classes:
        return None
    if is_pair(annotation):
        return replace(annotation, classes=None)
    if annotation.relations is None and relations and label in (*relations, NO_RELATION):
        return Annotation(annotation.spans, () if label == NO_RELATION else (Relation(0, 1, label),))
    return None


def written_as_pair(record: Record) -> Record:
    """Give a record of two spans the `label` that such a file has."""
    annotation = record.annotation
    if len(annotation.spans or ()) != 2 or annotation.relations is None or annotation.classes is not None:
        return record
    said = tuple(relation.label for relation in annotation.relations) or (NO_RELATION,)
    return replace(record, annotation=replace(annotation, classes=said))
