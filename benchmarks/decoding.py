"""A bank of tokenizers, from features to counts, against Kaldi's lattice decoder run the faster of two ways.

One is gmm-latgen-faster for each tokenizer. The other scores the states once, and decodes those scores for each.
Both use the same model, grammars, acoustic scale and test speech. Kaldi is not charged for
building its graphs, writing its lattices or counting their n-grams.
"""

import argparse
import subprocess
import sys
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import cast

import numpy as np

from benchmarks.timing import side_by_side, timed, use_one_core
from phonolid.config.loading import RECIPE, load_config
from phonolid.core.files import write_lines
from phonolid.core.records import Floats
from phonolid.core.simd import aligned, product
from phonolid.extractors.bank import Bank
from phonolid.extractors.kinds import read_extractor
from phonolid.features.frame_format import FrameFormat
from phonolid.kaldi.archives import matrix_entry, read_matrices
from phonolid.kaldi.monophones import compile_graph, write_flat_model
from phonolid.kaldi.programs import run, scratch_folder
from phonolid.phonotactics.counting.lattice import LatticeSettings
from phonolid.phonotactics.grammars.export import compile_grammar
from phonolid.phonotactics.recognisers.recogniser import Recogniser
from phonolid.workflow.experiment_plan import ExperimentPlan
from phonolid.workflow.jobs.features import read_features, read_frame_format
from phonolid.workflow.snakemake_command import snakemake

CONFIGFILE = Path(__file__).with_name("speech.yaml")


def bank_and_speech(
    configfile: Path, experiment: str, system: str, clips: int
) -> tuple[Bank, list[Floats], FrameFormat]:
    """Have the recipe make the system's first bank, and the features of the first test."""
    config = load_config([RECIPE / "config.yaml", configfile])
    plan = ExperimentPlan(config, experiment, {})
    extractor = plan.branches(system)[0].extractors[0]
    shard = plan.features(plan.experiment.test_corpora[:1], "test", extractor.frames)[0]
    command = snakemake([extractor.folder, shard], "--configfile", configfile, "--quiet", "rules", "host")
    if subprocess.call(command, stdout=sys.stderr):
        sys.exit(1)
    speech = [frames for frames in islice(read_features(shard), clips) if len(frames)]
    return cast(Bank, read_extractor(extractor.folder)), speech, read_frame_format(shard)


def write_kaldi_model(folder: Path, recogniser: Recogniser) -> None:
    """Write a recogniser as Kaldi's `tree` and `final.mdl`. A merged recogniser has no such files of its own."""
    width = recogniser.emission_weights.shape[2] // 2
    write_flat_model(folder, recogniser.self_loops, width)
    head, _, _ = run("gmm-copy --binary=false 0.mdl -", folder).decode().partition("<DiagGMM>")
    lines = [head]
    for state in recogniser.emission_weights.astype(np.float64):
        state = state[state[:, width] < 0]
        linear, precisions = state[:, :width], -2 * state[:, width:-1]
        log_weights = state[:, -1] + (linear**2 / precisions - np.log(precisions / 2 / np.pi)).sum(axis=1) / 2
        tables = {"WEIGHTS": np.exp(log_weights)[None], "MEANS_INVVARS": linear, "INV_VARS": precisions}
        texts = {tag: "\n".join(" ".join(map(str, row)) for row in table) for tag, table in tables.items()}
        lines += ["<DiagGMM>", *(f"<{tag}> [ {text} ]" for tag, text in texts.items()), "</DiagGMM>"]
    write_lines(folder / "text.mdl", lines)
    run("gmm-copy text.mdl final.mdl", folder)


def check_kaldi_model(folder: Path, recogniser: Recogniser, frames: Floats) -> None:
    """Print how far Kaldi's state scores for the written model lie from ours."""
    run("gmm-compute-likes final.mdl ark:- ark:likes", folder, matrix_entry("x", frames))
    ours = recogniser.scorer(range(len(recogniser.phones)))(frames)
    theirs = next(read_matrices(folder / "likes"))
    print(f"state scores differ from Kaldi's by {np.abs(ours - theirs).mean():.4f} nats on average")


def show_scoring_against_peak(bank: Bank, speech: Sequence[Floats]) -> None:
    """Print the speed of Gaussian scoring beside this core's peaks.

    The peaks are those of products that fit the cache, in 16-bit integers and in float32, and that of BLAS.
    """
    scorer = bank.recogniser.scorer(sorted({phone for grammar in bank.grammars for phone in grammar.phones}))
    products = sum(frames.size for frames in speech) * 2 * scorer.states * scorer.components
    square = np.ones((2000, 2000), np.float32)
    shapes = [(200, 64), (64, 528), (200, 528)]
    floats = [aligned(shape, "f4") for shape in shapes]
    # Each 32-bit integer holds a pair of 16-bit ones.
    pairs = [aligned(shape, "i4") for shape in shapes]
    works = {
        "Gaussian scoring, log-sum-exp included": (products, lambda: [scorer(frames).size for frames in speech]),
        "peak in 16 bits": (2 * 100 * 200 * 64 * 512, lambda: [product(*pairs, False) for _ in range(100)]),
        "peak in float32": (100 * 200 * 64 * 512, lambda: [product(*floats, False) for _ in range(100)]),
        "NumPy's float32 product": (len(square) ** 3, lambda: square @ square),
    }
    for name, (size, work) in works.items():
        print(f"{name}: {2 * size / min(timed(work) for _ in range(4)) / 1e9:.0f} billion operations a second")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--configfile", type=Path, default=CONFIGFILE)
    parser.add_argument("--experiment", default="decoding")
    parser.add_argument("--system", default="topt", help="default: five trigram TOPTs of 20 phones")
    parser.add_argument("--talm", dest="system", action="store_const", const="talm", help="twelve TALMs, bigram counts")
    parser.add_argument(
        "--universal",
        dest="system",
        action="store_const",
        const="universal",
        help="five of 50 from a merged recogniser",
    )
    parser.add_argument("--beam", type=float, default=10)
    parser.add_argument("--lattice-beam", type=float, default=2)
    parser.add_argument("--raw", action="store_true", help="Kaldi does not determinise its lattices")
    parser.add_argument("--clips", type=int, default=120)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    bank, speech, frame_format = bank_and_speech(options.configfile, options.experiment, options.system, options.clips)
    use_one_core()
    # This also loads the compiled kernels, which a job does once for hours of speech.
    seconds = bank.apply(speech, frame_format).seconds.sum()
    print(
        f"{len(bank.grammars)} tokenizers of {len(bank.grammars[0].phones)} phones, from a recogniser of "
        f"{len(bank.recogniser.phones)}; n-grams up to order {bank.count_order}; "
        f"{seconds / 60:.1f} minutes of speech; one core"
    )
    show_scoring_against_peak(bank, speech)

    with scratch_folder() as folder:
        entries = (matrix_entry(str(number), frames) for number, frames in enumerate(speech))
        (folder / "feats.ark").write_bytes(b"".join(entries))
        write_kaldi_model(folder, bank.recogniser)
        check_kaldi_model(folder, bank.recogniser, speech[0])
        for number, grammar in enumerate(bank.grammars):
            compile_grammar(folder / "G.fst", grammar, bank.acoustic_scale)
            compile_graph(folder, len(bank.recogniser.phones), "G.fst", f"HCLG.{number}.fst", "final.mdl")
        lattices = LatticeSettings(
            beam=options.beam, lattice_beam=options.lattice_beam, determinize=not options.raw
        ).prepare()
        settings = lattices.decoder_options(bank.acoustic_scale)
        print(f"Kaldi's settings: {settings}")

        def decode(program: str, archive: str) -> None:
            for number in range(len(bank.grammars)):
                run(f"{program} {settings} final.mdl HCLG.{number}.fst ark:{archive} ark:/dev/null", folder)

        def score_once_and_decode() -> None:
            run("gmm-compute-likes final.mdl ark:feats.ark ark:likes.ark", folder)
            decode("latgen-faster-mapped", "likes.ark")

        contenders: dict[str, Callable[[], object]] = {
            "phonolid": lambda: bank.apply(read_matrices(folder / "feats.ark"), frame_format),
            "gmm-latgen-faster": lambda: decode("gmm-latgen-faster", "feats.ark"),
            "gmm-compute-likes and latgen-faster-mapped": score_once_and_decode,
        }
        side_by_side(contenders, seconds, options.rounds)


if __name__ == "__main__":
    main()
