"""Keeping one trainer process alive among a project's servers, and its newest model loaded in each."""

import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from filelock import Timeout

from fusen.core import FusenError
from fusen.project.workspace import Workspace
from fusen.store import state

_CHECK_SECONDS = 0.25
_LONGEST_PAUSE = 60


def _start(workspace: Workspace) -> subprocess.Popen[bytes]:
    # -P keeps the working folder off the module path; a group of its own keeps Ctrl-C for the server.
    # A session of its own would too, but Linux shares the processor between sessions equally, whatever their priority.
    command = [sys.executable, "-P", "-m", "fusen.project.trainer", str(workspace.root)]
    environment = os.environ | {"HF_HUB_DISABLE_PROGRESS_BARS": "1"}
    return subprocess.Popen(command, stdin=subprocess.PIPE, env=environment, process_group=0)


class _Supervisor:
    def __init__(self, workspace: Workspace, warm: Callable[[], None]) -> None:
        self._workspace, self._warm = workspace, warm
        self.stop = threading.Event()

    def _report(self, activity: str) -> None:
        with suppress(FusenError), self._workspace.database.write() as connection:
            state.put(connection, "trainer", {"activity": activity})
            if activity == "restarting":
                state.put(connection, "trainer_restarted", time.time())

    def _wait(self) -> None:
        with suppress(FusenError, OSError):  # the request that needs the model reports what is wrong with it
            self._warm()
        self.stop.wait(_CHECK_SECONDS)

    def run(self) -> None:
        """The lock ends with the process that holds it, so another server takes over however that one stops."""
        while not self.stop.is_set():
            with suppress(Timeout, OSError), self._workspace.lock("trainer").acquire(blocking=False):
                self._keep_training()
            self._wait()

    def _keep_training(self) -> None:
        pause = 1
        self._report("starting")
        while not self.stop.is_set():
            started = time.monotonic()
            with _start(self._workspace) as trainer:
                while trainer.poll() is None and not self.stop.is_set():
                    self._wait()
                trainer.kill()
            if not self.stop.is_set():
                logging.getLogger("fusen").warning(
                    "The trainer stopped with status %s; restarting it.", trainer.returncode
                )
                self._report("restarting")
                pause = 1 if time.monotonic() - started > _LONGEST_PAUSE else min(2 * pause, _LONGEST_PAUSE)
                self.stop.wait(pause)
        self._report("stopped")


@contextmanager
def training_in_background(workspace: Workspace, warm: Callable[[], None]) -> Iterator[None]:
    supervisor = _Supervisor(workspace, warm)
    thread = threading.Thread(target=supervisor.run, daemon=True)
    thread.start()
    try:
        yield
    finally:
        supervisor.stop.set()
        thread.join()
