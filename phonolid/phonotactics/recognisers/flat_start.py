"""The first alignments of transcripts, by Gaussians that share a covariance. A network cannot find them by itself."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phonolid.core.network import Layer
from phonolid.core.records import Floats, Ints
from phonolid.core.topology import STATES
from phonolid.phonotactics.recognisers.mutual_information import transcript_posteriors

_DIMENSIONS, _ITERATIONS = 128, 6
_ACOUSTIC_SCALE = 0.4
# Frames' worth of trust in a mean of 0, and what keeps the covariance from collapsing.
_RELEVANCE, _RIDGE = 5, 0.05


class GaussianAligner(NamedTuple):
    """A linear `scorer` of states on the last few dimensions of whitened frames, which are those that vary most."""

    scorer: Layer
    subframes: int

    @classmethod
    def fit(cls, utterances: Sequence[tuple[Floats, Ints]], phones: int, subframes: int) -> GaussianAligner:
        """The aligner after Baum-Welch training from equal states, on pairs of frames and a transcript."""
        width = min(_DIMENSIONS, utterances[0][0].shape[1])
        aligner = cls(_scorer(np.zeros((STATES * phones, width), np.float32), np.eye(width)), subframes)
        for _ in range(_ITERATIONS):
            counts, sums, squares = (
                np.zeros(STATES * phones),
                np.zeros((STATES * phones, width)),
                np.zeros((width, width)),
            )
            for whole, transcript in utterances:
                frames = np.ascontiguousarray(whole[:, -width:])
                by_frame = aligner.posteriors(frames, transcript).reshape(len(frames), subframes, -1).sum(axis=1)
                counts += by_frame.sum(axis=0)
                sums += by_frame.T @ frames
                squares += (frames.T * by_frame.sum(axis=1)) @ frames
            means = sums / (counts[:, None] + _RELEVANCE)
            within = (squares - (means.T * counts) @ means) / max(1, counts.sum())
            aligner = cls(_scorer(means, within + _RIDGE * np.eye(width)), subframes)
        return aligner

    def posteriors(self, frames: Floats, transcript: Ints) -> Floats:
        """`[subframe, state, phone]`, on the paths through a transcript."""
        scores = self.scorer.apply(frames[:, -len(self.scorer.weights) :]).reshape(len(frames), STATES, -1)
        return transcript_posteriors(np.repeat(scores, self.subframes, axis=0), transcript)


def _scorer(means: Floats, covariance: Floats) -> Layer:
    """The scaled log-likelihoods of Gaussians with `means[state, dimension]`, but for a term that they share."""
    weights = _ACOUSTIC_SCALE * np.linalg.solve(covariance, means.T)
    return Layer(weights=weights.astype(np.float32), biases=-(weights * means.T).sum(axis=0).astype(np.float32) / 2)
