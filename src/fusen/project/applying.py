"""Running sources over the documents that they have not seen, and storing their votes."""

import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from fusen.consensus import settle
from fusen.core import Annotation, FusenError, Progress, Record, Vote
from fusen.core.cores import CORES
from fusen.project.cluster import Cluster, Loaded, Pending
from fusen.project.reading import with_votes
from fusen.project.source_building import built
from fusen.project.workspace import Workspace
from fusen.sources import Finding, Source
from fusen.sources.label_maps import translate
from fusen.sources.protocol import run_source
from fusen.store import documents, labels, sources, votes
from fusen.store.bulk import BATCH
from fusen.store.sources import Registered

_BATCH_SECONDS = 2.0
_WORTH_PROCESSES_SECONDS = 20.0
_CLUSTER_BATCH = 500


@dataclass(slots=True)
class Applied:
    """What one source did in one run. `error` says why it stopped early; the next run resumes there."""

    name: str
    documents: int = 0
    voted: int = 0
    failures: int = 0
    dropped: int = 0
    first_failure: str | None = None
    error: str | None = None


Runnable = Mapping[str, Source]


def load_sources(workspace: Workspace | Path, group: Sequence[Registered]) -> Runnable:
    """By name. Another process is given the project's folder."""
    workspace = Workspace(workspace) if isinstance(workspace, Path) else workspace
    return {source.name: built(workspace, source) for source in group}


def _run_elsewhere(
    loaded: Loaded[Runnable], names: Sequence[str], records: Sequence[Record]
) -> list[list[Finding] | str]:
    return _run([loaded()[name] for name in names], records)


def _run(group: Sequence[Source], records: Sequence[Record]) -> list[list[Finding] | str]:
    """Each source's findings, or why it cannot go on."""
    results: list[list[Finding] | str] = []
    for source in group:
        try:
            results.append(run_source(source, records))
        except FusenError as error:
            results.append(str(error))
    return results


@dataclass
class _Run:
    """Sources that have the same documents left to see, and so share each batch."""

    workspace: Workspace
    group: list[Registered]
    reports: Mapping[str, Applied]
    progress: Progress
    cluster: Cluster | None
    _size: int = 16
    _pending: deque[tuple[list[int], list[Registered], Pending[list[list[Finding] | str]]]] = field(
        default_factory=deque
    )

    def _keys(self) -> tuple[list[int], int]:
        """The documents to see, and the newest vote that they reflect."""
        first = self.group[0]
        with self.workspace.database.read() as connection:
            changed: list[int] = []
            newest = votes.newest_key(connection)
            if first.applied_document and needs_spans(first):
                changed, _ = votes.changed_since(connection, first.applied_vote, (*labels.HUMAN, "gold", "consensus"))
            new = range(first.applied_document + 1, documents.count(connection) + 1)
        return [*(key for key in changed if key <= first.applied_document), *new], newest

    def _records(self, keys: list[int]) -> list[Record]:
        with self.workspace.database.read() as connection:
            if not needs_spans(self.group[0]):
                return [Record(each.document) for each in documents.by_keys(connection, keys)]
            rows = with_votes(connection, documents.KEY.in_(keys), kinds=(*labels.HUMAN, "gold", "consensus"))
            return [Record(stored.document, Annotation(settle(cast).spans)) for stored, cast in rows]

    def _stop(self, source: Registered, error: str) -> None:
        self.group.remove(source)
        self.reports[source.name].error = error
        with self.workspace.database.write() as connection:
            sources.update(connection, source, error=error)

    def run(self) -> None:
        keys, newest = self._keys()
        in_code = any(source.name in self.workspace.sources_in_code for source in self.group)
        submit: Callable[..., Pending[Any]] | None = None
        in_flight = 2 * CORES
        if self.cluster and not in_code:
            submit, in_flight, self._size = self.cluster.submit, self.cluster.busy_with, _CLUSTER_BATCH
        loaded = {}
        for source in self.group.copy() if keys and not submit else ():
            try:
                loaded[source.name] = built(self.workspace, source)
            except FusenError as error:
                self._stop(source, str(error))
        can_spread = (
            CORES > 1 and not in_code and not any(getattr(each, "uses_every_core", False) for each in loaded.values())
        )
        elsewhere = Loaded(partial(load_sources, self.workspace.root, self.group.copy()))
        done = 0
        while done < len(keys) and self.group:
            batch, group = keys[done : done + self._size], self.group.copy()
            records, done = self._records(batch), done + len(batch)
            if submit:
                self._pending.append(
                    (batch, group, submit(_run_elsewhere, elsewhere, [each.name for each in group], records))
                )
                self._collect(leaving=in_flight)
                continue
            started = time.perf_counter()
            results = _run([loaded[source.name] for source in group], records)
            seconds = (time.perf_counter() - started) / len(batch)
            self._store(batch, group, results)
            self._size = max(8, min(BATCH, 4 * self._size, int(_BATCH_SECONDS / seconds)))
            if can_spread and done > 64 and seconds * (len(keys) - done) > _WORTH_PROCESSES_SECONDS:
                from loky import get_reusable_executor

                submit = get_reusable_executor(CORES, env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}).submit
        self._collect(leaving=0)
        with self.workspace.database.write() as connection:
            for source in self.group:
                sources.update(connection, source, applied_vote=newest, error=None)

    def _collect(self, leaving: int) -> None:
        while len(self._pending) > leaving:
            keys, group, future = self._pending.popleft()
            try:
                results = future.result()
            except (FusenError, OSError, RuntimeError) as error:  # a worker that dies raises a kind of RuntimeError
                results = [str(error).splitlines()[0]] * len(group)
            self._store(keys, group, results)

    def _store(self, keys: list[int], group: list[Registered], results: list[list[Finding] | str]) -> None:
        for source, result in zip(group, results, strict=True):
            if isinstance(result, str) and source in self.group:
                self._stop(source, result)
        with self.workspace.database.write() as connection:
            earlier = votes.current(connection, keys, ["rule"], [source.name for source in group])
            for source, result in zip(group, results, strict=True):
                if source not in self.group or isinstance(result, str):
                    continue
                if sources.update(connection, source, applied_document=max(keys[-1], source.applied_document)):
                    _store_findings(
                        connection, source, dict(zip(keys, result, strict=True)), earlier, self.reports[source.name]
                    )
                else:
                    self.group.remove(source)
        self.progress(len(keys))


def _said(annotation: Annotation) -> Annotation:
    """A source's empty list is silence, which is not stored."""
    against = annotation.against and _said(annotation.against)
    parts = annotation.spans or None, annotation.relations or None, annotation.classes or None
    return Annotation(*parts, against if against and against.judged else None)


def said_by(source: Registered, finding: Finding) -> Annotation:
    return _said(translate(finding.annotation, source.options.get("map", {})))


def _store_findings(
    connection: Connection,
    source: Registered,
    findings: dict[int, Finding],
    earlier: Mapping[int, list[Vote]],
    report: Applied,
) -> None:
    spelt, now, new = labels.Spellings(connection), time.time(), []
    for key, finding in findings.items():
        annotation = spelt(said_by(source, finding))
        report.voted += annotation.judged
        if annotation != next(
            (each.annotation for each in earlier.get(key, ()) if each.voter == source.name), Annotation()
        ):
            new.append((key, Vote(source.name, annotation, "rule", now)))
    votes.append(connection, new)
    troubled = [(key, each.error, each.dropped) for key, each in findings.items() if each.error or each.dropped]
    sources.set_failures(connection, source.key, list(findings), troubled)
    report.documents += len(findings)
    report.failures += sum(bool(error) for _, error, _ in troubled)
    report.first_failure = report.first_failure or next((error for _, error, _ in troubled if error), None)
    report.dropped += sum(dropped for _, _, dropped in troubled)


def needs_spans(source: Registered) -> bool:
    return ("span" not in source.votes_on and source.kind == "rules") or list(source.votes_on) == ["relation"]


def apply(
    workspace: Workspace,
    chosen: Callable[[Registered], bool],
    settle_spans: Callable[[], None],
    progress: Progress,
    cluster: Cluster | None = None,
) -> list[Applied]:
    """Sources of spans go first; `settle_spans` then merges their votes for the sources that read spans."""
    with workspace.lock("apply"):
        with workspace.database.read() as connection:
            registered = sources.all_sources(connection)
            weak_voters = {name for name, kind in votes.all_voters(connection) if kind == "rule"}
        wanted = [
            each
            for each in registered
            if chosen(each) and (each.kind != "code" or each.name in workspace.sources_in_code)
        ]
        reports = {source.name: Applied(source.name) for source in wanted}
        groups: dict[tuple[object, ...], list[Registered]] = {}
        for each in sorted(wanted, key=needs_spans):
            seen = each.applied_document, each.applied_document and needs_spans(each) and each.applied_vote
            groups.setdefault((needs_spans(each), *seen, each.kind == "rules" or each.name), []).append(each)
        spans_are_settled = not weak_voters - {each.name for each in registered if "span" not in each.votes_on}
        for group in groups.values():
            if not spans_are_settled and any("relation" in each.votes_on for each in group) and needs_spans(group[0]):
                settle_spans()
                spans_are_settled = True
            _Run(workspace, group, reports, progress, cluster).run()
        return list(reports.values())
