"""Splitting long documents on import, and putting them together on export."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import accumulate, chain, groupby
from typing import get_args

from sqlalchemy import Connection

from fusen.core import InputError, Record
from fusen.core.batches import batches
from fusen.core.errors import located
from fusen.core.parts import PART, PARTS, cut, join, judgement, noted_cuts, part_id, place_in_whole, stretches
from fusen.store import documents, state
from fusen.store.bulk import BATCH
from fusen.store.documents import Stored
from fusen.text.cutting import Unit, cuts

_BATCH_CHARACTERS = 1_000_000


def has_parts(connection: Connection) -> bool:
    return bool(state.get(connection, "parts", False))


def stored_as(connection: Connection, ids: Collection[str]) -> dict[str, list[Stored]]:
    """For each id that the project knows, that document or all its parts."""

    def fetch(wanted: Iterable[str]) -> dict[str, Stored]:
        return {
            id: each for batch in batches(wanted, BATCH) for id, each in documents.by_ids(connection, batch).items()
        }

    found = fetch([*ids, *(part_id(id, 1) for id in ids)])
    firsts = (place_in_whole(found[first].document) for id in ids if (first := part_id(id, 1)) in found)
    names = {id: [part_id(id, at + 1) for at in range(count)] for id, _, count in filter(None, firsts)}
    found |= fetch(chain.from_iterable(names.values()))
    # Some parts alone, as an import that is under way leaves them, do not tell the cuts.
    wanted = {id: names.get(id, [id]) for id in ids}
    return {id: [found[name] for name in own] for id, own in wanted.items() if all(name in found for name in own)}


class Cutter:
    """Chooses the cuts of new documents."""

    def __init__(self, unit: Unit | None) -> None:
        if unit not in (None, *get_args(Unit)):
            raise InputError(f"Documents are split into {' or '.join(get_args(Unit))}, not {unit!r}.")
        self._unit = unit
        self._crossed: dict[str, set[int]] = defaultdict(set)

    def survey(self, records: Iterable[Record]) -> None:
        """Note the cuts that would go through anyone's span or relation, so that they are made for nobody."""
        for record in records:
            if self._unit and (ranges := list(stretches(record.annotation))):
                found, reached = cuts(record.document.text, self._unit), 0
                for start, end in sorted(ranges):
                    last = bisect_left(found, end)
                    if crossed := found[max(reached, bisect_right(found, start)) : last]:
                        self._crossed[record.document.id].update(crossed)
                    reached = max(reached, last)

    def parts(self, record: Record, stored: Sequence[Stored] = ()) -> list[Record]:
        """`stored` is what the project has of the document, whose cuts stay."""
        document, chosen = record.document, noted_cuts(record.document)
        kept = list(accumulate(len(part.document.text) for part in stored[:-1]))
        if stored and chosen not in (None, kept):
            raise InputError(
                f"the project holds {document.id!r} in other parts than the file. Import it with --id-prefix."
            )
        if stored:
            chosen = kept
        elif chosen is None and self._unit and PART not in document.meta:
            chosen = [at for at in cuts(document.text, self._unit) if at not in self._crossed.get(document.id, ())]
        return cut(record, chosen) if chosen else [record]


class Splitter(Cutter):
    """Cuts one import's records. A document that the project has already keeps the cuts that it has, or none."""

    def __init__(self, connection: Connection, unit: Unit | None, id_prefix: str = "") -> None:
        super().__init__(unit)
        self._connection, self._prefix = connection, id_prefix
        self._has_parts = has_parts(connection)

    def __call__(self, records: Iterable[Record]) -> Iterator[Record]:
        records = iter(records)
        if not (self._unit or self._has_parts):
            for record in records:  # most imports never leave this loop
                if PART in record.document.meta or PARTS in record.document.meta:
                    records = chain([record], records)
                    break
                yield record
        least = 2 * _BATCH_CHARACTERS // BATCH
        for batch in batches(records, _BATCH_CHARACTERS, lambda record: max(least, len(record.document.text))):
            stored = stored_as(self._connection, {self._prefix + record.document.id for record in batch})
            for record in batch:
                with located(record.place):
                    parts = self.parts(record, stored.get(self._prefix + record.document.id, ()))
                if not self._has_parts and PART in parts[0].document.meta:
                    state.put(self._connection, "parts", True)
                    self._has_parts = True
                yield from parts


def _wholes(id: str, parts: Sequence[list[Record]], partly: bool) -> Iterator[Record]:
    """`parts` holds each part's records: one with the consensus, or one for each voter."""
    voters: dict[object, list[Record]] = {}
    for at, records in enumerate(parts):
        for record in records:
            if record.annotation.judged:
                # The consensus has no worker, and is one record though some of its parts be weak or gold.
                voter = (record.worker, record.weak, record.decision) if record.worker else None
                if voter not in voters:
                    voters[voter] = [Record(each[0].document) for each in parts]
                voters[voter][at] = record
    shares = list(voters.values()) or [[records[0] for records in parts]]
    uneven = any(judgement(part) != judgement(share[0]) for share in shares for part in share)
    if uneven and not partly:
        return chain.from_iterable(parts)
    return (join(id, share, uneven) for share in shares)


def joined(records: Iterable[Record], partly: bool = True) -> Iterator[Record]:
    """Put split documents together. Unless `partly`, one whose parts were judged differently stays in parts."""
    waiting: dict[str, dict[int, list[Record]]] = defaultdict(dict)
    for place, group in groupby(records, lambda each: PART in each.document.meta and place_in_whole(each.document)):
        if not place:
            yield from group
            continue
        id, number, count = place
        waiting[id][number] = list(group)
        if len(waiting[id]) == count == max(waiting[id]):
            yield from _wholes(id, [part for _, part in sorted(waiting.pop(id).items())], partly)
    for parts in waiting.values():  # not all their parts were imported
        yield from chain.from_iterable(parts.values())
