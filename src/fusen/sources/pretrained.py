"""Pretrained models as sources: a spaCy pipeline such as GiNZA, a Hugging Face token classifier, a Fusen model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import numpy as np

from fusen.core import Annotation, InputError, LabelKind, Record, Span
from fusen.core.arrays import Floats, Integers
from fusen.encoder import EncoderSpec, open_encoder
from fusen.sources.protocol import Source, SourceContext
from fusen.text.sentences import passages

_PASSAGE_CHARACTERS = 4000  # Sudachi, under GiNZA, takes no more than about 16,000


def installed_pipelines() -> list[str]:
    return sorted(entry_points(group="spacy_models").names)


def load_pipeline(name: str) -> Any:
    name = "ja_ginza" if name.lower() in ("ginza", "ja-ginza") else name
    try:
        import spacy

        return spacy.load(name)
    except (ImportError, OSError) as error:
        extra = "ginza" if "ginza" in name else "spacy"
        raise InputError(
            f"Cannot load the spaCy pipeline {name} ({str(error).splitlines()[0][:120]}). Install Fusen with the "
            f"'{extra}' extra, and the pipeline's package. A Hugging Face model is named like owner/model."
        ) from None


def parsed(pipeline: Any, records: Sequence[Record]) -> Iterator[tuple[int, int, Any]]:
    """For each passage of each record: the record's position, the passage's offset, and spaCy's document."""
    pieces = (
        (passage, (position, offset))
        for position, record in enumerate(records)
        for offset, passage in passages(record.document.text, _PASSAGE_CHARACTERS)
    )
    return ((position, offset, doc) for doc, (position, offset) in pipeline.pipe(pieces, as_tuples=True, batch_size=64))


class SpacyPipeline:
    def __init__(self, name: str) -> None:
        self._pipeline = load_pipeline(name)
        # GiNZA's later steps only group clauses; its parser stays, as entities must not cross its sentences.
        for step in {"lemmatizer", "bunsetu_recognizer"}.intersection(self._pipeline.pipe_names):
            self._pipeline.disable_pipe(step)

    def annotate(self, records: Sequence[Record]) -> list[Annotation]:
        found: list[list[Span]] = [[] for _ in records]
        for position, offset, doc in parsed(self._pipeline, records):
            found[position] += [
                Span(offset + each.start_char, offset + each.end_char, each.label_) for each in doc.ents
            ]
        return [Annotation(tuple(spans)) for spans in found]


class TokenClassifier:
    uses_every_core = True

    def __init__(self, source: str) -> None:
        self._encoder = open_encoder(EncoderSpec(source, classifier=True))
        self.rank = self._encoder.rank

    def annotate(self, records: Sequence[Record]) -> list[Annotation]:
        return [Annotation(spans) for spans in self.entities([record.document.text for record in records])]

    def entities(self, texts: Sequence[str], handicaps: Mapping[str, float] | None = None) -> list[tuple[Span, ...]]:
        """`handicaps` are taken off the logits of the named tags. One on "O" trades precision for recall."""
        handicap = np.array([(handicaps or {}).get(name, 0) for name in self._encoder.classes], np.float32)
        return [
            self._spans(text, offsets, logits - handicap)
            for text, (offsets, logits) in zip(texts, self._encoder.read(texts), strict=True)
        ]

    def _spans(self, text: str, offsets: Integers, logits: Floats) -> tuple[Span, ...]:
        """Such models are trained on each word's first piece, so the pieces after it follow its tag."""
        spans: list[Span] = []
        previous_end, is_open = -1, False
        scores = 1 / np.exp(logits - logits.max(axis=1, keepdims=True)).sum(axis=1)
        for (start, end), best, score in zip(offsets.tolist(), logits.argmax(axis=1), scores.tolist(), strict=True):
            start += len(text[start:end]) - len(text[start:end].lstrip())
            place, _, label = self._encoder.classes[best].partition("-")
            if place not in ("B", "I", "E", "L", "S", "U", "M", "O"):
                place, label = "I", self._encoder.classes[best]
            joint = text[max(0, start - 1) : start + 1]
            in_word = start == previous_end and joint.isalnum() and max(joint) < "\u2e80"  # CJK has no such words
            if start >= end:
                continue
            if is_open and (in_word or (label == spans[-1].label and place not in "BSU")):
                spans[-1] = replace(spans[-1], end=end)
            elif is_open := bool(label) and not in_word:
                spans.append(Span(start, end, label, round(score, 4)))
            previous_end = end
        return tuple(spans)


class FusenModel:
    uses_every_core = True

    def __init__(self, folder: Path) -> None:
        from fusen.learn import load_model

        self._model = model = load_model(folder)
        parts: dict[LabelKind, object] = {"span": model.tagger, "relation": model.relations, "class": model.classes}
        self.votes_on = [kind for kind, part in parts.items() if part]

    def annotate(self, records: Sequence[Record]) -> list[Annotation]:
        return [each.annotation for each in self._model.predict(Record(record.document) for record in records)]


def pretrained(context: SourceContext) -> Source:
    """A folder is told by its files. Of names, Hugging Face's have a slash and spaCy's do not."""
    folder = Path(context.what)
    if models := sorted([*folder.glob("model.json"), *folder.glob("models/*/model.json")]):
        return FusenModel(models[-1].parent)
    if (folder / "fusen.toml").exists():
        raise InputError(f"The project {folder} has no model yet. Run `fusen train` on it first.")
    if (folder / "config.cfg").exists() or not (folder.is_dir() or "/" in context.what):
        return SpacyPipeline(context.what)
    return TokenClassifier(context.what)
