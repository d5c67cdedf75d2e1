"""Scores, as counts that add up."""

from fusen.metrics.scores import Counts, Scores

__all__ = ["Counts", "Scores"]
