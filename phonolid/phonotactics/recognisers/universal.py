"""A universal phone recogniser: one IPA inventory for all languages, the present-day form of UPR-Train."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt
from threadpoolctl import threadpool_limits

from phonolid.core.files import write_table
from phonolid.core.network import Layer
from phonolid.core.pca import PrincipalAxes
from phonolid.core.records import Floats, Ints, Names
from phonolid.core.text import folded
from phonolid.core.topology import STATES
from phonolid.corpus.folds import assign_folds, find_groups
from phonolid.corpus.labels import language_of
from phonolid.corpus.segments import Segment, training_sample
from phonolid.errors import PhonolidError
from phonolid.features.encoder import EncoderSettings
from phonolid.features.kinds import EncoderByDefault
from phonolid.phonotactics import espeak
from phonolid.phonotactics.confusions import Confusions, edit_alignment, error_counts, error_rate
from phonolid.phonotactics.counting.best import phone_string
from phonolid.phonotactics.ipa import Inventory
from phonolid.phonotactics.recognisers.protocol import RecogniserNeeds, RecogniserSettings
from phonolid.phonotactics.recognisers.recogniser import Recogniser
from phonolid.phonotactics.recognisers.time_delay_training import ACOUSTIC_SCALE, INPUT_STEP, Example, Trainer
from phonolid.phonotactics.recognisers.training_data import RecogniserData
from phonolid.phonotactics.recognisers.transcripts import pronounced

log = logging.getLogger(__name__)

_HELD_OUT_PARTS = 10
# A row's alignments take time and memory that grow with the square of its length.
_MOST_SECONDS = 60
_FRAMES_FOR_AXES = 60_000
# Counts tell languages apart a little better if they are softer than the posteriors of training.
_COUNTING_SCALE = 0.3


class UniversalSettings(RecogniserSettings):
    """A small time-delay network for the IPA phones of all the transcripts that eSpeak can pronounce."""

    kind: Literal["universal"] = "universal"
    corpus: Names = Field(min_length=1, description="Transcribed corpora, whose labels are ISO 639 codes.")
    voices: dict[str, str] = Field(default={}, description="An eSpeak voice for each language whose code names none.")
    without: Names = Field(default=(), description="Languages that are only measured, and never trained on.")
    frames: EncoderByDefault = Field(default=EncoderSettings(padding_seconds=0.3), description="The frame source.")
    subframes: int = Field(default=2, ge=1, le=3, description="Scores for each frame. A phone lasts three or more.")
    least_phone_count: PositiveInt = Field(default=60, description="Rarer phones are spelt with the others.")
    dimensions: PositiveInt = Field(default=512, description="Training reads so many principal axes of the frames.")
    width: int = Field(default=256, ge=8, le=4096, description="Of the two hidden layers.")
    bottleneck: int = Field(default=96, ge=2, le=512, description="The width from which the states are scored.")
    epochs: PositiveInt = Field(default=5, description="Passes over the speech.")
    minutes: PositiveFloat = Field(default=3000, description="A random sample of the audio is taken if there is more.")
    seed: NonNegativeInt = Field(default=0, description="Of that sample, of the first weights and of the order.")

    def needs(self) -> RecogniserNeeds:
        return RecogniserNeeds(frames=self.frames, speech=True, corpora=self.corpus)

    def fit(self, data: RecogniserData) -> Recogniser:
        """The trained recogniser. Its errors on held-out speakers are written too, and the rows that it refused."""
        chosen = training_sample(data.segments, self.minutes, self.seed)
        utterances = self._pronounced(data.segments, chosen, data.folder)
        learned, held_out = _hold_out(utterances, self.without)
        inventory = Inventory.of((phone for each in learned for phone in each.phones), self.least_phone_count)
        if len(inventory.phones) < 3:
            raise PhonolidError(
                f"Too little speech that eSpeak can pronounce: under two phones occur {self.least_phone_count} times."
            )
        recogniser = self._train(learned, data, inventory)
        heard = [phone_string(states) for states in recogniser.decode(_frames_of(held_out, data))]
        return recogniser.replaced(confusions=self._measure(held_out, heard, inventory, data.folder))

    def _pronounced(self, segments: Sequence[Segment], chosen: Sequence[bool], folder: Path) -> list[_Utterance]:
        """The chosen segments that can be pronounced. The others are listed, each with the reason."""
        for voice in self.voices.values():
            espeak.use_voice(voice)
        codes = {language_of(segment.language) for segment in segments}
        voices = {code: self.voices.get(code) or espeak.voice_of(code) for code in codes}
        utterances, refused = [], []
        for number, segment in compress(enumerate(segments), chosen):
            language = language_of(segment.language)
            try:
                if segment.end - segment.start > _MOST_SECONDS:
                    raise PhonolidError(f"lasts over {_MOST_SECONDS} s")
                if not (words := [word[0] for word in pronounced(segment.text, voices[language])]):
                    raise PhonolidError("has no words in its text")
                utterances.append(_Utterance(number, segment, language, words))
            except PhonolidError as error:
                refused.append((segment.id, language, str(error)))
        write_table(folder / "refused.tsv", ["segment", "language", "reason"], refused)
        if refused:
            log.warning("%d of %d rows are not trained on, for the reasons in refused.tsv", len(refused), sum(chosen))
        return utterances

    def _train(self, utterances: Sequence[_Utterance], data: RecogniserData, inventory: Inventory) -> Recogniser:
        share = _FRAMES_FOR_AXES // len(utterances) + 1
        sample = [frames[:: 1 + len(frames) // share].copy() for frames in _frames_of(utterances, data)]
        whitening = PrincipalAxes.of(sample).whitening(self.dimensions)
        examples = []
        for utterance, frames in zip(utterances, _frames_of(utterances, data), strict=True):
            transcript = utterance.spelt(inventory)
            if 0 < STATES * np.count_nonzero(transcript) <= self.subframes * len(frames):
                inputs = np.rint(whitening.apply(frames) / INPUT_STEP).clip(-127, 127).astype(np.int8)
                examples.append(Example(inputs, transcript))
        if len(examples) < len(utterances) / 2:
            raise PhonolidError(f"Only {len(examples)} of {len(utterances)} recordings are as long as their texts.")
        phones = inventory.phones
        log.info("%d phones; %d of %d recordings are long enough", len(phones), len(examples), len(utterances))
        trainer = Trainer(len(whitening.biases), self.width, self.bottleneck, self.subframes, len(phones), self.seed)
        # Threads share out the utterances, which scales better than within one product.
        with threadpool_limits(1):
            trainer.train(examples, self.epochs, data.threads)

        first, *later = trainer.network.layers
        on_frames = Layer(weights=whitening.weights @ first.weights, biases=first.apply(whitening.biases))
        by_phone = np.arange(STATES * len(phones)).reshape(STATES, -1).T.ravel()
        weights, biases = trainer.output.weights, trainer.output.biases - trainer.log_priors.ravel()
        stay = np.full((len(phones), STATES), 0.5)
        recogniser = Recogniser.linear(phones, stay, weights[:, by_phone], biases[by_phone], _COUNTING_SCALE)
        network = trainer.network.replaced(layers=(on_frames, *later))
        return recogniser.replaced(projection=network, decoding_scale=ACOUSTIC_SCALE)

    def _measure(
        self, held_out: Sequence[_Utterance], heard: Sequence[Ints], inventory: Inventory, folder: Path
    ) -> Confusions:
        """Write the errors of each language, and return the confusions, in which all languages weigh alike."""
        alignments = [edit_alignment(each.spelt(inventory), said) for each, said in zip(held_out, heard, strict=True)]
        by_language = defaultdict(list)
        for utterance, alignment in zip(held_out, alignments, strict=True):
            by_language[utterance.language].append(alignment)
        rows: Iterable[Sequence[str | float]] = (
            (
                language,
                language not in self.without,
                len(found),
                round(error_rate(found), 1),
                *error_counts(found).values(),
            )
            for language, found in sorted(by_language.items())
        )
        header = ["language", "trained", "recordings", "per", "phones", "substitutions", "deletions", "insertions"]
        write_table(folder / "per.tsv", header, rows)
        write_table(folder / "held-out.tsv", ["path"], ([each.segment.path] for each in held_out))
        recordings = Counter(each.language for each in held_out)
        weights = ((each.language not in self.without) / recordings[each.language] for each in held_out)
        return Confusions.of(alignments, weights, len(inventory.phones))


class _Utterance(NamedTuple):
    """A segment with its `number` among all, and the phones of each of its `words`."""

    number: int
    segment: Segment
    language: str
    words: Sequence[Sequence[str]]

    @property
    def phones(self) -> list[str]:
        return [phone for word in self.words for phone in word]

    def spelt(self, inventory: Inventory) -> Ints:
        """Its phones' numbers, with a 0 before, between and after the words."""
        numbers = [0]
        for word in self.words:
            if spelt := [number for phone in word for number in inventory.spell(phone)]:
                numbers += [*spelt, 0]
        return np.array(numbers)


def _frames_of(utterances: Sequence[_Utterance], data: RecogniserData) -> Iterable[Floats]:
    numbers = {utterance.number for utterance in utterances}
    return (frames for number, frames in enumerate(data.features) if number in numbers)


def _hold_out(utterances: Sequence[_Utterance], without: Sequence[str]) -> tuple[list[_Utterance], list[_Utterance]]:
    """Those to learn from, and those to measure on: a tenth of the known speakers, but no sentence that is learned."""
    if not utterances:
        return [], []
    languages = np.array([utterance.language for utterance in utterances])
    groups = find_groups([utterance.segment for utterance in utterances])
    folds = assign_folds(np.unique(languages, return_inverse=True)[1], groups, _HELD_OUT_PARTS)
    has_speaker = np.array([bool(utterance.segment.speaker) for utterance in utterances])
    kept_apart = ((folds == _HELD_OUT_PARTS - 1) & has_speaker) | np.isin(languages, without)
    learned = list(compress(utterances, ~kept_apart))
    sentences = {folded(utterance.segment.text) for utterance in learned}
    return learned, [each for each in compress(utterances, kept_apart) if folded(each.segment.text) not in sentences]
