"""Universal phone recognisers (UPR), made of the recognisers of single languages (section 4.3.2 of the thesis)."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from phonolid.core.records import Floats, Ints, Names
from phonolid.core.topology import STATES
from phonolid.errors import PhonolidError
from phonolid.phonotactics.counting.best import phone_string
from phonolid.phonotactics.recognisers.monophone_training import growth, training
from phonolid.phonotactics.recognisers.protocol import RecogniserNeeds, RecogniserSettings
from phonolid.phonotactics.recognisers.recogniser import Recogniser
from phonolid.phonotactics.recognisers.training_data import RecogniserData
from phonolid.phonotactics.recognisers.transcripts import common_phones


class MergeSettings(RecogniserSettings):
    """UPR-Merge: all the phone models, side by side."""

    kind: Literal["merge"] = "merge"
    of: Names = Field(min_length=1, description="Recognisers with the same frames.")

    def needs(self) -> RecogniserNeeds:
        return RecogniserNeeds(members=self.of)

    def fit(self, data: RecogniserData) -> Recogniser:
        return Recogniser.concatenated(_unprojected([member.recogniser for member in data.members]))


class PooledSettings(RecogniserSettings):
    """UPR-Train: one model for each phone symbol, whatever its language, then adapted to untranscribed speech."""

    kind: Literal["pooled"] = "pooled"
    of: Names = Field(min_length=1, description="`gmm` recognisers, whose transcribed speech is pooled.")
    corpus: str | None = Field(default=None, description="To adapt to. Default: the experiment's training speech.")
    least_phone_count: PositiveInt = Field(default=100, description="Rarer phones get no model of their own.")
    gaussians: int = Field(default=6, ge=1, le=256, description="In each state.")
    iterations: int = Field(default=10, ge=2, description="Of training on the members' alignments.")
    adaptations: NonNegativeInt = Field(default=2, description="Rounds of decoding and MAP adaptation.")
    minutes: PositiveFloat = Field(default=90, description="A random sample is adapted to if there is more.")

    def needs(self) -> RecogniserNeeds:
        corpora = (self.corpus,) if self.corpus else ()
        return RecogniserNeeds(members=self.of, member_alignments=True, speech=True, corpora=corpora)

    def fit(self, data: RecogniserData) -> Recogniser:
        phones, features, alignments = self._pool(data)
        with training(data.folder, features, data.threads) as trainer:
            trainer.start_flat(len(phones))
            trainer.use_states(alignments)
            for gaussians in growth(self.gaussians, self.iterations):
                trainer.estimate(gaussians)
            sample = data.sample(self.minutes, seed=0)
            trainer.use_features(sample)
            for _ in range(self.adaptations):
                trainer.use_states(trainer.recogniser(phones).decode(sample))
                trainer.adapt()
            return trainer.recogniser(phones)

    def _pool(self, data: RecogniserData) -> tuple[list[str], list[Floats], list[Ints]]:
        """The shared phones, and the frames of the members' aligned utterances with their states among those phones."""
        recognisers = _unprojected([member.recogniser for member in data.members])
        utterances = [
            (recogniser.phones, frames, states)
            for recogniser, member in zip(recognisers, data.members, strict=True)
            for frames, states in member.aligned()
        ]
        counts = Counter(names[phone] for names, _, states in utterances for phone in phone_string(states))
        inventories = [recogniser.phones for recogniser in recognisers]
        occurring = {phone for names in inventories for phone in names}
        phones, models = common_phones(counts, occurring, (), self.least_phone_count)
        tables = {names: np.array([models[phone] for phone in names]) for names in inventories}
        pooled = [STATES * tables[names][states // STATES] + states % STATES for names, _, states in utterances]
        return phones, [frames for _, frames, _ in utterances], pooled


def _unprojected(members: Sequence[Recogniser]) -> Sequence[Recogniser]:
    """The same recognisers, which are refused if one of them projects its frames."""
    if projected := [member.name for member in members if member.projection]:
        raise PhonolidError(f"{projected[0]} projects its frames, so no other can share them. Raise its `dimensions`.")
    return members
