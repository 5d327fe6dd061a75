"""Kaldi's MFCCs with their first and second differences, on the speech of a segment."""

from typing import ClassVar, Literal, Self

import kaldi_native_fbank as knf
import numpy as np
from pydantic import Field

from phonolid.audio.layout import Layout
from phonolid.audio.sound import FRAMES_PER_SECOND, Sound
from phonolid.audio.speech import Detector, LearnedDetector
from phonolid.records import Floats, Record

CEPSTRA = 13


class Mfcc(Record):
    kind: Literal["mfcc"] = "mfcc"
    sample_rate: int = Field(default=8000, ge=4000, le=48000, multiple_of=200, description="In Hz.")
    low_hz: float = Field(default=120.0, ge=0, le=1000, description="Where the mel filters begin.")
    energy: bool = Field(default=True, description="Log energy stands for the first cepstrum: `--use-energy`.")
    normalise: Literal["mean-variance", "mean"] = Field(default="mean-variance", description="Over each segment.")
    speech: Detector = Field(default=LearnedDetector(), description="Other frames are dropped.")

    layout: ClassVar[Layout] = Layout(width=3 * CEPSTRA, rate=FRAMES_PER_SECOND)

    def prepare(self) -> Self:
        return self

    def frames(self, sound: Sound) -> Floats:
        speech = sound.speech(self.speech)
        if not speech.any():
            return self.layout.no_frames()
        frames = self.all_frames(sound)[: len(speech)]
        frames = frames[speech[: len(frames)]]
        frames -= frames.mean(axis=0)
        if self.normalise == "mean-variance":
            frames /= np.maximum(frames.std(axis=0), 1e-4)
        return frames

    def all_frames(self, sound: Sound) -> Floats:
        """What `compute-mfcc-feats --dither=0 | add-deltas` gives."""
        options = knf.MfccOptions()
        options.frame_opts.samp_freq = self.sample_rate
        options.frame_opts.dither = 0
        options.mel_opts.low_freq = self.low_hz
        options.use_energy = self.energy
        options.num_ceps = CEPSTRA
        extractor = knf.OnlineMfcc(options)
        extractor.accept_waveform(self.sample_rate, (sound.at(self.sample_rate) * 32768).tolist())
        extractor.input_finished()
        cepstra = np.array([extractor.get_frame(t) for t in range(extractor.num_frames_ready)], np.float32)
        return knf.compute_deltas(knf.DeltaOptions(), cepstra)
