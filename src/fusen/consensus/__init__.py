"""Merging votes."""

from fusen.consensus.majority import majority
from fusen.consensus.settle import by_hand, settle

__all__ = ["by_hand", "majority", "settle"]
