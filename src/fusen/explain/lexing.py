"""Cutting an explanation into quoted strings, known phrases, numbers and unknown words."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import takewhile

import regex

from fusen.core import Language
from fusen.explain.grammar import Sense, grammar
from fusen.rules import conditions as c
from fusen.rules.index import continues_word, normal_form
from fusen.text import tokenize
from fusen.text.speech import parts_of_speech

_QUOTED = regex.compile(
    r"""(?|["“”„＂]([^"“”＂]+)["“”＂]|「([^」]+)」|『([^』]+)』|｢([^｣]+)｣|《([^》]+)》|【([^】]+)】|«([^»]+)»|`([^`]+)`"""
    # A single quote beside a letter on its outer side is an apostrophe.
    r"""|(?<![\p{Latin}\d])['‘’＇](.+?)['’＇](?![\p{Latin}\d]))"""
)
_MOST_TOKENS_IN_A_PHRASE = 10
_AFTER_A_NUMBER = ("COUNTER", "UNIT", "BOUND")
_CONTENT = ("NOUN", "PROPN", "VERB", "ADJ")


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


def _quoted_term(string: str, example: str) -> c.Term:
    """In '"wife," or "husband."' the marks belong to the explanation, unless the example has them too."""
    string, bare = string.strip(), string.strip().rstrip(",.")
    keeps_mark = normal_form(string) in example if example else string.endswith(".")
    return c.Term((string if keeps_mark or not bare[-1:].isalnum() else bare,))


def _number(form: str) -> list[Sense]:
    if not any(map(str.isdigit, form)):
        return []
    digits = regex.sub(r"(?<=\d),(?=\d{3})", "", form)
    is_whole = digits.isdecimal() and len(digits) < 10 and int(digits) <= c.LARGEST_NUMBER
    return [("NUMBER", int(digits)) if is_whole else ("UNUSABLE_NUMBER", True)]


def _numerals_apart(text: str, atom: Word, lexicon: Mapping[str, list[Sense]]) -> list[Word]:
    """Sudachi makes one token of 二十五 or 一文字, where the lexicon knows the numerals and the unit."""
    stop = atom.start
    while stop < atom.end and any(category == "NUMBER" for category, _ in lexicon.get(text[stop], ())):
        stop += 1
    rest = text[stop : atom.end]
    if stop == atom.start or (rest and not any(each in ("UNIT", "COUNTER") for each, _ in lexicon.get(rest, ()))):
        return [atom]
    return [Word(at, at + 1) for at in range(atom.start, stop)] + [Word(stop, atom.end)] * bool(rest)


def _segments(text: str, atoms: list[Word], lexicon: Mapping[str, list[Sense]]) -> list[Word]:
    """The cut that leaves the fewest characters unknown, and then has the fewest pieces."""
    best: list[tuple[tuple[int, int], list[Word]]] = [((0, 0), [])]
    for stop, atom in enumerate(atoms, 1):
        options = []
        for first in range(max(0, stop - _MOST_TOKENS_IN_A_PHRASE), stop):
            (unknown, pieces), words = best[first]
            start = atoms[first].start
            if senses := lexicon.get(normal_form(text[start : atom.end])):
                options.append(((unknown, pieces + 1), [*words, Word(start, atom.end, tuple(senses))]))
        (unknown, pieces), words = best[-1]
        options.append(((unknown + (0 if atom.senses else atom.end - atom.start), pieces + 1), [*words, atom]))
        best.append(min(options, key=lambda option: option[0]))
    return best[-1][1]


def _with_numerals_joined(text: str, words: list[Word]) -> Iterator[Word]:
    """ "twenty-five", "two hundred" and 二十五 are each one number."""
    at = 0
    while at < len(words):
        word, total, last = words[at], words[at].meaning("NUMBER"), words[at].meaning("NUMBER")
        at += 1
        while isinstance(total, int) and isinstance(last, int) and at < len(words):
            ahead = at + (text[words[at].start : words[at].end] == "-" and at + 1 < len(words))
            value = words[ahead].meaning("NUMBER")
            if not isinstance(value, int) or text[words[ahead].start].isdigit():
                break
            if value in (10, 100, 1000) and last < value:
                total, last = total - last + last * value, last * value
            elif value < last and last % 10 == 0:
                total, last = total + value, value
            else:
                break
            word, at = Word(word.start, words[ahead].end, (("NUMBER", total),)), ahead + 1
        yield word


def _with_measures_marked(words: list[Word]) -> list[Word]:
    """In "at most 3 words", the comparison and the unit are as much a part of the number as its digits."""
    marked = words.copy()
    for at in (at for at, word in enumerate(words) if word.meaning("NUMBER") is not None):
        after = takewhile(lambda each: any(map(words[each].meaning, _AFTER_A_NUMBER)), range(at + 1, len(words)))
        for each in [*after, *([at - 1] if at and words[at - 1].meaning("COMPARE") else [])]:
            senses = [sense for sense in words[each].senses if sense[0] != "FILLER"]
            marked[each] = replace(words[each], senses=(*senses, ("MEASURE", True)))
    return marked


def lex(text: str, language: Language, vocabulary: Mapping[str, list[Sense]], example: str = "") -> list[Word]:
    """`example` is the example's text in normal form."""
    quotes = [found for found in _QUOTED.finditer(text) if normal_form(found[1])]
    masked = text
    for found in quotes:  # so that the tokenizer sees a noun there, whatever is quoted
        masked = f"{masked[: found.start()]}「{'字' * (len(found[0]) - 2)}」{masked[found.end() :]}"
    tokens = tokenize(masked, language)
    atoms = [
        Word(start, end, tuple(_number(normal_form(word))), part in _CONTENT)
        for start, end, word, part in zip(
            tokens.starts, tokens.ends, tokens.words, parts_of_speech(tokens), strict=True
        )
    ]
    known = grammar(language).words
    lexicon = known | {phrase: senses + known.get(phrase, []) for phrase, senses in vocabulary.items()}
    atoms = [piece for atom in atoms for piece in _numerals_apart(masked, atom, known)]
    words: list[Word] = []
    for last, found in zip([None, *quotes], [*quotes, None], strict=True):
        start, end = last.end() if last else 0, found.start() if found else len(text)
        words += _segments(text, [atom for atom in atoms if start <= atom.start < end], lexicon)
        if found:
            words.append(Word(found.start(), found.end(), (("STRING", _quoted_term(found[1], example)),)))
    continuing = {start for start, tag in zip(tokens.starts, tokens.tags, strict=True) if continues_word(tag)}
    joined: list[Word] = []
    for word in _with_numerals_joined(text, words):
        if joined and word.start in continuing and not word.senses and not joined[-1].senses:
            word = replace(joined.pop(), end=word.end)  # the unknown characters of one Chinese word
        joined.append(word)
    return _with_measures_marked(joined)


def languages_of(text: str, corpus_language: Language) -> list[Language]:
    """The languages that the script outside the quotes allows, likeliest first."""
    unquoted = _QUOTED.sub(" ", text)
    if regex.search(r"[\p{Hiragana}\p{Katakana}]", unquoted):
        return ["ja", "en"]
    if regex.search(r"\p{Han}", unquoted):
        return ["ja", "zh", "en"] if corpus_language == "ja" else ["zh", "en"]
    return ["en"]
