"""Where sentences end. When in doubt there is no break: a missed one costs less than a false one."""

import regex

_CLOSERS = r"""["'”’」』）)\]]*"""
_BREAK = regex.compile(
    # A full stop counts after a lower-case word or a number, or a capitalised word too long for "Mrs." or "Prof.".
    rf"(?:(?<=\b(?!(?:vs|etc|al|cf|approx)\.)\p{{Ll}}{{2,}}|\w{{5}}|[\d)%”\"]| )\.|[!?]){_CLOSERS}\s+(?=[\"'“‘(]?\p{{Lu}})"
    rf"|[。！？][。！？]*+(?![」』”）)])\s*|\n\s*\n\s*"
)


def sentence_starts(text: str) -> list[int]:
    """The offset at which each sentence starts; the first is 0."""
    return [0, *(match.end() for match in _BREAK.finditer(text) if match.end() < len(text))]
