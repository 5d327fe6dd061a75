"""Expected n-gram counts from the lattices of Kaldi's decoder."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field, PositiveFloat

from phonolid.counting.search import Search
from phonolid.errors import PhonolidError
from phonolid.grammars.export import compile_grammar
from phonolid.grammars.grammar import Grammar
from phonolid.kaldi.archives import matrix_entry
from phonolid.kaldi.lattices import Lattice, read_lattices
from phonolid.kaldi.monophones import STATES, compile_graph, write_flat_model
from phonolid.kaldi.programs import run
from phonolid.kernels import kernel
from phonolid.records import Floats, Ints, Record

# Enough to hide the start of a process, and few enough to hold the lattices in memory.
_BATCH_FRAMES = 12_000


class Lattices(Record):
    kind: Literal["lattice"] = "lattice"
    acoustic_scale: PositiveFloat | None = Field(default=None, description="Default: the recogniser's.")
    beam: PositiveFloat = Field(default=10.0, description="The decoder's beam.")
    lattice_beam: PositiveFloat = Field(default=2.0, description="Cost grows steeply above 4.")
    determinize: bool = Field(default=True, description="Keep only the best alignment of each phone string.")

    def count(self, windows: Iterable[Floats], search: Search) -> Iterator[Floats]:
        with tempfile.TemporaryDirectory(prefix="phonolid-") as scratch:
            folder = Path(scratch)
            write_flat_model(folder, search.stay)
            for number, grammar in enumerate(search.grammars):
                compile_grammar(folder / "G.fst", grammar, search.acoustic_scale)
                compile_graph(folder, len(search.stay), "G.fst", f"HCLG.{number}.fst")
            for batch in _batches(windows):
                decodable = [i for i, scores in enumerate(batch) if len(scores) >= STATES]
                archive = b"".join(matrix_entry(str(i), batch[i]) for i in decodable)
                counts: dict[int, list[Sequence[Floats]]] = {i: [] for i in decodable}
                for number, grammar in enumerate(search.grammars if decodable else []):
                    lattices = dict(self._decode(folder, f"HCLG.{number}.fst", archive, search))
                    if len(lattices) < len(decodable):
                        raise PhonolidError("Kaldi gave no lattice for a segment. Widen `beam`.")
                    for i in decodable:
                        counts[i].append(expected_counts(lattices[str(i)], grammar, search.order))
                yield from (search.join(counts[i]) if i in counts else search.no_counts() for i in range(len(batch)))

    def _decode(self, folder: Path, graph: str, scores: bytes, search: Search) -> Iterator[tuple[str, Lattice]]:
        scale = f"--acoustic-scale={search.acoustic_scale}"
        lattices = run(
            f"latgen-faster-mapped {scale} --beam={self.beam} --lattice-beam={self.lattice_beam} "
            f"--determinize-lattice={str(self.determinize).lower()} --allow-partial=true --verbose=-1 "
            f"0.mdl {graph} ark:- ark:-",
            folder,
            scores,
        )
        return read_lattices(run(f"lattice-to-fst {scale} --lm-scale=1 --rm-eps=false ark:- ark:-", folder, lattices))


def _batches(windows: Iterable[Floats]) -> Iterator[list[Floats]]:
    batch: list[Floats] = []
    for scores in windows:
        batch.append(scores)
        if sum(map(len, batch)) >= _BATCH_FRAMES:
            yield batch
            batch = []
    yield batch


def expected_counts(lattice: Lattice, grammar: Grammar, order: int) -> Sequence[Floats]:
    positions = np.full(max(grammar.phones) + 2, -1)
    positions[np.array(grammar.phones) + 1] = np.arange(len(grammar.phones))
    _, final_costs, first_arc, labels, costs, targets = lattice
    states = _topological_order(first_arc, targets)
    return _expect(
        states, lattice.start, final_costs, first_arc, positions[labels], costs, targets, len(grammar.phones), order
    )


@kernel
def _topological_order(first_arc: Ints, targets: Ints) -> Ints:
    waiting = np.zeros(len(first_arc) - 1, np.int64)
    for target in targets:
        waiting[target] += 1
    states = np.empty(len(waiting), np.int64)
    roots = np.flatnonzero(waiting == 0)
    states[: len(roots)] = roots
    found = len(roots)
    for i in range(len(states)):
        for target in targets[first_arc[states[i]] : first_arc[states[i] + 1]]:
            waiting[target] -= 1
            if waiting[target] == 0:
                states[found] = target
                found += 1
    return states


@kernel
def _expect(
    states: Ints,
    start: int,
    final_costs: Floats,
    first_arc: Ints,
    phones: Ints,
    costs: Floats,
    targets: Ints,
    size: int,
    order: int,
) -> tuple[Floats, Floats, Floats]:
    """Phone -1 is epsilon. Each arc is the middle of its trigrams, between the phones before and after it."""
    backward = -final_costs.astype(np.float64)
    chances = np.empty(len(costs))  # of taking an arc, from its source
    after = np.zeros((len(states), size))  # of the next phone, from a state
    for state in states[::-1]:
        arcs = range(first_arc[state], first_arc[state + 1])
        for arc in arcs:
            backward[state] = np.logaddexp(backward[state], backward[targets[arc]] - costs[arc])
        for arc in arcs:
            chances[arc] = np.exp(backward[targets[arc]] - costs[arc] - backward[state])
            if phones[arc] >= 0:
                after[state, phones[arc]] += chances[arc]
            else:
                for c in range(size):
                    after[state, c] += chances[arc] * after[targets[arc], c]

    # The posterior of passing through a state, by the last phone; the extra column is "none yet".
    before = np.zeros((len(states), size + 1))
    before[start, size] = 1
    unigrams, bigrams = np.zeros(size), np.zeros((size, size))
    trigrams = np.zeros((size, size, size if order > 2 else 0))
    for state in states:
        for a in range(size + 1):
            if before[state, a] == 0:
                continue
            for arc in range(first_arc[state], first_arc[state + 1]):
                b, mass = phones[arc], before[state, a] * chances[arc]
                before[targets[arc], b if b >= 0 else a] += mass
                if b >= 0:
                    unigrams[b] += mass
                if b >= 0 and a < size:
                    bigrams[a, b] += mass
                    for c in range(trigrams.shape[2]):
                        trigrams[a, b, c] += mass * after[targets[arc], c]
    return unigrams, bigrams, trigrams
