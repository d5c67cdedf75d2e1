"""What the neural learners are taught from a snapshot."""

from typing import Literal

from fusen.core import InputError, Progress, no_progress
from fusen.encoder import Encoder
from fusen.learn.neural import Answer, Example, NeuralSettings, NeuralTagger, fit_neural_tagger, require_torch
from fusen.project.lessons import span_lessons
from fusen.project.snapshot import Snapshot
from fusen.project.workspace import Workspace

NeuralLearner = Literal["bilstm", "alcrowd"]
_Answered = tuple[str, list[Answer]]


def _consensus(snapshot: Snapshot) -> list[_Answered]:
    return [(lesson.text, [Answer(lesson.spans, weight=lesson.weight)]) for lesson in span_lessons(snapshot)]


def _own_answers(snapshot: Snapshot) -> list[_Answered]:
    answered = []
    for stored, cast in snapshot.rows:
        answers = [
            Answer(vote.annotation.spans, vote.voter)
            for vote in cast
            if vote.kind == "person" and vote.annotation.spans is not None
        ]
        if answers and not stored.gold:
            answered.append((stored.document.text, answers))
    people = {answer.worker for _, answers in answered for answer in answers}
    if len(people) < 2:
        raise InputError(
            f"The alcrowd learner needs spans from at least two people, and this project has them from {len(people)}; "
            "gold documents and sources do not count. Import records with a `worker`, or use another learner."
        )
    return answered


def teach_neural_tagger(
    workspace: Workspace,
    snapshot: Snapshot,
    encoder: Encoder | None,
    learner: NeuralLearner,
    progress: Progress = no_progress,
) -> NeuralTagger | None:
    """bilstm learns from the consensus, alcrowd from each person's own answers. None if nobody marked a span."""
    require_torch()  # before the texts are encoded, which takes a while
    adversarial = learner == "alcrowd"
    answered = _own_answers(snapshot) if adversarial else _consensus(snapshot)
    texts = workspace.features([text for text, _ in answered], encoder, True, progress)
    examples = [Example(features, answers) for features, (_, answers) in zip(texts, answered, strict=True)]
    return fit_neural_tagger(snapshot.names("span"), examples, NeuralSettings(adversarial), progress)
