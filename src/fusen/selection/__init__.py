"""Choosing what to ask next."""

from fusen.selection.coverage import choose_by_coverage

__all__ = ["choose_by_coverage"]
