"""The first step of Whisper's decoder as an ONNX graph: its states, and its scores for the languages."""

from typing import NamedTuple

import numpy as np

from phonolid.core.records import Floats, Ints
from phonolid.errors import PhonolidError
from phonolid.pretrained.graph_builder import GraphBuilder, expecting_whisper, read_settings, read_weights

# Where Whisper's code for a language is not ISO's.
ISO_CODES = {"jw": "jv"}
_LARGE_V3_PADDING_SECONDS = 7


class DecoderGraph(NamedTuple):
    """A `graph` from `frames[1, frame, unit]` to one row: `states` values, then a logit for each of `languages`.

    The frames are the encoder's last layer, `frame_width` wide, at zero mean and unit variance.
    """

    graph: bytes
    frame_width: int
    states: int
    languages: tuple[str, ...]


def build_decoder_step(model: str, int8: bool) -> DecoderGraph:
    """The decoder's step on the start token alone. Its states are those of the upper half of its layers."""
    with expecting_whisper(model):
        settings = read_settings(model)
        tokens = language_tokens(model)
        weights = read_weights(model, "decoder.")
        weights |= {f"frames.{name}": values for name, values in read_weights(model, "encoder.layer_norm.").items()}
        depth, width = settings["decoder_layers"], settings["d_model"]
        builder = _DecoderBuilder(weights, width, settings["decoder_attention_heads"], int8)
        kept = range(depth // 2, depth)
        graph = builder.build(settings["decoder_start_token_id"], kept, np.array(list(tokens.values())))
    return DecoderGraph(graph, width, width * len(kept), tuple(tokens))


def language_tokens(model: str) -> dict[str, int]:
    """The token of each of a checkpoint's languages, by its ISO 639 code, in the order of the graph's logits."""
    with expecting_whisper(model):
        tokens = read_settings(model, "generation_config.json")["lang_to_id"]
    return {ISO_CODES.get(text.strip("<|>"), text.strip("<|>")): token for text, token in tokens.items()}


def names_languages(model: str) -> bool:
    """Whether a checkpoint has tokens for languages. Those for English alone, and bare encoders, have none."""
    try:
        return bool(language_tokens(model))
    except PhonolidError:
        return False


def least_padding_seconds(model: str) -> float:
    """The silence that a checkpoint's decoder needs after the speech.

    The encoder of the large-v3 family, known by its 128 mel bands, leaves the language in the frames of the padding.
    Without those, the decoder takes most short speech for English.
    """
    return _LARGE_V3_PADDING_SECONDS if read_settings(model).get("num_mel_bins") == 128 else 0


class _DecoderBuilder(GraphBuilder):
    def build(self, start_token: int, kept_layers: range, tokens: Ints) -> bytes:
        embeddings = self.weights["embed_tokens.weight"]
        start = embeddings[start_token] + self.weights["embed_positions.weight"][0]
        state = self.node("Identity", start[None, None])
        transposed_frames = self.node("Transpose", "frames", perm=[0, 2, 1])
        outputs = []
        for number in range(kept_layers.stop):
            layer = f"layers.{number}"
            state = self.self_attention(state, layer)
            state = self.feed_forward(self.cross_attention(state, layer, transposed_frames), layer)
            if number in kept_layers:
                outputs.append(self.normalised(state))
        final = self.node("LayerNormalization", state, *(self.weights[f"layer_norm.{p}"] for p in ("weight", "bias")))
        logits = self.node("MatMul", final, embeddings[tokens].T)
        return self.serialised("whisper-decoder-step", "frames", self.node("Concat", *outputs, logits, axis=2))

    def self_attention(self, state: str, layer: str) -> str:
        """Add self-attention. A lone token attends only to itself, so that is one affine map."""
        values, value_bias = self.layers([f"{layer}.self_attn.v_proj"])
        output, output_bias = self.layers([f"{layer}.self_attn.out_proj"])
        norm = f"{layer}.self_attn_layer_norm"
        return self.node(
            "Add", state, self.normalised_linear(state, norm, values @ output, value_bias @ output + output_bias)
        )

    def cross_attention(self, state: str, layer: str, transposed_frames: str) -> str:
        """Add attention over the frames, none of which is projected.

        With one query, the key projection can be applied to that, and the value projection to each head's mean frame.
        """
        query, (keys, _), (values, value_bias), output = (
            self.layers([f"{layer}.encoder_attn.{part}_proj"]) for part in ("q", "k", "v", "out")
        )
        # The frames lack the gain and shift of the encoder's last layer norm. In the keys, softmax ignores the shift.
        gain, shift = self.weights["frames.weight"][:, None], self.weights["frames.bias"]
        head_width, no_bias = self.width // self.heads, np.zeros(self.width, np.float32)
        head_masks: Floats = np.repeat(np.eye(self.heads, dtype=np.float32), head_width, axis=1)

        queries = self.node(
            "Mul", self.normalised_linear(state, f"{layer}.encoder_attn_layer_norm", *query), head_masks
        )
        queries = self.linear(queries, (gain * keys).T / np.float32(head_width**0.5), no_bias)
        attention = self.node("Softmax", self.node("MatMul", queries, transposed_frames), axis=2)
        by_head = self.linear(self.node("MatMul", attention, "frames"), gain * values, value_bias + shift @ values)
        attended = self.node("ReduceSum", self.node("Mul", by_head, head_masks), [1])
        return self.node("Add", state, self.linear(attended, *output))
