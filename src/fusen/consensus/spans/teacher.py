"""Stacking (Wolpert 1992): a tagger that reads the sources' votes beside the text.

Trained on documents that people labelled, it learns how far each source can be trusted, with which label and
boundaries, and what its silence means. It labels the rest; the served tagger learns from that, without sources.
"""

from collections.abc import Sequence
from zlib import crc32

import numpy as np

from fusen.consensus.spans.values import Poll
from fusen.core import Span
from fusen.learn import Features, TrainingSet, fit_tagger
from fusen.learn.features import feature_keys, join_keys
from fusen.learn.tags import TagSet


def _with_votes(poll: Poll, sources: Sequence[str], marks: TagSet, vectors: bool) -> Features:
    text = (
        poll.features
        if vectors and poll.features
        else Features(poll.tokens, feature_keys(poll.tokens), np.empty((len(poll.tokens), 0), np.float16))
    )
    cast = {ballot.voter: ballot.spans for ballot in poll.ballots if ballot.weak}
    tags = np.array([marks.encode(text.tokens, cast.get(source, ())) for source in sources], np.uint64).T
    salts = np.array([crc32(source.encode()) for source in sources], np.uint64)
    return Features(
        text.tokens, np.hstack([text.keys, *(join_keys(salts + np.uint64(k), tags) for k in range(4))]), text.vectors
    )


def taught(
    lessons: Sequence[tuple[Poll, Sequence[Span]]], pool: Sequence[Poll], labels: Sequence[str]
) -> list[list[Span]]:
    """Each pool document's candidate spans with their probabilities."""
    sources = sorted({ballot.voter for poll in pool for ballot in poll.ballots})
    marks = TagSet((*labels, ""))
    vectors = all(poll.features for poll in pool) and all(poll.features for poll, _ in lessons)
    data = TrainingSet(labels)
    for poll, spans in lessons:
        text = _with_votes(poll, sources, marks, vectors)
        if text.tokens.split_for(spans)[0] is text.tokens:
            data.add_spans(text, spans)
    tagger = fit_tagger(data)
    return [tagger.spans(_with_votes(poll, sources, marks, vectors)) for poll in pool]
