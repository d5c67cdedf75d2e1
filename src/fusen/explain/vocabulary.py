"""The words that one project and one example add to a lexicon."""

from collections.abc import Iterable
from functools import lru_cache

from fusen.core import Candidate, Language
from fusen.explain import phrases
from fusen.explain.grammar import Sense, alternatives, data_file, grammar
from fusen.rules import Lists, WordList
from fusen.rules import conditions as c
from fusen.rules.index import normal_form


def _names(label: str) -> set[str]:
    """A label as people write it, in the singular or the plural."""
    name = normal_form(label)
    return {form + ending for form in (name, normal_form(name.replace("_", " "))) for ending in ("", "s")}


@lru_cache(maxsize=1024)
def _type_names(label: str, language: Language) -> set[str]:
    """A label's own name, and the everyday words for it: "people" for PER."""
    types = {
        name
        for name, pattern in data_file("common")["entity_labels"].items()
        if normal_form(label) in alternatives(pattern)
    }
    return _names(label) | {phrase for phrase, name in grammar(language).entities.items() if name in types}


def vocabulary(
    language: Language, entity_labels: Iterable[str], lists: Lists, example: Candidate | None
) -> dict[str, list[Sense]]:
    words: dict[str, list[Sense]] = {}
    labels: dict[str, tuple[str, ...]] = {}
    for label in sorted(entity_labels):
        for name in _type_names(label, language):
            labels[name] = (*labels.get(name, ()), label)
    for name, named in labels.items():
        words[name] = [("ENTITY", c.Entity(named))]
    for name, entries in lists.items():
        sense = ("LIST", c.Term((entries,))) if isinstance(entries, WordList) else ("TABLE", entries)
        for each in _names(name):
            words.setdefault(each, []).append(sense)
    if example and example.head and example.tail:
        for span, other, argument in ((example.head, example.tail, phrases.X), (example.tail, example.head, phrases.Y)):
            # An argument can be called by its type ("the disease") or its text, where that tells it from the other.
            own, others = (normal_form(example.document.text[each.start : each.end]) for each in (span, other))
            names = {own, *own.split()} - {others, *others.split()} - grammar(language).words.keys()
            if span.label and span.label != other.label:
                names |= _type_names(span.label, language)
            for name in names:
                words.setdefault(name, []).append(("ARG", argument))
    return words
