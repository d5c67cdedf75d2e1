"""A frozen pretrained transformer, run as an int8 ONNX graph, that gives each token a vector."""

from fusen.encoder.cache import VectorCache
from fusen.encoder.encoder import Encoder
from fusen.encoder.library import EncoderError, EncoderSpec, is_prepared, open_encoder
from fusen.encoder.named import default_encoder

__all__ = [
    "Encoder",
    "EncoderError",
    "EncoderSpec",
    "VectorCache",
    "default_encoder",
    "is_prepared",
    "open_encoder",
]
