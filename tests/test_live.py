"""Streams, and `phonolid listen`."""

import json
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from encoding import encoded
from helpers import Project

from phonolid import AudioError, Model, OptionError
from phonolid.audio.headerless import parse_raw
from phonolid.audio.live import RawDecoder
from phonolid.audio.recording import Recording
from phonolid.features.mfcc import Mfcc
from tools.non_speech import non_speech

RATE = 8000


@pytest.fixture(scope="module")
def folder(toy):
    return toy.folder / "exp/toy/ppr/model"


@pytest.fixture(scope="module")
def model(folder):
    return Model.load(folder)


@pytest.fixture(scope="module")
def clips(toy_audio):
    return {language: soundfile.read(path, dtype="float32")[0] for language, path in toy_audio.items()}


def follow(model, samples, **options):
    stream = model.stream(RATE, **options)
    return [*stream.updates(samples), stream.finish()]


def test_answers_do_not_depend_on_the_blocks_and_the_last_is_identifys(model, clips):
    samples = clips["de"][: round(9.3 * RATE)]
    expected = follow(model, samples)
    assert [answers[0].seconds for answers in expected] == [*range(1, 10), 9.3]
    stream = model.stream(RATE)
    edges = np.sort([0, 1, 2, 2, *np.random.default_rng(0).integers(len(samples), size=30)])
    pushed = [stream.push(block) for block in np.split(samples, edges)]
    assert all(answers in expected for answers in pushed if answers[0].seconds >= 1 and answers[0].speech_seconds)
    assert pushed[-1] == expected[-2] and stream.finish() == expected[-1]
    (last,), (whole,) = expected[-1], model.identify(samples, RATE)
    assert last.sure and last.model_dump(exclude={"seconds", "sure", "current"}) == whole.model_dump()


def test_a_greeting_does_not_decide_the_call(model, clips):
    answers = [each for (each,) in follow(model, np.concatenate([clips["en.us"][: 5 * RATE], clips["es"]]))]
    assert answers[4].language == "en" and {answer.current for answer in answers[10:]} == {"es"}
    assert not any(answer.sure for answer in answers if answer.current != answer.language)
    assert answers[-2].sure and answers[-2].language == answers[-1].language == "es"


def test_a_lower_error_rate_is_sure_no_sooner(model, clips):
    first = [
        next(each.seconds for (each,) in follow(model, clips["nl"], error_rate=rate) if each.sure)
        for rate in (0.9, 0.002)
    ]
    assert first[0] < first[1]


def test_hold_music_changes_nothing(model, clips):
    music = non_speech("music", 20, np.random.default_rng(0))
    answers = [each for (each,) in follow(model, np.concatenate([music, clips["it"][: 8 * RATE], music]))]
    assert {answer.status for answer in answers[:19]} == {"no-speech"}
    held = {(answer.language, answer.probabilities["it"], answer.speech_seconds) for answer in answers[30:-1]}
    assert len(held) == 1 and answers[30].language == answers[-1].language == "it"


def test_work_and_memory_do_not_grow_with_the_call(model, clips, monkeypatch):
    heard, frames = [], Mfcc.frames
    monkeypatch.setattr(
        Mfcc, "frames", lambda self, sound, speech: heard.append(sound.seconds) or frames(self, sound, speech)
    )
    stream = model.stream(RATE, error_rate=1e-300)
    (answer,) = stream.push(np.tile(clips["de"], 5))
    assert max(heard) <= 12 and len(heard) <= 150 and stream._kept is None
    assert (answer.language, answer.seconds) == (stream.finish()[0].language, 150) == ("de", 150)


def test_each_side_of_a_call_gets_its_own_answer_and_a_copy_or_a_leak_none(model, clips):
    german, spanish = clips["de"][: 8 * RATE], clips["es"][: 8 * RATE]
    first, second = np.pad(german, (0, 8 * RATE)), np.pad(spanish, (8 * RATE, 0))
    updates = follow(model, np.column_stack([first + 0.03 * second, second + 0.03 * first]))
    assert [(each.channel, each.language) for each in updates[6]] == [(0, "de")]
    for answers in updates[-2:]:
        assert [(each.channel, each.language, each.current) for each in answers] == [(0, "de", "de"), (1, "es", "es")]
    assert {len(answers) for answers in follow(model, np.column_stack([german, 0.5 * german]))} == {1}


def test_bad_blocks_and_options_are_refused(model):
    stream = model.stream(RATE)
    assert stream.push([1, 2, 3])[0].status == "no-speech"
    for block in (np.zeros((4, 2)), [np.nan], "text", np.zeros((2, 800))):
        with pytest.raises(AudioError):
            stream.push(block)
    for options in ({"error_rate": 0}, {"error_rate": 2}, {"timeline": True}, {"languages": "xx"}):
        with pytest.raises(OptionError):
            model.stream(RATE, **options)
    with pytest.raises(AudioError, match="not a sample rate"):
        model.stream(0)


@pytest.mark.parametrize("raw", ["mulaw:8000", "alaw:8000", "s16le:16000:2", "s24be:8000", "u8:8000", "g722:16000"])
def test_raw_bytes_decode_in_any_pieces_as_a_file_of_them_does(raw):
    data, decoder = np.random.default_rng(0).bytes(6000), RawDecoder(parse_raw(raw))
    found = np.concatenate([decoder.decode(data[first : first + 7]) for first in range(0, len(data), 7)])
    with Recording(data, parse_raw(raw)) as recording:
        np.testing.assert_array_equal(found[:, 0], recording.sound(0, 0, 10).samples)


@pytest.mark.parametrize(("muxer", "options"), [("mulaw", ["--raw", "mulaw:8000"]), ("wav", [])])
def test_listen_answers_each_second_before_the_input_ends(folder, clips, muxer, options):
    data = encoded(muxer, "pcm_mulaw", RATE, clips["it"][: round(6.5 * RATE)])
    command = [sys.executable, "-m", "phonolid", "listen", folder, "--json", *options]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(data[: 4 * RATE])
        process.stdin.flush()
        early = [process.stdout.readline() for _ in range(3)]
        process.stdin.write(data[4 * RATE :])
        process.stdin.close()
        answers = [json.loads(line) for line in [*early, *process.stdout]]
    assert [answer["seconds"] for answer in answers] == [1, 2, 3, 4, 5, 6, 6.5]
    assert (answers[-1]["language"], answers[-1]["current"], process.returncode) == ("it", "it", 0)


def test_listen_says_what_to_do_about_input_that_it_cannot_read(folder, tmp_path):
    done = Project(tmp_path).phonolid("listen", folder, input="no audio" * 100)
    assert (done.returncode, done.stdout) == (1, "") and "--raw mulaw:8000" in done.stderr
