"""Reading the archives of weighted acceptors that `lattice-to-fst` writes."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from phonolid.core.kernels import kernel
from phonolid.core.records import Floats, Ints

# OpenFst's header for a vector FST of standard arcs; it ends in the start state and two counts.
_HEADER = struct.Struct("<i i6s i8s ii Q qqq")
_BINARY_MARK = b"\0B"
# A state is its final cost and a 64-bit count of arcs. Each arc follows, as two labels, a cost and a target.
_WORD_BYTES, _STATE_WORDS, _ARC_WORDS = 4, 3, 4


class Lattice(NamedTuple):
    """A weighted acceptor, with its arcs in flat arrays.

    State s has the arcs `first_arc[s]:first_arc[s + 1]`. Label 0 is epsilon.
    """

    start: int
    final_costs: Floats
    first_arc: Ints
    labels: Ints
    costs: Floats
    targets: Ints


def read_lattices(archive: bytes) -> Iterator[tuple[str, Lattice]]:
    """The key and the lattice of each entry of a binary archive."""
    position = 0
    while position < len(archive):
        key_end = archive.index(b" ", position)
        header = key_end + 1
        if archive.startswith(_BINARY_MARK, header):
            header += len(_BINARY_MARK)
        *_, start, states, _ = _HEADER.unpack_from(archive, header)
        body = header + _HEADER.size
        words = np.frombuffer(archive, "<i4", (len(archive) - body) // _WORD_BYTES, body)
        finals, first_arc, arcs = _unpack(words, states)
        labels, costs, targets = np.ascontiguousarray(arcs[:, 1:].T)
        lattice = Lattice(start, finals.view(np.float32), first_arc, labels, costs.view(np.float32), targets)
        yield archive[position:key_end].decode(), lattice
        position = body + _WORD_BYTES * (_STATE_WORDS * states + arcs.size)


@kernel
def _unpack(words: Ints, states: int) -> tuple[Ints, Ints, Ints]:
    """The final costs, `first_arc` and the arcs `[arc, word]` of an FST. Costs are still the bits of floats."""
    finals = np.empty(states, np.int32)
    first_arc = np.zeros(states + 1, np.int64)
    for state in range(states):
        position = _STATE_WORDS * state + _ARC_WORDS * first_arc[state]
        finals[state] = words[position]
        first_arc[state + 1] = first_arc[state] + words[position + 1]
    arcs = np.empty(_ARC_WORDS * first_arc[states], np.int32)
    for state in range(states):
        for word in range(_ARC_WORDS * first_arc[state], _ARC_WORDS * first_arc[state + 1]):
            arcs[word] = words[word + _STATE_WORDS * state + _STATE_WORDS]
    return finals, first_arc, arcs.reshape(-1, _ARC_WORDS)
