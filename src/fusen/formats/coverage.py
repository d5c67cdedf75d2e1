"""Which of an annotator's empty records are answers, where a tool writes the same for documents never opened."""

import re
from collections.abc import Sequence

_UNLIKELY = 0.01
_GAP = re.compile(b"\0+")


def _shares_the_work(own: bytes, others: Sequence[bytes]) -> bool:
    """Whether an annotator left empty most of what others labelled, as when documents are dealt out."""
    reach = slice(own.find(1), own.rfind(1))
    theirs = 0
    for other in others:
        theirs |= int.from_bytes(other[reach]) if len(other) == len(own) else 0
    return 2 * (theirs & int.from_bytes(own[reach])).bit_count() < theirs.bit_count()


def answered(own: bytes, others: Sequence[bytes] = ()) -> bytes:
    """Each argument has a 1 for each record with labels, and the result a 1 for each that is an answer.

    People work down the list. So an empty record is an answer if labelled ones follow it, unless it is in a gap
    too long to be chance.
    """
    if 1 not in own or _shares_the_work(own, others):
        return own
    reached = own.rstrip(b"\0")
    gaps = sum(1 for _ in _GAP.finditer(reached))
    rate = (gaps + 1) / (reached.count(1) + 2)

    def filled(gap: re.Match[bytes]) -> bytes:
        return gap[0] if gaps * rate ** (len(gap[0]) - 1) < _UNLIKELY else b"\1" * len(gap[0])

    return _GAP.sub(filled, reached) + own[len(reached) :]
