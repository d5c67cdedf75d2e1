"""Ten typical rules for the spouse relation, and the pair sets as candidates."""

from harness import DATA, load

from fusen.core import Candidate
from fusen.rules import Rule, named_list, read_pairs

WORDS = {
    "spouses": "spouse wife husband ex-wife ex-husband",
    "family": "father mother sister brother son daughter grandfather grandmother uncle aunt cousin",
    "others": "boyfriend girlfriend boss employee secretary co-worker",
}
# Name, whether it votes against, and the condition.
RULES = [
    ("spouse word between", False, "term(spouses, search=between)"),
    (
        "spouse word to the left",
        False,
        "term(spouses, search=left, of=X, window=3) or term(spouses, search=left, of=Y, window=3)",
    ),
    ("same last name", False, "same(last_word(X), last_word(Y)) and not same(X, Y)"),
    ("married between", False, 'term("married", search=between)'),
    ("family word between", True, "term(family, search=between)"),
    (
        "family word to the left",
        True,
        "term(family, search=left, of=X, window=3) or term(family, search=left, of=Y, window=3)",
    ),
    ("other relationship between", True, "term(others, search=between)"),
    ("no spouse word in the sentence", True, 'not term(spouses, "married", "marriage", "wedding")'),
    ("known couple", False, "known(couples)"),
    ("known last names", False, "known(couples, by=last_word) and not same(last_word(X), last_word(Y))"),
]


def known_couples():
    return read_pairs(DATA / "spouse" / "known_spouses.tsv")


def spouse_rules():
    lists = {name: named_list(name, words.split()) for name, words in WORDS.items()}
    lists["couples"] = named_list("couples", known_couples())
    return [
        Rule.parse(text, "relation", "spouse", name=name, against=against, lists=lists) for name, against, text in RULES
    ]


def load_pairs(name, part):
    """A pair set's candidates, and their gold labels ("none" where there is no relation).

    Pairs in one text share the first one's document, as they would in a project.
    """
    documents, candidates, labels = {}, [], []
    for record in load(name, part):
        document = documents.setdefault(record.document.text, record.document)
        candidates.append(Candidate(document, *record.annotation.spans))
        labels.append(record.annotation.classes[0])
    return candidates, labels
