"""What the graphs of Whisper's encoder and decoder share: reading the weights, and layers in float or int8."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import onnx
import safetensors
from onnx import TensorProto, helper, numpy_helper

from phonolid.core.files import read_text
from phonolid.core.records import Floats
from phonolid.errors import PhonolidError
from phonolid.pretrained.checkpoints import WEIGHTS, checkpoint_file

ONNX_RUNTIME = "com.microsoft"
# Seven bits, because processors without VNNI overflow on sums of 8-bit products.
_LARGEST_WEIGHT = 63
# GELU never falls further below 0 than this.
_DEEPEST_GELU = np.float32(0.17)


@contextmanager
def expecting_whisper(model: str) -> Iterator[None]:
    """A block that reads a checkpoint. Whatever is missing or misshapen in it becomes one clear error."""
    try:
        yield
    except (OSError, KeyError, ValueError, TypeError, safetensors.SafetensorError) as error:
        raise PhonolidError(f"{model}: not a Whisper model with config.json and {WEIGHTS}: {error}") from None


def read_settings(model: str, name: str = "config.json") -> dict[str, Any]:
    """One of a checkpoint's JSON files."""
    return json.loads(read_text(checkpoint_file(model, name)))


def read_weights(model: str, prefix: str) -> dict[str, Floats]:
    """The weights whose names begin with `prefix`, in float32, by the rest of their names."""
    with safetensors.safe_open(checkpoint_file(model, WEIGHTS), "numpy") as file:
        names = {name.removeprefix("model."): name for name in file.keys()}  # noqa: SIM118 (no mapping)
        return {
            short.removeprefix(prefix): file.get_tensor(name).astype(np.float32)
            for short, name in names.items()
            if short.startswith(prefix)
        }


class GraphBuilder:
    """Collects a graph's nodes and constants. Methods that add nodes take and return the names of tensors.

    States are `[1, row, unit]`, with `width` units.
    """

    def __init__(self, weights: dict[str, Floats], width: int, heads: int, int8: bool) -> None:
        self.weights, self.width, self.heads, self.int8 = weights, width, heads, int8
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def serialised(self, title: str, input_name: str, output_name: str) -> bytes:
        """The finished graph."""
        ends = [[helper.make_tensor_value_info(name, TensorProto.FLOAT, None)] for name in (input_name, output_name)]
        graph = helper.make_graph(self.nodes, title, ends[0], ends[1], self.constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(ONNX_RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString()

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

    def feed_forward(self, state: str, layer: str) -> str:
        """Add a transformer layer's feed-forward network, with its residual connection."""
        hidden = self.normalised_linear(state, f"{layer}.final_layer_norm", *self.layers([f"{layer}.fc1"]))
        hidden = self.node("Gelu", hidden, domain=ONNX_RUNTIME)
        return self.node("Add", state, self.linear(hidden, *self.layers([f"{layer}.fc2"]), by_frame=True))

    def layers(self, names: Sequence[str]) -> tuple[Floats, Floats]:
        """The matrices `[input, output]` and the biases of these linear layers, side by side."""
        biases = [self.weights.get(f"{name}.bias", np.zeros(self.width, np.float32)) for name in names]
        return np.hstack([self.weights[f"{name}.weight"].T for name in names]), np.concatenate(biases)

    def normalised(self, state: str) -> str:
        return self.node("LayerNormalization", state, np.ones(self.width, np.float32))

    def normalised_linear(self, state: str, norm: str, matrix: Floats, bias: Floats) -> str:
        """Add a layer norm and the affine map that follows it.

        The shift of the layer norm is folded into the map, and so is half of its gain.
        Activations are quantised on one scale, which a few huge units would set. The other half of the gain damps them.
        """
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
            return self.node("DynamicQuantizeMatMul", state, *weights, "", bias, domain=ONNX_RUNTIME)
        # Here it is a few frames that are huge, so each frame gets a scale of its own.
        peaks = self.node("Max", self.node("ReduceMax", state, axes=[2]), _DEEPEST_GELU)
        state = self.node("Mul", state, self.node("Reciprocal", peaks))
        product = self.node("DynamicQuantizeMatMul", state, *weights, domain=ONNX_RUNTIME)
        return self.node("Add", self.node("Mul", product, peaks), bias)
