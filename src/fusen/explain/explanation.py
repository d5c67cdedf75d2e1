"""The entry point: an explanation in, its readings out."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fusen.core import Candidate, InputError, LabelKind, Language, Span
from fusen.core.arrays import Integers
from fusen.explain.filters import Existing, Filter, Footprint, agrees_with_example, duplicated, labels_everything
from fusen.explain.hints import close_example
from fusen.explain.readings import Parse, Reader
from fusen.explain.saying import Speaker, reads
from fusen.metrics import Counts
from fusen.rules import Corpus, Lists, PairList, Rule, Truth, Verdict, WordList, named_list
from fusen.rules.votes import Gold

GoldLabels = Sequence[Truth] | Sequence[Collection[Span] | None]
"""For each candidate of the corpus its right labels, or for a span rule its document's spans; None if not known."""


@dataclass(frozen=True, slots=True, eq=False)
class Reading:
    """A rule that the explanation can mean, said back as `reads`.

    `matches` are the rows of the corpus that it labels, and `skipped` the words that it makes no use of.
    """

    rule: Rule
    reads: str
    matches: Integers
    skipped: tuple[str, ...]
    gold: Counts | None

    @property
    def accuracy(self) -> float | None:
        """The share of its votes that are right, if any fall on gold."""
        return self.gold.precision if self.gold and self.gold.tp + self.gold.fp else None

    def to_json(self) -> dict[str, Any]:
        found = {"count": len(self.matches), "accuracy": self.accuracy, "gold": self.gold and self.gold.to_json()}
        return {"rule": self.rule.to_json(), "reads": self.reads, "skipped": list(self.skipped), **found}


@dataclass(frozen=True, slots=True)
class Dropped:
    """`detail` is the rule that it duplicates, or the error. A reading with an error has no `rule`."""

    rule: Rule | None
    reads: str
    filter: Filter
    detail: str = ""

    def to_json(self) -> dict[str, Any]:
        return {"reads": self.reads, "filter": self.filter, "detail": self.detail}


@dataclass(frozen=True, slots=True)
class Explanation:
    """`language` is the explanation's own.

    Where nothing parses, `unplaced` holds the negations and numbers that had to be used, and `hint` is a similar
    explanation that would parse.
    """

    language: Language
    kept: Reading | None
    others: tuple[Reading, ...]
    dropped: tuple[Dropped, ...]
    understood: tuple[str, ...]
    unplaced: tuple[str, ...]
    hint: str | None

    def to_json(self) -> dict[str, Any]:
        return {
            "language": self.language,
            "kept": self.kept and self.kept.to_json(),
            "others": [reading.to_json() for reading in self.others],
            "dropped": [reading.to_json() for reading in self.dropped],
            "understood": list(self.understood),
            "unplaced": list(self.unplaced),
            "hint": self.hint,
        }


def _counts(rule: Rule, footprint: Footprint, gold: Sequence[Any]) -> Counts:
    if rule.kind != "span":
        truth = Gold(gold)
        supported = truth.supports(rule.verdict)
        right = int(supported[footprint.rows].sum())
        return Counts(right, int(truth.known[footprint.rows].sum()) - right, int(supported.sum()) - right)
    total = Counts()
    for spans, found in zip(gold, footprint.spans, strict=True):
        if spans is not None:
            wanted = {span for span in spans if span.label == rule.label}
            hits = len(wanted.intersection(found))
            misses = len(found) - hits
            total += Counts(misses, hits) if rule.against else Counts(hits, misses, len(wanted) - hits)
    return total


def _rank(parse: Parse, footprint: Footprint, example: Candidate | None) -> tuple[int, bool, int, int]:
    """The best fit to the wording, then the fewest matches, then the most said."""
    # Without an example, nothing else shows that a reading which labels nothing is wrong.
    is_idle = example is None and not footprint.size
    return parse.cost, is_idle, footprint.size, -len(parse.rule.text)


def _as_lists(word_lists: Mapping[str, Any]) -> Lists:
    return {
        name: entries if isinstance(entries, WordList | PairList) else named_list(name, list(entries))
        for name, entries in word_lists.items()
    }


def explain(
    text: str,
    kind: LabelKind,
    label: str,
    corpus: Corpus,
    example: Candidate | None = None,
    *,
    against: bool = False,
    reverse: bool = False,
    existing: Existing | None = None,
    word_lists: Lists | Mapping[str, Sequence[str]] | None = None,
    gold: GoldLabels | None = None,
) -> Explanation:
    """Turn the reason why `example` has `label` (or, with `against`, does not) into a rule over `corpus`.

    A span's example is `Candidate(document, span)`, and its corpus holds whole documents. Of the readings that pass
    the filters, the most specific of those that fit the wording best is kept.
    """
    if kind == "relation" and example and not (example.head and example.tail):
        raise InputError("The example of a relation is a pair of spans. Say which two the explanation is about.")
    reader = Reader(kind, Verdict(label, against, reverse), example, corpus, _as_lists(word_lists or {}))
    parsed = reader.parse(text)
    language = parsed.language
    dropped = [
        Dropped(None, Speaker(language, kind).condition(each), "error", why) for each, why in parsed.refused.items()
    ]
    survivors: list[tuple[Parse, Footprint]] = []
    best_cost: int | None = None
    for parse in parsed.parses:
        rule = parse.rule
        failed: tuple[Filter, str] | None = None
        if reader.own and not agrees_with_example(rule, reader.own):
            failed = "example", ""
        elif best_cost is not None and parse.cost > best_cost and not survivors:
            # What the person most likely meant is useless, which does not make a less likely reading right.
            failed = "unlikely", ""
        else:
            best_cost = parse.cost if best_cost is None else best_cost
            footprint = Footprint.of(rule, corpus)
            if labels_everything(footprint, corpus):
                failed = "everything", ""
            elif (name := duplicated(rule, footprint, existing or {}, corpus)) is not None:
                failed = "duplicate", name
            else:
                survivors.append((parse, footprint))
        if failed:
            dropped.append(Dropped(rule, reads(rule, language), *failed))
    survivors.sort(key=lambda each: _rank(each[0], each[1], example))
    readings = [
        Reading(
            parse.rule,
            reads(parse.rule, language),
            footprint.rows,
            parse.skipped,
            None if gold is None else _counts(parse.rule, footprint, gold),
        )
        for parse, footprint in survivors
    ]
    return Explanation(
        language,
        readings[0] if readings else None,
        tuple(readings[1:]),
        tuple(dropped),
        tuple(text[word.start : word.end] for word in parsed.words if word.is_understood),
        parsed.unplaced,
        None if parsed.parses else close_example(reader, parsed),
    )
