"""Kaldi's files for monophone HMMs of three left-to-right states.

Phone p (from 0) is Kaldi's phone p + 1, and its state k is pdf 3p + k.
"""

import re
from pathlib import Path

import numpy as np

from phonolid.core.extras import require_recipe
from phonolid.core.files import write_lines
from phonolid.core.gmm import emission_weights
from phonolid.core.records import Floats
from phonolid.core.topology import STATES
from phonolid.kaldi.programs import run


def write_flat_model(folder: Path, self_loops: Floats, dimension: int = 1, features: str | None = None) -> None:
    """Write `topo`, `tree` and a flat-start `0.mdl`, with the self-loop probabilities `self_loops[phone, state]`.

    `features` names an archive in the folder, whose mean and variance the Gaussians then start with.
    """
    lines = ["<Topology>"]
    for phone, loops in enumerate(self_loops.astype(np.float64), start=1):
        lines.append(f"<TopologyEntry> <ForPhones> {phone} </ForPhones>")
        lines += [
            f"<State> {k} <PdfClass> {k} <Transition> {k} {loop} <Transition> {k + 1} {1 - loop} </State>"
            for k, loop in enumerate(loops)
        ]
        lines.append(f"<State> {STATES} </State> </TopologyEntry>")
    write_lines(folder / "topo", [*lines, "</Topology>"])
    statistics = f"--train-feats=ark:{features}" if features else ""
    run(f"gmm-init-mono {statistics} topo {dimension} 0.mdl tree", folder)


def read_monophones(model: Path) -> tuple[Floats, list[Floats]]:
    """The self-loop probabilities `[phone, state]` of a model, and the emission weights of each state's mixture."""
    text = run(f"gmm-copy --binary=false {model.name} -", model.parent).decode()
    # Transition ids count from 1, and each state's self-loop comes before its exit.
    log_self_loops = _arrays(text, "LogProbs")[0][1::2]
    return np.exp(log_self_loops).reshape(-1, STATES), read_mixtures(text)


def read_mixtures(text: str) -> list[Floats]:
    """The emission weights of each pdf's Gaussians, from a model in text form."""
    parts = [_arrays(text, tag) for tag in ("GCONSTS", "MEANS_INVVARS", "INV_VARS")]
    mixtures = []
    for constants, means_by_precisions, precisions in zip(*parts, strict=True):
        shape = (len(constants), -1)
        mixtures.append(emission_weights(means_by_precisions.reshape(shape), precisions.reshape(shape), constants))
    return mixtures


def _arrays(text: str, tag: str) -> list[Floats]:
    """The values in brackets after each `<tag>`, as flat arrays."""
    return [np.array(body.split(), np.float32) for body in re.findall(rf"<{tag}>\s*\[([^\]]*)\]", text)]


def write_fst(path: Path, lines: list[str]) -> None:
    """Compile a transducer from OpenFst's text form, sorted for composition on its output side."""
    require_recipe("Decoding with Kaldi")
    import kaldifst

    fst = kaldifst.compile("\n".join(lines))
    kaldifst.arcsort(fst, sort_type="olabel")
    if not fst.write(str(path)):
        raise OSError(f"could not write {path}")


def compile_graph(folder: Path, phones: int, grammar: str, graph: str, model: str = "0.mdl") -> None:
    """Compose a phone grammar with the HMMs, leaving all weights unscaled. Files are named within `folder`."""
    write_fst(folder / "L.fst", [*(f"0 0 {phone} {phone}" for phone in range(1, phones + 1)), "0"])
    run(f"compile-graph --transition-scale=1 --self-loop-scale=1 tree {model} L.fst {grammar} {graph}", folder)
