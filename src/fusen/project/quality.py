"""How well each person works, and how far people agree."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import median
from typing import Any

from fusen.consensus import settle
from fusen.core import IMPORTED, Annotation, Document, LabelKind, Language, Vote
from fusen.metrics import Evaluation, HeatMap, Scores
from fusen.metrics.agreement import Agreement
from fusen.metrics.evaluation import all_items, items_of
from fusen.project.reading import with_votes
from fusen.project.snapshot import pairing_of
from fusen.project.workspace import Workspace
from fusen.store import documents, state
from fusen.text import tokenize
from fusen.text.pairs import Pairing, places

_NOTHING: frozenset[str] = frozenset()
_LEAST_HABIT_COUNT, _LEAST_HABIT_SHARE = 3, 0.2


@dataclass(slots=True)
class _Person:
    answers: int = 0
    skips: int = 0
    seconds: list[float] = field(default_factory=list)
    on_gold: Evaluation = field(default_factory=Evaluation)
    like_shown: Scores = field(default_factory=Scores)
    like_hidden: Scores = field(default_factory=Scores)

    def add(self, vote: Vote, gold: Annotation | None) -> None:
        self.skips += vote.skipped
        if not vote.annotation.judged:
            return
        self.answers += 1
        self.seconds += [vote.seconds] if vote.seconds else []
        if gold:
            self.on_gold.add(gold, vote.annotation)
        if suggested := vote.suggested:
            alike = self.like_hidden if vote.meta and vote.meta.get("blind") else self.like_shown
            alike.add(all_items(vote.annotation), all_items(suggested))

    def to_json(self) -> dict[str, Any]:
        """`over_trust` is how much closer their answers come to the suggestions when those are shown."""
        shown, hidden = (each.total.f1 if each.documents else None for each in (self.like_shown, self.like_hidden))
        return {
            "answers": self.answers,
            "skips": self.skips,
            "median_seconds": median(self.seconds) if self.seconds else None,
            "gold_documents": self.on_gold.main.documents,
            "gold_f1": self.on_gold.f1 if self.on_gold.kinds else None,
            "blind_documents": self.like_hidden.documents,
            "over_trust": None if shown is None or hidden is None else shown - hidden,
        }


def _units(
    kind: LabelKind, document: Document, answers: Mapping[str, Annotation], language: Language, pairing: Pairing
) -> dict[str, list[frozenset[str]]]:
    """Each person's labels on the document, on each token, or on each pair of the spans that all of them marked."""
    if kind == "class":
        return {name: [frozenset(each.classes or ())] for name, each in answers.items()}
    units = {}
    if kind == "span":
        tokens = tokenize(document.text, language)
        for name, each in answers.items():
            units[name] = [_NOTHING] * len(tokens)
            for span in each.spans or ():
                for token in tokens.covering(span.start, span.end):
                    units[name][token] |= {span.label}
        return units
    marked = [{(span.start, span.end) for span in each.spans or ()} for each in answers.values()]
    pairs = pairing.pairs(document.text, next(iter(answers.values())).spans or ())
    shared = [pair for pair in pairs if all(places(pair) <= each for each in marked)]
    for name, each in answers.items():
        units[name] = [frozenset(outcome[1:] for outcome in said) for said in pairing.said(shared, each.links())]
    return units


def habits(confusions: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The confusions that a person makes in a good share of their chances, commonest first."""
    found = []
    for each in confusions:
        side = "given" if each["truth"] is None else "truth"
        share = each["count"] / sum(other["count"] for other in confusions if other[side] == each[side])
        if each["truth"] != each["given"] and each["count"] >= _LEAST_HABIT_COUNT and share >= _LEAST_HABIT_SHARE:
            found.append(each | {"share": share})
    return sorted(found, key=lambda each: -each["count"])


def team_report(workspace: Workspace) -> dict[str, Any]:
    """Reliabilities and confusions are those of the last consolidation."""
    people: defaultdict[str, _Person] = defaultdict(_Person)
    agreements: defaultdict[LabelKind, Agreement] = defaultdict(Agreement)
    with workspace.database.read() as connection:
        pairing, consolidated = pairing_of(connection), state.get(connection, "consolidated")
        symmetric = {label.name for label in pairing.labels if label.symmetric}
        for stored, cast in with_votes(connection, documents.voted_by("person"), kinds=["person", "gold"]):
            gold = settle([vote for vote in cast if vote.kind == "gold"]) if stored.gold else None
            own = [vote for vote in cast if vote.kind == "person" and vote.voter != IMPORTED]
            for vote in own:
                people[vote.voter].add(vote, gold)
            items = {vote.voter: items_of(vote.annotation, symmetric) for vote in own if len(own) > 1}
            for kind in {kind for each in items.values() for kind in each}:
                answers = {vote.voter: vote.annotation for vote in own if kind in items[vote.voter]}
                if len(answers) > 1:
                    units = _units(kind, stored.document, answers, workspace.language, pairing)
                    agreements[kind].add({name: items[name][kind] for name in answers}, units)
    judged = [each for each in (consolidated["report"]["voters"] if consolidated else []) if not each["weak"]]
    rows = []
    for name, person in sorted(people.items()):
        own_rows = [each for each in judged if each["name"] == name]
        confusions = [confusion for each in own_rows for confusion in each["confusions"]]
        reliability = own_rows[0]["reliability"] if own_rows else None
        rows.append(
            {
                "name": name,
                **person.to_json(),
                "reliability": reliability,
                "confusions": confusions,
                "habits": habits(confusions),
            }
        )
    return {
        "people": rows,
        "agreement": {kind: each.to_json() for kind, each in sorted(agreements.items(), reverse=True)},
    }


def agreement_map(agreement: Mapping[str, Any], measure: str = "kappa") -> HeatMap:
    """One kind's agreement between each two people."""
    values = {frozenset(pair["people"]): pair[measure] for pair in agreement["pairs"]}
    names = sorted(set().union(*values))
    return HeatMap(names, names, [[values.get(frozenset((row, column))) for column in names] for row in names])
