"""Whisper's encoder as an ONNX graph that takes any length, built from its published weights."""

from collections.abc import Sequence

from onnx import helper

from phonolid.errors import PhonolidError
from phonolid.pretrained.graph_builder import ONNX_RUNTIME, GraphBuilder, expecting_whisper, read_settings, read_weights


def build_encoder(model: str, layers: Sequence[int], int8: bool) -> tuple[bytes, int, int]:
    """The graph, the number of mel bands that it takes, and the width of its frames.

    It maps `mel[1, band, frame]` to `frames[1, frame, unit]`: the outputs of `layers`, side by side,
    each brought to zero mean and unit variance. Layers count from 1, or from -1 for the last.
    """
    with expecting_whisper(model):
        settings = read_settings(model)
        depth, heads = settings["encoder_layers"], settings["encoder_attention_heads"]
        if not all(1 <= abs(layer) <= depth for layer in layers):
            raise PhonolidError(f"The encoder {model!r} has {depth} layers, so {list(layers)} cannot be had.")
        weights = read_weights(model, "encoder.")
        width, bands, _ = weights["conv1.weight"].shape
        from_first = [layer if layer > 0 else depth + 1 + layer for layer in layers]
        return _EncoderBuilder(weights, width, heads, int8).build(from_first), bands, width * len(layers)


class _EncoderBuilder(GraphBuilder):
    def build(self, layers: Sequence[int]) -> bytes:
        """The graph whose output is these layers' normalised states, side by side. Layers count from 1."""
        states = [self.stem()]
        for layer in range(max(layers)):
            states.append(self.block(states[-1], f"layers.{layer}"))
        frames = self.node("Concat", *(self.normalised(states[layer]) for layer in layers), axis=2)
        return self.serialised("whisper-encoder", "mel", frames)

    def stem(self) -> str:
        """Add the two convolutions and the position embeddings."""
        state = "mel"
        for name, stride in (("conv1", 1), ("conv2", 2)):
            kernel, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
            state = self.node("Conv", state, kernel, bias, pads=[1, 1], strides=[stride])
            state = self.node("Gelu", state, domain=ONNX_RUNTIME)
        positions = self.node("Slice", self.weights["embed_positions.weight"], [0], self.node("Shape", state, start=2))
        return self.node("Add", self.node("Transpose", state, perm=[0, 2, 1]), positions)

    def block(self, state: str, name: str) -> str:
        """Add one transformer layer: self-attention, then the feed-forward network."""
        projections = [f"{name}.self_attn.{part}_proj" for part in "qkv"]
        projected = self.normalised_linear(state, f"{name}.self_attn_layer_norm", *self.layers(projections))
        self.nodes.append(helper.make_node("Split", [projected], projections, axis=2))
        attended = self.node("MultiHeadAttention", *projections, num_heads=self.heads, domain=ONNX_RUNTIME)
        state = self.node("Add", state, self.linear(attended, *self.layers([f"{name}.self_attn.out_proj"])))
        return self.feed_forward(state, name)
