"""Cutting an explanation into quoted strings, known phrases, numbers and unknown words."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import zip_longest

import regex

from fusen.core import Language
from fusen.explain.grammar import Sense, grammar
from fusen.explain.numerals import in_digits, numerals_apart, with_measures_marked, with_numerals_joined
from fusen.explain.quoting import Quote, masked, quotes_in
from fusen.explain.spelling import meant_by
from fusen.explain.strings import senses_of
from fusen.explain.words import Lexicon, Word
from fusen.rules.index import continues_word, normal_form
from fusen.text import tokenize
from fusen.text.speech import parts_of_speech

_MOST_TOKENS_IN_A_PHRASE = 10
_LINKS = ("ARG", "IS", "TOPIC", "APPEARS")
_CONTENT = ("NOUN", "PROPN", "VERB", "ADJ")


def _senses(text: str, run: list[Word], lexicon: Lexicon, slips: Mapping[Word, set[str]]) -> tuple[Sense, ...]:
    """What the tokens mean as they are typed, or else with one of them respelled."""
    start, end = run[0].start, run[-1].end
    if senses := lexicon.get(normal_form(text[start:end])):
        return tuple(senses)
    respelled = (
        text[start : atom.start] + word + text[atom.end : end] for atom in run for word in sorted(slips.get(atom, ()))
    )
    return tuple(dict.fromkeys(sense for each in respelled for sense in lexicon.get(normal_form(each), ())))


def _segments(text: str, atoms: list[Word], lexicon: Lexicon, slips: Mapping[Word, set[str]]) -> list[Word]:
    """The cut that leaves the fewest characters unknown, and then has the fewest pieces."""
    best: list[tuple[tuple[int, int], list[Word]]] = [((0, 0), [])]
    for stop, atom in enumerate(atoms, 1):
        options = []
        for first in range(max(0, stop - _MOST_TOKENS_IN_A_PHRASE), stop):
            (unknown, pieces), words = best[first]
            if senses := _senses(text, atoms[first:stop], lexicon, slips):
                word = Word(atoms[first].start, atom.end, senses, first == stop - 1 and atom in slips)
                options.append(((unknown, pieces + 1), [*words, word]))
        (unknown, pieces), words = best[-1]
        options.append(((unknown + (0 if atom.senses else atom.end - atom.start), pieces + 1), [*words, atom]))
        best.append(min(options, key=lambda option: option[0]))
    return best[-1][1]


def _with_attributes_unknown(words: list[Word]) -> list[Word]:
    """ "The same event" or "a different film" compares something else than X and Y."""
    return [
        Word(word.start, word.end, (), True)
        if word.meaning("ALIKE") and after and after.is_content and not after.senses and not word.meaning("COMPARE")
        else word
        for word, after in zip_longest(words, words[1:])
    ]


def _with_quotes_closed(text: str, words: list[Word], marks: list[Quote], example: str) -> list[Word]:
    """A mark with no partner takes the word beside it, and the further ones that are unknown or in the example too."""
    for mark in marks:
        after = [word for word in words if word.start >= mark.end]
        before = words[: len(words) - len(after)]
        start, end = mark.start, mark.end
        for word in after if mark.opens else reversed(before):
            wider = min(start, word.start), max(end, word.end)
            string = text[mark.end : wider[1]] if mark.opens else text[wider[0] : mark.start]
            is_unknown = not word.senses and text[word.start].isalnum()
            is_part = is_unknown or (normal_form(string) in example and not any(map(word.meaning, _LINKS)))
            if word.meaning("STRING") or not (is_part or (start, end) == (mark.start, mark.end)):
                break
            start, end = wider
        if string := (text[mark.end : end] if mark.opens else text[start : mark.start]):
            quoted = Word(start, end, senses_of(string, example, has_arguments=False))
            words = [*(w for w in before if w.end <= start), quoted, *(w for w in after if w.start >= end)]
    return words


def lex(text: str, language: Language, vocabulary: Lexicon, example: str, has_arguments: bool) -> list[Word]:
    """`example` is the example's text in normal form."""
    quotes = quotes_in(text)
    strings, plain = [each for each in quotes if each.string], masked(text, quotes)
    tokens = tokenize(plain, language)
    atoms = [
        Word(start, end, tuple(in_digits(normal_form(word))), part in _CONTENT)
        for start, end, word, part in zip(
            tokens.starts, tokens.ends, tokens.words, parts_of_speech(tokens), strict=True
        )
    ]
    rules = grammar(language)
    known = rules.words
    lexicon = known | {phrase: senses + known.get(phrase, []) for phrase, senses in vocabulary.items()}
    atoms = [piece for atom in atoms for piece in numerals_apart(plain, atom, known)]
    slips = {
        atom: meant
        for atom in atoms
        if (typed := normal_form(plain[atom.start : atom.end])) not in rules.spellings and typed not in vocabulary
        if (meant := rules.spellings & meant_by(typed)) and not regex.search(rf"\b{regex.escape(typed)}\b", example)
    }
    words: list[Word] = []
    for last, found in zip([None, *strings], [*strings, None], strict=True):
        start, end = last.end if last else 0, found.start if found else len(text)
        words += _segments(plain, [atom for atom in atoms if start <= atom.start < end], lexicon, slips)
        if found:
            words.append(Word(found.start, found.end, senses_of(found.string, example, has_arguments)))
    continuing = {start for start, tag in zip(tokens.starts, tokens.tags, strict=True) if continues_word(tag)}
    joined: list[Word] = []
    for word in with_numerals_joined(text, words):
        if joined and word.start in continuing and not word.senses and not joined[-1].senses:
            word = replace(joined.pop(), end=word.end)  # the unknown characters of one Chinese word
        joined.append(word)
    joined = _with_quotes_closed(text, joined, [each for each in quotes if not each.string], example)
    return with_measures_marked(_with_attributes_unknown(joined))


def languages_of(text: str, corpus_language: Language) -> list[Language]:
    """The languages that the script outside the quotes allows, likeliest first."""
    unquoted = text
    for each in reversed(quotes_in(text)):
        unquoted = f"{unquoted[: each.start]} {unquoted[each.end :]}"
    if regex.search(r"[\p{Hiragana}\p{Katakana}]", unquoted):
        return ["ja", "en"]
    if regex.search(r"\p{Han}", unquoted):
        return ["ja", "zh", "en"] if corpus_language == "ja" else ["zh", "en"]
    return ["en"]
