"""Running jobs in this process, or on a Dask cluster."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, Protocol, TypeVar
from uuid import uuid4

from fusen.core import FusenError
from fusen.core.extras import require_extra

T = TypeVar("T")
R = TypeVar("R")
R_co = TypeVar("R_co", covariant=True)

_KEPT_JOBS = 2
_CONNECT_SECONDS = 15
_TASKS_PER_THREAD = 3
_loaded: dict[str, Any] = {}
_working = threading.RLock()


class ClusterError(FusenError):
    """The cluster cannot be reached, or could not finish the work."""


@dataclass(frozen=True)
class Loaded(Generic[T]):
    """Travels as the way to build something, such as a model. Each process builds it once for all of a job's tasks."""

    build: Callable[[], T]
    job: str = field(default_factory=lambda: uuid4().hex)

    def __call__(self) -> T:
        with _working:
            if self.job not in _loaded:
                _loaded[self.job] = self.build()
                for old in list(_loaded)[:-_KEPT_JOBS]:
                    del _loaded[old]
            built: T = _loaded[self.job]
            return built


class Pending(Protocol[R_co]):
    def result(self) -> R_co: ...


def _alone(function: Callable[..., R], *arguments: object) -> R:
    """A worker's threads take turns: the encoder uses every core by itself, and a source need not be thread-safe."""
    with _working:
        return function(*arguments)


@dataclass(frozen=True)
class _Task(Generic[R]):
    future: Any

    def result(self) -> R:
        try:
            done: R = self.future.result()
        except (FusenError, OSError):
            raise
        except Exception as error:  # Dask's errors share no base class, and their messages may quote a task's text
            raise ClusterError(
                f"The cluster could not finish a task ({type(error).__name__}). Its workers' logs say why."
            ) from None
        return done


class Cluster:
    """Dask runs a task again elsewhere if its worker dies, so tasks must be safe to repeat."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self.busy_with = _TASKS_PER_THREAD * max(1, sum(client.nthreads().values()))

    def submit(self, function: Callable[..., R], *arguments: object) -> Pending[R]:
        # As one opaque call, since Dask would look for tasks of its own inside lists and dataclasses.
        return _Task(self._client.submit(partial(_alone, function, *arguments), key=f"fusen-{uuid4().hex}"))

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """In order, with no more in flight than keeps the workers busy."""
        pending: deque[Pending[R]] = deque()
        for item in items:
            pending.append(self.submit(function, item))
            if len(pending) > self.busy_with:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


@contextmanager
def connected(scheduler: str | None) -> Iterator[Cluster | None]:
    if scheduler is None:
        yield None
        return
    require_extra("cluster", "--scheduler")
    from distributed import Client

    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError):
        raise ClusterError(
            f"No Dask scheduler answers at {scheduler}. Its address looks like tcp://HOST:8786."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=4 * _CONNECT_SECONDS)
        except TimeoutError:
            raise ClusterError(
                f"The scheduler at {scheduler} has no workers. Start one: dask worker {scheduler}"
            ) from None
        yield Cluster(client)
