"""Noun phrases that recur in the corpus: places worth a look, with no claim about their type."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from fusen.core import Span
from fusen.text import Tokens, fold
from fusen.text.speech import parts_of_speech

SOURCE = "phrase"
_MOST_CHARACTERS = 40


def noun_phrases(tokens: Tokens, lone_nouns: bool = False) -> Iterator[Span]:
    """Unbroken runs of nouns. A name is set apart from common nouns where a space divides them."""
    parts = parts_of_speech(tokens)
    runs, run = [], 0
    for index, part in enumerate(parts):
        gap = tokens.text[tokens.ends[index - 1] : tokens.starts[index]] if index else ""
        run += bool(gap) and (gap != " " or part != parts[index - 1])
        runs.append(run if part in ("NOUN", "PROPN") else None)
    for key, members in groupby(range(len(parts)), runs.__getitem__):
        indices = list(members)
        span = tokens.span(indices[0], indices[-1] + 1, "")
        # A lone common noun is too weak a hint to draw the eye to.
        is_lone = len(indices) == 1 and parts[indices[0]] == "NOUN"
        if key is not None and (lone_nouns or not is_lone) and 2 <= span.length <= _MOST_CHARACTERS:
            yield span


class FrequentPhrases:
    def __init__(self, sample: Iterable[Tokens]) -> None:
        self.counts = Counter(
            phrase
            for tokens in sample
            for phrase in {fold(tokens.text[span.start : span.end]) for span in noun_phrases(tokens)}
        )

    def spans(self, tokens: Tokens) -> list[Span]:
        """The phrases that occur in at least two documents of the sample."""
        return [
            Span(span.start, span.end, "", sources=(SOURCE,))
            for span in noun_phrases(tokens)
            if self.counts[fold(tokens.text[span.start : span.end])] >= 2
        ]
