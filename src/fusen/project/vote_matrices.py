"""Records that carry other tools' votes: a `votes` list with an entry per labelling function."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from fusen.core import IMPORTED, Annotation, InputError, Record, Relation
from fusen.project.pair_records import NO_RELATION

CLASSES_FILE = "classes.json"
_ABSTAIN = (-1, None, "")


def class_names(file: Path | None, declared: Sequence[str]) -> Sequence[str]:
    """What the votes' numbers stand for: the list in classes.json beside the file, or else the project's classes."""
    if file is None or not (path := file.with_name(CLASSES_FILE)).is_file():
        return declared
    try:
        names = json.loads(path.read_bytes())
    except ValueError:
        names = None
    if not isinstance(names, list):
        raise InputError(f'{path} must hold a list of names, like ["ham", "spam"].')
    return [str(name) for name in names]


def one_record_per_vote(
    records: Iterable[Record], names: Sequence[str], prefix: str, voters: Collection[str]
) -> Iterator[Record]:
    """Such a record's own `label` is nobody's vote, and often the answer, so it is left out.

    An abstention is a record only for the `voters` that the project has, as it may take back an earlier vote.
    """
    for record in records:
        votes = record.document.meta.get("votes")
        if not isinstance(votes, list):
            yield record
            continue
        meta = {key: value for key, value in record.document.meta.items() if key != "votes"}
        bare = Record(replace(record.document, meta=meta), place=record.place)
        spans = record.annotation.spans
        is_pair = len(spans or ()) == 2 and record.annotation.relations is not None
        yield replace(bare, annotation=Annotation(spans), worker=IMPORTED) if is_pair else bare
        for column, vote in enumerate(votes):
            if vote in _ABSTAIN:
                if f"{prefix}{column + 1}" in voters:
                    yield replace(bare, annotation=Annotation(classes=()), worker=f"{prefix}{column + 1}")
                continue
            if not isinstance(vote, str) and not (isinstance(vote, int) and 0 <= vote < len(names)):
                raise InputError(
                    f"{record.place}: vote {column + 1} is not -1 or the number of one of the {len(names)} classes. "
                    f"List them in order in {CLASSES_FILE} beside the file, or with `fusen init --classes`."
                )
            name = vote if isinstance(vote, str) else names[vote]
            relations = () if name == NO_RELATION else (Relation(0, 1, name),)
            annotation = Annotation(spans, relations, (name,)) if is_pair else Annotation(classes=(name,))
            yield replace(bare, annotation=annotation, worker=f"{prefix}{column + 1}")
