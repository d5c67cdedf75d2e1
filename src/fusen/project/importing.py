"""Storing records as documents and votes."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from sqlalchemy import Connection

from fusen.core import IMPORTED, Annotation, Document, InputError, Label, Record, Vote, VoterKind, limits
from fusen.core.errors import located
from fusen.core.labels import check_name
from fusen.formats import FORMATS, Losses
from fusen.formats.lines import stem
from fusen.project.pair_records import read_as_pair
from fusen.store import documents, labels, sources, state, votes
from fusen.text.cutting import Unit

_TELLING_RECORDS = 20


@dataclass(frozen=True, slots=True)
class ImportOptions:
    voter: str | None = None
    weak: bool = False
    gold: bool = False
    text_only: bool = False
    id_prefix: str = ""
    split: Unit | None = None

    def __post_init__(self) -> None:
        if self.voter is not None:
            check_name(self.voter, "The voter's name")
        if self.weak + self.gold + self.text_only > 1:
            raise InputError("Give only one of --weak, --gold and --text-only.")


@dataclass(slots=True)
class ImportReport:
    """`documents` and `votes` count what was new; `replaced` the votes that superseded an earlier one."""

    records: int = 0
    documents: int = 0
    votes: int = 0
    replaced: int = 0
    labels: list[Label] = field(default_factory=list)
    formats: list[str] = field(default_factory=list)
    losses: Losses = field(default_factory=Losses)

    def to_json(self) -> dict[str, Any]:
        counts = {name: getattr(self, name) for name in ("records", "documents", "votes", "replaced")}
        added = [{"name": label.name, "kind": label.kind} for label in self.labels]
        return counts | {"labels": added, "formats": self.formats, "losses": self.losses.to_json()}

    def summary(self) -> str:
        titles = ", ".join(dict.fromkeys(FORMATS[name].title for name in self.formats))
        read = f"Read {self.records:,} records{titles and f' ({titles})'}"
        lines = [f"{read}: {self.documents:,} new documents, {self.votes:,} new votes."]
        if self.replaced:
            lines.append(f"{self.replaced:,} of the votes take the place of the same voter's earlier ones.")
        for kind in dict.fromkeys(label.kind for label in self.labels):
            lines.append(f"Added {kind} labels: {', '.join(each.name for each in self.labels if each.kind == kind)}")
        return "\n".join([*lines, self.losses.summary()]).rstrip()


class Import:
    def __init__(self, connection: Connection, options: ImportOptions) -> None:
        self._connection, self._options = connection, options
        self._time = time.time()
        self._spellings = labels.Spellings(connection)
        self._defines_classes = all(kind != "class" for kind, _ in self._spellings.known)
        self._last_old_document = documents.count(connection)
        self._multiple_classes = self._has_pairs = False
        self.report = ImportReport(labels=self._spellings.added)

    def add(self, origin: str, records: list[Record]) -> None:
        self.report.records += len(records)
        stored, known = self._store_documents(records)
        if self._options.text_only:
            return
        # Unlabelled pairs have no `label` to tell them by, but nothing else has exactly two spans in every record.
        all_twos = len(records) >= _TELLING_RECORDS and all(len(each.annotation.spans or ()) == 2 for each in records)
        if all_twos and any(kind == "relation" for kind, _ in self._spellings.known):
            self._note_pairs()
        history = votes.history(self._connection, known)
        new, gold = [], []
        for record, document in zip(records, stored, strict=True):
            for cast in self._votes(origin, record, document.document):
                if not (vote := self._if_new(self._checked(cast, record.place), history[document.key])):
                    continue
                history[document.key].append(vote)
                new.append((document.key, vote))
                gold += [document.key] if vote.kind == "gold" else []
        votes.append(self._connection, new)
        documents.mark_gold(self._connection, gold)
        self.report.votes += len(new)

    def _store_documents(self, records: list[Record]) -> tuple[list[documents.Stored], list[int]]:
        """Each record's stored document, and the keys of those that were there already."""
        ids = [self._options.id_prefix + record.document.id for record in records]
        stored = documents.by_ids(self._connection, ids)
        known = [each.key for each in stored.values()]
        new: dict[str, Document] = {}
        for id, record in zip(ids, records, strict=True):
            if id not in stored and id not in new:
                new[id] = record.document if id == record.document.id else replace(record.document, id=id)
        stored.update(zip(new, documents.add(self._connection, list(new.values())), strict=True))
        self.report.documents += len(new)
        for id, record in zip(ids, records, strict=True):
            if stored[id].document.text != record.document.text:
                earlier = stored[id].key <= self._last_old_document
                raise InputError(
                    f"{record.place}: the id {id!r} already belongs to a different text "
                    f"{'in the project' if earlier else 'in this import'}. If each file numbers its own "
                    "records, import them one at a time, each with its own --id-prefix."
                )
        return [stored[id] for id in ids], known

    def _votes(self, origin: str, record: Record, document: Document) -> Iterator[Vote]:
        if not record.annotation.judged:
            return
        options, annotation = self._options, record.annotation
        weak, gold = (options.weak or record.weak) and record.worker != IMPORTED, options.gold or record.gold
        kind: VoterKind = (
            "gold" if gold else "rule" if weak else "reviewer" if record.decision and record.worker else "person"
        )
        voter = "gold" if gold else record.worker or options.voter or (stem(origin) if weak else IMPORTED)
        if annotation.classes and (pair := self._as_pair(annotation)):
            annotation = pair
            if kind == "rule":  # it is the pair's relation that is in doubt, not its spans
                yield Vote(IMPORTED, Annotation(pair.spans), "person", self._time, origin=origin)
        meta = record.document.meta if record.document.meta != document.meta else None
        yield Vote(voter, annotation, kind, self._time, origin=origin, meta=meta)

    def _as_pair(self, annotation: Annotation) -> Annotation | None:
        relations, classes = (
            [name for each, name in self._spellings.known if each == wanted] for wanted in ("relation", "class")
        )
        pair = read_as_pair(annotation, relations, classes)
        if pair:
            self._note_pairs()
        return pair

    def _note_pairs(self) -> None:
        if not self._has_pairs:
            self._has_pairs = True
            state.put(self._connection, "pair_records", True)
            if state.get(self._connection, "relation_distance") is None:  # the file has chosen its pairs already
                state.put(self._connection, "relation_distance", limits.DOCUMENT_CHARACTERS)
                state.note_change(self._connection, "labels")
                sources.start_relations_again(self._connection)

    def _if_new(self, vote: Vote, history: list[Vote]) -> Vote | None:
        """Complete a vote from the voter's current one; or drop it, if an import already brought it.

        Comparing with the file's last import, not the current vote, keeps corrections made in the page.
        """
        own = [each for each in history if (each.voter, each.kind) == (vote.voter, vote.kind)]
        if not own:
            return None if vote.kind == "rule" and vote.annotation == Annotation(classes=()) else vote
        if vote.kind == "rule":  # what a rule no longer says is taken back
            self.report.replaced += vote.annotation != own[-1].annotation
            return vote if vote.annotation != own[-1].annotation else None

        def repeats(earlier: Vote) -> bool:
            return vote.annotation.over(earlier.annotation) == earlier.annotation

        from_this_file = [each for each in own if each.origin == vote.origin]
        last_run = [each for each in from_this_file if each.time == from_this_file[-1].time]
        last_imported = [each for each in own if each.origin][-1:]
        if any(map(repeats, [own[-1], *last_run, *last_imported])):
            return None
        self.report.replaced += own[-1].annotation.over(vote.annotation) != vote.annotation.over(own[-1].annotation)
        return replace(vote, annotation=vote.annotation.over(own[-1].annotation))

    def _checked(self, vote: Vote, place: str) -> Vote:
        """The vote in the project's spelling of its labels, to which new ones are added."""
        annotation = vote.annotation
        if (
            len(annotation.classes or ()) > 1
            and not self._multiple_classes
            and (vote.kind != "rule" or self._defines_classes)
        ):
            state.put(self._connection, "multiple_classes", True)
            self._multiple_classes = True
        if self._spellings.known.issuperset(used := annotation.labels()):
            return vote
        with located(place):
            if ("span", "") in used and vote.kind != "rule":
                raise InputError("a span has no label. Only --weak votes may leave the type open.")
            return replace(vote, annotation=self._spellings(annotation))
