"""Running a project's sources over files that are too large, or too passing, to import."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from fusen.core import Annotation, FusenError, InputError, Progress, Record
from fusen.core.batches import batches
from fusen.formats import ReadOptions, WriteOptions
from fusen.project.applying import Runnable, load_sources, needs_spans, said_by
from fusen.project.cluster import Loaded, connected
from fusen.project.inputs import Records
from fusen.project.partitions import Job
from fusen.project.workspace import Workspace
from fusen.sources.protocol import run_source
from fusen.store import labels
from fusen.store.sources import Registered

_BATCH_CHARACTERS = 100_000


def _votes(loaded: Callable[[], Runnable], group: Sequence[Registered], records: Iterable[Record]) -> Iterator[Record]:
    for batch in batches(records, _BATCH_CHARACTERS, lambda record: len(record.document.text) + 10):
        cast: list[list[Record]] = [[] for _ in batch]
        for source in group:
            seen = [
                Record(each.document, Annotation(each.annotation.spans if needs_spans(source) else None))
                for each in batch
            ]
            for record, finding, own in zip(batch, run_source(loaded()[source.name], seen), cast, strict=True):
                if finding.error:  # a file has nowhere to note it, and silence would pass for abstaining
                    raise FusenError(f"{source.name} failed on the document {record.document.id!r}: {finding.error}")
                if (annotation := said_by(source, finding)).judged:
                    own.append(Record(record.document, annotation, source.name, weak=True))
        for record, own in zip(batch, cast, strict=True):
            yield from own or [Record(record.document)]


def write_votes(
    workspace: Workspace,
    group: Sequence[Registered],
    source: Records,
    output: Path,
    reading: ReadOptions,
    scheduler: str | None,
    progress: Progress,
) -> None:
    """A record for each source's vote on a document, as `export --votes` writes them."""
    if not group:
        raise InputError("The project has no sources. Add one with `fusen source add`.")
    with workspace.database.read() as connection:
        writing = WriteOptions(workspace.language, labels.all_labels(connection), tokens=False)
    with connected(scheduler) as cluster:
        loaded = Loaded(partial(load_sources, workspace.root if cluster else workspace, group))
        Job(partial(_votes, loaded, group), reading, writing).write(source, output, cluster, progress)
