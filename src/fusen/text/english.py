"""English tokens: words, numbers and single marks, tagged by closed word lists and endings."""

from functools import lru_cache

import regex

from fusen.text.tokens import Tokens

# Han and kana are left out of words, so that a quoted Japanese or Chinese name can be selected alone.
_LETTER = r"[[\w--_]--[\p{Han}\p{Hiragana}\p{Katakana}]]"
_TOKEN = regex.compile(
    rf"(?:[A-Za-z]\.){{2,8}}|\d+(?:[.,:]\d+)+|(?<=\w)['’](?:s|re|ve|ll|d|m|t)\b|{_LETTER}+|(?=\S)\X",
    regex.VERSION1,
)

_CLOSED_CLASSES = {
    "DET": "a an the this that these those each every some any no all both either neither another such",
    "PRON": "i me my mine we us our ours you your yours he him his she her hers it its they them their "
    "theirs who whom whose which what someone anyone everyone something anything nothing everything there",
    "ADP": "of in on at by for with from to into onto over under about after before between through during "
    "without within against among across around near since until toward towards upon per via than as",
    "CONJ": "and or but nor so yet if because although though while whereas unless whether when where how why",
    "AUX": "am is are was were be been being has have had having do does did will would shall should can "
    "could may might must 're 've 'll 'd 'm",
    "VERB": "say says said go goes went gone get gets got make makes made take takes took taken come comes came see "
    "saw seen know knew known give gave given find found think thought tell told become became leave bring brought "
    "begin began begun keep kept hold held write wrote written meet met pay paid ran sat speak spoke grow grew grown "
    "lose lost fell fallen rose risen send sent build built sell sold buy bought won led born include includes",
    "PART": "not 's 't up out off down",
    "ADV": "very too also just only still already never always often now then here again more most well",
}
_CLOSED = {word: tag for tag, words in _CLOSED_CLASSES.items() for word in words.split()}
_ENDINGS = {
    "ADV": ("ly",),
    "VERB": ("ed", "ize", "izes", "ify", "ifies"),
    "ADJ": ("ous", "ful", "less", "ive", "able", "ible", "ical", "ish", "est"),
}


@lru_cache(maxsize=200_000)
def _guess_tag(word: str) -> str:
    if word[0].isdigit():
        return "NUM"
    if (closed := _CLOSED.get(word.lower().replace("’", "'"))) and (len(word) == 1 or not word.isupper()):
        return closed
    if not word[0].isalpha():
        return "PUNCT"
    if word[0].isupper():
        return "PROPN"
    return next((tag for tag, ends in _ENDINGS.items() if len(word) > 4 and word.endswith(ends)), "NOUN")


def tokenize(text: str) -> Tokens:
    starts, ends, words = [], [], []
    for match in _TOKEN.finditer(text):
        starts.append(match.start())
        ends.append(match.end())
        words.append(match[0])
    return Tokens(text, starts, ends, words, list(map(_guess_tag, words)))
