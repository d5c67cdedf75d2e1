"""Everything that is needed to label a text, and its folder on disk."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from fusen.core import Annotation, FusenError, Language, Record
from fusen.core.batches import batches
from fusen.core.files import replacing
from fusen.encoder import Encoder, EncoderError, EncoderSpec, open_encoder
from fusen.learn.compiled import one_blas_thread
from fusen.learn.features import BATCH_CHARACTERS, Features, Featurizer
from fusen.learn.tagger import Tagger

FORMAT = 1


class ModelError(FusenError):
    """A model folder that cannot be read."""


@dataclass(frozen=True)
class Model:
    """`encoder` is None for a model on sparse features; `fingerprint` identifies the encoder's weights."""

    language: Language
    encoder: EncoderSpec | None
    fingerprint: str | None
    tagger: Tagger

    def open_encoder(self) -> Encoder | None:
        """The very weights that the model was trained on; any others would give nonsense."""
        if self.encoder is None:
            return None
        try:
            encoder = open_encoder(self.encoder)
        except EncoderError as error:
            raise EncoderError(f"{error} This model was trained with it, and cannot predict without it.") from error
        if encoder.fingerprint != self.fingerprint:
            raise EncoderError(
                f"The weights of {self.encoder.source} are not those that this model was trained with. Train again."
            )
        return encoder

    def annotate(self, features: Features) -> Annotation:
        return Annotation(tuple(self.tagger.spans(features)))

    def predict(self, records: Iterable[Record]) -> Iterator[Record]:
        """Yield each record's document with the model's annotation."""
        featurize = Featurizer(self.language, self.open_encoder())
        for batch in batches(records, BATCH_CHARACTERS, lambda record: len(record.document.text) + 10):
            with one_blas_thread():
                found = [self.annotate(each) for each in featurize([record.document.text for record in batch])]
            yield from (Record(record.document, each) for record, each in zip(batch, found, strict=True))

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        arrays = {f"tagger.{field.name}": getattr(self.tagger, field.name) for field in fields(Tagger)[1:]}
        description = {
            "format": FORMAT,
            "language": self.language,
            "encoder": self.encoder and {"source": self.encoder.source, "layers": self.encoder.layers},
            "fingerprint": self.fingerprint,
            "tagger": {"labels": self.tagger.labels},
        }
        # The description comes last: a folder without it is not a model yet.
        for name, data in (
            ("weights.safetensors", save(arrays)),
            ("model.json", json.dumps(description).encode()),
        ):
            with replacing(folder / name) as path:
                path.write_bytes(data)

    @classmethod
    def load(cls, folder: Path) -> "Model":
        try:
            description: dict[str, Any] = json.loads((folder / "model.json").read_bytes())
            if description["format"] > FORMAT:
                raise ModelError(f"The model in {folder} was written by a newer Fusen. Upgrade Fusen to use it.")
            arrays = load_file(folder / "weights.safetensors")
            weights = {name.removeprefix("tagger."): array for name, array in arrays.items()}
            tagger = Tagger(tuple(description["tagger"]["labels"]), **weights)
            encoder = description["encoder"] and EncoderSpec(**description["encoder"])
            return cls(description["language"], encoder, description["fingerprint"], tagger)
        except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
            raise ModelError(f"The model in {folder} cannot be read ({error}). Train again.") from error
