"""The background process that retrains and replans whenever the project changes.

Run as `python -m fusen.project.trainer DIR`. It ends when its standard input closes, so it cannot outlive the
server, however that ends.
"""

import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from fusen.core import FusenError
from fusen.encoder import Encoder, EncoderError, EncoderSpec, is_prepared, open_encoder
from fusen.project import planning, training
from fusen.project.workspace import Workspace
from fusen.store import state, trainings

_POLL_SECONDS = 0.1
_RETRY_SECONDS = 120
_POOL_STEP = 0.06  # the pool is encoded in steps of about two seconds, so that new answers do not wait for it


class Trainer:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._encoder: Encoder | None = None
        self._encoder_state = "off"
        self._encoder_error: str | None = None
        self._error: str | None = None
        self._reported: dict[str, object] = {}
        self._handled: tuple[object, ...] = ()
        self._share = 0.0
        self._pool_can_grow = True
        if spec := workspace.encoder_spec:
            self._encoder_state = "downloading"
            fetch = threading.Thread(target=self._fetch, args=(spec,), daemon=True)
            ready = is_prepared(spec)
            fetch.start()
            while ready and self._encoder_state == "downloading":
                time.sleep(0.01)

    def _fetch(self, spec: EncoderSpec) -> None:
        while self._encoder is None:
            try:
                self._encoder, self._encoder_state, self._encoder_error = open_encoder(spec), "ready", None
            except EncoderError as error:
                self._encoder_state, self._encoder_error = "failed", str(error)
                time.sleep(_RETRY_SECONDS)

    def _report(self, activity: str) -> None:
        status: dict[str, object] = {"activity": activity, "error": self._error}
        status |= {"encoder": self._encoder_state, "encoder_error": self._encoder_error}
        if status != self._reported:
            with self._workspace.database.write() as connection:
                state.put(connection, "trainer", status)
            self._reported = status

    def step(self) -> bool:
        """Do the most urgent piece of work. Returns whether there was any."""
        workspace, encoder = self._workspace, self._encoder
        with workspace.database.read() as connection:
            changes, latest = state.changes(connection), trainings.latest(connection)
        changed = self._handled != (changes, encoder)
        if not changed and not self._pool_can_grow:
            self._report("idle")
            return False
        if not self._handled or self._handled[1] is not encoder:
            self._share = 0
        self._handled, self._pool_can_grow, self._error = (changes, encoder), False, None
        try:
            if changed and not self._is_up_to_date(changes, latest, encoder):
                self._report("training")
                with suppress(training.NothingToLearnError):
                    training.train(workspace, encoder, self._encoder_error)
            self._report("choosing")
            self._share = min(1.0, self._share + _POOL_STEP) if encoder else 1.0
            self._pool_can_grow = planning.plan(workspace, encoder, self._share)
        except (FusenError, OSError) as error:
            self._error = str(error)
        return True

    def _is_up_to_date(
        self, changes: dict[str, int], latest: dict[str, dict[str, int]] | None, encoder: Encoder | None
    ) -> bool:
        if latest is None or any(latest["changes"][name] != changes[name] for name in ("votes", "labels")):
            return False
        # A model that has its encoder is not traded for a weaker one just because that is still downloading.
        return bool(training.previous_model(self._workspace, encoder)) or (
            self._encoder_state == "downloading" and bool(self._workspace.models.version())
        )


def _exit_with_parent() -> None:
    sys.stdin.read()
    os._exit(0)


def main(root: str) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(10)  # the person who is waiting for the next document comes first
    trainer = Trainer(Workspace(Path(root)))
    while True:
        if not trainer.step():
            time.sleep(_POLL_SECONDS)


if __name__ == "__main__":
    main(sys.argv[1])
