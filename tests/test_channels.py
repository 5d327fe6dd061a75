"""Which channels are heard, and what leaks from one side of a call into the other."""

import numpy as np
import pytest
from helpers import row, speech, write_audio
from scipy.signal import butter, fftconvolve, lfilter

from phonolid.audio.recording import Recording
from phonolid.audio.sound import Sound
from phonolid.audio.speech.learned import default_detector
from phonolid.audio.tracks import Samples
from phonolid.corpus.cutting import Cutting, make_segments
from phonolid.corpus.segments import sounds

RATE, SECONDS = 8000, 20


@pytest.fixture(scope="module")
def sides():
    """An agent who speaks twice, and a caller who answers once in between."""
    agent, caller = np.zeros((2, SECONDS * RATE))
    for side, start, text, voice in [
        (agent, 0.5, "Guten Tag, was kann ich heute für Sie tun, und wie ist bitte Ihre Nummer?", "de"),
        (caller, 7, "Buenos días, quisiera hablar con alguien.", "es+f3"),
        (agent, 12, "Einen Augenblick bitte, ich verbinde Sie gleich mit meiner Kollegin.", "de"),
    ]:
        samples = speech(text, voice, RATE).samples
        side[int(start * RATE) :][: len(samples)] = samples
    return agent, caller


def hiss(level, seed=0):
    return level * np.random.default_rng(seed).standard_normal(SECONDS * RATE)


def leak(samples, decibels, path):
    late = np.pad(samples, (2400, 0))[: len(samples)]
    room = np.append(8, hiss(1)[:2000] * np.exp(-np.arange(2000) / 300))
    leaked = {
        "direct": samples,
        "late": late,
        "filtered": lfilter(*butter(3, [400, 1800], "band", fs=RATE), late),
        "room": fftconvolve(late, room)[: len(samples)],
    }[path]
    return leaked * samples.std() / leaked.std() * 10 ** (decibels / 20)


def recorded(*channels, rate=RATE):
    noisy = (Sound(samples + hiss(1e-4, seed + 1), RATE).at(rate) for seed, samples in enumerate(channels))
    return Recording(Samples(np.column_stack(list(noisy)), rate))


def spoken(recording, channel):
    return recording.sound(channel, 0, SECONDS).speech(default_detector())


@pytest.mark.parametrize("path", ["direct", "late", "filtered", "room"])
@pytest.mark.parametrize(("decibels", "rate"), [(-20, 8000), (-35, 44100)])
def test_a_leak_is_not_speech_and_a_sides_own_speech_stays(sides, path, decibels, rate):
    agent, caller = sides
    call = recorded(agent + leak(caller, decibels, path), caller + leak(agent, decibels, path), rate=rate)
    assert call.choose_channels(None, 0, SECONDS, default_detector()) == [0, 1]
    for channel, alone in enumerate(sides):
        assert np.count_nonzero(spoken(call, channel) != spoken(recorded(alone), 0)) < 50
    assert spoken(recorded(caller + leak(agent, decibels, path)), 0).sum() > 2 * spoken(call, 1).sum()


def test_a_side_with_nothing_but_a_leak_is_not_heard(sides):
    call = recorded(leak(sides[0], -25, "filtered"), sides[0])
    assert call.choose_channels(None, 0, SECONDS, default_detector()) == [1] and not spoken(call, 0).any()


def test_a_quiet_side_that_speaks_at_the_same_time_is_no_leak(sides):
    quiet = 0.03 * np.roll(sides[1], -6 * RATE)
    call = recorded(sides[0], quiet)
    assert call.choose_channels(None, 0, SECONDS, default_detector()) == [0, 1]
    np.testing.assert_array_equal(spoken(call, 1), spoken(recorded(quiet, quiet), 1))


@pytest.mark.parametrize("better", [0, 1])
@pytest.mark.parametrize(
    ("decibels", "path", "noise"),
    [(-40, "direct", 3e-4), (6, "direct", 0.02), (0, "late", 0.005), (0, "filtered", 0.002)],
)
def test_of_two_copies_of_a_voice_the_better_is_heard(sides, better, decibels, path, noise):
    channels = [sides[0], leak(sides[0], decibels, path) + hiss(noise)]
    assert recorded(*channels[:: -1 if better else 1]).choose_channels(None, 0, SECONDS, default_detector()) == [better]


def test_a_side_that_first_speaks_late_is_found(sides):
    agent, caller = np.tile(sides[0], 18), np.pad(sides[1], (17 * SECONDS * RATE, 0))
    for stop_at_copies in (False, True):
        call = Recording(Samples(np.column_stack([agent, caller + 0.03 * agent]), RATE))
        assert call.choose_channels(None, 0, np.inf, default_detector(), stop_at_copies) == [0, 1]


def test_training_cuts_and_copies_a_side_without_its_leak(sides, tmp_path):
    agent, caller = sides
    path = write_audio(tmp_path / "call.wav", agent, caller + leak(agent, -20, "late") + hiss(1e-4), rate=RATE)
    segments = make_segments([row(path, channel=1)], Cutting(cuts=[1], copies=["fast"]))
    (cut,) = (segment for segment in segments if segment.role == "cut")
    assert 6.8 < cut.start < cut.end < 10
    assert all(0.8 < sound.speech(default_detector()).sum() / 100 < 3 for sound in sounds(segments))


def test_the_leak_of_a_few_words_in_a_minute_is_no_speech(sides):
    words = np.pad(sides[1][: int(8.2 * RATE)], (0, 50 * RATE))
    noise = 1e-4 * np.random.default_rng(0).standard_normal((len(words), 2))
    call = Recording(Samples(np.column_stack([words, leak(words, -20, "filtered")]) + noise, RATE))
    assert [call.sound(side, 0, 58).speech(default_detector()).any() for side in (0, 1)] == [True, False]


def test_a_side_that_says_only_single_words_is_no_copy(sides):
    word, clicks = speech("Claro, sí.", "es+f3", RATE).samples[: RATE // 2], np.zeros(SECONDS * RATE)
    answers = np.resize(np.pad(word, (0, int(0.4 * RATE))), SECONDS * RATE) * (np.arange(SECONDS * RATE) < 6 * RATE)
    # What both lines pick up makes them look related.
    clicks[:: RATE // 3] = 0.05
    assert recorded(sides[0] + clicks, answers + clicks).choose_channels(None, 0, SECONDS, default_detector()) == [0, 1]
