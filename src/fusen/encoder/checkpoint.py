"""Reading the weights of a BERT, DistilBERT, RoBERTa or XLM-R folder under one set of names."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from tokenizers import BertWordPieceTokenizer, Tokenizer

from fusen.core import InputError
from fusen.core.arrays import Floats

FILES = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json", "vocab.txt"]

_BERT = {
    "query": "encoder.layer.{}.attention.self.query",
    "key": "encoder.layer.{}.attention.self.key",
    "value": "encoder.layer.{}.attention.self.value",
    "attended": "encoder.layer.{}.attention.output.dense",
    "attended_norm": "encoder.layer.{}.attention.output.LayerNorm",
    "up": "encoder.layer.{}.intermediate.dense",
    "down": "encoder.layer.{}.output.dense",
    "output_norm": "encoder.layer.{}.output.LayerNorm",
}
_DISTILBERT = {
    "query": "transformer.layer.{}.attention.q_lin",
    "key": "transformer.layer.{}.attention.k_lin",
    "value": "transformer.layer.{}.attention.v_lin",
    "attended": "transformer.layer.{}.attention.out_lin",
    "attended_norm": "transformer.layer.{}.sa_layer_norm",
    "up": "transformer.layer.{}.ffn.lin1",
    "down": "transformer.layer.{}.ffn.lin2",
    "output_norm": "transformer.layer.{}.output_layer_norm",
}
_NAMES = {"bert": _BERT, "roberta": _BERT, "xlm-roberta": _BERT, "distilbert": _DISTILBERT}


class Checkpoint:
    """A Hugging Face model folder. `digest` covers every tensor read so far."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
        family = self.config.get("model_type")
        activation = self.config.get("hidden_act", self.config.get("activation"))
        positions = self.config.get("position_embedding_type", "absolute")
        if family not in _NAMES or activation != "gelu" or positions != "absolute":
            raise InputError(
                f"it is a {family} model ({activation}, {positions} positions); "
                f"Fusen runs {', '.join(_NAMES)} (gelu, absolute positions)"
            )
        self._names = _NAMES[family]
        self._file = safe_open(folder / "model.safetensors", framework="numpy")
        self._keys = {_plain(key): key for key in self._file.keys()}  # noqa: SIM118
        self._first_position = self.config["pad_token_id"] + 1 if family.endswith("roberta") else 0
        self.layers: int = self.config.get("num_hidden_layers") or self.config["n_layers"]
        self.heads: int = self.config.get("num_attention_heads") or self.config["n_heads"]
        self.epsilon: float = self.config.get("layer_norm_eps", 1e-12)
        self.digest = hashlib.sha256()

    def __contains__(self, name: str) -> bool:
        return name in self._keys

    def __getitem__(self, name: str) -> Floats:
        tensor = np.ascontiguousarray(self._file.get_tensor(self._keys[name]), dtype=np.float32)
        self.digest.update(tensor.data)
        return tensor

    def part(self, layer: int, part: str) -> tuple[Floats, Floats]:
        """The weight and bias of one part of a layer."""
        name = self._names[part].format(layer)
        return self[f"{name}.weight"], self[f"{name}.bias"]

    def positions(self) -> Floats:
        """What is added to the word piece at each position of a single sequence."""
        positions = self["embeddings.position_embeddings.weight"][self._first_position :]
        segments = "embeddings.token_type_embeddings.weight"
        return positions + self[segments][0] if segments in self else positions

    def tokenizer(self) -> Tokenizer:
        if (self._folder / "tokenizer.json").exists():
            return Tokenizer.from_file(str(self._folder / "tokenizer.json"))
        settings = json.loads((self._folder / "tokenizer_config.json").read_bytes())
        if not settings.get("tokenizer_class", "BertTokenizer").startswith(("BertTokenizer", "DistilBert")):
            raise InputError(f"its {settings['tokenizer_class']} comes without a tokenizer.json")
        vocabulary = str(self._folder / "vocab.txt")
        word_pieces = BertWordPieceTokenizer(vocabulary, lowercase=settings.get("do_lower_case", True))
        return Tokenizer.from_str(word_pieces.to_str())


def _plain(key: str) -> str:
    """Drop the task model's prefix, and rename the layer norms of checkpoints converted from TensorFlow."""
    prefix, _, rest = key.partition(".")
    name = rest if prefix in ("bert", "roberta", "distilbert") else key
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
