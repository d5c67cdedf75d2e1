"""Choosing what to ask next."""

from fusen.selection.coverage import reading_cost
from fusen.selection.strategies import DEFAULT_STRATEGY, Strategy, check_strategy, choose_owners, choose_texts

__all__ = ["DEFAULT_STRATEGY", "Strategy", "check_strategy", "choose_owners", "choose_texts", "reading_cost"]
