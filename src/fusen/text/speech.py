"""Parts of speech that mean the same in every language."""

from functools import cache

from fusen.text.tokens import Tokens

PARTS_OF_SPEECH = frozenset(
    ["NOUN", "PROPN", "NUM", "PRON", "ADJ", "ADV", "VERB", "AUX", "ADP", "DET", "CONJ", "PART", "PUNCT", "X"]
)

# The first entry that starts a tag decides.
_SUDACHI = {
    "名詞-固有名詞": "PROPN",
    "名詞-数詞": "NUM",
    "名詞": "NOUN",
    "接頭辞": "NOUN",
    "接尾辞-名詞的": "NOUN",
    "接尾辞-動詞的": "VERB",
    "接尾辞": "ADJ",
    "代名詞": "PRON",
    "形容詞": "ADJ",
    "形状詞": "ADJ",
    "副詞": "ADV",
    "動詞": "VERB",
    "助動詞": "AUX",
    "助詞-格助詞": "ADP",
    "助詞": "PART",
    "連体詞": "DET",
    "接続詞": "CONJ",
    "補助記号": "PUNCT",
    "記号": "PUNCT",
}
_JIEBA = {
    **dict.fromkeys(["nr", "ns", "nt", "nz"], "PROPN"),
    **dict.fromkeys(["n", "vn", "an", "j", "eng", "s", "t", "l"], "NOUN"),
    **dict.fromkeys(["m", "q"], "NUM"),
    **dict.fromkeys(["a", "b", "z"], "ADJ"),
    **dict.fromkeys(["p", "f"], "ADP"),
    **dict.fromkeys(["u", "y"], "PART"),
    "r": "PRON",
    "d": "ADV",
    "v": "VERB",
    "c": "CONJ",
    "x": "PUNCT",
}


@cache
def _common(tag: str) -> str:
    if tag in PARTS_OF_SPEECH:
        return tag
    table, own = (_JIEBA, tag[2:]) if tag.isascii() else (_SUDACHI, tag)
    return next((common for prefix, common in table.items() if own.startswith(prefix)), "X")


def parts_of_speech(tokens: Tokens) -> list[str]:
    return list(map(_common, tokens.tags))
