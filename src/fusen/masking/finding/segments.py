"""Japanese or Chinese text as words with their dictionary tags, and walking over those words."""

from collections.abc import Callable

from fusen.core import Language
from fusen.text import Tokens, tokenize

_LONGEST_RUN = 10


def segment(text: str, language: Language) -> Tokens:
    return _chinese_words(text) if language == "zh" else tokenize(text, "ja")


def _chinese_words(text: str) -> Tokens:
    """jieba's words. The learner's Chinese tokens are single characters."""
    import rjieba  # it reads its dictionary on import

    tokens, offset = Tokens(text, [], [], [], []), 0
    for word, tag in rjieba.tag(text):
        if not word.isspace():
            tokens.starts.append(offset)
            tokens.ends.append(offset + len(word))
            tokens.words.append(word)
            tokens.tags.append(tag)
        offset += len(word)
    return tokens


def run_before(tokens: Tokens, offset: int, belongs: Callable[[str, str], object]) -> range:
    """The unbroken run of words up to `offset` that each belong, judged by word and tag."""
    stop = tokens.covering(0, offset).stop
    first = stop
    while first > max(0, stop - _LONGEST_RUN) and tokens.ends[first - 1] >= offset:
        if not belongs(tokens.words[first - 1], tokens.tags[first - 1]):
            break
        first -= 1
        offset = tokens.starts[first]
    return range(first, stop)


def run_after(tokens: Tokens, offset: int, belongs: Callable[[str, str], object]) -> range:
    first = stop = tokens.covering(offset, len(tokens.text)).start
    while stop < min(len(tokens), first + _LONGEST_RUN) and tokens.starts[stop] <= offset:
        if not belongs(tokens.words[stop], tokens.tags[stop]):
            break
        offset = tokens.ends[stop]
        stop += 1
    return range(first, stop)
