"""Merged, neural and external recognisers."""

import struct

import numpy as np
import pytest
from helpers import speech, write_audio
from scipy.special import log_softmax

from phonolid.audio.augmentation import augment
from phonolid.audio.recording import Recording
from phonolid.audio.sound import Sound
from phonolid.core.network import activations
from phonolid.errors import PhonolidError
from phonolid.features.bottleneck import Bottleneck
from phonolid.features.external import ExternalSettings
from phonolid.features.mfcc import MfccSettings
from phonolid.kaldi.archives import matrix_entry, read_matrices
from phonolid.kaldi.programs import run
from phonolid.phonotactics.counting.best import phone_string
from phonolid.phonotactics.recognisers.backpropagation import gradients, initial_layers
from phonolid.phonotactics.recognisers.imported import KaldiModelSettings
from phonolid.phonotactics.recognisers.neural import _warp, _whitened
from phonolid.phonotactics.recognisers.recogniser import Recogniser


def test_lumped_models_score_as_they_did_alone():
    random = np.random.default_rng(0)

    def member(name, phones, gaussians):
        terms = random.standard_normal((3 * len(phones), gaussians, 5)).astype(np.float32)
        return Recogniser(name=name, phones=phones, self_loops=random.random((len(phones), 3)), emission_weights=terms)

    def scores(recogniser):
        return recogniser.scorer(range(len(recogniser.phones)))(frames)

    members, frames = [member("x", ("a", "b"), 4), member("y", ("a",), 1)], random.random((9, 2), np.float32)
    merged = Recogniser.concatenated(members)
    assert merged.phones == ("x:a", "x:b", "y:a") and merged.member("y").phones == ("a",)
    np.testing.assert_allclose(scores(merged), np.hstack(list(map(scores, members))), atol=1e-3)
    np.testing.assert_allclose(scores(merged.member("y")), scores(members[1]), atol=1e-5)


def network(sizes):
    *shared, output = initial_layers(sizes, np.random.default_rng(0))
    for layer in shared:
        layer.biases[:] = 0.1
    return Bottleneck(mfcc=MfccSettings().prepare(), context=range(-15, 16, 3), layers=tuple(shared)), output


def test_gradients_agree_with_differences_and_spare_other_languages():
    hidden, output = network([4, 6, 5, 3, 7])
    inputs, states = np.random.default_rng(1).standard_normal((8, 4)), np.arange(8) % 4
    competing = np.tile(np.arange(7) < 4, (8, 1))
    loss, slopes = gradients([*hidden.layers, output], inputs, states, competing)
    logits = output.apply(activations(hidden.layers, inputs)[-1])[:, :4]
    assert loss == pytest.approx(-log_softmax(logits, axis=1)[np.arange(8), states].mean())
    assert not slopes[-1].weights[:, 4:].any()
    for layer, slope in zip([*hidden.layers, output], slopes, strict=True):
        for values, expected in ((layer.weights, slope.weights), (layer.biases, slope.biases)):
            for place in np.ndindex(values.shape):
                before = values[place]
                values[place] += 1e-5
                change = gradients([*hidden.layers, output], inputs, states, competing)[0] - loss
                assert change / (values[place] - before) == pytest.approx(expected[place], abs=1e-3)
                values[place] = before


def test_whitening_changes_no_score_and_a_frame_sees_310_ms():
    hidden, output = network([11 * 39, 20, 5, 9])
    frames = np.random.default_rng(2).standard_normal((2100, 39)).astype(np.float32)
    before = hidden.encode(frames)
    white, new_output = _whitened(hidden, output, [before])
    np.testing.assert_allclose(np.cov(white.encode(frames).T), np.eye(5), atol=0.01)
    np.testing.assert_allclose(new_output.apply(white.encode(frames)), output.apply(before), atol=1e-3)
    frames[2000] += 5
    changed = np.flatnonzero(np.abs(hidden.encode(frames) - before).max(axis=1) > 1e-4)
    assert (changed[0], changed[-1]) == (1985, 2015)


def test_no_warp_changes_nothing():
    np.testing.assert_allclose(_warp(0, 0), np.eye(13), atol=1e-9)


class Outside:
    """Four seconds of a call, all taken for speech, with another program's files in a folder of their own."""

    def __init__(self, folder):
        self.folder = folder
        for name in ("audio/de", "made/de"):
            (folder / name).mkdir(parents=True)
        write_audio(folder / "audio/de/call.wav", np.resize(speech().samples, 64000))
        (folder / "phones").write_bytes(b"\xef\xbb\xbfa\r\nb\r\n\r\nc\r\n")

    def frames(self, content, holds, suffix=".out", start=0, end=4, effect=None):
        path = self.folder / f"made/de/call{suffix}"
        np.save(path, content) if suffix == ".npy" else content is None or path.write_bytes(content)
        places = {"folder": "made", "audio": "audio", "phones": "phones"}
        source = ExternalSettings(holds=holds, suffix=suffix, **{k: str(self.folder / v) for k, v in places.items()})
        with Recording(self.folder / "audio/de/call.wav") as recording:
            sound = recording.sound(0, start, end)
        sound = augment(sound, effect, None) if effect else sound
        return source.prepare().frames(sound, np.ones(int(100 * sound.seconds), bool))

    def phones(self, content, **options):
        return "".join("abc"[i] for i in phone_string(self.frames(content, "phones", **options).argmax(axis=1)))


@pytest.fixture
def outside(tmp_path):
    return Outside(tmp_path)


def htk(matrix):
    return struct.pack(">iihh", len(matrix), 100000, 4 * matrix.shape[1], 9) + matrix.astype(">f4").tobytes()


def test_phone_strings_come_back_whole_and_in_cuts(outside):
    timed = b"0 10000000 a -3.5\n10000000 10100000 b -1\r\n10100000 30000000 b\n\n30000000 40000000 c -2\n"
    assert outside.phones(timed) == outside.phones(timed, effect="fast") == "abbc"
    assert outside.phones(timed, start=2, end=3.5) == "bc"
    assert outside.phones(b"c a\na b\n") == "caab" and outside.phones(b"c a\na b\n", start=2) == "ab"
    assert outside.phones(b"") == ""


def test_posteriors_are_the_same_in_every_form(outside):
    chances = np.random.default_rng(0).dirichlet(np.ones(9), 398)
    forms = [
        (chances, "posteriors", ".npy"),
        (htk(np.log(chances)), "log-posteriors", ".htk"),
        (htk(np.sqrt(-2 * np.log(chances))), "softened", ".lop"),
    ]
    for form in forms:
        np.testing.assert_allclose(outside.frames(*form, start=1, end=2), np.log(chances[100:200]), atol=1e-4)
    of_phones = chances.reshape(-1, 3, 3).sum(axis=2)
    np.testing.assert_allclose(outside.frames(of_phones, "posteriors", ".npy")[:398, 5], np.log(of_phones[:, 1]), 1e-4)


@pytest.mark.parametrize(
    ("content", "holds", "message"),
    [
        (None, "phones", r"made/de/call\.out: No such file"),
        (b"a b\nc x\n", "phones", r"call\.out:2: 'x' is not in the list"),
        (b"0 900000 a\nb\n", "phones", r"call\.out:2: some phones have times"),
        (b"0 90000000 a\n", "phones", r"call\.out:1: times must rise"),
        (b"0 9 a\n9 20 b\n20 45 a\n45 400 c\n", "phones", "units of 100 ns"),
        (htk(np.zeros((400, 4))), "posteriors", "has 4 columns"),
        (htk(np.zeros((200, 9))), "posteriors", "has 200 frames, but its recording has 400"),
        (htk(np.zeros((400, 9)))[:-5], "posteriors", "not a whole matrix"),
        (b"", "posteriors", "not a whole matrix"),
        (htk(np.full((400, 9), -2.2)), "posteriors", "values below 0"),
        (htk(np.full((400, 9), 2.1)), "posteriors", "sum to more than 1"),
        (htk(np.full((400, 9), 1 / 9)), "softened", "sum to more than 1"),
        (htk(np.full((400, 9), np.nan)), "log-posteriors", "not all numbers"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_faults_in_another_programs_files_are_named(outside, content, holds, message):
    with pytest.raises(PhonolidError, match=message):
        outside.frames(content, holds)


def test_samples_have_no_external_file(outside):
    source = ExternalSettings(
        folder="x", suffix=".rec", holds="phones", phones=str(outside.folder / "phones")
    ).prepare()
    with pytest.raises(PhonolidError, match="needs a file"):
        source.frames(Sound(np.zeros(8000, np.float32), 8000), np.zeros(100, bool))


@pytest.mark.online
def test_a_monophone_model_of_kaldis_recipes_scores_as_kaldi_does(tmp_path):
    """Silence has five states, and the variants of a phone for each place in a word share their pdfs."""

    def entry(phones, states):
        hmm = "".join(
            f"<State> {k} <PdfClass> {k} <Transition> {k} 0.{k + 3} <Transition> {k + 1} 0.{7 - k} </State> "
            for k in range(states)
        )
        return f"<TopologyEntry> <ForPhones> {phones} </ForPhones> {hmm} <State> {states} </State> </TopologyEntry>"

    (tmp_path / "topo").write_text(f"<Topology> {entry('1', 5)} {entry('2 3 4 5', 3)} </Topology>")
    (tmp_path / "sets").write_text("1\n2 3\n4 5\n")
    (tmp_path / "phones.txt").write_text("<eps> 0\nSIL 1\nAA_B 2\nAA_E 3\nB_B 4\nB_E 5\n#0 6\n")
    frames = np.random.default_rng(0).standard_normal((20, 39)).astype(np.float32)
    run("gmm-init-mono --shared-phones=sets --perturb-factor=0.5 topo 39 final.mdl tree", tmp_path)
    run("gmm-compute-likes final.mdl ark:- ark:likes", tmp_path, matrix_entry("x", frames))
    recogniser = KaldiModelSettings(model=tmp_path / "final.mdl", phones=tmp_path / "phones.txt", frames={}).fit(None)
    assert recogniser.phones == ("SIL", "AA", "B")
    np.testing.assert_allclose(recogniser.self_loops[:2], [[0.3, 0.5, 0.7], [0.3, 0.4, 0.5]], rtol=1e-5)
    expected = next(read_matrices(tmp_path / "likes"))[:, [0, 2, *range(4, 11)]]
    np.testing.assert_allclose(recogniser.scorer(range(3))(frames), expected, atol=0.01)
    run("gmm-init-mono topo 13 final.mdl tree", tmp_path)
    with pytest.raises(PhonolidError, match="has 13 dimensions"):
        KaldiModelSettings(model=tmp_path / "final.mdl", phones=tmp_path / "phones.txt", frames={}).fit(None)
