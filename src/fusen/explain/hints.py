"""For an explanation that does not parse, a similar one that does."""

from fusen.explain.filters import agrees_with_example
from fusen.explain.grammar import data_file
from fusen.explain.readings import Parsed, Reader
from fusen.explain.words import Word
from fusen.rules.conditions import Region, Term, spelled_out
from fusen.text.speech import parts_of_speech

_TERMS_TRIED = 3


def _senses(words: list[Word]) -> set[object]:
    """Which side a word names counts; which string or number it is does not."""
    return {
        (category, meaning if isinstance(meaning, str) else None)
        for word in words
        if word.is_understood
        for category, meaning in word.senses
    }


def _terms(reader: Reader, parsed: Parsed) -> list[str]:
    """The person's own quoted terms, then words of the example that could be a reason."""
    quoted = [term for word in parsed.words if isinstance(term := word.meaning("STRING"), Term)]
    terms = [string for term in quoted for string in spelled_out(term.terms)][:_TERMS_TRIED]
    if own := reader.own:
        index = own.index
        region = {"relation": Region("between"), "span": Region("near", window=1), "class": Region()}[reader.kind]
        content = [part in ("NOUN", "VERB", "PROPN") for part in parts_of_speech(index.tokenised[0])]
        telling = set(index.tokens.starts[content].tolist()) if content else set()
        words = [ranges for area in own.places.areas(region) for _, ranges in area.hits(index.words)]
        pairs = sorted((pair for ranges in words for pair in ranges.pairs()), key=lambda pair: pair[0] not in telling)
        terms += [index.text[start:end] for start, end in pairs[:_TERMS_TRIED]]
    return [term for term in terms if len(term) < 50]


def close_example(reader: Reader, parsed: Parsed) -> str:
    """Of the language's stock explanations, the most similar that is true of the example, if any is."""
    stock = data_file(parsed.language)["examples"]
    placeholder: str = stock["term"]
    senses = _senses(parsed.words)

    def unlikeness(template: str) -> tuple[int, int]:
        own = _senses(reader.lex(template.format(placeholder))[1])
        return -len(own & senses), len(own - senses)

    templates: list[str] = sorted(stock[reader.kind], key=unlikeness)
    terms = _terms(reader, parsed) or [placeholder]
    for text in dict.fromkeys(template.format(term) for template in templates for term in terms):
        if any(not reader.own or agrees_with_example(each.rule, reader.own) for each in reader.parse(text).parses):
            return text
    return templates[0].format(placeholder)
