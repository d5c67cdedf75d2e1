"""The pieces that an explanation is cut into."""

from collections.abc import Mapping
from dataclasses import dataclass

from fusen.explain.grammar import Sense

Lexicon = Mapping[str, list[Sense]]


@dataclass(frozen=True, slots=True)
class Word:
    """A stretch of the explanation. With no `senses` it is unknown; `is_content` if it could be a term."""

    start: int
    end: int
    senses: tuple[Sense, ...] = ()
    is_content: bool = False

    @property
    def is_understood(self) -> bool:
        return any(category not in ("FILLER", "IS", "COMMA", "STOP", "TOPIC") for category, _ in self.senses)

    def meaning(self, category: str) -> object:
        return next((value for own, value in self.senses if own == category), None)
