"""Studies of a project's labels that train throwaway models: cross-validation, cross-evaluation, comparison."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal
from zlib import crc32

from fusen.consensus import by_hand
from fusen.core import InputError, Progress, Record, Vote
from fusen.core.batches import batches, sample_within
from fusen.encoder import Encoder
from fusen.learn import Features, Model
from fusen.learn.cross_fitting import assign_folds
from fusen.metrics import Evaluation, HeatMap
from fusen.project.consolidating import derive
from fusen.project.evaluating import evaluate
from fusen.project.lessons import teach
from fusen.project.reading import gold_records
from fusen.project.snapshot import Row, Snapshot
from fusen.project.workspace import Workspace

GOLD = "gold"
_GROUPS, _GROUP_CHARACTERS, _GROUP_FOLDS = 12, 100_000, 3


def _people(cast: list[Vote]) -> list[Vote]:
    return [vote for vote in cast if vote.kind != "rule"]


def _rules(cast: list[Vote]) -> list[Vote]:
    return [vote for vote in cast if vote.kind == "rule"]


class Study:
    def __init__(self, workspace: Workspace, encoder: Encoder | None, progress: Progress) -> None:
        self._workspace, self._encoder, self._progress = workspace, encoder, progress
        self._snapshot = Snapshot.take(workspace)
        self._rows = [row for row in self._snapshot.rows if not row[0].gold]
        self._checked = [row for row in self._rows if by_hand(row[1]).judged]
        self._symmetric = {label.name for label in self._snapshot.labels if label.symmetric}

    def _trained(self, rows: Iterable[Row], with_sources: bool = False) -> Model:
        """A model of just these votes. With sources, the consensus is worked out afresh from them."""
        snapshot = replace(self._snapshot, rows=list(rows), sources=self._snapshot.sources if with_sources else {})
        if with_sources:
            bare = [(stored, [vote for vote in cast if vote.kind != "consensus"]) for stored, cast in snapshot.rows]
            derived, _, _ = derive(
                self._workspace, replace(snapshot, rows=bare), lambda: self._encoder, True, self._progress
            )
            rows = [(stored, [*cast, *filter(None, [derived.get(stored.key)])]) for stored, cast in bare]
            snapshot = replace(snapshot, rows=rows)
        return teach(self._workspace, snapshot, self._encoder, progress=self._progress)[0]

    def _read(self, records: Iterable[Record]) -> Iterator[tuple[list[Record], list[Features]]]:
        for batch in batches(records, 200_000, lambda record: len(record.document.text)):
            yield batch, self._workspace.features([record.document.text for record in batch], self._encoder, True)

    def held_out(self, folds: int) -> Iterator[tuple[Model, list[Record], list[Features]]]:
        """People's labels in batches, each with a model that learnt from the other folds alone."""
        if folds < 2 or len({stored.document.text for stored, _ in self._checked}) < folds:
            raise InputError("Cross-validation needs at least two folds, and a labelled document for each.")
        assigned = list(
            zip(self._checked, assign_folds([stored.document.text for stored, _ in self._checked], folds), strict=True)
        )
        for fold in range(folds):
            model = self._trained((stored, _people(cast)) for (stored, cast), own in assigned if own != fold)
            left_out = (Record(stored.document, by_hand(cast)) for (stored, cast), own in assigned if own == fold)
            for records, features in self._read(left_out):
                yield model, records, features
                self._progress(len(records))

    def cross_validate(self, folds: int) -> Evaluation:
        evaluation = Evaluation(self._symmetric)
        for model, records, features in self.held_out(folds):
            evaluate(model, [(records, features)], evaluation)
        return evaluation

    def _groups(self, by: Literal["voter", "file"]) -> dict[str, list[Row]]:
        groups: defaultdict[str, list[Row]] = defaultdict(list)
        for stored, cast in self._rows:
            for vote in cast:
                weak = vote.kind == "rule"
                if vote.annotation.judged and (vote.kind == "person" or (weak and not vote.annotation.relations)):
                    name = vote.voter if by == "voter" or (weak and not vote.origin) else vote.origin or "the page"
                    groups[name].append((stored, [replace(vote, kind="person")]))
        largest = sorted(groups, key=lambda name: -len(groups[name]))[:_GROUPS]
        return {
            name: sample_within(groups[name], lambda row: len(row[0].document.text), _GROUP_CHARACTERS)
            for name in sorted(largest)
        }

    def cross_evaluate(self, by: Literal["voter", "file"]) -> HeatMap:
        """F1 of a model of each row's labels on each column's. No model is scored on a text that it learnt from."""
        if not (groups := self._groups(by)):
            raise InputError("There are no labels to cross-evaluate. Label or import some, or run `fusen apply`.")
        gold = sample_within(
            list(gold_records(self._workspace)), lambda each: len(each.document.text), _GROUP_CHARACTERS
        )
        tests = [[Record(stored.document, cast[0].annotation) for stored, cast in rows] for rows in groups.values()]
        tests += [gold] if gold else []
        values = []
        for rows in groups.values():
            scores = [Evaluation(self._symmetric) for _ in tests]
            for fold in range(_GROUP_FOLDS):
                model = self._trained(
                    row for row in rows if crc32(row[0].document.text.encode()) % _GROUP_FOLDS != fold
                )
                for records, evaluation in zip(tests, scores, strict=True):
                    unseen = (each for each in records if crc32(each.document.text.encode()) % _GROUP_FOLDS == fold)
                    evaluate(model, self._read(unseen), evaluation)
            values.append([evaluation.f1 if evaluation.kinds else None for evaluation in scores])
        return HeatMap(list(groups), [*groups, GOLD][: len(tests)], values)

    def compare(self, truth: Sequence[Record]) -> list[dict[str, Any]]:
        """Pseudo-labels only, corrections only and both: on as many documents as were corrected, then on all."""
        checked = {stored.key for stored, _ in self._checked}
        pool = [row for row in self._rows if row[0].key not in checked]
        if not (truth and checked and any(_rules(cast) for _, cast in pool)):
            raise InputError(
                "Comparing needs people's answers, applied sources, and gold documents or a file to score on."
            )
        size = min(len(checked), len(pool))

        def some(rows: list[Row], count: int) -> list[Row]:
            return sample_within(rows, lambda _: 1, count) if count else []

        runs = [
            ("pseudo-labels only", [], some(pool, size)),
            ("corrections only", some(self._checked, size), []),
            ("both", some(self._checked, size - size // 2), some(pool, size // 2)),
            ("pseudo-labels only", [], [(stored, _rules(cast)) for stored, cast in self._rows]),
            *([("corrections only", self._checked, [])] if len(checked) > size else []),
            ("both", self._checked, pool),
        ]
        results = []
        for name, corrected, pseudo in runs:
            rows = [*corrected, *pseudo] if pseudo else [(stored, _people(cast)) for stored, cast in corrected]
            total = evaluate(self._trained(rows, bool(pseudo)), self._read(truth)).main.total
            results.append(
                {"training": name, "corrections": len(corrected), "pseudo_labels": len(pseudo), **total.to_json()}
            )
        return results
