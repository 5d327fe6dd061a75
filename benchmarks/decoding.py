"""A bank of tokenizers, from features to counts, against one run of gmm-latgen-faster for each.

Both use the same model, grammars, acoustic scale and test speech. Kaldi is not charged for
building its graphs, writing its lattices or counting their n-grams.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import side_by_side
from phonolid.config import load_config
from phonolid.grammars.export import compile_grammar
from phonolid.kaldi.monophones import compile_graph
from phonolid.kaldi.programs import run
from phonolid.stages.experiment_plan import ExperimentPlan
from phonolid.stages.features import read_features, read_layout
from phonolid.stages.workflow import RECIPE, snakemake
from phonolid.systems.extractors import read_bank


def build(configfile: Path, experiment: str, system: str) -> tuple[Path, ...]:
    """Have the recipe make the system's first recogniser and bank, and the features of the first test."""
    config = load_config([RECIPE / "config.yaml", configfile])
    plan = ExperimentPlan(config, experiment, {})
    extractor = plan.branches(system)[0].extractors[0]
    assert extractor.folder
    features = plan.features(plan.experiment.test_corpora[:1], "test", extractor.frames)
    outputs = (Path(plan.jobs[str(extractor.folder)].inputs()[0]), extractor.folder, features[0])
    if subprocess.call(snakemake(outputs, "--configfile", configfile, "--quiet", "rules", "host"), stdout=sys.stderr):
        sys.exit(1)
    return outputs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--configfile", type=Path, default=Path(__file__).with_name("speech.yaml"))
    parser.add_argument("--experiment", default="cv12")
    parser.add_argument("--system", default="topt")
    parser.add_argument("--beam", type=float, default=10)
    parser.add_argument("--lattice-beam", type=float, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    recogniser, bank_folder, features = build(options.configfile, options.experiment, options.system)
    bank = read_bank(bank_folder)
    # This also loads the compiled kernels, which a job does once for hours of speech.
    seconds = bank.apply(read_features(features), read_layout(features)).seconds.sum()

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for file in (recogniser / "final.mdl", recogniser / "tree", features / "feats.ark"):
            shutil.copy(file, folder)
        for number, grammar in enumerate(bank.grammars):
            compile_grammar(folder / "G.fst", grammar, bank.acoustic_scale)
            compile_graph(folder, len(bank.recogniser.phones), "G.fst", f"HCLG.{number}.fst", "final.mdl")
        settings = f"--beam={options.beam:g} --lattice-beam={options.lattice_beam:g}"

        def decode() -> None:
            for number in range(len(bank.grammars)):
                files = f"final.mdl HCLG.{number}.fst ark:feats.ark ark:/dev/null"
                run(f"gmm-latgen-faster {settings} --acoustic-scale={bank.acoustic_scale} {files}", folder)

        print(
            f"{len(bank.grammars)} tokenizers of {len(bank.grammars[0].phones)} phones, from a recogniser of "
            f"{len(bank.recogniser.phones)}; n-grams up to order {bank.settings.count_order}; "
            f"{seconds / 60:.1f} minutes of speech; one core"
        )
        contenders = {
            "phonolid": lambda: bank.apply(read_features(features), read_layout(features)),
            f"gmm-latgen-faster {settings}": decode,
        }
        side_by_side(contenders, seconds, options.rounds)


if __name__ == "__main__":
    main()
