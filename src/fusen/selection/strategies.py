"""The strategies by name. Each gives positions in a pool, best first. An empty list leaves the order to chance."""

from collections.abc import Collection, Sequence
from typing import Literal, get_args

from fusen.core import InputError
from fusen.learn import Features, Tagger
from fusen.learn.classifier import Classifier
from fusen.learn.instances import Instances
from fusen.selection.coverage import owners_by_coverage, texts_by_coverage
from fusen.selection.uncertainty import owners_by_uncertainty, texts_by_uncertainty

Strategy = Literal["coverage", "least-confidence", "mnlp", "random"]
STRATEGIES: tuple[Strategy, ...] = get_args(Strategy)
DEFAULT_STRATEGY: Strategy = "coverage"


def check_strategy(name: str) -> Strategy:
    for known in STRATEGIES:
        if known == "-".join(name.lower().replace("_", " ").split()):
            return known
    raise InputError(f"There is no strategy called {name!r}. Use one of: {', '.join(STRATEGIES)}.")


def choose_texts(
    pool: Sequence[Features],
    tagger: Tagger | None,
    count: int,
    strategy: Strategy = DEFAULT_STRATEGY,
    labels: Collection[str] = (),
) -> list[int]:
    """For spans. Of the project's `labels`, those that the tagger has yet to meet are looked for."""
    if strategy == "coverage":
        unmet = set(labels).difference(tagger.labels if tagger else ())
        return texts_by_coverage(pool, tagger, count, len(unmet) / max(1, len(labels)))
    return texts_by_uncertainty(pool, tagger, strategy == "mnlp", count) if tagger and strategy != "random" else []


def choose_owners(
    instances: Instances,
    owners: Sequence[int],
    pool: Sequence[Features],
    classifier: Classifier | None,
    count: int,
    strategy: Strategy = DEFAULT_STRATEGY,
) -> list[int]:
    """For classes and relations: each of the `instances` belongs to the text at its entry in `owners`, which ascend."""
    if not len(instances) or strategy == "random":
        return []
    if strategy == "coverage":
        return owners_by_coverage(instances, owners, pool, classifier, count)
    return owners_by_uncertainty(instances, owners, classifier, strategy == "mnlp", count) if classifier else []
