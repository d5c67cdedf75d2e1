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
from typing import Any

from fusen.core import FusenError, no_progress
from fusen.core.garbage import seldom_collecting
from fusen.core.logs import log_without_text
from fusen.encoder import Encoder, EncoderError, EncoderSpec, is_prepared, open_encoder
from fusen.project import estimating, jobs, planning, training
from fusen.project.freshness import apply_sources, consensus_is_stale, is_quick
from fusen.project.label_errors import label_errors
from fusen.project.studies import Study
from fusen.project.workspace import Workspace
from fusen.store import StoreError, state, trainings

_POLL_SECONDS = 0.1
_RETRY_SECONDS = 120
_FAULT_SECONDS = 2
_PAUSE_FACTOR = 3  # consolidating takes at most a quarter of the time, and leaves the rest to quick retraining
_POOL_STEP = 0.06  # the pool is encoded in steps of about two seconds, so that new answers do not wait for it


class Trainer:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._encoder: Encoder | None = None
        self._encoder_state = "off"
        self._encoder_error: str | None = None
        self._error: str | None = None
        self._reported: dict[str, object] = {}
        self._handled: tuple[dict[str, int], Encoder | None] | None = None
        self._next_consolidation = 0.0
        self._retrained_last = False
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
            with self._workspace.database.write(durable=False) as connection:
                state.put(connection, "trainer", status)
            self._reported = status

    def step(self) -> bool:
        """Do the most urgent piece of work. Returns whether there was any."""
        encoder = self._encoder
        with self._workspace.database.read() as connection:
            changes, waiting = state.changes(connection), state.get(connection, "jobs", [])
        # In a busy team there is always a change, so retraining takes turns with the longer work.
        changed, retrained_last = self._handled != (changes, encoder), self._retrained_last
        self._retrained_last = False
        try:
            if waiting and (retrained_last or not changed):
                self._do(waiting[0], encoder)
            elif (retrained_last or not changed) and self._consolidation_is_due():
                self._consolidate(encoder)
            elif (retrained_last or not changed) and not self._error and estimating.is_due(self._workspace):
                self._report("studying")
                estimating.refresh_estimate(self._workspace, encoder)
            elif changed:
                self._error, self._pool_can_grow, self._retrained_last = None, False, True
                self._follow_changes(changes, encoder)
            elif self._pool_can_grow:
                self._plan(encoder)
            else:
                self._report("idle")
                return False
        except (StoreError, OSError) as error:  # a full disk or a database that restarts: the work is tried again
            self._error, self._handled = str(error), None
            self._report("idle")
            time.sleep(_FAULT_SECONDS)
        except FusenError as error:
            self._error, self._pool_can_grow = str(error), False
            self._next_consolidation = time.monotonic() + _RETRY_SECONDS
        return True

    def _follow_changes(self, changes: dict[str, int], encoder: Encoder | None) -> None:
        workspace, before, self._handled = self._workspace, self._handled, (changes, encoder)
        apply_sources(workspace, None, is_quick, lambda _: self._report("applying"))
        with workspace.database.read() as connection:
            changes, latest = state.changes(connection), trainings.latest(connection)
        if not before or before[1] is not encoder:
            self._share = 0
        if not before or before[1] is not encoder or before[0]["sources"] != changes["sources"]:
            self._next_consolidation = 0
        if not self._is_up_to_date(changes, latest, encoder):
            self._train(encoder, quick=True)
        self._plan(encoder)

    def _is_up_to_date(self, changes: dict[str, int], latest: dict[str, Any] | None, encoder: Encoder | None) -> bool:
        if latest is None or any(latest["changes"][name] != changes[name] for name in ("votes", "labels")):
            return False
        # A model that has its encoder is not traded for a weaker one just because that is still downloading.
        return bool(training.previous_model(self._workspace, encoder)) or (
            self._encoder_state == "downloading" and bool(self._workspace.models.version())
        )

    def _train(self, encoder: Encoder | None, quick: bool) -> None:
        self._report("training" if quick else "consolidating")
        with suppress(training.NothingToLearnError):
            training.train(self._workspace, encoder, self._encoder_error, quick, bounded=True)

    def _plan(self, encoder: Encoder | None) -> None:
        self._report("choosing")
        self._share = min(1.0, self._share + _POOL_STEP) if encoder else 1.0
        self._pool_can_grow = planning.plan(self._workspace, encoder, self._share)

    def _consolidation_is_due(self) -> bool:
        return time.monotonic() >= self._next_consolidation and consensus_is_stale(self._workspace, for_training=True)

    def _consolidate(self, encoder: Encoder | None) -> None:
        started = time.monotonic()
        self._report("consolidating")
        apply_sources(self._workspace, lambda: encoder, is_quick)
        self._train(encoder, quick=False)
        self._plan(encoder)
        self._next_consolidation = time.monotonic() + _PAUSE_FACTOR * (time.monotonic() - started)

    def _do(self, job: jobs.Job, encoder: Encoder | None) -> None:
        self._report("applying" if job == "apply" else "studying")
        try:
            if job == "apply":
                # Python runs only at the command line or from code, never on the page's word.
                apply_sources(self._workspace, lambda: encoder, lambda source: "function" not in source.options)
                self._next_consolidation = 0
                jobs.finish(self._workspace, job)
            else:
                study = Study(self._workspace, encoder, no_progress)
                result = label_errors(study) if job == "label_errors" else study.cross_evaluate("voter").to_json()
                jobs.finish(self._workspace, job, result)
        except FusenError as error:
            jobs.finish(self._workspace, job, error=str(error))


def _exit_with_parent() -> None:
    sys.stdin.read()
    os._exit(0)


@seldom_collecting()
def main(root: str) -> None:
    log_without_text()
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(10)  # the person who is waiting for the next document comes first
    trainer = Trainer(Workspace(Path(root)))
    while True:
        try:
            if not trainer.step():
                time.sleep(_POLL_SECONDS)
        except StoreError:
            time.sleep(_FAULT_SECONDS)


if __name__ == "__main__":
    main(sys.argv[1])
