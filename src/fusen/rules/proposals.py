"""The spans that a span rule chooses from."""

from collections.abc import Iterator

import numpy as np

from fusen.rules import conditions as c
from fusen.rules.index import Ranges, TextIndex
from fusen.rules.interpreter import Interpreter
from fusen.rules.places import Area, Hits
from fusen.rules.votes import Mask

_PARTS_OF_SPEECH = {"noun_phrases": ("NOUN", "PROPN"), "names": ("PROPN",)}


def _cue_tokens(index: TextIndex, condition: c.Condition) -> Mask:
    """A term that the rule wants beside the span ("President", さん) is not part of the span."""
    marks = np.zeros(len(index.tokens) + 1, np.int64)
    for piece in condition.walk():
        if isinstance(piece, c.Term) and piece.region.search in ("left", "right", "near"):
            found = index.find_terms(c.spelled_out(piece.terms), piece.match)
            np.add.at(marks, np.searchsorted(index.tokens.starts, found.starts), 1)
            np.add.at(marks, np.searchsorted(index.tokens.starts, found.ends), -1)
    return np.cumsum(marks[:-1]) > 0


def _runs(index: TextIndex, kind: c.RunKind, condition: c.Condition) -> Ranges:
    if kind == "capitalised":
        members = index.in_case("capitalised")
    else:
        members = np.isin(index.parts_of_speech, _PARTS_OF_SPEECH[kind])
    # A hyphen or apostrophe inside a name, as in "Jean-Luc", "O'Neil" or ジョン・スミス, does not end it.
    gaps = index.gaps()
    tight = (gaps == 0) & (np.roll(gaps, -1) == 0) & np.roll(members, 1) & np.roll(members, -1)
    members = members | tight & index.tokens_where(lambda word: word in ("-", "'", "’", "&", "・", "·"))
    continues = gaps == 0
    spaced = np.flatnonzero(members & (gaps == 1))
    continues[spaced] = [index.text[start - 1] in " \u3000" for start in index.tokens.starts[spaced].tolist()]
    return index.merged(members & ~_cue_tokens(index, condition), continues)


def proposed(interpreter: Interpreter, proposal: c.Proposal, condition: c.Condition) -> Iterator[Hits]:
    """The proposals in each of the interpreter's candidates, which are whole documents."""
    if isinstance(proposal, c.Runs):
        places = interpreter.places
        return Area(np.arange(len(places)), places.x, places.x).hits(_runs(places.index, proposal.kind, condition))
    return interpreter.hits(proposal)
