"""Labels that a model which never saw them finds hard to believe."""

from typing import Any

import numpy as np

from fusen.core import Annotation
from fusen.formats.records import annotation_to_json
from fusen.learn import Features, Model
from fusen.learn.instances import describe
from fusen.project.studies import Study
from fusen.text.pairs import NONE

FOLDS = 5
_KEPT = 1000
_TINY = 1e-9


def _odds(best: Any, given: Any) -> float:
    return float(np.max(np.log(best + _TINY) - np.log(given + _TINY), initial=0))


def surprise(model: Model, features: Features, given: Annotation) -> float:
    """The largest log-odds by which the model prefers something else to a token's tag, a pair's relation or a class."""
    odds = [0.0]
    if model.tagger and given.spans is not None:
        split = features.split_for(given.spans)
        marginals = model.tagger.expectations(model.tagger.scores(split))[0]
        tags = model.tagger.tags.encode(split.tokens, given.spans)
        odds.append(_odds(marginals.max(axis=1), marginals[np.arange(len(tags)), tags]))
    pairs = model.pairing.pairs(features.tokens.text, given.spans or ())
    if model.relations and given.relations is not None and pairs:
        rows = model.relation_probabilities([(features, pair) for pair in pairs])
        for row, said in zip(rows, model.pairing.said(pairs, given.links()), strict=True):
            odds.append(_odds(row.max(), row[np.isin(model.relations.labels, said or [NONE])].sum()))
    if model.classes and given.classes is not None:
        [row] = model.classes.probabilities(describe([(features, None, None)]))
        chosen = np.isin(model.classes.labels, given.classes or [NONE])
        if model.classes.multiple[0]:
            odds.append(_odds(np.maximum(row, 1 - row), np.where(chosen, row, 1 - row)))
        else:
            odds.append(_odds(row.max(), row[chosen].sum()))
    return max(odds)


def label_errors(study: Study) -> list[dict[str, Any]]:
    """The most suspect documents first, each with what the model would have said."""
    suspects: list[dict[str, Any]] = []
    for model, records, features in study.held_out(FOLDS):
        for record, text, predicted in zip(records, features, model.annotate(features), strict=True):
            if (score := surprise(model, text, record.annotation)) > 0:
                suspects.append({"id": record.document.id, "score": score, "predicted": annotation_to_json(predicted)})
    return sorted(suspects, key=lambda each: -each["score"])[:_KEPT]
