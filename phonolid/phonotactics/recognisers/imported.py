"""A monophone GMM-HMM that was trained with Kaldi elsewhere."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field

from phonolid.errors import PhonolidError
from phonolid.features.mfcc import MfccSettings
from phonolid.kaldi.monophones import read_mixtures
from phonolid.kaldi.programs import run, scratch_folder
from phonolid.phonotactics.recognisers.protocol import RecogniserNeeds, RecogniserSettings
from phonolid.phonotactics.recognisers.recogniser import Recogniser, stack_mixtures
from phonolid.phonotactics.recognisers.training_data import RecogniserData

_SELF_LOOP_RANGE = (0.01, 0.99)
_STATE = re.compile(r"Transition-state \d+: phone = (\S+) hmm-state = (\d+) pdf = (\d+)\n((?: Transition-id.*\n)+)")


class KaldiModelSettings(RecogniserSettings):
    """A recogniser that is read from the files of a Kaldi monophone model."""

    kind: Literal["kaldi"] = "kaldi"
    model: Path = Field(description="Its `final.mdl`.")
    phones: Path = Field(description="The `phones.txt` that it was trained with.")
    frames: MfccSettings = Field(
        description="Those that it was trained on, as `{low_hz: 20, normalise: mean, energy: false}`."
    )

    def needs(self) -> RecogniserNeeds:
        return RecogniserNeeds(frames=self.frames)

    def fit(self, data: RecogniserData) -> Recogniser:
        model_file, phones_file = np.fromfile(self.model, np.uint8), np.fromfile(self.phones, np.uint8)
        with scratch_folder(model=model_file, phones=phones_file) as folder:
            mixtures = read_mixtures(run("gmm-copy --binary=false model -", folder).decode())
            phones = self._phones(run("show-transitions phones model", folder).decode())
        if (width := mixtures[0].shape[1] // 2) != self.frames.prepare().frame_format.width:
            raise PhonolidError(f"{self.model}: has {width} dimensions, not the 39 of 13 MFCCs with their differences")
        return Recogniser(
            phones=tuple(phones),
            self_loops=np.array([[stay for _, stay in states] for states in phones.values()], np.float32),
            emission_weights=stack_mixtures([mixtures[pdf] for states in phones.values() for pdf, _ in states]),
        )

    def _phones(self, transitions: str) -> dict[str, list[tuple[int, float]]]:
        """Each phone's three pdfs and self-loops. Longer HMMs keep their first, middle and last state."""
        hmms: dict[str, dict[int, tuple[int, float]]] = defaultdict(dict)
        for phone, state, pdf, arcs in _STATE.findall(transitions):
            if int(state) in hmms[phone]:
                raise PhonolidError(f"{self.model}: is not a monophone model: {phone} depends on its context")
            loop = re.search(r"p = (\S+) \[self-loop", arcs)
            stay = float(loop[1]) if loop else 0
            hmms[phone][int(state)] = int(pdf), float(np.clip(stay, *_SELF_LOOP_RANGE))
        # The variants of a phone for each place in a word share their pdfs, and become one.
        distinct: dict[tuple[int, ...], tuple[str, list[tuple[int, float]]]] = {}
        for phone, states in hmms.items():
            kept_states = [states[number] for number in (0, len(states) // 2, len(states) - 1)]
            distinct.setdefault(tuple(pdf for pdf, _ in kept_states), (phone, kept_states))
        without_positions = {re.sub(r"_[BEIS]$", "", phone): kept_states for phone, kept_states in distinct.values()}
        return without_positions if len(without_positions) == len(distinct) else dict(distinct.values())
