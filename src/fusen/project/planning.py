"""Filling the queue of documents to ask next."""

from itertools import accumulate, takewhile

from fusen.encoder import Encoder
from fusen.learn.compiled import one_blas_thread
from fusen.project.training import previous_model
from fusen.project.workspace import Workspace
from fusen.selection import choose_by_coverage
from fusen.store import documents, offers

QUEUE_LENGTH = 60
POOL_DOCUMENTS = 2000
POOL_CHARACTERS = {"en": 250_000, "ja": 110_000, "zh": 70_000}
"""About 60,000 tokens: the sample of open documents from which the next ones are chosen."""


def plan(workspace: Workspace, encoder: Encoder | None, share: float = 1.0) -> bool:
    """Rank a share of the pool. Returns whether a larger share would hold more documents."""
    with workspace.database.read() as connection:
        sample = documents.sample(connection, POOL_DOCUMENTS)
    limit = share * POOL_CHARACTERS[workspace.language]
    totals = accumulate(len(each.document.text) for each in sample)
    pool = sample[: 1 + len(list(takewhile(lambda total: total <= limit, totals)))]
    features = workspace.features([each.document.text for each in pool], encoder, remember=True)
    model = previous_model(workspace, encoder)
    with one_blas_thread():
        chosen = choose_by_coverage(features, model.tagger if model else None, QUEUE_LENGTH)
    with workspace.database.write() as connection:
        offers.set_queue(connection, [pool[position].key for position in chosen])
    return share < 1 and len(pool) < len(sample)
