"""Converting a checkpoint into the files that `Encoder` runs."""

import json
from pathlib import Path

import numpy as np

from fusen.core import InputError
from fusen.encoder.checkpoint import Checkpoint
from fusen.encoder.graph import build_graph, quantize_rows


def prepare(source: Path, target: Path, layers: int | None, classifier: bool) -> None:
    checkpoint = Checkpoint(source)
    if classifier and "classifier.weight" not in checkpoint:
        raise InputError("it is not a token classifier")
    # Middle layers describe words best; the last ones specialise in the pretraining task.
    layers = checkpoint.layers if classifier else layers or max(1, checkpoint.layers * 2 // 3)
    if not 1 <= layers <= checkpoint.layers:
        raise InputError(f"it has {checkpoint.layers} layers, not {layers}")
    (target / "graph.onnx").write_bytes(build_graph(checkpoint, layers, classifier).SerializeToString())
    # The vocabulary is most of a multilingual model. Outside the graph, only the rows in use are paged in.
    pieces, scales = quantize_rows(checkpoint["embeddings.word_embeddings.weight"], 127)
    np.save(target / "pieces.npy", pieces)
    np.save(target / "scales.npy", scales)
    np.save(target / "positions.npy", checkpoint.positions())
    tokenizer = checkpoint.tokenizer()
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.save(str(target / "tokenizer.json"), pretty=False)
    names = checkpoint.config["id2label"] if classifier else {}
    description = {
        "fingerprint": checkpoint.digest.hexdigest()[:16],
        "layers": layers,
        "edges": tokenizer.encode("").ids,
        "classes": [names[str(index)] for index in range(len(names))],
    }
    (target / "encoder.json").write_text(json.dumps(description), encoding="utf-8")
