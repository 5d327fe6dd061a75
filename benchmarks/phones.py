"""Writes the tables of docs/phones.md, from the finished experiments of phones.yaml."""

import argparse
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from typing import get_args

import numpy as np

import phonolid
from benchmarks.by_source import rows_by_source
from benchmarks.claims import HERE, Findings, Table, fill_tables, rate
from benchmarks.speech import SPEECH, read_clip
from phonolid.backends.stacked import Stacked
from phonolid.core.files import read_written_table, write_lines
from phonolid.core.parallel import in_threads, usable_cores
from phonolid.core.statistics import Statistics
from phonolid.core.text import folded
from phonolid.corpus.manifest import Row, read_manifest
from phonolid.evaluation.model_evaluation import Evaluation, evaluate_model
from phonolid.inference.model import Model
from phonolid.phonotactics import espeak
from phonolid.phonotactics.confusions import edit_alignment, error_counts, error_rate
from phonolid.phonotactics.counting.best import align, phone_string
from phonolid.phonotactics.grammars.grammar import Grammar
from phonolid.phonotactics.ipa import Inventory
from phonolid.phonotactics.recognisers.gmm_training import GmmRecogniserSettings
from phonolid.phonotactics.recognisers.transcripts import choose_phones, pronounced
from phonolid.phonotactics.texts import pronounce_folder
from phonolid.phonotactics.tokenizers.parent_counts import ParentCounts, Ranking
from phonolid.workflow.from_text import model_from_text, recogniser_of

_TOP_PHONES, _HALVINGS = 20, 5


class PhoneFindings(Findings):
    """The further tables of the universal recogniser. Each is of the recogniser or the model of some systems."""

    def __init__(self, exp: Path, speech: Path) -> None:
        super().__init__(exp)
        self.speech = speech

    def phone_errors(self, systems: dict[str, list[str]]) -> Table:
        """The phone error rate on each corpus's held-out rows, in the phones of a `gmm` recogniser of it."""
        yield ["Recogniser", "Corpus", "Phones", "Substitutions", "Deletions", "Insertions", "PER", "With all phones"]
        for system, corpora in systems.items():
            model, rates = Model.load(self.exp / system / "model"), []
            held_out = {row["path"] for row in read_written_table(self._recogniser_folder(system) / "held-out.tsv")}
            name = f"`{recogniser_of(model.branches[0]).name}`"
            for corpus in corpora:
                rows = read_manifest(self.speech / f"transcribed-{corpus}.tsv")
                own, free = _alignments(model, rows, {Path(path).resolve() for path in held_out})
                phones, *errors = error_counts(own).values()
                rates.append((error_rate(own), error_rate(free)))
                yield [
                    name,
                    f"`{corpus}`",
                    str(phones),
                    *(rate(100 * n / phones) for n in errors),
                    *map(rate, rates[-1]),
                ]
            yield [name, "Mean", "", "", "", "", *map(rate, np.mean(rates, axis=0))]

    def languages_left_out(self, system: str) -> Table:
        """The phone error rates, with all phones allowed, of the languages that a recogniser was not trained on."""
        rows = read_written_table(self._recogniser_folder(system) / "per.tsv")
        left_out = [row for row in rows if row["trained"] == "False"]
        yield ["", *(row["language"] for row in left_out), "Mean"]
        rates = [float(row["per"]) for row in left_out]
        yield ["PER", *map(rate, [*rates, np.mean(rates)])]

    def from_text(self, settings: dict[str, list[str]]) -> Table:
        """The accuracy on cv12's test of these `languages`, each from the text of its training rows in world."""
        languages = settings["languages"]
        tests = [row for row in read_manifest(self.speech / "cv12.tsv") if row.split == "test"]
        tests = [row for row in tests if row.language in languages]
        rows = read_manifest(self.speech / "world.tsv")
        tested = {folded(row.text) for row in rows if row.split == "test"}
        sentences = defaultdict(list)
        for row in rows:
            if row.split == "train" and row.language in languages and folded(row.text) not in tested:
                sentences[row.language].append(row.text)
        yield ["Recogniser", "Accuracy", "EER", "Cllr", *languages]
        with tempfile.TemporaryDirectory() as folder:
            for language, lines in sentences.items():
                write_lines(Path(folder, f"{language}.txt"), lines)
            for system in settings["systems"]:
                lender = Model.load(self.exp / system / "model")
                recogniser = recogniser_of(lender.branches[0])
                texts = pronounce_folder(Path(folder), Inventory(recogniser.phones), usable_cores())
                found = evaluate_model(
                    model_from_text(lender, texts), tests, Evaluation(include_seen=True), usable_cores()
                )
                whole, recalls = found["results"][0], (f"{found['recall'][name]:.0f}" for name in languages)
                yield [
                    f"`{recogniser.name}`",
                    rate(whole["accuracy"]),
                    rate(whole["eer"]),
                    f"{whole['cllr']:.2f}",
                    *recalls,
                ]

    def agreement(self, systems: list[str]) -> Table:
        """How many of a language's top phones two random halves of its speakers share, by each ranking."""
        yield [f"Of the top {_TOP_PHONES}", "Phones", "By chance", *(f"`{name}`" for name in get_args(Ranking))]
        for system in systems:
            counts = phonolid.counts(self.exp / system)
            phones = len(recogniser_of(Model.load(self.exp / system / "model").branches[0]).phones)
            chunks = np.array(counts.segments.roles) == "chunk"
            unigrams = Statistics.of(counts.matrix[chunks][:, :phones], [[phones]], counts.seconds[chunks])
            classes, labels = np.unique(np.array(counts.segments.languages)[chunks], return_inverse=True)
            # A clip with no speaker is taken for a speaker of its own.
            pairs = zip(counts.segments.speakers, counts.segments.ids, strict=True)
            speakers = np.array([speaker or name for speaker, name in compress(pairs, chunks)])
            shared = [_shared_phones(unigrams, labels, classes.tolist(), speakers, seed) for seed in range(_HALVINGS)]
            yield [f"`{system}`", str(phones), rate(_TOP_PHONES**2 / phones), *map(rate, np.mean(shared, axis=0))]

    def added_to_ready(self, name: str) -> Table:
        """A model's errors on each test set of `field` and on that of `world`, with its n-grams and without."""
        model = Model.load(name)
        assert isinstance(model.backend, Stacked)
        without = model.replaced(branches=model.branches[:-1], backend=model.backend.members[0], out_of_set=None)
        sets = {**rows_by_source(self.speech / "field.tsv"), "world": read_manifest(self.speech / "world.tsv")}

        def mistakes(row: Row) -> list[bool]:
            statistics = model.extract([read_clip(row.path)])
            scored = (without.score(statistics[:-1]), model.score(statistics))
            return [model.classes[each.log_likelihoods.argmax()] != row.language for each in scored]

        yield ["Set", "Clips", "Errors without n-grams", "With them", "Clips mended", "Clips spoilt"]
        for source, rows in sets.items():
            tests = [row for row in rows if row.split == "test"]
            before, after = np.transpose(list(in_threads(mistakes, tests, usable_cores())))
            changes = (np.sum(before & ~after), np.sum(after & ~before))
            yield [source, str(len(tests)), rate(100 * before.mean()), rate(100 * after.mean()), *map(str, changes)]

    def _recogniser_folder(self, system: str) -> Path:
        (folder,) = (self.exp / system / "parts/recognisers").iterdir()
        return folder


def _alignments(model: Model, rows: Sequence[Row], held_out: set[Path]) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Alignments of the held-out rows, decoded with only the corpus's own phones and then with all.

    A universal phone stands for the commonest of the corpus's that is spelt with it alone, and any other is an error.
    """
    recogniser, voice = recogniser_of(model.branches[0]), espeak.voice_of(rows[0].language)
    transcripts = {}
    for row in rows:
        try:
            transcripts[row.path] = pronounced(row.text, voice)
        except phonolid.PhonolidError:
            continue
    names, models = choose_phones(list(transcripts.values()), (), GmmRecogniserSettings(corpus="").least_phone_count)
    said = {path: [models[phone] for word in words for phone in word[0]] for path, words in transcripts.items()}
    inventory, as_own = Inventory(recogniser.phones), np.full(len(recogniser.phones), len(names))
    for phone, _ in reversed(Counter(phone for phones in said.values() for phone in phones).most_common()):
        if len(spelt := inventory.spell(names[phone])) == 1:
            as_own[spelt[0]] = phone
    as_own[0] = 0
    grammar = Grammar.loop("own", np.flatnonzero(as_own < len(names)).tolist())
    score, search = recogniser.decoder(grammar)
    own, free = [], []
    for path in (path for path in said if Path(path).resolve() in held_out):
        frames = model.front_ends[0].source.frame_format.without_padding(model.frames(0, read_clip(path)))
        heard = np.take(grammar.phones, phone_string(align(score(frames), search, search.grammars[0])))
        own.append(edit_alignment(said[path], as_own[heard]))
        free.append(edit_alignment(said[path], as_own[phone_string(recogniser.align(frames))]))
    return own, free


def _shared_phones(
    unigrams: Statistics, labels: np.ndarray, classes: Sequence[str], speakers: np.ndarray, seed: int
) -> list[float]:
    """For each ranking, the mean number of top phones that two halves of each class's speakers share."""
    random, in_first = np.random.default_rng(seed), np.zeros(len(labels), bool)
    for label in range(len(classes)):
        half = random.permutation(np.unique(speakers[labels == label]))[::2]
        in_first |= (labels == label) & np.isin(speakers, half)
    halves = [ParentCounts((), unigrams.rows(rows), labels[rows], classes) for rows in (in_first, ~in_first)]
    shared = []
    for ranking in get_args(Ranking):
        tops = (np.argsort(-half.abilities(ranking), axis=1)[:, :_TOP_PHONES] for half in halves)
        shared.append(float(np.mean([len(np.intersect1d(*pair)) for pair in zip(*tops, strict=True)])))
    return shared


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="TABLE", help="default: all")
    parser.add_argument("--exp", type=Path, default=Path("exp"))
    parser.add_argument("--speech", type=Path, default=SPEECH)
    parser.add_argument("--page", type=Path, default=HERE.parent / "docs/phones.md")
    parser.add_argument("--tables", type=Path, default=HERE / "phone_tables.yaml")
    options = parser.parse_args()
    fill_tables(options.page, options.tables, PhoneFindings(options.exp, options.speech), options.names)


if __name__ == "__main__":
    main()
