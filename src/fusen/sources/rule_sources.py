"""Rules, declarative or in Python, as sources."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from fusen.core import Annotation, Candidate, InputError, Language, Link, Record, Span
from fusen.rules import Corpus, PythonRule, Rule, Verdict, load_python_rules
from fusen.sources.protocol import Finding, SourceContext
from fusen.text.pairs import BACKWARD, FORWARD, Pair, Pairing, link_of


def candidates_of(record: Record, pairing: Pairing | None) -> list[Candidate]:
    """The record's pairs of spans; or with no pairing, its document."""
    if pairing is None:
        return [Candidate(record.document)]
    return [
        Candidate(record.document, *pair) for pair in pairing.pairs(record.document.text, record.annotation.spans or ())
    ]


def outcome_of(verdict: Verdict, pair: Pair, pairing: Pairing) -> str | None:
    """The relation that a rule speaks of. Where the pair's types allow one direction only, it is that one."""
    wanted = [
        (BACKWARD if verdict.reverse else FORWARD) + verdict.label,
        FORWARD + verdict.label,
        BACKWARD + verdict.label,
    ]
    allowed = pairing.outcomes(pair)
    return next((outcome for outcome in wanted if outcome in allowed), None)


class _SharedCorpus:
    """Rules take turns on the same batch of records, so it is indexed once for all of them."""

    def __init__(self) -> None:
        self._last: tuple[Sequence[Record], Pairing | None, Corpus, list[int]] | None = None

    def of(self, records: Sequence[Record], language: Language, pairing: Pairing | None) -> tuple[Corpus, list[int]]:
        """The corpus, and the position of each candidate's record."""
        last = self._last
        if last is None or last[0] is not records or last[1] != pairing:
            owned = [(at, each) for at, record in enumerate(records) for each in candidates_of(record, pairing)]
            spans = {record.document.id: record.annotation.spans or () for record in records}
            corpus = Corpus((each for _, each in owned), language, spans)
            last = self._last = records, pairing, corpus, [at for at, _ in owned]
        return last[2], last[3]


_shared = _SharedCorpus()


def _linked(links: list[Link]) -> Annotation:
    return Annotation.linking(tuple(dict.fromkeys(span for link in links for span in link[:2])), links)


class RuleSource:
    def __init__(self, rule: Rule | PythonRule, context: SourceContext) -> None:
        self._rule, self._language = rule, context.language
        self._pairing = context.pairing if rule.kind == "relation" else None
        # The pairing knows labels by the project's present names.
        self._names = context.options.get("map", {})
        self.votes_on = [rule.kind]

    def annotate(self, records: Sequence[Record]) -> list[Annotation] | list[Finding]:
        rule = self._rule
        if isinstance(rule, PythonRule) and rule.kind == "span":
            results = [rule.spans([record.document]) for record in records]
            return [Finding(Annotation(tuple(each.spans[0])), error=each.first_error) for each in results]
        corpus, owners = _shared.of(records, self._language, self._pairing)
        if isinstance(rule, Rule) and rule.kind == "span":
            marked = [
                Annotation(tuple(Span(each.start, each.end, each.label) for each in spans))
                for spans in corpus.spans(rule)
            ]
            return [Annotation(against=each) for each in marked] if rule.against else marked
        errors: dict[int, str] = {}
        if isinstance(rule, Rule):
            voted = [(row, rule.verdict) for row in corpus.matches(rule).nonzero()[0].tolist()] if len(corpus) else []
        else:
            verdicts, errors = rule.verdicts(corpus)
            voted = [(row, verdict) for row, verdict in enumerate(verdicts) if verdict]
        cast: dict[int, list[tuple[Candidate, Verdict]]] = {}
        for row, verdict in voted:
            cast.setdefault(owners[row], []).append((corpus.candidates[row], verdict))
        failed = {owners[row]: error for row, error in errors.items()}
        return [
            Finding(self._annotation(cast[at]) if at in cast else Annotation(), error=failed.get(at))
            for at in range(len(records))
        ]

    def _annotation(self, cast: list[tuple[Candidate, Verdict]]) -> Annotation:
        sides: list[Annotation | None] = []
        for against in (False, True):
            verdicts = [(candidate, verdict) for candidate, verdict in cast if verdict.against == against]
            if self._pairing is None:
                sides.append(Annotation(classes=tuple(each.label for _, each in verdicts)) if verdicts else None)
            else:
                links = [link for each in verdicts for link in self._links(*each, self._pairing)]
                sides.append(_linked(links) if links else None)
        given = sides[0] or Annotation()
        return Annotation(given.spans, given.relations, given.classes, sides[1])

    def _links(self, candidate: Candidate, verdict: Verdict, pairing: Pairing) -> list[Link]:
        assert candidate.head and candidate.tail
        pair, label = (candidate.head, candidate.tail), self._names.get(verdict.label, verdict.label)
        if verdict.against and not verdict.reverse:  # "not married" holds in both directions
            return [link_of(pair, outcome) for outcome in pairing.outcomes(pair) if outcome[1:] == label]
        outcome = outcome_of(Verdict(label, reverse=verdict.reverse), pair, pairing)
        return [link_of(pair, outcome)] if outcome else []


@lru_cache(maxsize=8)
def _python_rules(path: Path, edition: bytes) -> dict[str, PythonRule]:
    return {each.name: each for each in load_python_rules(path)}


def python_rules(path: Path) -> dict[str, PythonRule]:
    """A file's rules by name. It is run once, however many of them are used."""
    return _python_rules(path, path.read_bytes() if path.is_file() else b"")


def rule_source(context: SourceContext) -> RuleSource:
    if "rule" in context.options:
        return RuleSource(Rule.from_json(context.options["rule"]), context)
    if (rule := python_rules(Path(context.what)).get(context.options["function"])) is None:
        raise InputError(f"{context.what} no longer has the rule {context.options['function']}. Add the file again.")
    return RuleSource(rule, context)
