"""Labelling texts, files and partitions with a model."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from fusen.core import InputError, Progress, Record
from fusen.formats import ReadOptions, WriteOptions
from fusen.learn import Model, load_model
from fusen.learn.model_files import package_model
from fusen.project.cluster import Loaded, connected
from fusen.project.frames import RecordList
from fusen.project.inputs import PathLike, Records
from fusen.project.pair_records import written_as_pair
from fusen.project.partitions import Job, beside


def _predicted(model: Callable[[], Model], as_pairs: bool, records: Iterable[Record]) -> Iterable[Record]:
    predicted = model().predict(records)
    return map(written_as_pair, predicted) if as_pairs else predicted


def predict(
    model: Model,
    source: Records,
    output: PathLike | None,
    reading: ReadOptions,
    writing: WriteOptions,
    scheduler: str | None,
    progress: Progress,
    as_pairs: bool = False,
) -> RecordList:
    """With `output`, the records stream there instead of being returned."""
    if scheduler and output is None:
        raise InputError("Predicting on a cluster needs an output that its workers can reach.")
    with ExitStack() as stack:
        get_model: Callable[[], Model] = lambda: model  # noqa: E731
        if (cluster := stack.enter_context(connected(scheduler))) and output:
            # The workers get a copy with its encoder: they need no network, and retraining cannot change it midway.
            folder = stack.enter_context(beside(Path(output))) / "model"
            package_model(model, folder)
            get_model = Loaded(partial(load_model, folder))
        job = Job(partial(_predicted, get_model, as_pairs), reading, writing)
        if output is None:
            return RecordList(job.results(source, None, progress))
        job.write(source, Path(output), cluster, progress)
    return RecordList()
