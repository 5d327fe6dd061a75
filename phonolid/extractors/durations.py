"""The extractor behind the duration system: how long each phone's three states last."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Literal

import numpy as np
from pydantic import Field
from scipy.sparse import csr_matrix, vstack

from phonolid.core.gmm import LEAST_FRAMES_PER_GAUSSIAN, DiagonalGmm
from phonolid.core.records import Floats, Ints
from phonolid.core.statistics import Statistics
from phonolid.core.topology import STATES
from phonolid.errors import PhonolidError
from phonolid.extractors.protocol import USUAL_SAMPLE_MINUTES, Extractor, ExtractorData, ExtractorSettings
from phonolid.features.frame_format import FrameFormat
from phonolid.phonotactics.recognisers.recogniser import Recogniser

# Durations are whole frames, so without a wide floor each Gaussian would shrink onto one value.
_VARIANCE_FLOOR = 0.05
# A phone that fewer of the sample's segments have gets the one Gaussian of all phones.
_LEAST_SEGMENTS = 10


class DurationSettings(ExtractorSettings):
    """The settings of the background models of duration."""

    kind: Literal["duration"] = "duration"
    gaussians: int = Field(default=16, ge=1, le=64, description="For each phone; fewer for a rare one.")

    @property
    def sample_minutes(self) -> float:
        return USUAL_SAMPLE_MINUTES

    def fit(self, data: ExtractorData) -> Durations:
        assert data.recogniser
        recogniser = data.recogniser
        by_phone: dict[int, list[Floats]] = defaultdict(list)
        for states in recogniser.decode(data.sample):
            for phone, tokens in log_durations(states):
                by_phone[phone].append(tokens)
        all_tokens = np.vstack([np.zeros((0, STATES)), *chain.from_iterable(by_phone.values())])
        if len(all_tokens) < LEAST_FRAMES_PER_GAUSSIAN:
            raise PhonolidError("There is too little speech for models of duration.")
        general = DiagonalGmm.fit(all_tokens, 1, _VARIANCE_FLOOR)
        gmms = []
        for phone in range(len(recogniser.phones)):
            by_segment = by_phone[phone]
            if len(by_segment) >= _LEAST_SEGMENTS:
                gmms.append(DiagonalGmm.fit(np.vstack(by_segment), self.gaussians, _VARIANCE_FLOOR))
            else:
                gmms.append(general)
        return Durations(recogniser=recogniser, gmms=tuple(gmms))


class Durations(Extractor):
    """A background model of each phone's log state durations. Each phone has a block of the statistics."""

    kind: Literal["duration"] = "duration"
    recogniser: Recogniser
    gmms: tuple[DiagonalGmm, ...]

    def apply(self, features: Iterable[Floats], frame_format: FrameFormat) -> Statistics:
        widths = [gmm.statistics_widths for gmm in self.gmms]
        edges = np.cumsum([0, *map(sum, widths)])
        rows, seconds = [csr_matrix((0, edges[-1]), dtype=np.float32)], []
        for frames in features:
            row = np.zeros((1, edges[-1]), np.float32)
            for phone, tokens in log_durations(self.recogniser.align(frames)):
                row[0, edges[phone] : edges[phone + 1]] = self.gmms[phone].sufficient_statistics(tokens)
            rows.append(csr_matrix(row))
            seconds.append(len(frames) / frame_format.rate)
        return Statistics.of(vstack(rows, "csr"), widths, np.array(seconds))


def log_durations(states: Ints) -> Iterator[tuple[int, Floats]]:
    """Each phone of an alignment, with `[occurrence, state]`: the log of the number of frames in that state."""
    starts = np.flatnonzero(np.diff(states, prepend=-1))
    logs = np.log(np.diff(starts, append=len(states))).reshape(-1, STATES)
    phones = states[starts[::STATES]] // STATES
    return ((int(phone), logs[phones == phone]) for phone in np.unique(phones))
