"""Everything that is needed to label a text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from fusen.core import Annotation, LabelKind, Language, Link, Record, Span
from fusen.core.arrays import Floats
from fusen.core.batches import batches
from fusen.encoder import Encoder, EncoderError, EncoderSpec, open_encoder
from fusen.learn.classifier import Classifier
from fusen.learn.compiled import one_blas_thread
from fusen.learn.features import BATCH_CHARACTERS, Features, Featurizer
from fusen.learn.instances import describe
from fusen.learn.tagger import Tagger
from fusen.text.pairs import NONE, Pair, Pairing, link_of

_PAIRS_AT_ONCE = 2000


@dataclass(frozen=True)
class Model:
    """A part for each kind of label that had votes.

    `encoder` is None for a model on sparse features; `fingerprint` identifies the encoder's weights. A packaged model
    brings its `own_encoder`; any other finds it in the user's cache.
    """

    language: Language
    encoder: EncoderSpec | None = None
    fingerprint: str | None = None
    tagger: Tagger | None = None
    relations: Classifier | None = None
    classes: Classifier | None = None
    pairing: Pairing = Pairing(())
    own_encoder: Encoder | None = field(default=None, compare=False)

    def labels(self) -> dict[LabelKind, tuple[str, ...]]:
        """What it can predict, for each kind that it has a part for."""
        found: dict[LabelKind, tuple[str, ...]] = {"span": self.tagger.labels} if self.tagger else {}
        if self.relations:
            found["relation"] = tuple(label.name for label in self.pairing.labels)
        if self.classes:
            found["class"] = tuple(filter(None, self.classes.labels))
        return found

    def open_encoder(self) -> Encoder | None:
        """The very weights that the model was trained on; any others would give nonsense."""
        if self.encoder is None or self.own_encoder:
            return self.own_encoder
        try:
            encoder = open_encoder(self.encoder)
        except EncoderError as error:
            raise EncoderError(f"{error} This model was trained with it, and cannot predict without it.") from error
        if encoder.fingerprint != self.fingerprint:
            raise EncoderError(
                f"The weights of {self.encoder.source} are not those that this model was trained with. Train again."
            )
        return encoder

    def read(self, records: Iterable[Record]) -> Iterator[tuple[list[Record], list[Features]]]:
        """Batches of records with their features."""
        featurize = Featurizer(self.language, self.open_encoder())
        for batch in batches(records, BATCH_CHARACTERS, lambda record: len(record.document.text) + 10):
            texts = list(dict.fromkeys(record.document.text for record in batch))
            features = dict(zip(texts, featurize(texts), strict=True))
            yield batch, [features[record.document.text] for record in batch]

    def predict(self, records: Iterable[Record]) -> Iterator[Record]:
        """Yield each record's document with the model's labels.

        A model of relations keeps the spans that a record brings, and relates those.
        """
        for batch, features in self.read(records):
            given = [record.annotation.spans for record in batch] if self.relations else None
            yield from map(Record, (record.document for record in batch), self.annotate(features, given))

    def annotate(
        self, texts: Sequence[Features], given: Sequence[tuple[Span, ...] | None] | None = None
    ) -> list[Annotation]:
        """Find spans where none are `given`, then the relations between them, and the classes."""
        with one_blas_thread():
            spans = [
                tuple(self.tagger.spans(text)) if known is None and self.tagger else known
                for text, known in zip(texts, given or [None] * len(texts), strict=True)
            ]
            found = list(map(Annotation.linking, spans, self._relate(texts, spans)))
            if self.classes is None:
                return found
            probabilities = self.class_probabilities(texts)
            labels, decided = np.array(self.classes.labels, object), self.classes.decide(probabilities)
        return [
            replace(each, classes=tuple(filter(None, labels[chosen])), class_score=_least(row[chosen]))
            for each, row, chosen in zip(found, probabilities, decided, strict=True)
        ]

    def class_probabilities(self, texts: Sequence[Features]) -> Floats:
        assert self.classes is not None
        return self.classes.probabilities(describe((text, None, None) for text in texts))

    def relation_probabilities(self, candidates: Sequence[tuple[Features, Pair]]) -> Floats:
        """Each candidate's probability for each outcome; 0 for those that its types rule out."""
        assert self.relations is not None
        probabilities = self.relations.probabilities(describe((text, *pair) for text, pair in candidates))
        for row, (_, pair) in zip(probabilities, candidates, strict=True):
            allowed = {NONE, *self.pairing.outcomes(pair)}
            row *= [outcome in allowed for outcome in self.relations.labels]
        return probabilities

    def _relate(self, texts: Sequence[Features], spans: Sequence[tuple[Span, ...] | None]) -> list[list[Link] | None]:
        if self.relations is None:
            return [None] * len(texts)
        links: list[list[Link]] = [[] for _ in texts]
        owned = (
            (at, pair)
            for at, text in enumerate(texts)
            for pair in self.pairing.pairs(text.tokens.text, spans[at] or ())
        )
        for batch in batches(owned, _PAIRS_AT_ONCE):
            probabilities = self.relation_probabilities([(texts[at], pair) for at, pair in batch])
            for row, column in zip(*self.relations.decide(probabilities).nonzero(), strict=True):
                if outcome := self.relations.labels[column]:
                    links[batch[row][0]].append(link_of(batch[row][1], outcome, probabilities[row, column]))
        return list(links)


def _least(probabilities: Floats) -> float | None:
    return round(float(probabilities.min()), 4) if len(probabilities) else None
