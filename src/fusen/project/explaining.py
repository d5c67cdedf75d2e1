"""Turning a person's reason into a rule of the project."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from fusen.consensus import settle
from fusen.core import Annotation, Candidate, Document, InputError, LabelKind, Record, Span
from fusen.core.errors import located
from fusen.explain import Explanation, Reading, explain
from fusen.formats import ReadOptions
from fusen.formats.jsonl import read_objects
from fusen.formats.lines import file_name
from fusen.formats.records import RecordBuilder
from fusen.formats.tables import heading, read_table
from fusen.project.bench import View
from fusen.project.pair_records import NO_RELATION
from fusen.project.rulebook import Rulebook, examples_of
from fusen.project.users import role_of
from fusen.project.workspace import OWNER, Workspace
from fusen.store import documents, labels, offers, votes
from fusen.text.pairs import BACKWARD, FORWARD

_EXAMPLES = 5
_TEXT_HEADINGS = ("explanation", "reason", "理由", "説明", "解释", "原因")


@dataclass(frozen=True, slots=True)
class Reason:
    """Why `example` (a document's id, or a record of its own) has `label`, or with `against` does not.

    `about` holds the span or the pair that is meant, where the example has several.
    """

    text: str
    label: str
    example: str | Record | None = None
    against: bool = False
    about: Sequence[Span] = ()
    place: str = ""


@dataclass(frozen=True, slots=True)
class Explained:
    """`readings` has the kept reading first, each with the ids of the documents that it labels and a few excerpts."""

    reason: Reason
    explanation: Explanation
    readings: list[tuple[Reading, list[str], list[dict[str, Any]]]]

    def to_json(self, with_ids: bool = True) -> dict[str, Any]:
        """`rules` holds the reading that is kept, and `others` those that could be chosen instead."""
        readings = [
            reading.to_json() | {"documents": len(ids), "examples": examples} | ({"matches": ids} if with_ids else {})
            for reading, ids, examples in self.readings
        ]
        rest = {key: value for key, value in self.explanation.to_json().items() if key != "kept"}
        return {"rules": readings[:1], **rest, "others": readings[1:]}


def _target(workspace: Workspace, rulebook: Rulebook, reason: Reason) -> tuple[LabelKind, str, bool]:
    """The kind, label and side of the vote. As in files of pairs, "none" is a vote against the only relation."""
    with workspace.database.read() as connection:
        known = labels.keys(connection)
    relations = [name for kind, name in known if kind == "relation"]
    if reason.label.lower() == NO_RELATION and relations and not any(name == reason.label for _, name in known):
        if len(relations) > 1:
            raise InputError(f"Say which relation this is a reason against: --against --label {relations[0]}.")
        return "relation", relations[0], True
    label = next((name for _, name in known if name == reason.label), None)
    label = label or next((name for _, name in known if name.casefold() == reason.label.casefold()), reason.label)
    return rulebook.kind_of(label), label, reason.against


def _example_record(workspace: Workspace, example: str | Record) -> Record:
    if isinstance(example, Record):
        return example
    with workspace.database.read() as connection:
        stored = documents.by_id(connection, example)
        return Record(stored.document, settle(votes.current(connection, [stored.key])[stored.key]))


def _examples(
    record: Record, reason: Reason, kind: LabelKind, label: str, against: bool, view: View
) -> list[tuple[Candidate, bool]]:
    """What in the record the reason may be about, each with whether its relation runs backwards."""
    document, annotation = record.document, record.annotation
    Annotation(tuple(reason.about)).check(document.text)
    if kind == "class":
        return [(Candidate(document), False)]
    if kind == "span":
        spans = reason.about or [span for span in annotation.spans or () if against or span.label == label]
        return [(Candidate(document, span), False) for span in spans]
    related = [(head, tail) for head, tail, relation in annotation.links() if relation.label == label]
    spans = reason.about or annotation.spans or ()
    if len(spans) == 2 and (reason.about or not related):
        related = [(spans[0], spans[1])]
    elif against or not related:
        related = [pair for pair in view.pairing.pairs(document.text, spans) if not against or pair not in related]
    found = []
    for head, tail in related:
        pair = view.pairing.oriented(head, tail)
        both_ways = {BACKWARD + label, FORWARD + label} <= set(view.pairing.outcomes(pair))
        found.append((Candidate(document, *pair), both_ways and not against and pair[0] != head))
    return found


def explain_reason(
    workspace: Workspace, rulebook: Rulebook, reason: Reason, editing: str | None = None, viewer: str = OWNER
) -> Explained:
    """`editing` names the rule that this one is to replace, which it may of course resemble.

    An annotator's figures and excerpts leave out the documents whose labels they must not see.
    """
    with workspace.database.read() as connection:
        hidden = offers.hidden_from(connection, viewer) if role_of(connection, viewer) == "annotator" else set()
    kind, label, against = _target(workspace, rulebook, reason)
    with (bench := rulebook.bench(kind)).lock, located(reason.place):
        view = bench.view()
        examples: Sequence[tuple[Candidate | None, bool]] = [(None, False)]
        if reason.example is not None:
            examples = _examples(_example_record(workspace, reason.example), reason, kind, label, against, view)[:20]
            if not examples:
                raise InputError(
                    f"The example has no {'span ' + label if kind == 'span' else 'pair of spans'} to explain."
                )
        corpus = view.matrix.corpus
        cast = rulebook.votes(view, kind)
        existing = {
            name: view.matrix.rules[name] if kind == "span" else each for name, each in cast.items() if name != editing
        }
        shown = np.array([entry.stored.key not in hidden for entry in view.entries], bool)
        truths = [entry.checked_spans for entry in view.entries] if kind == "span" else view.checked
        gold = [truth if is_shown else None for truth, is_shown in zip(truths, shown, strict=True)]
        options: dict[str, Any] = {"existing": existing, "word_lists": rulebook.word_lists(), "gold": gold}
        for example, reverse in examples:
            explanation = explain(
                reason.text, kind, label, corpus, example, against=against, reverse=reverse, **options
            )
            if explanation.kept or explanation.hint:
                break
        readings = []
        for reading in filter(None, (explanation.kept, *explanation.others[:4])):
            ids = list(dict.fromkeys(corpus.candidates[row].document.id for row in reading.matches.tolist()))
            readings.append(
                (reading, ids, examples_of(view, reading.rule, reading.matches[shown[reading.matches]][:_EXAMPLES]))
            )
        return Explained(reason, explanation, readings)


def _rows(path: Path, options: ReadOptions) -> Iterator[tuple[object, str]]:
    if ".json" in file_name(path, options).lower():
        yield from read_objects(path, options)
        return
    table = read_table(path, options, _TEXT_HEADINGS)
    if table.header is None:
        raise InputError(
            f"{table.name}: no column is headed 'explanation'. It needs that, 'label' and perhaps 'example'."
        )
    keys = ["explanation" if heading(cell) in _TEXT_HEADINGS else heading(cell) for cell in table.header]
    yield from ((dict(zip(keys, cells, strict=False)), f"{table.name}, line {line}") for line, cells in table.rows)


def read_reasons(path: Path, options: ReadOptions) -> Iterator[Reason]:
    """Records with `explanation` and `label`, and an `example` id or the example's own `text` and `spans`."""
    build = RecordBuilder()
    for row, place in _rows(path, options):
        data = {str(key).lower(): value for key, value in row.items()} if isinstance(row, dict) else {}
        if not (isinstance(data.get("explanation"), str) and data.get("label") not in (None, "")):
            raise InputError(f'{place}: a record needs an "explanation" and a "label".')
        example: str | Record | None = str(data.get("example") or "").strip() or None
        if data.get("text"):
            record = build({"text": data["text"], "spans": data.get("spans")}, place)
            example = replace(record, document=Document("", record.document.text))
        against = str(data.get("against", "")).strip().lower() in ("true", "1", "yes")
        yield Reason(data["explanation"], str(data["label"]).strip(), example, against, place=place)
