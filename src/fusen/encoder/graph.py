"""Assembling a checkpoint's layers into an int8 ONNX graph for one unpadded sequence."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from fusen.core.arrays import Floats
from fusen.encoder.checkpoint import Checkpoint

_FUSED = "com.microsoft"
# Processors without VNNI add two products in 16 bits, which full 8-bit weights would overflow.
_WEIGHT_LEVELS = 63


def quantize_rows(matrix: Floats, levels: int) -> tuple[NDArray[np.int8], Floats]:
    scales = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / levels
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales


class _Graph:
    def __init__(self, epsilon: float) -> None:
        self.epsilon = epsilon
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def node(self, operator: str, *inputs: str | NDArray[Any], outputs: int = 1, **options: Any) -> list[str]:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        results = [f"node{len(self.nodes)}.{index}" for index in range(outputs)]
        self.nodes.append(helper.make_node(operator, names, results, **options))
        return results

    def _constant(self, value: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def multiply(self, states: str, weight: Floats) -> str:
        """Each word piece is quantised on its own scale, so that one outlier does not flatten the rest."""
        weights, scales = quantize_rows(weight, _WEIGHT_LEVELS)
        step, zero = np.array(1 / 127, np.float32), np.array(128, np.uint8)
        [peak] = self.node("ReduceMax", *self.node("Abs", states), axes=[-1])
        [quantized] = self.node("QuantizeLinear", *self.node("Div", states, peak), step, zero)
        [product] = self.node("MatMulIntegerToFloat", quantized, weights.T, step, scales, zero, domain=_FUSED)
        return self.node("Mul", product, peak)[0]

    def residual(self, states: str, skip: str, dense: tuple[Floats, Floats], norm: tuple[Floats, Floats]) -> str:
        inputs = (self.multiply(states, dense[0]), skip, *norm, dense[1])
        return self.node("SkipLayerNormalization", *inputs, epsilon=self.epsilon, domain=_FUSED)[0]


def build_graph(checkpoint: Checkpoint, layers: int, classifier: bool) -> ModelProto:
    """From summed `embeddings` (1 × pieces × width) to the last layer's states, or the classifier's logits."""
    graph = _Graph(checkpoint.epsilon)
    norm = checkpoint["embeddings.LayerNorm.weight"], checkpoint["embeddings.LayerNorm.bias"]
    [states] = graph.node("LayerNormalization", "embeddings", *norm, epsilon=checkpoint.epsilon)
    for layer in range(layers):
        parts = [checkpoint.part(layer, part) for part in ("query", "key", "value")]
        weight, bias = (np.concatenate(tensors) for tensors in zip(*parts, strict=True))
        projected = graph.node("Split", graph.multiply(states, weight), outputs=3, axis=2)
        [attended] = graph.node("MultiHeadAttention", *projected, bias, num_heads=checkpoint.heads, domain=_FUSED)
        dense, norm = checkpoint.part(layer, "attended"), checkpoint.part(layer, "attended_norm")
        states = graph.residual(attended, states, dense, norm)
        weight, bias = checkpoint.part(layer, "up")
        [widened] = graph.node("BiasGelu", graph.multiply(states, weight), bias, domain=_FUSED)
        dense, norm = checkpoint.part(layer, "down"), checkpoint.part(layer, "output_norm")
        states = graph.residual(widened, states, dense, norm)
    if classifier:
        [product] = graph.node("MatMul", states, checkpoint["classifier.weight"].T)
        [states] = graph.node("Add", product, checkpoint["classifier.bias"])
    source = helper.make_tensor_value_info("embeddings", TensorProto.FLOAT, [1, "pieces", len(norm[0])])
    result = helper.make_tensor_value_info(states, TensorProto.FLOAT, None)
    return helper.make_model(
        helper.make_graph(graph.nodes, "encoder", [source], [result], graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
        ir_version=9,
    )
