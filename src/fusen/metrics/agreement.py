"""How far people agree: Cohen's kappa (1960) and Krippendorff's alpha for nominal data, and pairwise F1."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from fusen.core.arrays import Floats
from fusen.metrics.scores import Scores

Items = set[tuple[str, Hashable]]


def cohen_kappa(confusions: Floats) -> float | None:
    """From two people's table of categories. None where chance alone would make them agree."""
    total = confusions.sum()
    chance = confusions.sum(axis=0) @ confusions.sum(axis=1)
    return float((total * confusions.trace() - chance) / (total**2 - chance)) if total**2 > chance else None


def krippendorff_alpha(coincidences: Floats) -> float | None:
    totals = coincidences.sum(axis=0)
    expected = totals.sum() ** 2 - totals @ totals
    observed = totals.sum() - coincidences.trace()
    return float(1 - (totals.sum() - 1) * observed / expected) if expected > 1e-9 else None


def dispute(answers: Sequence[Items]) -> float:
    """0 where all agree. Each item adds up to 1, the more evenly the answers are split on it."""
    shares = (sum(item in answer for answer in answers) / len(answers) for item in set().union(*answers))
    return sum(4 * share * (1 - share) for share in shares)


class Agreement:
    """Counts over documents. F1 compares whole items; kappa and alpha compare units, such as tokens."""

    def __init__(self) -> None:
        self._categories: dict[frozenset[str], int] = {}
        self._scores: defaultdict[tuple[str, str], Scores] = defaultdict(Scores)
        # For each two people and the number who judged the document, how often their categories met.
        self._met: defaultdict[tuple[str, str, int, int, int], int] = defaultdict(int)

    def add(self, items: Mapping[str, Items], units: Mapping[str, Sequence[frozenset[str]]]) -> None:
        """One document: each person's items, and their labels for each unit."""
        coded = {
            name: [self._categories.setdefault(unit, len(self._categories)) for unit in each]
            for name, each in units.items()
        }
        for first, second in combinations(sorted(items), 2):
            self._scores[first, second].add(items[first], items[second])
            for one, other in zip(coded[first], coded[second], strict=True):
                self._met[first, second, len(items), one, other] += 1

    def _figures(
        self, pair: tuple[str, str] | None, label: str | None, met: Mapping[tuple[str, str], list[Any]]
    ) -> dict[str, Any]:
        pairs = [pair] if pair else list(self._scores)
        merged = np.array([label in each for each in self._categories] if label else range(len(self._categories)), int)
        size = 1 + int(merged.max(initial=1))
        coincidences, kappas, weights = np.zeros((size, size)), [], []
        for each in pairs:
            judges, ones, others, counts = np.array(met.get(each, []), int).reshape(-1, 4).T
            confusions = np.zeros((size, size))
            np.add.at(confusions, (merged[ones], merged[others]), counts)
            np.add.at(coincidences, (merged[ones], merged[others]), counts if pair else counts / (judges - 1))
            if (kappa := cohen_kappa(confusions)) is not None:
                kappas.append(kappa)
                weights.append(counts.sum())
        counted = [self._scores[each].labels[label] if label else self._scores[each].total for each in pairs]
        total = sum(counted[1:], counted[0])
        return {
            "f1": total.f1 if total.tp + total.fp + total.fn else None,
            "kappa": float(np.average(kappas, weights=weights)) if kappas else None,
            "alpha": krippendorff_alpha(coincidences + coincidences.T),
        }

    def to_json(self) -> dict[str, Any]:
        """Overall, per label and per pair. Over several pairs, kappa is the mean of theirs, by units shared."""
        met = defaultdict(list)
        for (first, second, *cell), count in self._met.items():
            met[first, second].append([*cell, count])
        labels = sorted({label for scores in self._scores.values() for label in scores.labels})
        return self._figures(None, None, met) | {
            "labels": {label: self._figures(None, label, met) for label in labels},
            "pairs": [
                {"people": pair, "documents": scores.documents, **self._figures(pair, None, met)}
                for pair, scores in sorted(self._scores.items())
            ],
        }

    def __bool__(self) -> bool:
        return bool(self._scores)
