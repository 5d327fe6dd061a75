"""The step of Whisper's decoder, and the classifier of what it gives."""

import json

import numpy as np
import pytest
from helpers import speech
from safetensors.numpy import load_file
from scipy.special import erf, log_softmax, softmax

from phonolid.audio.sound import Sound
from phonolid.classifiers.decoder import DecoderSettings
from phonolid.classifiers.protocol import TrainingSet
from phonolid.core.statistics import Statistics, mean_frames
from phonolid.errors import PhonolidError
from phonolid.extractors.decoder_step import DecoderStepSettings
from phonolid.extractors.pooling import Pooling
from phonolid.features.encoder import EncoderSettings
from phonolid.pretrained.checkpoints import checkpoint_file
from phonolid.pretrained.decoder_graph import language_tokens
from phonolid.workflow.presets import Method, preset_configuration

TINY = "openai/whisper-tiny"
pytestmark = pytest.mark.online


def reference(frames):
    """The states of the upper layers and the languages' log posteriors, with every frame projected."""
    weights = {
        name.removeprefix("model."): values
        for name, values in load_file(checkpoint_file(TINY, "model.safetensors")).items()
    }
    settings = json.loads(checkpoint_file(TINY, "generation_config.json").read_text())

    def standard(x):
        return (x - x.mean()) / np.sqrt(x.var() + 1e-5)

    def affine(x, name):
        return x * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    def linear(x, name):
        return x @ weights[f"{name}.weight"].T + weights.get(f"{name}.bias", 0)

    def attend(x, over, name):
        query = np.split(linear(x, f"{name}.q_proj"), 6)
        keys, values = (np.split(linear(over, f"{name}.{part}_proj"), 6, axis=1) for part in "kv")
        heads = [softmax(keys[h] @ query[h] / np.sqrt(64)) @ values[h] for h in range(6)]
        return linear(np.concatenate(heads), f"{name}.out_proj")

    encoded, embeddings = affine(frames.astype(float), "encoder.layer_norm"), weights["decoder.embed_tokens.weight"]
    x = embeddings[settings["decoder_start_token_id"]] + weights["decoder.embed_positions.weight"][0]
    states = []
    for layer in (f"decoder.layers.{n}" for n in range(4)):
        normed = affine(standard(x), f"{layer}.self_attn_layer_norm")
        x = x + attend(normed, normed[None], f"{layer}.self_attn")
        x = x + attend(affine(standard(x), f"{layer}.encoder_attn_layer_norm"), encoded, f"{layer}.encoder_attn")
        hidden = linear(affine(standard(x), f"{layer}.final_layer_norm"), f"{layer}.fc1")
        x = x + linear(hidden * (1 + erf(hidden / np.sqrt(2))) / 2, f"{layer}.fc2")
        states.append(standard(x))
    logits = embeddings[list(settings["lang_to_id"].values())] @ affine(standard(x), "decoder.layer_norm")
    return np.concatenate(states[2:]), log_softmax(logits)


def parts(**options):
    settings = EncoderSettings(model=TINY, layers=[1, -1], padding_seconds=0.3, **options)
    return settings.prepare(), DecoderStepSettings(encoder=settings).fit(None)


def all_of(sound):
    return np.ones(int(100 * sound.seconds), bool)


@pytest.mark.parametrize(("int8", "tolerance"), [(False, 1e-3), (True, 0.1)])
def test_the_graph_computes_whispers_first_step(int8, tolerance):
    encoder, decoder = parts(int8=int8)
    frames = encoder.frames(speech(), all_of(speech()))
    expected_states, expected_posteriors = reference(frames[:, -384:])
    states, log_posteriors = np.split(decoder.step(frames), [decoder.states])
    assert np.std(states - expected_states) < tolerance
    np.testing.assert_allclose(np.exp(log_posteriors), np.exp(expected_posteriors), atol=2 * tolerance)
    assert decoder.languages[log_posteriors.argmax()] == "en" and "jv" in decoder.languages


@pytest.mark.parametrize("seconds", [0.5, 1.99, 2, 2.01, 2.03, 3.99, 4.01, 6.03])
def test_each_window_is_decoded_as_it_was_encoded_and_padding_is_no_speech(seconds):
    encoder, decoder = parts(window_seconds=2)
    sound = Sound(np.resize(speech().samples, round(16000 * seconds) + 1), 16000)
    steps = np.array_split(np.arange(round(100 * seconds)), np.ceil(seconds / 2))
    frames = encoder.frames(sound, np.arange(round(100 * seconds)) < sum(map(len, steps)))
    windows = encoder.frame_format.windows(frames)
    assert [len(window) for window in windows] == [(len(part) + 1) // 2 + 15 for part in steps]
    whole, apart = (decoder.apply(features, encoder.frame_format) for features in ([frames], windows))
    np.testing.assert_allclose(mean_frames(whole), mean_frames(apart.summed(np.zeros(len(windows), int))), atol=1e-4)
    for statistics in (whole, Pooling().apply([frames], encoder.frame_format)):
        assert statistics.seconds[0] == pytest.approx(seconds, abs=0.05)


def test_a_decoder_that_reads_the_padding_gets_it_from_train_and_is_refused_without(tmp_path):
    for name in ("config.json", "generation_config.json"):
        settings = json.loads(checkpoint_file(TINY, name).read_text())
        (tmp_path / name).write_text(json.dumps(settings | {"num_mel_bins": 128}))
    with pytest.raises(PhonolidError, match="padding_seconds: 7"):
        DecoderStepSettings(encoder=EncoderSettings(model=str(tmp_path), padding_seconds=0.3)).fit(None)
    config = preset_configuration(tmp_path / "data.tsv", Method(encoder=str(tmp_path)), 10, print)
    (frames,) = {config.systems["embedding"].frames, config.systems["background"].frames, config.frames("encoder")}
    assert frames.padding_seconds == 7

    (tmp_path / "generation_config.json").write_text("{}")
    config = preset_configuration(tmp_path / "data.tsv", Method(encoder=str(tmp_path)), 10, print)
    assert config.members("pretrained") == ["embedding", "encoder-ppr"]


def test_classes_without_rows_or_without_a_token_get_a_stand_in():
    languages = list(language_tokens(TINY))
    labels = np.arange(40) % 2
    posteriors = np.full(len(languages), 0.1 / 97)
    posteriors[[languages.index("de"), languages.index("fr")]] = 0.6, 0.3
    states = np.eye(5)[labels] + np.random.default_rng(0).normal(0, 0.05, (40, 5))
    rows = [np.concatenate([[1], state, np.log(posteriors)]) for state in states]
    statistics = Statistics.of_sums(rows, (1, 5 + len(languages)), 50)
    training = TrainingSet(statistics, labels, np.arange(40), classes=["DE.bavarian", "kab", "fr", "xx"])
    classifier = DecoderSettings(model=TINY).fit(training)
    cosines, own_scores, lacks_rows, lacks_token = classifier.apply(statistics)[0]
    assert cosines[0] > 0.8 and cosines[1] < -0.8 and not cosines[2:].any()
    np.testing.assert_allclose(np.exp(own_scores), [0.6, 0, 0.3, 0], atol=1e-4)
    assert lacks_rows.tolist() == pytest.approx([0, 0, 0.3, 0]) and lacks_token.tolist() == [0, 1, 0, 0]
    assert classifier.knows(np.arange(4)).tolist() == [True, True, True, False]
