"""The votes of many rules on one corpus."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from fusen.core import InputError
from fusen.core.arrays import Integers
from fusen.rules.corpus import Corpus
from fusen.rules.declarative import Rule
from fusen.rules.python import PythonRule
from fusen.rules.votes import ABSTAIN, Verdict, Votes, as_verdict


def check_unique_names(rules: Iterable[Rule | PythonRule]) -> None:
    for name, count in Counter(each.name for each in rules).most_common(1):
        if count > 1:
            raise InputError(f"Two rules are called {name!r}. Rename or remove one.")


class LabelMatrix:
    """One sparse column of `votes` per rule. A span rule votes on the documents in which it marks something."""

    def __init__(self, corpus: Corpus, rules: Iterable[Rule | PythonRule] = ()) -> None:
        self.corpus = corpus
        self.rules: dict[str, Rule | PythonRule] = {}
        self.votes: dict[str, Votes] = {}
        self.update(rules)

    def update(self, rules: Iterable[Rule | PythonRule]) -> list[str]:
        """Make these the matrix's rules. Only new and changed ones are run, and their names are returned."""
        rules = list(rules)
        check_unique_names(rules)
        fresh = {each.name: self._run(each) for each in rules if self.rules.get(each.name) != each}
        self.votes = {each.name: fresh.get(each.name) or self.votes[each.name] for each in rules}
        self.rules = {each.name: each for each in rules}
        return list(fresh)

    def _run(self, rule: Rule | PythonRule) -> Votes:
        if isinstance(rule, Rule):
            return Votes.where(self.corpus.matches(rule), rule.verdict)
        if rule.kind != "span":
            return rule.votes(self.corpus)
        found = rule.spans(candidate.document for candidate in self.corpus.candidates)
        votes = Votes.from_list([span.label for span in spans] for spans in found.spans)
        return Votes(votes.rows, votes.choices, votes.verdicts, found.failures, found.first_error)

    def dense(self, classes: Sequence[str | Verdict]) -> Integers:
        """Candidates by rules, as indices into `classes` with -1 to abstain.

        A vote against one of two classes is a vote for the other. Among more, this form cannot hold it.
        """
        codes = {as_verdict(each): code for code, each in enumerate(classes)}
        if len(codes) == 2:
            codes = {Verdict(each.label, True, each.reverse): 1 - code for each, code in codes.items()} | codes
        matrix = np.full((len(self.corpus), len(self.votes)), ABSTAIN, np.int16)
        for column, votes in enumerate(self.votes.values()):
            matrix[votes.rows, column] = np.array([codes.get(each, ABSTAIN) for each in votes.verdicts])[votes.choices]
        return matrix
