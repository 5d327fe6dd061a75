"""Acoustic segment models (ASM): units learned from speech with no transcripts (section 4.3.2 of the thesis)."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from phonolid.core.pca import reduced
from phonolid.core.records import Floats, Ints
from phonolid.core.topology import STATES
from phonolid.errors import PhonolidError
from phonolid.features.encoder import EncoderSettings
from phonolid.features.kinds import EncoderByDefault, MfccByDefault
from phonolid.features.mfcc import MfccSettings
from phonolid.phonotactics.recognisers.monophone_training import Trainer, growth, training
from phonolid.phonotactics.recognisers.protocol import RecogniserNeeds, RecogniserSettings
from phonolid.phonotactics.recognisers.recogniser import Recogniser
from phonolid.phonotactics.recognisers.training_data import RecogniserData

# Units begin this much more numerous than they end.
_SURPLUS = 1.25
_LEAST_STRETCHES_PER_UNIT = 5
_VARIANCE_FLOOR = 1e-3
_STEPS_PER_ALIGNMENT = 3


class AsmSettings(RecogniserSettings):
    """A recogniser of units that are clustered from stretches of speech, then trained and merged in rounds."""

    kind: Literal["asm"] = "asm"
    corpus: str | None = Field(default=None, description="Default: the experiment's training speech.")
    units: int = Field(default=128, ge=2, le=1024, description="Fewer if the speech is too little for so many.")
    gaussians: int = Field(default=1, ge=1, le=256, description="In each state.")
    rounds: PositiveInt = Field(default=2, description="Of training, decoding and merging.")
    iterations: int = Field(default=4, ge=2, description="Of Viterbi training, after the last merge.")
    shortest_frames: int = Field(default=5, ge=STATES, description="Of a stretch in the first segmentation.")
    minutes: PositiveFloat = Field(default=90, description="A random sample of the audio is taken if there is more.")
    seed: NonNegativeInt = Field(default=0, description="Of that sample and of the clustering.")
    frames: MfccByDefault = Field(default=MfccSettings(), description="The frame source.")
    dimensions: PositiveInt = Field(default=48, description="Wider frames are projected down to this many.")

    def needs(self) -> RecogniserNeeds:
        return RecogniserNeeds(frames=self.frames, speech=True, corpora=(self.corpus,) if self.corpus else ())

    def fit(self, data: RecogniserData) -> Recogniser:
        projection, frames = reduced(data.sample(self.minutes, self.seed), self.dimensions)
        alignments, units = self._cluster(frames)
        with training(data.folder, frames, data.threads) as trainer:
            unit_counts = np.linspace(units, round(units / _SURPLUS), self.rounds + 1).round().astype(int)
            for fewer in unit_counts[1:]:
                alignments = _train(trainer, frames, alignments, units, [1, 1]).decode(frames)
                alignments, units = merge_units(frames, alignments, units, fewer), fewer
            recogniser = _train(trainer, frames, alignments, units, growth(self.gaussians, self.iterations))
        return recogniser.replaced(projection=projection)

    def _cluster(self, features: Sequence[Floats]) -> tuple[list[Ints], int]:
        """The first alignments and their number of units. A stretch is in its cluster's unit, a third in each state."""
        from sklearn.cluster import MiniBatchKMeans

        edges = [state_edges(frames, self.shortest_frames) for frames in features]
        means = (
            np.add.reduceat(frames, bounds[:-1]) / np.diff(bounds)[:, None]
            for frames, bounds in zip(features, edges, strict=True)
        )
        stretches = np.vstack(list(means), dtype=np.float32).reshape(-1, STATES * features[0].shape[1])
        units = min(round(_SURPLUS * self.units), len(stretches) // _LEAST_STRETCHES_PER_UNIT)
        if units < 3:
            raise PhonolidError("There is too little speech to learn units from.")
        clusters = MiniBatchKMeans(units, batch_size=4096, random_state=self.seed).fit_predict(stretches)
        states = (STATES * clusters[:, None] + np.arange(STATES)).ravel()
        by_frame = np.repeat(states, np.concatenate([np.diff(bounds) for bounds in edges]))
        return np.split(by_frame, np.cumsum([len(frames) for frames in features])[:-1]), units


class EncoderUnitsSettings(AsmSettings):
    """Acoustic segment models, with defaults for the frames of a pretrained encoder."""

    kind: Literal["encoder"] = "encoder"  # type: ignore[assignment]
    shortest_frames: int = Field(default=3, ge=STATES, description="Of a stretch in the first segmentation.")
    frames: EncoderByDefault = Field(default=EncoderSettings(), description="The frame source.")


def state_edges(frames: Floats, shortest: int) -> Ints:
    """The first frame of each state, then the end: cut where the frames change most, and each stretch in three."""
    from scipy.signal import find_peaks

    sums = np.cumsum(np.vstack([np.zeros_like(frames[:1]), frames]), axis=0)
    # The change at a cut is between the sum of the two frames before it and that of the two after.
    change = np.square(sums[4:] - 2 * sums[2:-2] + sums[:-4]).sum(axis=1)
    cuts = find_peaks(change, distance=shortest)[0] + 2
    edges = np.array([0, *cuts[(cuts >= STATES) & (cuts <= len(frames) - STATES)], len(frames)])
    thirds = edges[:-1, None] + np.diff(edges)[:, None] * np.arange(STATES) // STATES
    return np.append(thirds, len(frames))


def _train(
    trainer: Trainer, features: Sequence[Floats], alignments: Sequence[Ints], units: int, sizes: Sequence[float]
) -> Recogniser:
    """A recogniser trained from a flat start on these alignments, with `sizes` Gaussians a state after each step."""
    names = [f"u{number}" for number in range(1, units + 1)]
    trainer.start_flat(units)
    trainer.use_states(alignments)
    for step, gaussians in enumerate(sizes):
        if step and step % _STEPS_PER_ALIGNMENT == 0:
            trainer.use_states(trainer.recogniser(names).decode(features))
        trainer.estimate(gaussians)
    return trainer.recogniser(names)


def merge_units(features: Sequence[Floats], alignments: Sequence[Ints], units: int, fewer: int) -> list[Ints]:
    """The alignments, with their units merged down to `fewer`.

    Pair by pair, it joins the units that lose the least likelihood by sharing one Gaussian in each state.
    """
    from scipy.sparse import csr_matrix

    frames, states = np.vstack(features), np.concatenate(alignments)
    members = csr_matrix((np.ones(len(states)), (states, np.arange(len(states)))), (STATES * units, len(states)))
    moments = np.stack([members @ frames**power for power in range(3)]).reshape(3, units, STATES, -1)

    def cost(counts: Floats, sums: Floats, squares: Floats) -> Floats:
        variances = squares / np.maximum(counts, 1) - (sums / np.maximum(counts, 1)) ** 2
        return np.sum(counts * np.log(np.maximum(variances, _VARIANCE_FLOOR)), axis=(-2, -1))

    def losses_with(unit: int) -> Floats:
        joined = cost(*(moments + moments[:, [unit]])) - cost(*moments) - cost(*moments[:, unit])
        return np.where((merged_into == np.arange(units)) & (np.arange(units) != unit), joined, np.inf)

    merged_into = np.arange(units)
    losses = np.array([losses_with(unit) for unit in range(units)])
    for _ in range(units - fewer):
        kept, absorbed = map(int, np.unravel_index(losses.argmin(), losses.shape))
        moments[:, kept] += moments[:, absorbed]
        merged_into[merged_into == absorbed] = kept
        losses[absorbed] = losses[:, absorbed] = np.inf
        losses[kept] = losses[:, kept] = losses_with(kept)
    numbers = np.unique(merged_into, return_inverse=True)[1]
    return [STATES * numbers[alignment // STATES] + alignment % STATES for alignment in alignments]
