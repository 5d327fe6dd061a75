import json

import kaldi_native_fbank as knf
import numpy as np
import pytest
from helpers import speech
from safetensors.numpy import load_file
from scipy.special import erf, softmax

from phonolid.audio.sound import Sound
from phonolid.audio.speech.learned import default_detector
from phonolid.errors import PhonolidError
from phonolid.features.encoder import EncoderSettings
from phonolid.kaldi.archives import matrix_entry, read_matrices
from phonolid.pretrained.checkpoints import checkpoint_file

TINY = "openai/whisper-tiny"
pytestmark = pytest.mark.online


@pytest.fixture(scope="module")
def encoder():
    return EncoderSettings(model=TINY, layers=[1, -1]).prepare()


def reference(mel):
    """The encoder written out plainly. `benchmarks.whisper` makes the same check against `transformers`."""
    weights = {
        name.removeprefix("model.encoder."): w
        for name, w in load_file(checkpoint_file(TINY, "model.safetensors")).items()
    }
    heads = json.loads(checkpoint_file(TINY, "config.json").read_text())["encoder_attention_heads"]

    def gelu(x):
        return x * (1 + erf(x / np.sqrt(2))) / 2

    def standard(x):
        return (x - x.mean(axis=1, keepdims=True)) / np.sqrt(x.var(axis=1, keepdims=True) + 1e-5)

    def norm(x, name):
        return standard(x) * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    def linear(x, name):
        return x @ weights[f"{name}.weight"].T + weights.get(f"{name}.bias", 0)

    def convolve(x, name):
        padded = np.pad(x, ((1, 1), (0, 0)))
        return (
            sum(padded[k : k + len(x)] @ weights[f"{name}.weight"][:, :, k].T for k in range(3))
            + weights[f"{name}.bias"]
        )

    x = gelu(convolve(gelu(convolve(mel.T.astype(float), "conv1")), "conv2"))[::2]
    x += weights["embed_positions.weight"][: len(x)]
    outputs = []
    for layer in (f"layers.{n}" for n in range(4)):
        normed = norm(x, f"{layer}.self_attn_layer_norm")
        q, k, v = (np.split(linear(normed, f"{layer}.self_attn.{part}_proj"), heads, axis=1) for part in "qkv")
        attended = [softmax(q[h] @ k[h].T / np.sqrt(q[h].shape[1]), axis=1) @ v[h] for h in range(heads)]
        x = x + linear(np.hstack(attended), f"{layer}.self_attn.out_proj")
        x = x + linear(gelu(linear(norm(x, f"{layer}.final_layer_norm"), f"{layer}.fc1")), f"{layer}.fc2")
        outputs.append(standard(x))
    return np.hstack([outputs[0], outputs[-1]])


def test_the_graph_computes_whispers_encoder(encoder):
    samples = speech().samples
    expected = reference(encoder.log_mel(samples))
    folder = checkpoint_file(TINY, "config.json").parent
    exact = EncoderSettings(model=str(folder), layers=[1, -1], int8=False).prepare()
    np.testing.assert_allclose(exact.encode(samples), expected, atol=5e-3)
    assert np.std(encoder.encode(samples) - expected) < 0.15


def test_the_input_is_whispers(encoder):
    samples = speech().samples
    theirs = knf.OnlineWhisperFbank(knf.WhisperFeatureOptions())
    theirs.accept_waveform(16000, samples.tolist())
    theirs.input_finished()
    logs = np.log10(np.maximum([theirs.get_frame(t) for t in range(theirs.num_frames_ready)], 1e-10))
    # Kaldi's framing puts the first centre half a step later.
    ours = encoder.log_mel(samples[80:]).T
    np.testing.assert_allclose(ours[2:300], (np.maximum(logs, logs.max() - 8)[2:300] + 4) / 4, atol=2e-3)


def test_frames_cover_the_speech_alone_and_survive_storage(encoder, tmp_path):
    sound = speech()
    padded = Sound(np.pad(sound.samples, 5 * 16000), 16000)
    frames = encoder.frames(padded, padded.speech(default_detector()))
    assert len(frames) == pytest.approx(50 * sound.seconds, abs=25) and frames.shape[1] == encoder.frame_format.width
    (tmp_path / "a.ark").write_bytes(matrix_entry("a", frames, encoder.frame_format.quantisation_step))
    assert (tmp_path / "a.ark").stat().st_size < frames.size + 50
    np.testing.assert_array_equal(next(read_matrices(tmp_path / "a.ark")), frames)


def test_what_is_no_whisper_is_refused(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    with pytest.raises(PhonolidError, match="not a Whisper model"):
        EncoderSettings(model=str(tmp_path)).prepare()
    with pytest.raises(PhonolidError, match="has 4 layers"):
        EncoderSettings(model=TINY, layers=5).prepare()
