"""Synthetic sounds that are not speech: noise, hum, telephone tones, beeps, knocks and music."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.signal import fftconvolve

from phonolid.core.records import Floats

RATE = 8000

_FULL_SCALE = 32768
_SCALES = ([0, 2, 4, 5, 7, 9, 11], [0, 2, 3, 5, 7, 8, 10], [0, 3, 5, 7, 10], list(range(12)))
_CALL_TONES = ([440, 480], [425], [400, 450], [350, 440], [480, 620], [1000], [1100], [2100])


def _times(length: int) -> Floats:
    return np.arange(length) / RATE


def coloured(samples: Floats, random: Generator, depth: float = 1.5) -> Floats:
    """The samples through a random smooth filter. `depth` scales its log gains."""
    size = 1 << len(samples).bit_length()
    knots = random.integers(3, 12)
    shape = depth * random.standard_normal(knots) - np.linspace(0, random.uniform(-1, 3) * depth, knots)
    gains = np.exp(np.interp(np.sqrt(np.linspace(0, 1, size // 2 + 1)), np.linspace(0, 1, knots), shape / 2))
    return np.fft.irfft(np.fft.rfft(samples, size) * gains)[: len(samples)]


def reverberated(samples: Floats, random: Generator, longest: float) -> Floats:
    """The samples with random reverberation of at most `longest` seconds."""
    length = int(RATE * random.uniform(0.1, longest))
    response = random.standard_normal(length) * np.exp(-6 * np.arange(length) / length)
    response *= random.uniform(0.2, 1.2) / np.linalg.norm(response)
    response[0] = 1
    return fftconvolve(samples, response)[: len(samples)]


def _gate(length: int, random: Generator) -> Floats:
    """A level that switches on and off in a steady rhythm, with smooth edges."""
    on, off = np.exp(random.uniform(np.log(0.04), np.log(3), 2))
    edge = np.hanning(random.integers(3, 300))
    return fftconvolve((_times(length) % (on + off) < on).astype(float), edge / edge.sum())[:length]


def _wobble(length: int, random: Generator) -> Floats:
    """A steady, swelling, pulsing or switched level."""
    rate, depth = np.exp(random.uniform(np.log(0.2), np.log(25))), random.uniform(0.2, 1)
    choice = random.integers(5)
    if choice == 0:
        return _gate(length, random)
    return 1 + (choice == 1) * depth * np.sin(2 * np.pi * rate * _times(length))


def _oscillator(frequencies: Floats, harmonics: Floats) -> Floats:
    """A wave with a frequency in Hz for each sample, and these strengths of its harmonics."""
    audible = harmonics[: max(1, int(RATE / 2 / frequencies.max()))]
    table = np.fft.irfft(np.append(0, audible), 4096) * 2048
    return table[(np.cumsum(frequencies) * (4096 / RATE)).astype(int) % 4096]


def _timbre(random: Generator) -> Floats:
    """Random strengths of harmonics."""
    numbers = np.arange(1, random.choice([2, 3, 4, 6, 10, 40, 40]))
    strengths = numbers ** -random.uniform(0, 2.2) * np.exp(random.uniform(0, 1) * random.standard_normal(len(numbers)))
    return strengths * np.where(numbers % 2, 1, random.choice([0, 1, 1]))


def silence(length: int, random: Generator) -> Floats:
    """Digital silence, or a faint dither in steps of one bit."""
    return np.rint(random.uniform(0, 0.6) * random.standard_normal(length)) * random.integers(2)


def noise(length: int, random: Generator) -> Floats:
    """White or coloured noise, whose level may vary."""
    return coloured(random.standard_normal(length), random, float(random.choice([0, 1, 3]))) * _wobble(length, random)


def hum(length: int, random: Generator) -> Floats:
    """A steady low note, such as that of the mains."""
    return _oscillator(np.full(length, random.choice([50, 60, 100, 120, random.uniform(40, 300)])), _timbre(random))


def tones(length: int, random: Generator) -> Floats:
    """Call progress tones, beeps and sirens."""
    pitches = _CALL_TONES[random.integers(len(_CALL_TONES))] if random.random() < 0.5 else random.uniform(150, 3000, 2)
    sweep = np.exp(random.choice([0, 0, 0, 0.1, 0.4]) * np.sin(random.uniform(0.3, 40) * _times(length)))
    chord = np.sum([np.sin(2 * np.pi * np.cumsum(pitch * sweep) / RATE) for pitch in pitches], axis=0)
    return chord * (_gate(length, random) if random.random() < 0.7 else 1) * _wobble(length, random)


def keypad(length: int, random: Generator) -> Floats:
    """The DTMF tones of random keys."""
    key = np.arange(length) // int(RATE * random.uniform(0.1, 0.5))
    pairs = (random.choice(row, key[-1] + 1)[key] for row in ([697, 770, 852, 941], [1209, 1336, 1477]))
    pressed = np.arange(length) % np.sum(key == 0) < random.uniform(0.3, 0.9) * np.sum(key == 0)
    return np.sum([np.sin(2 * np.pi * pitch * _times(length)) for pitch in pairs], axis=0) * pressed


def _drum(random: Generator) -> Floats:
    time = _times(int(RATE * random.uniform(0.03, 0.5)))
    falling = random.uniform(40, 220) * (1 + random.uniform(0, 3) * np.exp(-time / 0.03))
    body = np.sin(2 * np.pi * np.cumsum(falling) / RATE) * random.integers(2)
    rattle = coloured(random.standard_normal(len(time)), random, 3)
    return (body + random.uniform(0.02, 1) ** 2 * rattle / rattle.std()) * np.exp(-6 * time / time[-1])


def knocks(length: int, random: Generator) -> Floats:
    """Two drum-like sounds, struck at random times."""
    hits = ((random.random(length) < random.uniform(0.2, 4) / RATE) * random.random(length) for _ in range(2))
    return np.sum([fftconvolve(times, _drum(random))[:length] for times in hits], axis=0)


def _part(length: int, beat: int, notes: Floats, random: Generator) -> Floats:
    """One instrument: a melody, a bass line or chords."""
    timbre, voices = _timbre(random), random.choice([1, 1, 1, 2, 3, 4])
    attack, decay = np.exp(random.uniform(np.log([0.002, 0.06]), np.log([0.15, 8])))
    vibrato, glide = random.choice([0, 0, 0.005, 0.02]), random.choice([0, 0, 0, 0, 0.06])
    held = random.uniform(0.5, 1.5)
    rests = random.choice([0, 0.1, 0.4])
    beats = random.choice([1, 1, 2, 4, 8], 2)
    closing = random.choice([0, 0, 12])
    part = np.zeros(length + 20 * beat)
    degree = random.integers(len(notes) - 8)
    start = 0
    while start < length:
        span = beat * random.choice(beats)
        time = _times(int(span * held))
        degree = np.clip(degree + random.integers(-3, 4), 0, len(notes) - 8)
        bend = 1 + vibrato * np.sin(35 * time) - glide * np.exp(-time / 0.04)
        envelope = np.minimum(1, np.minimum(time / attack, time[::-1] / 0.02)) * np.exp(-time / decay)
        brightness = np.exp(-closing * time)
        sounding = voices if random.random() > rests else 0
        for voice in range(sounding):
            pitch = notes[degree + 2 * voice] * bend
            wave = brightness * _oscillator(pitch, timbre) + (1 - brightness) * _oscillator(pitch, timbre[:2])
            part[start : start + len(time)] += wave * envelope * random.uniform(0.6, 1)
        start += int(span)
    return coloured(part[:length], random, float(random.choice([0, 2])))


def music(length: int, random: Generator) -> Floats:
    """Up to four instruments on one scale, perhaps with drums."""
    beat = int(RATE * random.uniform(0.09, 0.35))
    scale = np.array(_SCALES[random.integers(len(_SCALES))])
    notes = random.uniform(45, 130) * 2 ** (np.arange(5)[:, None] + scale / 12).ravel()
    tracks = [_part(length, beat, notes[notes < 1800], random) for _ in range(random.choice([1, 1, 2, 3, 4]))]
    for _ in range(random.choice([0, 0, 1, 2, 3])):
        hits = np.zeros(length)
        hits[::beat] = np.resize(random.random(8) < random.uniform(0.2, 1), len(hits[::beat]))
        tracks.append(fftconvolve(hits, _drum(random))[:length])
    mix = np.sum([track / (track.std() + 1e-9) * random.uniform(0.2, 1) for track in tracks], axis=0)
    mix = reverberated(mix, random, 1.5) if random.random() < 0.4 else mix
    return np.tanh(mix * random.choice([0.1, 0.1, 1]))


KINDS: dict[str, Callable[[int, Generator], Floats]] = {
    make.__name__: make for make in (silence, noise, hum, tones, keypad, knocks, music)
}


def non_speech(kind: str, seconds: float, random: Generator) -> Floats:
    """A sound of one of the `KINDS`, at 8 kHz, with a root mean square of 0.05, or far less for silence."""
    samples = KINDS[kind](int(seconds * RATE), random)
    if kind == "silence":
        return (samples / _FULL_SCALE).astype(np.float32)
    return (0.05 * samples / (samples.std() + 1e-9)).astype(np.float32)
