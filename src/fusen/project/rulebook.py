"""`project.rules`: trying rules out, analysing them, and finding terms for new ones."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import TypeAdapter, ValidationError

from fusen.core import InputError, LabelKind, Span
from fusen.core.batches import batches
from fusen.formats import ReadOptions
from fusen.formats.lines import read_lines
from fusen.metrics import Counts
from fusen.project.bench import Bench, View, verdicts_in
from fusen.project.excerpts import excerpt
from fusen.project.workspace import Workspace
from fusen.rules import Analysis, Lists, Rule, SuggestedTerm, Verdict, Votes, analyse, named_list, suggest_terms
from fusen.store import labels, sources, state, votes
from fusen.store.bulk import BATCH
from fusen.store.sources import Registered

Bucket = Literal["matches", "tp", "fp", "tn", "fn"]
_WORD_LISTS = TypeAdapter(dict[str, list[str]])


def rule_of(source: Registered) -> Rule | None:
    """A source's declarative rule, under its label's present name."""
    if "rule" not in source.options:
        return None
    rule = Rule.from_json(source.options["rule"])
    return replace(rule, label=source.options.get("map", {}).get(rule.label, rule.label))


class Rulebook:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._unsaved_lists: dict[str, list[str]] = {}
        self._benches: dict[LabelKind, Bench] = {}

    def bench(self, kind: LabelKind) -> Bench:
        return self._benches.setdefault(kind, Bench(self._workspace, kind))

    def warm(self) -> None:
        for bench in list(self._benches.values()):
            bench.view()

    def registered(self) -> list[tuple[Registered, Rule]]:
        with self._workspace.database.read() as connection:
            found = sources.all_sources(connection)
        memo = self._workspace.memo
        rules = (
            (each, memo(f"rule {each.name}", (each.edition, each.options.get("map")), partial(rule_of, each)))
            for each in found
        )
        return [(source, rule) for source, rule in rules if rule]

    def word_lists(self) -> Lists:
        """The lists that rules and explanations can name: those added to the project, and those of its rules."""
        with self._workspace.database.read() as connection:
            added = state.get(connection, "word_lists", {}) | self._unsaved_lists
        of_rules = {name: each for _, rule in self.registered() for name, each in rule.lists.items()}
        return of_rules | {name: named_list(name, entries) for name, entries in added.items()}

    def set_word_list(self, name: str, entries: Sequence[str]) -> None:
        """Add or change a list; an empty one is removed. Rules that were made with it keep their copy."""
        if entries:
            named_list(name, list(entries))
        with self._workspace.database.write() as connection:
            lists = state.get(connection, "word_lists", {}) | {name: list(entries)}
            state.put(connection, "word_lists", {key: each for key, each in lists.items() if each})

    def read_word_lists(self, path: Path, keep: bool = True) -> None:
        """Add the lists of a JSON file like {"spouse": ["wife"]}; unless told to `keep` them, for this run only."""
        try:
            lists = _WORD_LISTS.validate_json("".join(read_lines(path, ReadOptions(self._workspace.language))))
        except ValidationError:
            raise InputError(f'{path.name} must hold lists of words by name, like {{"spouse": ["wife"]}}.') from None
        for name, entries in lists.items():
            if keep:
                self.set_word_list(name, entries)
            else:
                self._unsaved_lists[name] = entries

    def kind_of(self, label: str) -> LabelKind:
        """Of labels that share a name, a relation comes before a class, and that before a span."""
        with self._workspace.database.read() as connection:
            known = labels.keys(connection)
        kinds: list[LabelKind] = ["relation", "class", "span"]
        for kind in kinds:
            if (kind, label) in known:
                return kind
        raise InputError(
            f"The project has no label {label!r}. Its labels are: {', '.join(name for _, name in known) or 'none yet'}."
        )

    def parse(self, text: str, label: str, kind: LabelKind | None = None, **options: Any) -> Rule:
        """A rule from its text form. `options` are `name`, `against` and `reverse`."""
        return Rule.parse(text, kind or self.kind_of(label), label, lists=self.word_lists(), **options)

    def votes(self, view: View, kind: LabelKind) -> dict[str, Votes]:
        """The declarative rules' votes; only a rule that has changed is run again."""
        view.matrix.update(rule for _, rule in self.registered() if rule.kind == kind)
        return view.matrix.votes

    def _stored_votes(self, view: View, kind: LabelKind) -> dict[str, Votes]:
        """The votes of Python rules, models and other tools, as `apply` and `import` left them."""
        with self._workspace.database.read() as connection:
            registered = {source.name: source for source in sources.all_sources(connection)}
            names = [name for name, of_kind in votes.all_voters(connection) if of_kind == "rule"]
            names = [
                each
                for each in names
                if each not in registered
                or ("rule" not in registered[each].options and kind in registered[each].votes_on)
            ]
            first_rows = {entry.stored.key: row for row, entry in reversed(list(enumerate(view.entries)))}
            cast: dict[str, list[list[Verdict]]] = {}
            for keys in batches(first_rows if names else (), BATCH):
                for key, found in votes.current(connection, keys, ["rule"], names).items():
                    candidates = view.entries[first_rows[key]].candidates
                    for vote in found:
                        for side, against in ((vote.annotation, False), (vote.annotation.against, True)):
                            for row, verdicts in enumerate(
                                verdicts_in(side, candidates, kind, view.pairing) if side else (), first_rows[key]
                            ):
                                if verdicts:
                                    column = cast.get(vote.voter) or cast.setdefault(
                                        vote.voter, [[] for _ in view.entries]
                                    )
                                    column[row] += [replace(each, against=against) for each in verdicts]
            result = {name: Votes.from_list(cast.get(name, ())) for name in names if name in cast or name in registered}
            for name in result.keys() & registered.keys():
                failures = sources.read_failures(connection, registered[name].key)
                result[name] = replace(
                    result[name], failures=len(failures), first_error=failures[0][2] if failures else None
                )
        return result

    def analyse(self, kind: LabelKind) -> Analysis:
        """Every weak voter on relations or classes: coverage, overlap, conflict, and accuracy where known."""
        with (bench := self.bench(kind)).lock:
            view = bench.view()
            with self._workspace.database.read() as connection:
                exclusive = kind == "relation" or not state.get(connection, "multiple_classes")
            voters = self.votes(view, kind) | self._stored_votes(view, kind)
            return analyse(voters, len(view.entries), view.checked, exclusive=exclusive)

    def preview(self, rule: Rule, bucket: Bucket = "matches", limit: int = 20) -> dict[str, Any]:
        """A rule's figures, and some of the candidates that it matches or that fall in a bucket."""
        with (bench := self.bench(rule.kind)).lock:
            view = bench.view()
            corpus = view.matrix.corpus
            if rule.kind == "span":
                return _preview_of_spans(view, rule, bucket, limit)
            cast = Votes.where(corpus.matches(rule), rule.verdict)
            others = {name: each for name, each in self.votes(view, rule.kind).items() if name != rule.name}
            report = analyse(others | {rule.name: cast}, len(corpus), view.checked).rules[rule.name]
            rows = cast.rows if bucket == "matches" else getattr(report.gold, bucket, ())
            return report.to_json() | {"candidates": len(corpus), "examples": examples_of(view, rule, rows[:limit])}

    def examples(self, name: str, kind: LabelKind, bucket: Bucket, limit: int = 20) -> list[dict[str, Any]]:
        """The same candidates for any weak voter, by its name."""
        with (bench := self.bench(kind)).lock:
            view = bench.view()
            if not (cast := (self.votes(view, kind) | self._stored_votes(view, kind)).get(name)):
                raise InputError(f"No rule called {name!r} votes on that kind of label.")
            gold = analyse({name: cast}, len(view.entries), view.checked).rules[name].gold
            return examples_of(
                view, None, (np.unique(cast.rows) if bucket == "matches" else getattr(gold, bucket, ()))[:limit]
            )

    def suggest_terms(self, label: str, against: bool = False, limit: int = 20) -> list[SuggestedTerm]:
        """By P(label | term), going by people's answers and the consensus. Gold is not used."""
        kind = self.kind_of(label)
        with (bench := self.bench(kind)).lock:
            corpus = bench.view().matrix.corpus
            used = {
                term
                for _, rule in self.registered()
                for piece in rule.pieces()
                for term in getattr(piece, "terms", ())
                if isinstance(term, str)
            }
            return suggest_terms(corpus, bench.usable_truths(), Verdict(label, against), without=used, limit=limit)


def examples_of(view: View, rule: Rule | None, rows: Any) -> list[dict[str, Any]]:
    """Excerpts with the arguments marked X and Y, and what made the rule fire marked with no label."""
    found = []
    for row in map(int, rows):
        candidate = view.matrix.corpus.candidates[row]
        marks = [replace(span, label=name) for name, span in (("X", candidate.head), ("Y", candidate.tail)) if span]
        marks += [Span(start, end, "") for start, end in view.matrix.corpus.evidence(rule, row)] if rule else []
        found.append(excerpt(candidate.document, marks))
    return found


def _preview_of_spans(view: View, rule: Rule, bucket: Bucket, limit: int) -> dict[str, Any]:
    corpus, counts = view.matrix.corpus, Counts()
    marked = corpus.spans(rule)
    shown: list[dict[str, Any]] = []
    for entry, spans in zip(view.entries, marked, strict=True):
        buckets = {"matches": set(spans)}
        if entry.checked_spans is not None:
            truth = {span for span in entry.checked_spans if span.label == rule.label}
            right, wrong = set(spans) & truth, set(spans) - truth
            buckets |= (
                {"tp": wrong, "fp": right, "fn": set()}
                if rule.against
                else {"tp": right, "fp": wrong, "fn": truth - right}
            )
            counts += Counts(*(len(buckets[name]) for name in ("tp", "fp", "fn")))
        if buckets.get(bucket) and len(shown) < limit:
            shown.append(excerpt(entry.stored.document, sorted(buckets[bucket])))
    voted = sum(map(bool, marked))
    gold = counts.to_json() | {"accuracy": counts.precision} if counts != Counts() else None
    return {
        "name": rule.name,
        "votes": voted,
        "coverage": voted / max(1, len(corpus)),
        "gold": gold,
        "candidates": len(corpus),
        "examples": shown,
    }
