"""Labelling functions, declarative or in Python, and reports on their votes."""

from fusen.rules.analysis import Analysis, Buckets, RuleReport, analyse
from fusen.rules.conditions import Condition, Lists, PairList, Region, WordList
from fusen.rules.corpus import Corpus
from fusen.rules.declarative import Rule, named_list
from fusen.rules.files import read_pairs, read_rules, read_words
from fusen.rules.matrix import LabelMatrix
from fusen.rules.parsing import parse_condition
from fusen.rules.python import PythonRule, SpanVotes, View, load_python_rules, rule
from fusen.rules.suggestions import SuggestedTerm, suggest_terms
from fusen.rules.votes import ABSTAIN, Truth, Verdict, Votes, against, reverse

__all__ = [
    "ABSTAIN",
    "Analysis",
    "Buckets",
    "Condition",
    "Corpus",
    "LabelMatrix",
    "Lists",
    "PairList",
    "PythonRule",
    "Region",
    "Rule",
    "RuleReport",
    "SpanVotes",
    "SuggestedTerm",
    "Truth",
    "Verdict",
    "View",
    "Votes",
    "WordList",
    "against",
    "analyse",
    "load_python_rules",
    "named_list",
    "parse_condition",
    "read_pairs",
    "read_rules",
    "read_words",
    "reverse",
    "rule",
    "suggest_terms",
]
