"""Scoring a model on labelled records."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from fusen.core import Record
from fusen.learn import Features, Model
from fusen.metrics import Evaluation
from fusen.project.pair_records import is_pair, read_as_pair
from fusen.text import fold


def evaluate(
    model: Model, batches: Iterable[tuple[Sequence[Record], Sequence[Features]]], into: Evaluation | None = None
) -> Evaluation:
    """Relations are scored between the true spans, so that a missed span is not counted twice.

    A record of one pair does not list its text's other spans, so the tagger is not scored on it.
    """
    evaluation = into or Evaluation({label.name for label in model.pairing.labels if label.symmetric})
    relations = [label.name for label in model.pairing.labels]
    classes = model.classes.labels if model.classes else ()
    names = {*relations, *classes, *(model.tagger.labels if model.tagger else ())}
    spellings = {fold(name): name for name in names}
    for records, features in batches:
        truths = [read_as_pair(record.annotation, relations, classes) or record.annotation for record in records]
        truths = [
            each.relabelled(lambda _, name: name if name in names else spellings.get(fold(name), name))
            for each in truths
        ]
        found = replace(model, relations=None).annotate(features)
        if model.relations:
            related = replace(model, tagger=None, classes=None).annotate(features, [each.spans for each in truths])
            for truth, each in zip(truths, related, strict=True):
                if truth.relations is not None:
                    evaluation.add(truth, each, "relation")
        for record, truth, each in zip(records, truths, found, strict=True):
            evaluation.add(truth, each, "class" if model.relations and is_pair(record.annotation) else None)
    return evaluation
