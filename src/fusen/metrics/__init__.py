"""Scores, as counts that add up."""

from fusen.metrics.evaluation import Evaluation
from fusen.metrics.heat_map import HeatMap
from fusen.metrics.scores import Counts, Scores

__all__ = ["Counts", "Evaluation", "HeatMap", "Scores"]
