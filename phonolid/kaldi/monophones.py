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


def write_flat_model(folder: Path, stay: Floats, dimension: int = 1, features: str | None = None) -> None:
    """Write `tree` and `0.mdl`, with the self-loop probabilities `stay[phone, state]`."""
    lines = ["<Topology>"]
    for phone, loops in enumerate(stay.astype(np.float64), start=1):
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
    """The self-loop probabilities and the mixture of each state."""
    text = run(f"gmm-copy --binary=false {model.name} -", model.parent).decode()
    # Transition ids count from 1, and each state's self-loop comes before its exit.
    return np.exp(_arrays(text, "LogProbs")[0][1::2]).reshape(-1, STATES), read_mixtures(text)


def read_mixtures(text: str) -> list[Floats]:
    """The emission weights of each pdf's Gaussians, from a model in text form."""
    parts = zip(*(_arrays(text, tag) for tag in ("GCONSTS", "MEANS_INVVARS", "INV_VARS")), strict=True)
    return [emission_weights(m.reshape(len(c), -1), p.reshape(len(c), -1), c) for c, m, p in parts]


def _arrays(text: str, tag: str) -> list[Floats]:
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
    """Compose a phone grammar with the HMMs, leaving all weights unscaled."""
    write_fst(folder / "L.fst", [*(f"0 0 {phone} {phone}" for phone in range(1, phones + 1)), "0"])
    run(f"compile-graph --transition-scale=1 --self-loop-scale=1 tree {model} L.fst {grammar} {graph}", folder)
