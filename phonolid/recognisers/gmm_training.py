"""Training a GMM recogniser on transcribed speech, and measuring it on speakers that it has not heard."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, PositiveInt

from phonolid.audio.mfcc import Mfcc
from phonolid.corpus.folds import assign_folds, find_groups
from phonolid.corpus.segments import Segment
from phonolid.counting.best import align, phone_string
from phonolid.counting.search import Search
from phonolid.errors import PhonolidError, raise_faults
from phonolid.grammars.export import write_symbols
from phonolid.grammars.grammar import Grammar
from phonolid.kaldi.monophones import STATES, read_model
from phonolid.kaldi.programs import run
from phonolid.recognisers.gmm import GmmRecogniser, stack_mixtures
from phonolid.recognisers.monophone_training import NumberedWord, train_monophones
from phonolid.recognisers.transcripts import choose_phones, transcribe
from phonolid.records import Floats, Record, one_or_more
from phonolid.storage import write_lines

log = logging.getLogger(__name__)

_HELD_OUT_PARTS = 10
_DECODING_SCALE = 0.3


class GmmTraining(Record):
    kind: Literal["gmm"] = "gmm"
    corpus: str = Field(description="The transcribed corpus. Its `dev` and `test` rows are left alone.")
    voice: str | None = Field(default=None, description="The eSpeak voice that pronounces the `text` column.")
    lexicon: Path | None = Field(default=None, description="Pronunciations. With a `voice` too, it fills the gaps.")
    silence: Annotated[tuple[str, ...], one_or_more] = Field(
        default=("SIL", "sp", "pau"), description="Phones that mean silence, besides `sil`."
    )
    least_phone_count: PositiveInt = Field(default=20, description="Rarer phones get no model of their own.")
    gaussians: int = Field(default=16, ge=1, le=256, description="In each state.")
    iterations: int = Field(default=24, ge=2, description="Of Viterbi training.")
    frames: Mfcc = Mfcc()

    def fit(self, segments: Sequence[Segment], features: Sequence[Floats], folder: Path, threads: int) -> GmmRecogniser:
        """Kaldi's files and the phone error rate are written into `folder`."""
        _require_one_segment_a_row(segments)
        transcripts = transcribe(segments, self.voice, self.lexicon)
        phones, models = choose_phones(transcripts, self.silence, self.least_phone_count)
        utterances, usable = [], []
        for segment, frames, transcript in zip(segments, features, transcripts, strict=True):
            words = [tuple(tuple(models[phone] for phone in form) for form in word) for word in transcript]
            if len(frames) < STATES * sum(len(word[0]) for word in words):
                log.warning("%s: too little speech for its transcript, so it is not trained on", segment.origin)
            else:
                utterances.append((frames, words))
                usable.append(segment)
        if len(usable) < 2:
            raise PhonolidError(f"The corpus {self.corpus} needs two or more recordings that fit their transcripts.")

        groups = find_groups(usable)
        by_speaker = groups.any() and all(segment.speaker for segment in usable)
        folds = assign_folds(np.zeros_like(groups), groups if groups.any() else np.arange(len(groups)), _HELD_OUT_PARTS)
        training = [u for u, fold in zip(utterances, folds, strict=True) if fold < folds.max()]
        held_out = [u for u, fold in zip(utterances, folds, strict=True) if fold == folds.max()]
        unaligned = train_monophones(folder, training, len(phones), self.gaussians, self.iterations, threads)
        stay, mixtures = read_model(folder / "final.mdl")
        recogniser = GmmRecogniser(
            frames=self.frames, phones=tuple(phones), stay=stay, gaussians=stack_mixtures(mixtures)
        )

        write_symbols(folder / "phones.txt", phones)
        report = [
            f"Phone error rate on held-out {'speakers' if by_speaker else 'recordings (speakers may recur)'}:",
            _phone_errors(recogniser, held_out, folder),
            f"{len(held_out)} recordings held out; {len(training)} trained on, of which {unaligned} did not align.",
        ]
        write_lines(folder / "per.txt", report)
        log.info("\n".join(report))
        return recogniser


def _require_one_segment_a_row(segments: Sequence[Segment]) -> None:
    first: dict[str, Segment] = {}
    split_up = {s.origin for s in segments if first.setdefault(s.origin, s) is not s}
    advice = "has two different channels or lasts over five minutes; give its transcript's `channel`, `start` and `end`"
    raise_faults([f"{origin}: {advice}" for origin in first if origin in split_up])


def _phone_errors(
    recogniser: GmmRecogniser, utterances: Sequence[tuple[Floats, Sequence[NumberedWord]]], folder: Path
) -> str:
    """Kaldi's error line for a decode with the null grammar. Silence does not count."""
    grammar = Grammar.loop("null", range(len(recogniser.phones)))
    search = Search(recogniser.stay, [grammar], _DECODING_SCALE, order=1)
    score = recogniser.scorer(grammar.phones)
    strings = {
        "reference.txt": [[phone for word in words for phone in word[0]] for _, words in utterances],
        "decoded.txt": [phone_string(align(score(frames), search, grammar)).tolist() for frames, _ in utterances],
    }
    for name, lines in strings.items():
        write_lines(
            folder / name,
            (" ".join([str(i), *(recogniser.phones[p] for p in line if p)]) for i, line in enumerate(lines)),
        )
    summary = run("compute-wer --text ark:reference.txt ark:decoded.txt", folder).decode()
    return summary.splitlines()[0].replace("%WER", "%PER")
