"""Bringing sources' votes and the stored consensus up to date before they are read."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from fusen.core import Progress, no_progress
from fusen.project.cluster import Cluster
from fusen.project.workspace import EncoderGetter, Workspace
from fusen.store import sources, state, votes
from fusen.store.sources import Registered

if TYPE_CHECKING:
    from fusen.project.applying import Applied


def consensus_is_stale(workspace: Workspace, for_training: bool = False) -> bool:
    with workspace.database.read() as connection:
        kinds = [kind for _, kind in votes.all_voters(connection)]
        done = state.get(connection, "consolidated")
        if "rule" not in kinds and "consensus" not in kinds and not state.get(connection, "overlap"):
            return False
        return not done or done["changes"] != state.changes(connection) or (for_training and not done["trainable"])


def refresh_consensus(
    workspace: Workspace, encoder: EncoderGetter, for_training: bool = False, progress: Progress = no_progress
) -> None:
    if consensus_is_stale(workspace, for_training):
        from fusen.project.consolidating import consolidate  # it loads Numba, which one person's project never needs

        consolidate(workspace, encoder, None, for_training, progress)


def is_quick(source: Registered) -> bool:
    """Whether a source is cheap and local enough to be applied without being asked."""
    by_patterns = source.kind == "phrases" and source.options.get("grow") != "dependencies"
    return source.kind == "dictionary" or "rule" in source.options or by_patterns


def apply_sources(
    workspace: Workspace,
    encoder: EncoderGetter | None,
    chosen: Callable[[Registered], bool],
    progress: Progress = no_progress,
    cluster: Cluster | None = None,
) -> "list[Applied]":
    """With no `encoder`, rules on relations take the stored consensus on spans as it is."""
    with workspace.database.read() as connection:
        if not any(map(chosen, sources.all_sources(connection))):
            return []
    from fusen.project.applying import apply

    return apply(
        workspace,
        chosen,
        lambda: refresh_consensus(workspace, encoder, progress=progress) if encoder else None,
        progress,
        cluster,
    )
