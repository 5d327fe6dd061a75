"""Reading the archives of weighted acceptors that `lattice-to-fst` writes."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from phonolid.core.kernels import kernel
from phonolid.core.records import Floats, Ints

# OpenFst's header for a vector FST of standard arcs; it ends in the start state and two counts.
_HEADER = struct.Struct("<i i6s i8s ii Q qqq")


class Lattice(NamedTuple):
    """State s has the arcs `first_arc[s]:first_arc[s + 1]`. Label 0 is epsilon."""

    start: int
    final_costs: Floats
    first_arc: Ints
    labels: Ints
    costs: Floats
    targets: Ints


def read_lattices(archive: bytes) -> Iterator[tuple[str, Lattice]]:
    position = 0
    while position < len(archive):
        key_end = archive.index(b" ", position)
        header = key_end + 1 + 2 * archive.startswith(b"\0B", key_end + 1)
        *_, start, states, _ = _HEADER.unpack_from(archive, header)
        body = header + _HEADER.size
        words = np.frombuffer(archive, "<i4", (len(archive) - body) // 4, body)
        finals, first_arc, arcs = _unpack(words, states)
        labels, costs, targets = np.ascontiguousarray(arcs[:, 1:].T)
        lattice = Lattice(start, finals.view(np.float32), first_arc, labels, costs.view(np.float32), targets)
        yield archive[position:key_end].decode(), lattice
        position = body + 4 * (3 * states + arcs.size)


@kernel
def _unpack(words: Ints, states: int) -> tuple[Ints, Ints, Ints]:
    """A state is its final cost, a 64-bit count of arcs, and four words for each arc."""
    finals = np.empty(states, np.int32)
    first_arc = np.zeros(states + 1, np.int64)
    for state in range(states):
        position = 3 * state + 4 * first_arc[state]
        finals[state] = words[position]
        first_arc[state + 1] = first_arc[state] + words[position + 1]
    arcs = np.empty(4 * first_arc[states], np.int32)
    for state in range(states):
        for word in range(4 * first_arc[state], 4 * first_arc[state + 1]):
            arcs[word] = words[word + 3 * state + 3]
    return finals, first_arc, arcs.reshape(-1, 4)
