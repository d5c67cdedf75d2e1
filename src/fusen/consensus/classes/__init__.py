"""The label model: one class per item, from the votes of rules and people."""

from fusen.consensus.classes.ballots import Ballots
from fusen.consensus.classes.consolidate import METHODS, ClassConsensus, Method, consolidate_classes
from fusen.consensus.classes.label_model import LabelModel

__all__ = ["METHODS", "Ballots", "ClassConsensus", "LabelModel", "Method", "consolidate_classes"]
