"""What each learner is taught from a snapshot, and fitting them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fusen.consensus import by_hand, settle
from fusen.core import LabelKind, Progress, Span, no_progress
from fusen.core.batches import batches, sample_within
from fusen.encoder import Encoder
from fusen.learn import Model, Tagger, TrainingSet, fit_tagger
from fusen.learn.classifier import Classifier
from fusen.learn.classifier_training import fit_classifier
from fusen.learn.tagger import Tuning
from fusen.learn.tuning import Example, tune
from fusen.project.elections import READ_ITEMS, Election
from fusen.project.snapshot import Row, Snapshot, without_gold
from fusen.project.workspace import Workspace
from fusen.store import pool
from fusen.store.labels import HUMAN

_QUICK_POOL_CHARACTERS = 80_000
_PAIR_CHARACTERS = 300_000
_BOUNDED_CHARACTERS = {"en": 700_000, "ja": 240_000, "zh": 160_000}
"""About 140,000 tokens, which a tagger learns within a gigabyte."""


@dataclass(frozen=True, slots=True)
class SpanLesson:
    """A person has `checked` it; they were `asked` if that was not in an imported file."""

    key: int
    text: str
    spans: tuple[Span, ...]
    weight: float
    checked: bool
    asked: bool = False


def span_lessons(snapshot: Snapshot) -> list[SpanLesson]:
    lessons = []
    for stored, cast in snapshot.rows:
        if stored.gold:
            continue
        derived = next((vote for vote in cast if vote.kind == "consensus" and vote.meta), None)
        if (spans := by_hand(cast).spans) is not None:
            asked = any(vote.kind == "person" and vote.origin is None for vote in cast)
            lessons.append(SpanLesson(stored.key, stored.document.text, spans, 1.0, True, asked))
        elif derived and derived.meta and (weight := derived.meta["weight"]):
            unvoted = derived.suggested.spans or () if derived.suggested else ()
            lessons.append(
                SpanLesson(stored.key, stored.document.text, (derived.annotation.spans or ()) + unvoted, weight, False)
            )
    return _united(lessons) if snapshot.pairing.labels and _are_pairs(lessons) else lessons


def _are_pairs(lessons: list[SpanLesson]) -> bool:
    return all(len(lesson.spans) == 2 for lesson in lessons)


def _united(lessons: list[SpanLesson]) -> list[SpanLesson]:
    """A file of pairs repeats a text once for each two of its spans; only together do they say what is no span."""
    by_text = defaultdict(list)
    for lesson in lessons:
        by_text[lesson.text].append(lesson)
    united = [
        SpanLesson(
            same[0].key, text, tuple({span for each in same for span in each.spans}), same[0].weight, same[0].checked
        )
        for text, same in by_text.items()
    ]
    return sample_within(united, lambda lesson: len(lesson.text), _PAIR_CHARACTERS)


def first_answered(row: Row) -> tuple[float, int]:
    """For sorting documents in the order of their answers."""
    return min((vote.time for vote in row[1] if vote.kind in HUMAN), default=0.0), row[0].key


def _bounded(lessons: list[SpanLesson], snapshot: Snapshot, characters: int) -> list[SpanLesson]:
    """The newest answers in up to half of the room, and an even sample of the rest."""

    def size(lesson: SpanLesson) -> int:
        return len(lesson.text)

    if sum(map(size, lessons)) <= characters:
        return lessons
    times = {row[0].key: first_answered(row) for row in snapshot.rows}
    checked = sorted((each for each in lessons if each.checked), key=lambda each: times[each.key], reverse=True)
    newest = next(batches(checked, characters // 2, size), [])
    taken = {each.key for each in newest}
    others = [each for each in lessons if each.key not in taken]
    return newest + sample_within(others, size, characters - sum(map(size, newest)))


def _teach_tagger(
    workspace: Workspace,
    labels: Sequence[str],
    lessons: Sequence[SpanLesson],
    encoder: Encoder | None,
    previous: Tagger | None = None,
    progress: Progress = no_progress,
) -> Tagger | None:
    used = {span.label for lesson in lessons for span in lesson.spans}
    data = TrainingSet(name for name in labels if name in used)
    if not data.tags.labels:
        return None
    read = list(zip(lessons, workspace.features([each.text for each in lessons], encoder, True, progress), strict=True))
    for lesson, features in read:
        data.add_spans(features, lesson.spans, lesson.weight)
    with workspace.database.read() as connection:
        stream = {each.key for each in pool.stream(connection, pool.STREAM_LENGTH, answered=True)}
    checked = [
        Example(features, lesson.spans, lesson.asked and lesson.key not in stream)
        for lesson, features in read
        if lesson.checked
    ]
    tuning = tune(data.tags.labels, checked, previous.tuning if previous else Tuning())
    return fit_tagger(data, previous, tuning=tuning) if data.examples else None


def _teach_classifier(
    workspace: Workspace,
    snapshot: Snapshot,
    kind: LabelKind,
    encoder: Encoder | None,
    previous: Classifier | None,
    progress: Progress,
) -> tuple[Classifier | None, set[int]]:
    election = Election(snapshot, kind, lambda row: settle(without_gold(row[1])).spans)
    if not any(election.outcomes) or not election.items:
        return None, set()
    result = election.decide(workspace, lambda: encoder, progress)
    rows = np.flatnonzero((result.weights > 0) & ~np.array(election.gold))
    if len(rows) > READ_ITEMS:  # people's answers weigh most, so they are the last to go
        shuffled = np.random.default_rng(0).permutation(rows)
        rows = np.sort(shuffled[np.argsort(-result.weights[shuffled], kind="stable")[:READ_ITEMS]])
    if not len(rows):
        return None, set()
    instances = workspace.instances([election.items[row] for row in rows], encoder, progress)
    labels, targets, weights = tuple(election.outcomes), result.targets[rows], result.weights[rows]
    classifier = fit_classifier(instances, labels, targets, weights, election.multiple, previous, election.background)
    return classifier, {election.keys[row] for row in rows}


def teach(
    workspace: Workspace,
    snapshot: Snapshot,
    encoder: Encoder | None,
    previous: Model | None = None,
    quick: bool = False,
    tagger: Tagger | None = None,
    progress: Progress = no_progress,
    bounded: bool = False,
) -> tuple[Model, int]:
    """A model with a part for every kind of label that has votes, and the number of documents that it learnt from.

    A `quick` one learns spans from all that people checked, but from only a sample of the rest. A `bounded` one
    learns them from as much as fits in modest memory. A `tagger` that is given is taken as it is.
    """
    previous = previous or Model(workspace.language)
    lessons = span_lessons(snapshot)
    if quick:
        unchecked = sample_within(
            [each for each in lessons if not each.checked], lambda each: len(each.text), _QUICK_POOL_CHARACTERS
        )
        lessons = [each for each in lessons if each.checked] + unchecked
    if bounded:
        lessons = _bounded(lessons, snapshot, _BOUNDED_CHARACTERS[workspace.language])
    tagger = tagger or _teach_tagger(workspace, snapshot.names("span"), lessons, encoder, previous.tagger, progress)
    relations, related = _teach_classifier(workspace, snapshot, "relation", encoder, previous.relations, progress)
    classes, classed = _teach_classifier(workspace, snapshot, "class", encoder, previous.classes, progress)
    spec, fingerprint = (workspace.encoder_spec, encoder.fingerprint) if encoder else (None, None)
    model = Model(workspace.language, spec, fingerprint, tagger, relations, classes, snapshot.pairing)
    return model, len(related | classed | {lesson.key for lesson in lessons if tagger})
