"""Grammars as OpenFst files and as tables."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np

from phonolid.core.files import write_lines, write_table
from phonolid.kaldi.monophones import write_fst
from phonolid.phonotactics.grammars.grammar import Grammar


def compile_grammar(path: Path, grammar: Grammar, acoustic_scale: float) -> None:
    """Write G.fst, with the costs that Kaldi's decoder must see at that acoustic scale."""
    costs = -grammar.entry_scores(acoustic_scale)
    arcs = []
    for history, first_successor in enumerate(grammar.successors()):
        for i, phone in enumerate(grammar.phones):
            successor = first_successor + i if grammar.order > 1 else 0
            arcs.append(f"{history} {successor} {phone + 1} {phone + 1} {costs[history, i]:.9g}")
    final_states = [str(history) for history in range(len(costs))]
    write_fst(path, arcs + final_states)


def write_symbols(path: Path, phone_names: Sequence[str]) -> None:
    """Write OpenFst's symbol table, in which 0 is epsilon and the phones count from 1."""
    write_lines(path, (f"{name} {number}" for number, name in enumerate(["<eps>", *phone_names])))


def write_probabilities(path: Path, grammar: Grammar, phone_names: Sequence[str]) -> None:
    """Write a table of the probability of each phone after each history."""
    names = [phone_names[phone] for phone in grammar.phones]
    histories = [" ".join(history) for length in range(grammar.order) for history in product(names, repeat=length)]
    histories[0] = "<start>" if grammar.order > 1 else "<any>"
    probabilities = np.exp(grammar.log_weights) / len(names)
    rows = (
        (history, name, probabilities[row, column])
        for row, history in enumerate(histories)
        for column, name in enumerate(names)
    )
    write_table(path, ["after", "phone", "probability"], rows)
