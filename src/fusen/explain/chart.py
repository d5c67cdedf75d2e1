"""A bottom-up chart parser that may skip words, at a price.

After Hancock et al. 2018, "Training Classifiers with Natural Language Explanations". Every phrase has a cost: what
was skipped inside it, plus the doubts of the productions that built it.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, count
from typing import Any

from fusen.core import InputError
from fusen.explain.grammar import Grammar, Production
from fusen.explain.lexing import Word
from fusen.explain.phrases import Senseless, Setting

SLACK = 2
"""How much more than the cheapest reading another may cost and still be plausible."""

_UNSKIPPABLE = 1000
_WIDEST_GAP = 4
_MEANINGS_PER_CELL = 12
_MOST_STEPS = 60_000


@dataclass(frozen=True, slots=True)
class Phrase:
    """Words `start` to `end` as one category. `used` has a bit for each word that was not skipped."""

    category: str
    start: int
    end: int
    meaning: Any
    cost: int
    used: int


def skip_cost(word: Word, grammar: Grammar) -> int:
    """What it costs to leave a word out. A category with no price, such as a negation or a number, must be used."""
    if word.meaning("FILLER"):
        return 0
    return max((grammar.skip_costs.get(category, _UNSKIPPABLE) for category, _ in word.senses), default=0)


def is_unskippable(word: Word, grammar: Grammar) -> bool:
    return skip_cost(word, grammar) == _UNSKIPPABLE


class Chart:
    def __init__(self, words: Sequence[Word], guesses: Iterable[Phrase], grammar: Grammar, setting: Setting) -> None:
        self._grammar, self._setting, self._size = grammar, setting, len(words)
        self._skipped = [0, *accumulate(skip_cost(word, grammar) for word in words)]
        self._solid = [0, *accumulate(word.meaning("FILLER") is None for word in words)]
        self._starting: list[dict[str, list[Phrase]]] = [defaultdict(list) for _ in words]
        self._steps = count()
        leaves = [list[Phrase]() for _ in words]
        for at, word in enumerate(words):
            leaves[at] += [Phrase(category, at, at + 1, meaning, 0, 1 << at) for category, meaning in word.senses]
        for guess in guesses:
            leaves[guess.start].append(guess)
        # From the right, so that all that can follow a phrase is known when the phrase is found.
        for start in reversed(range(len(words))):
            self._fill(start, leaves[start])

    def _fill(self, start: int, leaves: list[Phrase]) -> None:
        agenda = [(leaf.end, leaf.cost, next(self._steps), leaf) for leaf in leaves]
        heapq.heapify(agenda)
        cells: dict[tuple[str, int], dict[Any, int]] = defaultdict(dict)
        while agenda:
            phrase = heapq.heappop(agenda)[-1]
            cell = cells[phrase.category, phrase.end]
            is_dear = phrase.cost > next(iter(cell.values()), phrase.cost) + 2 * SLACK
            if is_dear or len(cell) == _MEANINGS_PER_CELL or phrase.meaning in cell:
                continue
            cell[phrase.meaning] = phrase.cost
            self._starting[start][phrase.category].append(phrase)
            for production in self._grammar.productions.get(phrase.category, ()):
                for built in self._extend(production, [phrase], phrase.cost + production.cost):
                    heapq.heappush(agenda, (built.end, built.cost, next(self._steps), built))

    def _extend(self, production: Production, parts: list[Phrase], cost: int) -> Iterator[Phrase]:
        if len(parts) == len(production.symbols):
            yield from self._build(production, parts, cost)
            return
        symbol, end = production.symbols[len(parts)], parts[-1].end
        # Whole clauses may lie far apart; the parts of one may not.
        widest = _UNSKIPPABLE - 1 if production.symbols[0].category == "Clause" else _WIDEST_GAP
        for start in range(end, self._size):
            gap = self._skipped[start] - self._skipped[end]
            if gap > widest or (symbol.tight and self._solid[start] > self._solid[end]):
                return
            for part in self._starting[start].get(symbol.category, ()):
                yield from self._extend(production, [*parts, part], cost + gap + part.cost)

    def _build(self, production: Production, parts: list[Phrase], cost: int) -> Iterator[Phrase]:
        if next(self._steps) > _MOST_STEPS:
            raise InputError("This explanation can be read in too many ways. Split it into shorter ones.")
        pairs = zip(production.symbols, parts, strict=True)
        arguments = {symbol.parameter: part.meaning for symbol, part in pairs if symbol.parameter}
        if production.takes_setting:
            arguments["setting"] = self._setting
        try:
            meanings = list(production.action(**arguments))
        except (Senseless, InputError):  # the rule language refuses, say, a window of no words
            return
        used = sum(part.used for part in parts)
        for meaning, doubt in meanings:
            yield Phrase(production.category, parts[0].start, parts[-1].end, meaning, cost + doubt, used)

    def clauses(self) -> list[Phrase]:
        """Every clause as a reading of the whole, cheapest first: the words around it are paid for too."""
        found = []
        for clause in (each for starting in self._starting for each in starting.get("Clause", ())):
            outside = self._skipped[clause.start] + self._skipped[-1] - self._skipped[clause.end]
            if outside < _UNSKIPPABLE:
                found.append(Phrase("Clause", 0, self._size, clause.meaning, clause.cost + outside, clause.used))
        return sorted(found, key=lambda clause: (clause.cost, -clause.used.bit_count()))
