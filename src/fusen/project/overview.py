"""Where a project stands: its documents, its model, and how the model has improved."""

import time
from dataclasses import dataclass
from typing import Any

from fusen.consensus import settle
from fusen.core import LabelKind, Record
from fusen.core.highlighting import records_html
from fusen.project.workspace import Workspace
from fusen.store import documents, labels, metadata, state, tallies, trainings, votes
from fusen.store import search as searching
from fusen.store.documents import Status

_CURVE_POINTS = 30
_LEAST_WINDOW = 10
_RESTART_NEWS_SECONDS = 90
_GOLD_POINTS = 100
_TIMED_ANSWERS = 500


@dataclass(frozen=True, slots=True)
class Listed:
    """A row of the document list. `key` is what to pass as `after` for the rows that follow."""

    key: int
    record: Record
    status: Status

    def _repr_html_(self) -> str:
        return records_html([self.record])


def status(workspace: Workspace) -> dict[str, Any]:
    with workspace.database.read() as connection:
        latest = trainings.latest(connection)
        restarted = time.time() - state.get(connection, "trainer_restarted", 0) < _RESTART_NEWS_SECONDS
        return {
            "documents": documents.count(connection),
            "answered": documents.count(connection, "answered"),
            "gold": documents.count(connection, "gold"),
            "model": latest and {key: value for key, value in latest.items() if key != "changes"},
            "jobs": state.get(connection, "jobs", []),
            "trainer": state.get(connection, "trainer", {"activity": "stopped"}) | {"restarted": restarted},
        }


def search(
    workspace: Workspace,
    words: str,
    wanted: Status,
    label: tuple[LabelKind, str] | None,
    after: int,
    limit: int,
    meta: metadata.Wanted | None,
) -> list[Listed]:
    with workspace.database.read() as connection:
        found = searching.search(
            connection, words, wanted, label, after, limit, *([metadata.matching(connection, meta)] if meta else [])
        )
        cast = votes.current(connection, [each.key for each in found])
    rows = []
    for each in found:
        skipped = any(vote.skipped for vote in cast[each.key])
        now: Status = "gold" if each.gold else "answered" if each.answers else "skipped" if skipped else "open"
        rows.append(Listed(each.key, Record(each.document, settle(cast[each.key])), now))
    return rows


def progress(workspace: Workspace) -> dict[str, Any]:
    """Counts, and two learning curves: how right the suggestions were, and the model's F1 on gold documents."""
    with workspace.database.read() as connection:
        answers = tallies.scored_answers(connection)
        window = max(_LEAST_WINDOW, answers // _CURVE_POINTS)
        ends = range(window, answers + 1, window)
        # Each point looks back over two windows: one alone holds too few spans to be steady.
        scores = tallies.suggestion_scores(connection, [(max(0, end - 2 * window), end) for end in ends])
        seconds = sorted(tallies.recent_seconds(connection, _TIMED_ANSWERS))
        reports = trainings.spread(connection, _GOLD_POINTS)
        uses = tallies.uses_by_people(connection)
        declared = labels.all_labels(connection)
        estimate = state.get(connection, "estimate")
        skipped = documents.count(connection, "skipped")
    on_gold = {report["answered"]: report["gold_f1"] for report in reports if report["gold_f1"] is not None}
    return status(workspace) | {
        "skipped": skipped,
        "estimate": estimate,
        "median_seconds": seconds[len(seconds) // 2] if seconds else None,
        "labels": [{"name": each.name, "kind": each.kind, "count": uses[each.kind, each.name]} for each in declared],
        "suggestion_curve": [{"documents": end, **each.to_json()} for end, each in zip(ends, scores, strict=True)],
        "gold_curve": [{"documents": count, "f1": f1} for count, f1 in sorted(on_gold.items())],
    }
