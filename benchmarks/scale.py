"""The recipe's classifier and back end on synthetic counts of the size of LRE 2007: their time and peak memory.

The counts are those of one recogniser's five trigram TOPTs, with as many non-zeros as real ones have when pruned at
0.05. There are 40,000 segments to train on and 20,000 `dev` segments, each with cuts of 3 and 10 s.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix

from benchmarks.timing import logged_cost
from phonolid.audio.speech.learned import default_detector
from phonolid.backends.gmm_training import GmmBackendSettings
from phonolid.backends.logistic import LogisticSettings
from phonolid.backends.training import BackendTree
from phonolid.classifiers.vsm_training import VsmSettings
from phonolid.config.outputs import OUTPUTS
from phonolid.core import storage
from phonolid.core.statistics import Statistics
from phonolid.corpus.fingerprints import Fingerprints
from phonolid.corpus.folds import Folds
from phonolid.extractors.pooling import Pooling
from phonolid.features.mfcc import MfccSettings
from phonolid.features.stored import StoredSource
from phonolid.inference.model import Model
from phonolid.workflow.job import Job
from phonolid.workflow.job_file import JobFile
from phonolid.workflow.job_logs import cause_of_failure
from phonolid.workflow.job_process import run_in_process
from phonolid.workflow.jobs.backend import BranchFiles, FitBackend
from phonolid.workflow.jobs.classifier import TrainClassifier
from phonolid.workflow.jobs.folds import TrainingSummary

RECOGNISERS = 6
TOKENIZERS = 5
# The numbers of unigrams, bigrams and trigrams of 20 phones.
WIDTHS = (20, 400, 8000)
# The lengths of a chunk and of its two cuts.
SECONDS = (30, 3, 10)
SEGMENTS_A_SPEAKER = 40
SPEAKERS_A_SHARD = 10
PHONES_A_SECOND = 10


def write_counts(folder: Path, chunks: int, classes: int, prune: float) -> list[Path]:
    """Write shards of synthetic counts, and return their folders.

    An n-gram's log count is its commonness, plus a little for the language, more for the speaker, and noise.
    """
    random = np.random.default_rng(0)
    sizes = np.tile(WIDTHS, TOKENIZERS)
    commonness = random.normal(0, 1.2, sizes.sum()).astype(np.float32)
    class_offsets = random.normal(0, 0.04, (classes, sizes.sum())).astype(np.float32)
    noise = random.normal(0, 0.8, 20 * sizes.sum()).astype(np.float32)
    speakers = chunks // SEGMENTS_A_SPEAKER
    seconds = np.tile(SECONDS, SEGMENTS_A_SPEAKER).astype(float)
    shards = []
    non_zeros = 0
    for first in range(0, speakers, SPEAKERS_A_SHARD):
        parts = []
        for speaker in range(first, min(speakers, first + SPEAKERS_A_SHARD)):
            means = (
                commonness + class_offsets[speaker % classes] + random.normal(0, 0.2, sizes.sum()).astype(np.float32)
            )
            starts = random.integers(len(noise) - len(means), size=len(seconds))
            counts = np.exp(means + np.array([noise[start : start + len(means)] for start in starts]))
            totals = np.add.reduceat(counts, np.cumsum(sizes) - sizes, axis=1)
            counts *= np.repeat(PHONES_A_SECOND * seconds[:, None].astype(np.float32) / totals, sizes, axis=1)
            parts.append(Statistics.of(csr_matrix(counts * (counts > prune)), [WIDTHS] * TOKENIZERS, seconds))
            non_zeros += np.diff(parts[-1].row_starts)[:: len(SECONDS)].sum()
        shards.append(folder / f"shard{first}")
        shards[-1].mkdir()
        storage.save(Statistics.stacked(parts), shards[-1], "statistics")
    print(f"{chunks:,} segments of 30 s, with {non_zeros / chunks / TOKENIZERS:,.0f} non-zeros for each tokenizer")
    return shards


def write_folds(folder: Path, chunks: int, classes: int) -> None:
    """Write the fold table for those counts. The last third of the speakers are `dev`."""
    groups = np.arange(chunks * len(SECONDS)) // (SEGMENTS_A_SPEAKER * len(SECONDS))
    folds = Folds(
        classes=tuple(map(str, range(classes))),
        labels=groups % classes,
        groups=groups,
        folds=groups % 5,
        roles=np.tile(["chunk", "cut", "cut"], chunks),
        dev=groups >= (groups[-1] + 1) * 2 / 3,
        speakers_known=True,
    )
    storage.save(folds, folder, "folds")
    storage.save(TrainingSummary(languages={}, fingerprints=Fingerprints.of([])), folder, "summary")


def timed(name: str, job: Job, output: str) -> None:
    """Run a job as the recipe does, on one core, and print the figures at the end of its log."""
    described = JobFile.of(job, output)
    if not run_in_process(described.write(), Path(), 1, None, show_warnings=True):
        sys.exit(f"{name} failed: {cause_of_failure(described.log)}")
    _, cost = logged_cost(described.log)
    print(f"{name}: {cost.seconds / 60:.1f} minutes, {cost.megabytes / 1000:.1f} GB at the peak")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--segments", type=int, default=60_000, help="two thirds are trained on")
    parser.add_argument("--classes", type=int, default=23)
    parser.add_argument("--prune", type=float, default=0.05)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        here = Path()
        shards = write_counts(here, options.segments, options.classes, options.prune)
        write_folds(here, options.segments, options.classes)
        # The back end gathers these into its model, and uses neither.
        StoredSource(default_detector(), MfccSettings().prepare()).save(here)
        storage.save(Pooling(), here, "extractor")
        settings = VsmSettings(svm_per="tokenizer")
        classifier = OUTPUTS["classifier"].format(name="topt")
        job = TrainClassifier(settings=settings, counts=(tuple(shards),), folds=here, memorises=False, genders=None)
        timed("SVMs of one recogniser", job, classifier)
        branches = (BranchFiles(sources=(here,), extractors=(here,), classifier=Path(classifier)),) * RECOGNISERS
        for backend in (LogisticSettings(), GmmBackendSettings()):
            tree = BackendTree(settings=backend, classifiers=RECOGNISERS)
            model = OUTPUTS["backend"].format(experiment="scale", system=backend.kind)
            timed(
                f"{backend.kind} back end of {RECOGNISERS}",
                FitBackend(system=backend.kind, backend=tree, branches=branches, folds=here),
                model,
            )
            print(f"  accuracy on the dev segments: {100 * (Model.load(model).held_out_accuracy or 0):.1f} %")


if __name__ == "__main__":
    main()
