"""Working through a file, or through a folder of partitions into a folder of the same names."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TypeVar

from fusen.core import InputError, Progress, Record
from fusen.core.batches import batches, counted
from fusen.core.files import scratch_beside
from fusen.formats import ReadOptions, WriteOptions, read_records, write_records
from fusen.formats.lines import extension
from fusen.project.cluster import Cluster
from fusen.project.inputs import Records, records_of

R = TypeVar("R")
Work = Callable[[Iterable[Record]], Iterable[Record]]

_TASK_CHARACTERS = 200_000


def is_partitioned(source: Path, output: Path) -> bool:
    """A folder goes to a folder, unless the output is named like a file."""
    return source.is_dir() and (output.is_dir() or not extension(output.name))


def _partitions(folder: Path) -> list[Path]:
    """Names that start with . or _ are the marks and checksums that Spark and Dask leave."""
    found = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    if names := [name for name in found if not any(part[0] in "._" for part in name.parts)]:
        return names
    raise InputError(f"{folder} holds no files.")


def each_partition(
    task: Callable[[tuple[Path, Path]], R], source: Path, output: Path, cluster: Cluster | None
) -> Iterator[R]:
    """Give `task` each partition and the file to write. The output folder appears once all are done."""
    source, output = source.resolve(), output.resolve()
    if output.is_relative_to(source):
        raise InputError(f"{output} is in the input folder. Write to another.")
    if output.exists() and any(output.iterdir()):
        raise InputError(f"{output} holds files already. Name a new folder.")
    names = _partitions(source)
    with beside(output) as scratch:
        staged = Path(scratch, "output")
        for name in names:
            (staged / name).parent.mkdir(parents=True, exist_ok=True)
        files = [(source / name, staged / name) for name in names]
        yield from (cluster.map if cluster else map)(task, files)
        for leftover in list(staged.rglob(".*")):  # of a worker that died while it wrote
            leftover.unlink()
        staged.replace(output)


@contextmanager
def beside(output: Path) -> Iterator[Path]:
    """A scratch folder that the workers can reach, as they can the output."""
    with scratch_beside(output) as scratch:
        shutil.copymode(scratch.parent, scratch)
        yield scratch


@dataclass(frozen=True)
class Job:
    """Records in, records out."""

    work: Work
    reading: ReadOptions
    writing: WriteOptions

    def _on_batch(self, records: list[Record]) -> list[Record]:
        return list(self.work(records))

    def _on_partition(self, files: tuple[Path, Path]) -> int:
        counts: list[int] = []
        write_records(
            self.work(counted(read_records(files[0], self.reading), counts.append)), files[1], options=self.writing
        )
        return sum(counts)

    def results(self, source: Records, cluster: Cluster | None, progress: Progress) -> Iterable[Record]:
        records = counted(records_of(source, self.reading), progress)
        if cluster is None:
            return self.work(records)
        tasks = batches(records, _TASK_CHARACTERS, lambda record: len(record.document.text) + 10)
        return chain.from_iterable(cluster.map(self._on_batch, tasks))

    def write(self, source: Records, output: Path, cluster: Cluster | None, progress: Progress) -> None:
        path = Path(source) if isinstance(source, str | os.PathLike) else None
        if path and output.exists() and path.exists() and output.samefile(path):
            raise InputError(f"{output} is the input. Write to another.")
        if path and is_partitioned(path, output):
            for count in each_partition(self._on_partition, path, output, cluster):
                progress(count)
        else:
            write_records(self.results(source, cluster, progress), output, options=self.writing)
