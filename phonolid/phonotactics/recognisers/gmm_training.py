"""Training a GMM recogniser on transcribed speech, and measuring it on held-out speakers."""

import logging
from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import Field, PositiveInt

from phonolid.core import storage
from phonolid.core.files import write_lines
from phonolid.core.pca import reduced
from phonolid.core.records import Floats, Ints, Names
from phonolid.core.topology import STATES
from phonolid.corpus.folds import assign_folds, find_groups
from phonolid.corpus.segments import Segment
from phonolid.errors import PhonolidError, raise_faults
from phonolid.features.kinds import MfccByDefault
from phonolid.features.mfcc import MfccSettings
from phonolid.kaldi.programs import run
from phonolid.phonotactics.counting.best import phone_string
from phonolid.phonotactics.recognisers.monophone_training import NumberedWord, growth, training
from phonolid.phonotactics.recognisers.protocol import RecogniserNeeds, RecogniserSettings
from phonolid.phonotactics.recognisers.recogniser import Recogniser
from phonolid.phonotactics.recognisers.training_data import Alignments, RecogniserData
from phonolid.phonotactics.recognisers.transcripts import choose_phones, transcribe

log = logging.getLogger(__name__)

_HELD_OUT_PARTS = 10


class _Utterance(NamedTuple):
    number: int
    segment: Segment
    frames: Floats
    words: Sequence[NumberedWord]


class GmmRecogniserSettings(RecogniserSettings):
    """A monophone GMM-HMM, trained from a flat start on word or phone transcripts."""

    kind: Literal["gmm"] = "gmm"
    corpus: str = Field(description="The transcribed corpus. Its `dev` and `test` rows are left alone.")
    voice: str | None = Field(default=None, description="The eSpeak voice that pronounces the `text` column.")
    lexicon: Path | None = Field(default=None, description="Pronunciations. With a `voice` too, it fills the gaps.")
    silence: Names = Field(default=("SIL", "sp", "pau"), description="Phones that mean silence, besides `sil`.")
    least_phone_count: PositiveInt = Field(default=20, description="Rarer phones get no model of their own.")
    gaussians: int = Field(default=16, ge=1, le=256, description="In each state.")
    iterations: int = Field(default=24, ge=2, description="Of Viterbi training.")
    frames: MfccByDefault = Field(default=MfccSettings(), description="The frame source.")
    dimensions: PositiveInt = Field(default=48, description="Wider frames are projected down to this many.")

    writes_alignments: ClassVar[bool] = True

    def needs(self) -> RecogniserNeeds:
        return RecogniserNeeds(frames=self.frames, speech=True, corpora=(self.corpus,))

    def fit(self, data: RecogniserData) -> Recogniser:
        """The trained recogniser. Its phone error rate is written too, and alignments for others to learn from."""
        segments, folder = data.segments, data.folder
        _require_one_segment_a_row(segments)
        transcripts = transcribe(segments, self.voice, self.lexicon)
        phones, models = choose_phones(transcripts, self.silence, self.least_phone_count)
        utterances = []
        for number, (segment, frames, transcript) in enumerate(zip(segments, data.features, transcripts, strict=True)):
            words = [tuple(tuple(models[phone] for phone in form) for form in word) for word in transcript]
            if len(frames) < STATES * sum(len(word[0]) for word in words):
                log.warning("%s: too little speech for its transcript, so it is not trained on", segment.origin)
            else:
                utterances.append(_Utterance(number, segment, frames, words))
        if len(utterances) < 2:
            raise PhonolidError(f"The corpus {self.corpus} needs two or more recordings that fit their transcripts.")

        trained_on, held_out, kept_apart = _hold_out(utterances)
        recogniser, aligned = self._train(trained_on, phones, folder, data.threads)
        storage.save(Alignments.of(aligned, len(segments)), folder, "alignments")
        report = [
            f"Phone error rate on held-out {kept_apart}:",
            _phone_errors(recogniser, held_out, folder),
            f"{len(held_out)} recordings held out; {len(aligned)} of the other {len(trained_on)} aligned.",
        ]
        write_lines(folder / "per.txt", report)
        log.info("\n".join(report))
        return recogniser

    def _train(
        self, utterances: Sequence[_Utterance], phones: Sequence[str], folder: Path, threads: int
    ) -> tuple[Recogniser, dict[int, Ints]]:
        projection, features = reduced([utterance.frames for utterance in utterances], self.dimensions)
        with training(folder, features, threads) as trainer:
            trainer.start_flat(len(phones))
            trainer.spread_transcripts([utterance.words for utterance in utterances])
            for step, gaussians in enumerate(growth(self.gaussians, self.iterations)):
                # Alignments move most in the first steps, when they are also cheapest.
                early = step <= self.iterations // 3
                periodic = (self.iterations - step) % 3 == 1
                if step and (early or periodic):
                    trainer.align_transcripts()
                trainer.estimate(gaussians)
            aligned = {utterances[i].number: states for i, states in trainer.alignments().items()}
            if len(aligned) < len(utterances) / 2:
                raise PhonolidError(f"Only {len(aligned)} of {len(utterances)} recordings match their transcripts.")
            return trainer.recogniser(phones).replaced(projection=projection), aligned


def _hold_out(utterances: Sequence[_Utterance]) -> tuple[list[_Utterance], list[_Utterance], str]:
    """The utterances to train on, those held out, and the report's words for what the two do not share."""
    groups = find_groups([utterance.segment for utterance in utterances])
    by_speaker = groups.any() and all(utterance.segment.speaker for utterance in utterances)
    folds = assign_folds(np.zeros_like(groups), groups if groups.any() else np.arange(len(groups)), _HELD_OUT_PARTS)
    trained_on = list(compress(utterances, folds < folds.max()))
    held_out = list(compress(utterances, folds == folds.max()))
    return trained_on, held_out, "speakers" if by_speaker else "recordings (speakers may recur)"


def _require_one_segment_a_row(segments: Sequence[Segment]) -> None:
    first: dict[str, Segment] = {}
    split_up = set()
    for segment in segments:
        if first.setdefault(segment.origin, segment) is not segment:
            split_up.add(segment.origin)
    message = "has two different channels or lasts over five minutes; give its text's `channel`, `start` and `end`"
    raise_faults([f"{origin}: {message}" for origin in first if origin in split_up])


def _phone_errors(recogniser: Recogniser, utterances: Sequence[_Utterance], folder: Path) -> str:
    """Kaldi's error line for a decode with the null grammar. Silence does not count."""
    alignments = recogniser.decode(utterance.frames for utterance in utterances)
    strings = {
        "reference.txt": [[phone for word in utterance.words for phone in word[0]] for utterance in utterances],
        "decoded.txt": [phone_string(states).tolist() for states in alignments],
    }
    for name, phone_strings in strings.items():
        # Phone 0 is silence.
        spelt = ([recogniser.phones[phone] for phone in phones if phone] for phones in phone_strings)
        write_lines(folder / name, (" ".join([str(number), *symbols]) for number, symbols in enumerate(spelt)))
    summary = run("compute-wer --text ark:reference.txt ark:decoded.txt", folder).decode()
    return summary.splitlines()[0].replace("%WER", "%PER")
