"""A bottom-up chart parser that may skip words, at a price.

After Hancock et al. 2018, "Training Classifiers with Natural Language Explanations". Every phrase has a cost: what
was skipped inside it, plus the doubts of the productions that built it.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, count
from typing import Any

from fusen.core import InputError
from fusen.explain.grammar import Grammar, Production
from fusen.explain.phrases import Senseless, Setting
from fusen.explain.words import Word

SLACK = 2
"""How much more than the cheapest reading another may cost and still be plausible."""

_REASON = "Reason"
_UNSKIPPABLE = 1000
_WIDEST_GAP = 4
_MEANINGS_PER_CELL = 12
_MOST_STEPS = 30_000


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
        self._dividers = {at for at, word in enumerate(words) if word.meaning("DIVIDER")}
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
        self._cheapest_reason = _UNSKIPPABLE - SLACK - 1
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
        is_reason = production.category == _REASON
        if len(parts) == len(production.symbols):
            cost += self._skipped[-1] - self._skipped[parts[-1].end] if is_reason else 0
            if not is_reason or cost <= self._cheapest_reason + SLACK:
                yield from self._build(production, parts, cost)
            return
        symbol, end = production.symbols[len(parts)], parts[-1].end
        for start in range(end, self._size):
            gap = self._skipped[start] - self._skipped[end]
            # Whole clauses may lie far apart; the parts of one may not.
            is_too_wide = cost + gap > self._cheapest_reason + SLACK if is_reason else gap > _WIDEST_GAP
            if is_too_wide or (symbol.tight and self._solid[start] > self._solid[end]):
                return
            for part in self._starting[start].get(symbol.category, ()):
                yield from self._extend(production, [*parts, part], cost + gap + part.cost)
            if start in self._dividers and not is_reason:
                return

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
        end, used = parts[-1].end, sum(part.used for part in parts)
        if production.category == _REASON:
            end, self._cheapest_reason = self._size, min(self._cheapest_reason, cost)
        for meaning, doubt in meanings:
            yield Phrase(production.category, parts[0].start, end, meaning, cost + doubt, used)

    def readings(self) -> list[Phrase]:
        """The plausible readings of the whole, cheapest first."""
        reasons = (each for starting in self._starting for each in starting.get(_REASON, ()))
        found = [replace(each, start=0, cost=each.cost + self._skipped[each.start]) for each in reasons]
        most = min([_UNSKIPPABLE - 1, *(each.cost + SLACK for each in found)])
        plausible = [each for each in found if each.cost <= most]
        return sorted(plausible, key=lambda each: (each.cost, -each.used.bit_count()))
