"""Keeping a trainer process alive, and its newest model loaded."""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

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


def _report(workspace: Workspace, activity: str) -> None:
    with suppress(FusenError), workspace.database.write() as connection:
        state.put(connection, "trainer", {"activity": activity})


def _supervise(workspace: Workspace, warm: Callable[[], None], stop: threading.Event) -> None:
    pause = 1
    _report(workspace, "starting")
    while not stop.is_set():
        with _start(workspace) as trainer:
            while trainer.poll() is None and not stop.is_set():
                with suppress(FusenError):  # the request that needs the model reports what is wrong with it
                    warm()
                stop.wait(_CHECK_SECONDS)
            trainer.kill()
        if not stop.is_set():
            logging.getLogger("fusen").warning("The trainer stopped with status %s; restarting it.", trainer.returncode)
            _report(workspace, "restarting")
            stop.wait(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)
    _report(workspace, "stopped")


@contextmanager
def training_in_background(workspace: Workspace, warm: Callable[[], None]) -> Iterator[None]:
    stop = threading.Event()
    supervisor = threading.Thread(target=_supervise, args=(workspace, warm, stop), daemon=True)
    supervisor.start()
    try:
        yield
    finally:
        stop.set()
        supervisor.join()
