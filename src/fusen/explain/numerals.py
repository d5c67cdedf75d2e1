"""Numbers in digits, words and Han numerals."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

import regex

from fusen.explain.grammar import Sense
from fusen.explain.words import Lexicon, Word
from fusen.rules import conditions as c
from fusen.rules.index import normal_form

_AFTER_A_NUMBER = ("COUNTER", "UNIT", "BOUND")


def in_digits(form: str) -> list[Sense]:
    if not any(map(str.isdigit, form)):
        return []
    digits = regex.sub(r"(?<=\d),(?=\d{3})", "", form)
    is_whole = digits.isdecimal() and len(digits) < 10 and int(digits) <= c.LARGEST_NUMBER
    return [("NUMBER", int(digits)) if is_whole else ("UNUSABLE", True)]


def numerals_apart(text: str, atom: Word, lexicon: Lexicon) -> list[Word]:
    """Sudachi makes one token of 二十五 or 一文字, and a person one of "3words"."""
    if (glued := regex.fullmatch(r"(\d+)(\p{Latin}+)", text, pos=atom.start, endpos=atom.end)) and any(
        category == "UNIT" for category, _ in lexicon.get(normal_form(glued[2]), ())
    ):
        return [Word(atom.start, glued.end(1), tuple(in_digits(normal_form(glued[1])))), Word(glued.end(1), atom.end)]
    stop = atom.start
    while stop < atom.end and any(category == "NUMBER" for category, _ in lexicon.get(text[stop], ())):
        stop += 1
    rest = text[stop : atom.end]
    if stop == atom.start or (rest and not any(each in ("UNIT", "COUNTER") for each, _ in lexicon.get(rest, ()))):
        return [atom]
    return [Word(at, at + 1) for at in range(atom.start, stop)] + [Word(stop, atom.end)] * bool(rest)


def with_numerals_joined(text: str, words: list[Word]) -> Iterator[Word]:
    """ "twenty-five", "two hundred" and 二十五 are each one number."""
    at = 0
    while at < len(words):
        word, total, last = words[at], words[at].meaning("NUMBER"), words[at].meaning("NUMBER")
        at += 1
        while isinstance(total, int) and isinstance(last, int) and at < len(words):
            link = text[words[at].start : words[at].end]
            ahead = at + ((link == "-" or (link == "and" and last in (100, 1000))) and at + 1 < len(words))
            value = words[ahead].meaning("NUMBER")
            if not isinstance(value, int) or text[words[ahead].start].isdigit():
                break
            if value in (10, 100, 1000) and last < value:
                total, last = total - last + last * value, last * value
            elif value < last and last % 10 == 0:
                total, last = total + value, value or last
            else:
                break
            word, at = Word(word.start, words[ahead].end, (("NUMBER", total),)), ahead + 1
        yield word


def with_measures_marked(words: list[Word]) -> list[Word]:
    """In "at most 3 words", the comparison and the unit are as much a part of the number as its digits."""
    marked = words.copy()
    for at in (at for at, word in enumerate(words) if word.meaning("NUMBER") is not None):
        after = takewhile(lambda each: any(map(words[each].meaning, _AFTER_A_NUMBER)), range(at + 1, len(words)))
        for each in [*after, *([at - 1] if at and words[at - 1].meaning("COMPARE") else [])]:
            senses = [sense for sense in words[each].senses if sense[0] != "FILLER"]
            marked[each] = replace(words[each], senses=(*senses, ("MEASURE", True)))
    return marked
