"""What may be a term besides a quoted string as it stands. The example is the evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from fusen.explain.chart import Phrase
from fusen.explain.phrases import X, Y
from fusen.explain.spelling import Spellings
from fusen.explain.words import Word
from fusen.rules import Corpus
from fusen.rules import conditions as c
from fusen.rules.index import normal_form

_MOST_WORDS_IN_A_TERM = 5
_BEFORE_A_CLAUSE = ("BECAUSE", "AND", "OR", "STOP", "COMMA")


def _phrase(category: str, start: int, end: int, term: object, cost: int = 0) -> Phrase:
    return Phrase(category, start, end, term, cost, (1 << end) - (1 << start))


@dataclass(frozen=True)
class Terms:
    """`own` is the example alone, as a corpus, and `example` its text in normal form."""

    text: str
    words: Sequence[Word]
    own: Corpus | None
    example: str

    def _string(self, start: int, end: int) -> str:
        return self.text[self.words[start].start : self.words[end - 1].end]

    def _is(self, at: int, *categories: str) -> bool:
        return 0 <= at < len(self.words) and any(map(self.words[at].meaning, categories))

    def _is_echoed(self, string: str) -> bool:
        return self.own is not None and len(self.own.index.find_terms((string,), "whole")) > 0

    @cached_property
    def _unknown(self) -> list[int]:
        return [at for at, word in enumerate(self.words) if word.is_content and not word.is_understood]

    @cached_property
    def _spellings(self) -> Spellings:
        return Spellings(self.own.candidates[0].document.text if self.own else "")

    def unquoted(self) -> Iterator[Phrase]:
        """Runs of words that the example has (ECHO), and words that "the word ..." can name (NAMEABLE).

        In "with is before Y", only its place shows that a word is the term (SUBJECT).
        """
        for start, first in enumerate(self.words):
            for end, last in enumerate(self.words[start : start + _MOST_WORDS_IN_A_TERM], start + 1):
                string, run = self._string(start, end), self.words[start:end]
                if last.meaning("STRING") or last.meaning("ARG") in (X, Y) or not normal_form(string):
                    break
                term, occurs = c.Term((string,)), normal_form(string) in self.example
                echoed = occurs and self._is_echoed(string)
                has_content = any(word.is_content for word in run)
                if len(run) == 1 and (echoed or has_content):
                    yield _phrase("NAMEABLE", start, end, term)
                if (echoed or (len(run) == 1 and has_content)) and self._is_subject(start, end, has_content):
                    yield _phrase("SUBJECT", start, end, term, int(not echoed))
                if not occurs:
                    break
                is_trimmed = not (first.meaning("FILLER") or last.meaning("FILLER"))
                if echoed and has_content and is_trimmed and string[0].isalnum() and string[-1].isalnum():
                    yield _phrase("ECHO", start, end, term)

    def _is_subject(self, start: int, end: int, has_content: bool) -> bool:
        opens = start == 0 or self._is(start - 1, *(_BEFORE_A_CLAUSE if has_content else ("BECAUSE",)))
        names_a_part = any(self._is(at, "ARG", "IT", "TEXT", "ENTITY", "WORD") for at in range(start, end))
        return opens and self._is(end, "IS", "IS_NOT") and not names_a_part

    def listed(self) -> Iterator[Phrase]:
        """The unquoted words of a list that is named as one, or is of alternatives of which the example has one."""
        lists: list[list[int]] = []
        for at in self._unknown:
            links = range(lists[-1][-1] + 1, at) if lists else ()
            if links and all(self._is(each, "COMMA", "OR", "AND") for each in links):
                lists[-1].append(at)
            else:
                lists.append([at])
        for members in (each for each in lists if len(each) > 1):
            is_choice = any(self._is(at, "OR") for at in range(members[0], members[-1]))
            is_named = self._is(members[0] - 1, "WORD", "NAMING") or self._is(members[-1] + 1, "NAMING")
            if is_named or (is_choice and any(self._is_echoed(self._string(at, at + 1)) for at in members)):
                yield from (_phrase("Thing", at, at + 1, c.Term((self._string(at, at + 1),))) for at in members)

    def respelled(self) -> Iterator[Phrase]:
        """A quoted term that the example has in another form stands for both: "fiance" and "fiancé"."""
        for at, word in enumerate(self.words):
            if self.own and isinstance(term := word.meaning("STRING"), c.Term):
                absent = [each for each in c.spelled_out(term.terms) if not self._is_echoed(each)]
                if any(each.meaning("HAS") for each in self.words):  # which can also mean a part of a word
                    absent = [each for each in absent if normal_form(each) not in self.example]
                forms = {normal_form(form): form for each in absent for form in self._spellings.of(each)}
                if forms:
                    yield _phrase("Thing", at, at + 1, c.Term((*term.terms, *forms.values())), 1)

    def referred_to(self) -> Iterator[Phrase]:
        """In '"wife" is there, and it is before Y', "it" is the last quoted term. So is "which"."""
        earlier = None
        for at, word in enumerate(self.words):
            earlier = word.meaning("STRING") or earlier
            if earlier and word.meaning("IT"):
                yield _phrase("Thing", at, at + 1, earlier, 1)
            elif earlier and word.meaning("WHICH") and self._is(at - 1 - self._is(at - 1, "COMMA"), "STRING"):
                yield _phrase("Thing", at, at + 1, earlier)
