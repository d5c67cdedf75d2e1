"""Disputes about where a span ends, which a chain over tags settles badly."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from fusen.consensus.spans.values import Poll
from fusen.core import Span
from fusen.text.speech import parts_of_speech

_FUNCTION_WORDS = frozenset(["DET", "ADP", "PART", "CONJ", "AUX"])
_CLEAR_MARGIN = 3
_VAGUENESS_SCALE, _MOST_VAGUE = 2.5, 0.75
_DOUBT = 20  # agreeing spans that are assumed, so that a few disputes do not pass for the rule


def trimmed(polls: Sequence[Poll]) -> list[Poll]:
    """Take a function word off the edge of spans if, over all documents, the other sources mostly leave it out.

    A source that always takes in the article is consistent, so the text would learn its habit as the truth.
    """
    margins: Counter[tuple[str, int]] = Counter()
    loose = []
    for at, poll in enumerate(polls):
        places = [(span, poll.tokens.covering(span.start, span.end)) for each in poll.ballots for span in each.spans]
        voices = Counter(token for _, tokens in places for token in tokens)
        parts = parts_of_speech(poll.tokens) if len(voices) > 1 else []
        for span, tokens in places:
            for token, inward in ((tokens[0], 1), (tokens[-1], -1)) if len(tokens) > 1 else ():
                if parts[token] in _FUNCTION_WORDS:
                    edge = poll.tokens.words[token], inward
                    margins[edge] += (voices[token + inward] - voices[token]) - (voices[token] - 1)
                    loose.append((at, span, token, edge))
    shorter: dict[int, dict[Span, Span]] = {}
    for at, span, token, (word, inward) in loose:
        if margins[word, inward] >= _CLEAR_MARGIN:
            text, cut = polls[at].tokens, shorter.setdefault(at, {}).get(span, span)
            cut = replace(cut, start=text.starts[token + 1]) if inward > 0 else replace(cut, end=text.ends[token - 1])
            if cut.length > 0:
                shorter[at][span] = cut
    found = list(polls)
    for at, cuts in shorter.items():
        ballots = [replace(each, spans=[cuts.get(span, span) for span in each.spans]) for each in polls[at].ballots]
        found[at] = replace(polls[at], ballots=ballots)
    return found


def vagueness(polls: Sequence[Poll]) -> float:
    """From 0 to `_MOST_VAGUE`: how seldom people who mark the same place give it the same extent."""
    matched = unmatched = 0
    for poll in polls:
        extents = Counter(
            extent for ballot in poll.people for extent in {(span.start, span.end) for span in ballot.spans}
        )
        ordered, reach = sorted(extents), 0
        for at, (start, end) in enumerate(ordered):
            if extents[start, end] > 1:
                matched += extents[start, end]
            else:
                unmatched += start < reach or (at + 1 < len(ordered) and ordered[at + 1][0] < end)
            reach = max(reach, end)
    return min(_MOST_VAGUE, _VAGUENESS_SCALE * unmatched / (matched + unmatched + _DOUBT))
