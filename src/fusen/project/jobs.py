"""Long work that the page asks the trainer to do, and the results that it leaves."""

from typing import Any, Literal

from fusen.project.workspace import Workspace
from fusen.store import state

Job = Literal["apply", "label_errors", "cross_evaluation"]


def request(workspace: Workspace, job: Job) -> None:
    with workspace.database.write() as connection:
        state.put(connection, "jobs", list(dict.fromkeys([*state.get(connection, "jobs", []), job])))


def finish(workspace: Workspace, job: Job, result: object = None, error: str | None = None) -> None:
    with workspace.database.write() as connection:
        state.put(connection, "jobs", [each for each in state.get(connection, "jobs", []) if each != job])
        state.put(connection, f"error {job}", error or "")
        if result is not None:
            state.put(connection, f"result {job}", result)


def outcome(workspace: Workspace, job: Job) -> dict[str, Any]:
    with workspace.database.read() as connection:
        found = {part: state.get(connection, f"{part} {job}") or None for part in ("result", "error")}
        return found | {"waiting": job in state.get(connection, "jobs", [])}
