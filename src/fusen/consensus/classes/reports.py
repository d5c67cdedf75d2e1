"""What a consensus says about its voters."""

import numpy as np

from fusen.consensus.classes.ballots import Signals
from fusen.core.arrays import Floats


def report_on_voters(signals: Signals, probabilities: Floats, voter_count: int) -> tuple[Floats, Floats]:
    """Each voter's expected share of right votes, and their expected votes as true class × class voted for."""
    counts = signals.counts(probabilities)
    right, cast = (
        np.bincount(signals.voters, part.sum(axis=1), voter_count) for part in (counts * signals.supports, counts)
    )
    reliabilities = np.divide(right, cast, out=np.full(voter_count, np.nan), where=cast > 0)
    return reliabilities, signals.confusion_counts(counts, voter_count)
