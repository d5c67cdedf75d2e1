"""Merging votes."""

from fusen.consensus.majority import majority
from fusen.consensus.settle import settle

__all__ = ["majority", "settle"]
