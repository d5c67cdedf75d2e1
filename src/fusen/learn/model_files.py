"""A model's folder: model.json, its arrays in weights.safetensors and, once packaged, its encoder in encoder/."""

import json
import shutil
import tempfile
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from fusen.core import FusenError, InputError, Label, NotFoundError
from fusen.core.files import replacing
from fusen.encoder import Encoder, EncoderSpec
from fusen.learn.classifier import Classifier
from fusen.learn.model import Model
from fusen.learn.neural import NeuralTagger
from fusen.learn.tagger import Tagger
from fusen.text.pairs import Pairing

FORMAT = 1
DESCRIPTION, WEIGHTS, ENCODER = "model.json", "weights.safetensors", "encoder"
_PARTS = {"tagger": Tagger, "relations": Classifier, "classes": Classifier}


class ModelError(FusenError):
    """A model folder that cannot be read."""


def _checksum(path: Path) -> int:
    total = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            total = crc32(block, total)
    return total


def _seal(description: dict[str, Any]) -> int:
    """The description's own checksum. With a label lost, the kernels would read past their arrays."""
    return crc32(json.dumps(description, sort_keys=True).encode())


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
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / WEIGHTS) as path:
        path.write_bytes(save(arrays))
    files = [WEIGHTS]
    if model.own_encoder:
        (folder / ENCODER).mkdir(exist_ok=True)
        for path in sorted(filter(Path.is_file, model.own_encoder.folder.iterdir())):
            files.append(f"{ENCODER}/{path.name}")
            shutil.copyfile(path, folder / files[-1])
    description = {
        "format": FORMAT,
        "language": model.language,
        "encoder": model.encoder and {"source": model.encoder.source, "layers": model.encoder.layers},
        "fingerprint": model.fingerprint,
        "labels": {name: part.labels for name, part in parts.items()},
        "neural": isinstance(model.tagger, NeuralTagger),
        "pairing": asdict(model.pairing),
        "files": {name: _checksum(folder / name) for name in files},
    }
    # The description comes last: a folder without it is not a model yet.
    with replacing(folder / DESCRIPTION) as path:
        path.write_text(json.dumps(description | {"checksum": _seal(description)}, indent=1), encoding="utf-8")


def package_model(model: Model, folder: Path) -> None:
    """Write a folder that runs on its own. It takes the place of an earlier model, and of nothing else."""
    if folder.exists() and not (folder.is_dir() and _holds_only_a_model(folder)):
        raise InputError(f"{folder} holds something other than a model. Name a new folder.")
    encoder = model.open_encoder()
    if model.encoder and Path(model.encoder.source).is_absolute():  # where it lay is no concern of its next user
        model = replace(model, encoder=replace(model.encoder, source=Path(model.encoder.source).name))
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as scratch:
        save_model(replace(model, own_encoder=encoder), Path(scratch, "new"))
        if folder.exists():
            folder.rename(Path(scratch, "old"))
        Path(scratch, "new").rename(folder)


def _holds_only_a_model(folder: Path) -> bool:
    names = {path.name for path in folder.iterdir()}
    return not names or {DESCRIPTION, WEIGHTS} <= names <= {DESCRIPTION, WEIGHTS, ENCODER}


def find_model(folder: Path) -> Path:
    """A model's own folder, given that or its project's."""
    if found := sorted([*folder.glob(DESCRIPTION), *folder.glob(f"models/*/{DESCRIPTION}")]):
        return found[-1].parent
    if (folder / "fusen.toml").exists():
        raise NotFoundError(f"The project {folder} has no model yet. Run `fusen train` on it first.")
    raise NotFoundError(f"{folder} is not a model: there is no {DESCRIPTION} in it. `fusen package` writes one.")


def _damaged(folder: Path, name: str) -> ModelError:
    problem = "is damaged or cut off" if (folder / name).exists() else "is missing"
    return ModelError(f"The model in {folder} cannot be read: {name} {problem}. Train again, or copy it anew.")


def _checked_description(folder: Path) -> dict[str, Any]:
    try:
        description: dict[str, Any] = json.loads((folder / DESCRIPTION).read_bytes())
        if description["format"] > FORMAT:
            raise ModelError(f"The model in {folder} was written by a newer Fusen. Upgrade Fusen to use it.")
        is_whole = description.pop("checksum") == _seal(description)
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        is_whole = False
    if not is_whole:
        raise _damaged(folder, DESCRIPTION)
    for name, checksum in description["files"].items():
        if not (folder / name).is_file() or _checksum(folder / name) != checksum:
            raise _damaged(folder, name)
    return description


def load_model(folder: Path) -> Model:
    try:
        description = _checked_description(folder)
        weights: dict[str, dict[str, Any]] = {}
        for key, array in load_file(folder / WEIGHTS).items():
            weights.setdefault(key.partition(".")[0], {})[key.partition(".")[2]] = array
        kinds = dict(_PARTS)
        if description["neural"]:
            kinds["tagger"], weights["tagger"]["network"] = NeuralTagger, weights["network"]
        parts = {name: kinds[name](tuple(labels), **weights[name]) for name, labels in description["labels"].items()}
        relations = tuple(Label(**label) for label in description["pairing"]["labels"])
        return Model(
            description["language"],
            description["encoder"] and EncoderSpec(**description["encoder"]),
            description["fingerprint"],
            **parts,
            pairing=Pairing(relations, description["pairing"]["distance"]),
            own_encoder=Encoder(folder.resolve() / ENCODER) if len(description["files"]) > 1 else None,
        )
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise ModelError(f"The model in {folder} cannot be read ({error}). Train again.") from error
