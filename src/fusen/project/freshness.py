"""Bringing the stored consensus up to date before it is read."""

from fusen.core import Progress, no_progress
from fusen.project.workspace import EncoderGetter, Workspace
from fusen.store import state, votes


def consensus_is_stale(workspace: Workspace, for_training: bool = False) -> bool:
    with workspace.database.read() as connection:
        kinds = [kind for _, kind in votes.all_voters(connection)]
        done = state.get(connection, "consolidated")
        if "rule" not in kinds and "consensus" not in kinds and kinds.count("person") < 2:
            return False
        return not done or done["changes"] != state.changes(connection) or (for_training and not done["trainable"])


def refresh_consensus(
    workspace: Workspace, encoder: EncoderGetter, for_training: bool = False, progress: Progress = no_progress
) -> None:
    if consensus_is_stale(workspace, for_training):
        from fusen.project.consolidating import consolidate  # it loads Numba, which one person's project never needs

        consolidate(workspace, encoder, None, for_training, progress)
