"""Whisper's encoder as an ONNX graph that takes any length, built from its published weights."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import safetensors
from onnx import TensorProto, helper, numpy_helper

from phonolid.core.files import read_text
from phonolid.core.records import Floats
from phonolid.errors import PhonolidError
from phonolid.features.checkpoints import checkpoint_file

_ONNX_RUNTIME = "com.microsoft"
# Seven bits, because processors without VNNI overflow on sums of 8-bit products.
_LARGEST_WEIGHT = 63
# GELU never falls further below 0 than this.
_DEEPEST_GELU = np.float32(0.17)


def build_graph(model: str, layers: Sequence[int], int8: bool) -> tuple[bytes, int, int]:
    """The graph, the number of mel bands that it takes, and the width of its frames.

    It maps `mel[1, band, frame]` to `frames[1, frame, unit]`: the outputs of `layers`, side by side,
    each brought to zero mean and unit variance. Layers count from 1, or from -1 for the last.
    """
    try:
        settings = json.loads(read_text(checkpoint_file(model, "config.json")))
        depth, heads = settings["encoder_layers"], settings["encoder_attention_heads"]
        if not all(1 <= abs(layer) <= depth for layer in layers):
            raise PhonolidError(f"The encoder {model!r} has {depth} layers, so {list(layers)} cannot be had.")
        with safetensors.safe_open(checkpoint_file(model, "model.safetensors"), "numpy") as file:
            names = {name.removeprefix("model."): name for name in file.keys()}  # noqa: SIM118 (no mapping)
            weights = {
                short.removeprefix("encoder."): file.get_tensor(name).astype(np.float32)
                for short, name in names.items()
                if short.startswith("encoder.")
            }
        graph = _Builder(weights, heads, int8).build([layer if layer > 0 else depth + 1 + layer for layer in layers])
    except (OSError, KeyError, ValueError, TypeError, safetensors.SafetensorError) as error:
        raise PhonolidError(f"{model}: not a Whisper model with config.json and model.safetensors: {error}") from None
    width, bands, _ = weights["conv1.weight"].shape
    return graph.SerializeToString(), bands, width * len(layers)


class _Builder:
    """Collects the graph's nodes and constants. Methods that add nodes take and return the names of tensors."""

    def __init__(self, weights: dict[str, Floats], heads: int, int8: bool) -> None:
        self.weights, self.heads, self.int8 = weights, heads, int8
        self.width = len(weights["conv1.bias"])
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def build(self, layers: Sequence[int]) -> onnx.ModelProto:
        """The model whose output is these layers' normalised states, side by side. Layers count from 1."""
        states = [self.stem()]
        for layer in range(max(layers)):
            states.append(self.block(states[-1], f"layers.{layer}"))
        frames = self.node("Concat", *(self.normalised(states[layer]) for layer in layers), axis=2)
        mel, output = (helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in ("mel", frames))
        graph = helper.make_graph(self.nodes, "whisper-encoder", [mel], [output], self.constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_ONNX_RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=8)

    def node(self, operation: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node, and return the name of its output. Arrays among the inputs become constants."""
        names = []
        for value in inputs:
            if isinstance(value, str):
                names.append(value)
            else:
                self.constants.append(numpy_helper.from_array(np.asarray(value), f"c{len(self.constants)}"))
                names.append(self.constants[-1].name)
        self.nodes.append(helper.make_node(operation, names, [f"n{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def stem(self) -> str:
        """Add the two convolutions and the position embeddings."""
        state = "mel"
        for name, stride in (("conv1", 1), ("conv2", 2)):
            kernel, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
            state = self.node("Conv", state, kernel, bias, pads=[1, 1], strides=[stride])
            state = self.node("Gelu", state, domain=_ONNX_RUNTIME)
        positions = self.node("Slice", self.weights["embed_positions.weight"], [0], self.node("Shape", state, start=2))
        return self.node("Add", self.node("Transpose", state, perm=[0, 2, 1]), positions)

    def block(self, state: str, name: str) -> str:
        """Add one transformer layer: self-attention, then the feed-forward network."""
        projections = [f"{name}.self_attn.{part}_proj" for part in "qkv"]
        projected = self.normalised_linear(state, f"{name}.self_attn_layer_norm", projections)
        self.nodes.append(helper.make_node("Split", [projected], projections, axis=2))
        attended = self.node("MultiHeadAttention", *projections, num_heads=self.heads, domain=_ONNX_RUNTIME)
        state = self.node("Add", state, self.linear(attended, *self.layers([f"{name}.self_attn.out_proj"])))
        hidden = self.normalised_linear(state, f"{name}.final_layer_norm", [f"{name}.fc1"])
        hidden = self.node("Gelu", hidden, domain=_ONNX_RUNTIME)
        return self.node("Add", state, self.linear(hidden, *self.layers([f"{name}.fc2"]), by_frame=True))

    def layers(self, names: Sequence[str]) -> tuple[Floats, Floats]:
        """The matrices `[input, output]` and the biases of these linear layers, side by side."""
        biases = [self.weights.get(f"{name}.bias", np.zeros(self.width, np.float32)) for name in names]
        return np.hstack([self.weights[f"{name}.weight"].T for name in names]), np.concatenate(biases)

    def normalised(self, state: str) -> str:
        return self.node("LayerNormalization", state, np.ones(self.width, np.float32))

    def normalised_linear(self, state: str, norm: str, names: Sequence[str]) -> str:
        """Add a layer norm and the linear layers that follow it, side by side.

        The shift of the layer norm is folded into the layers, and so is half of its gain.
        Activations are quantised on one scale, which a few huge units would set. The other half of the gain damps them.
        """
        matrix, bias = self.layers(names)
        gain = self.weights[f"{norm}.weight"]
        damping = np.sqrt(np.abs(gain) + np.float32(1e-3))
        state = self.node("LayerNormalization", state, damping)
        return self.linear(state, (gain / damping)[:, None] * matrix, bias + self.weights[f"{norm}.bias"] @ matrix)

    def linear(self, state: str, matrix: Floats, bias: Floats, by_frame: bool = False) -> str:
        """Add an affine map. In int8, `by_frame` quantises each frame of the input on its own scale."""
        if not self.int8:
            return self.node("Add", self.node("MatMul", state, matrix), bias)
        scales = np.abs(matrix).max(axis=0) / _LARGEST_WEIGHT + np.float32(1e-12)
        weights = (np.rint(matrix / scales).astype(np.int8), scales)
        if not by_frame:
            return self.node("DynamicQuantizeMatMul", state, *weights, "", bias, domain=_ONNX_RUNTIME)
        # Here it is a few frames that are huge, so each frame gets a scale of its own.
        peaks = self.node("Max", self.node("ReduceMax", state, axes=[2]), _DEEPEST_GELU)
        state = self.node("Mul", state, self.node("Reciprocal", peaks))
        product = self.node("DynamicQuantizeMatMul", state, *weights, domain=_ONNX_RUNTIME)
        return self.node("Add", self.node("Mul", product, peaks), bias)
