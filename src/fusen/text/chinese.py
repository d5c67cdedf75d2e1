"""Chinese tokens: characters, tagged with their place in jieba's word and that word's part of speech.

Characters rather than words, because a segmenter's mistake would put a name's edge out of reach.
"""

import regex
import rjieba

from fusen.text.tokens import Tokens

_TOKEN = regex.compile(r"[\p{Latin}\p{Greek}\p{Cyrillic}][\p{Latin}\p{Greek}\p{Cyrillic}\p{M}]*|\d+|(?=\S)\X")


def tokenize(text: str) -> Tokens:
    character_tags = []
    for word, tag in rjieba.tag(text):
        places = "S" if len(word) == 1 else "B" + "I" * (len(word) - 2) + "E"
        character_tags += [f"{place}-{tag}" for place in places]
    matches = list(_TOKEN.finditer(text))
    starts = [match.start() for match in matches]
    ends = [match.end() for match in matches]
    return Tokens(text, starts, ends, [match[0] for match in matches], [character_tags[at] for at in starts])
