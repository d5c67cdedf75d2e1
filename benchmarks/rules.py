"""Ten rules over spouse train beside Snorkel's appliers, and the time of one rule's preview.

    rules.py [apply] [preview]

Both parts are timed. Each run of Fusen's starts from an empty cache.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from harness import report, run_peer, timed
from spouse_rules import WORDS, known_couples, load_pairs, spouse_rules

from fusen.rules import Corpus, LabelMatrix, Rule, Votes, analyse

RUNS = 3
# What a person might type beyond the ten, including the slowest kinds of condition.
TYPED = [
    'term("a", "the", "and")',
    r'regex("(?i)\b(wed|marri)\w+", search=between)',
    r'regex("\w+ing\b")',
    "count(word(case=capitalised)) > 10 and distance < 5",
    'count(entity("PERSON")) == 2 and term("and", search=between)',
]


def apply_once():
    candidates, rules = load_pairs("spouse", "train")[0], spouse_rules()
    corpus, indexing = timed(Corpus, candidates, "en")
    matrix, applying = timed(lambda: LabelMatrix(corpus, rules).dense(["none", "spouse"]))
    return indexing, applying, matrix


def apply():
    """Preparing is tokenising and what else is done once for any rules: Fusen's index, the peer's fields."""
    candidates = load_pairs("spouse", "train")[0]
    pairs = [(each.document.text, *((end.start, end.end) for end in (each.head, each.tail))) for each in candidates]
    job = {"pairs": pairs, "couples": known_couples(), "words": WORDS}
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        runs = [(fresh.submit(apply_once).result(), run_peer("snorkel", "snorkel_applier", job)) for _ in range(RUNS)]
    indexing, applying = np.median([ours[:2] for ours, _ in runs], axis=0)
    preparing = np.median([theirs["preparing"] for _, theirs in runs])
    alike = 100 * np.mean(runs[0][0][2] == np.array(runs[0][1]["matrix"]))
    rows = [["Fusen", applying, 1.0, indexing + applying, 1.0, 100.0]]
    for applier in ("PandasLFApplier", "LFApplier"):
        seconds = np.median([theirs[applier] for _, theirs in runs])
        total = preparing + seconds
        rows.append([f"Snorkel {applier}", seconds, seconds / applying, total, total / (indexing + applying), alike])
    header = ["applier", "applying, s", "× Fusen", "with preparing, s", "× Fusen", "% of votes alike"]
    report(f"Ten rules over {len(candidates):,} pairs, median of {RUNS} runs", header, rows)


def preview():
    """From typed text to the rule's figures beside the others, and ten highlighted matches."""
    (candidates, gold), rules = load_pairs("spouse", "train"), spouse_rules()
    corpus, voters = Corpus(candidates, "en"), {}
    lists = {name: each for rule in rules for name, each in rule.lists.items()}

    def show(text):
        rule = Rule.parse(text, "relation", "spouse", lists=lists)
        voters[rule.name] = votes = Votes.where(corpus.matches(rule), rule.verdict)
        return analyse(voters, len(corpus), gold), [corpus.evidence(rule, row) for row in votes.rows[:10]]

    times = [1000 * timed(show, text)[1] for text in [*(rule.text for rule in rules), *TYPED]]
    report(
        "A rule's preview on spouse train",
        ["rules", "median ms", "most ms"],
        [[len(times), np.median(times), max(times)]],
    )


if __name__ == "__main__":
    for part in sys.argv[1:] or ["apply", "preview"]:
        {"apply": apply, "preview": preview}[part]()
