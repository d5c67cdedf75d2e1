"""A model's folder: model.json, and its arrays in weights.safetensors."""

import json
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from fusen.core import FusenError, Label
from fusen.core.files import replacing
from fusen.encoder import EncoderSpec
from fusen.learn.classifier import Classifier
from fusen.learn.model import Model
from fusen.learn.neural import NeuralTagger
from fusen.learn.tagger import Tagger
from fusen.text.pairs import Pairing

FORMAT = 1
_PARTS = {"tagger": Tagger, "relations": Classifier, "classes": Classifier}


class ModelError(FusenError):
    """A model folder that cannot be read."""


def save_model(model: Model, folder: Path) -> None:
    parts = {name: part for name in _PARTS if (part := getattr(model, name))}
    arrays = {
        f"{name}.{field.name}": np.ascontiguousarray(getattr(part, field.name))
        for name, part in parts.items()
        for field in fields(part)
        if field.name not in ("labels", "network")
    }
    if isinstance(model.tagger, NeuralTagger):
        arrays |= {f"network.{name}": array for name, array in model.tagger.network.items()}
    description = {
        "format": FORMAT,
        "language": model.language,
        "encoder": model.encoder and {"source": model.encoder.source, "layers": model.encoder.layers},
        "fingerprint": model.fingerprint,
        "labels": {name: part.labels for name, part in parts.items()},
        "neural": isinstance(model.tagger, NeuralTagger),
        "pairing": asdict(model.pairing),
    }
    folder.mkdir(parents=True, exist_ok=True)
    # The description comes last: a folder without it is not a model yet.
    for name, data in (("weights.safetensors", save(arrays)), ("model.json", json.dumps(description).encode())):
        with replacing(folder / name) as path:
            path.write_bytes(data)


def load_model(folder: Path) -> Model:
    try:
        description: dict[str, Any] = json.loads((folder / "model.json").read_bytes())
        if description["format"] > FORMAT:
            raise ModelError(f"The model in {folder} was written by a newer Fusen. Upgrade Fusen to use it.")
        weights: dict[str, dict[str, Any]] = {}
        for key, array in load_file(folder / "weights.safetensors").items():
            weights.setdefault(key.partition(".")[0], {})[key.partition(".")[2]] = array
        kinds = dict(_PARTS)
        if description.get("neural"):
            kinds["tagger"], weights["tagger"]["network"] = NeuralTagger, weights["network"]
        parts = {name: kinds[name](tuple(labels), **weights[name]) for name, labels in description["labels"].items()}
        encoder = description["encoder"] and EncoderSpec(**description["encoder"])
        relations = tuple(Label(**label) for label in description["pairing"]["labels"])
        pairing = Pairing(relations, description["pairing"]["distance"])
        return Model(description["language"], encoder, description["fingerprint"], **parts, pairing=pairing)
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise ModelError(f"The model in {folder} cannot be read ({error}). Train again.") from error
