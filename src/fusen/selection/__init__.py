"""Choosing what to ask next."""

from fusen.selection.coverage import choose_by_coverage, choose_by_instances

__all__ = ["choose_by_coverage", "choose_by_instances"]
