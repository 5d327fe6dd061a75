"""Expected n-gram counts from the lattices of Kaldi's decoder."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal

from pydantic import Field, PositiveFloat

from phonolid.core.records import Floats
from phonolid.core.topology import STATES
from phonolid.errors import PhonolidError
from phonolid.kaldi.archives import batches, matrix_entry
from phonolid.kaldi.lattices import read_lattices
from phonolid.kaldi.monophones import compile_graph, write_flat_model
from phonolid.kaldi.programs import run, scratch_folder
from phonolid.phonotactics.counting.lattice_counts import expected_counts
from phonolid.phonotactics.counting.protocol import Counter, CounterSettings
from phonolid.phonotactics.counting.search import Search
from phonolid.phonotactics.grammars.export import compile_grammar, write_symbols
from phonolid.phonotactics.grammars.grammar import Grammar
from phonolid.phonotactics.recognisers.recogniser import Recogniser

# Enough to hide the start of a process, and few enough to hold the lattices in memory.
_BATCH_FRAMES = 12_000
_WRITTEN_BEAM, _WRITTEN_LATTICE_BEAM = 13, 4


class LatticeSettings(CounterSettings):
    """The settings of the lattice counter."""

    kind: Literal["lattice"] = "lattice"
    beam: PositiveFloat = Field(default=10.0, description="The decoder's beam.")
    lattice_beam: PositiveFloat = Field(default=2.0, description="Cost grows steeply above 4.")
    determinize: bool = Field(default=True, description="Keep only the best alignment of each phone string.")

    def prepare(self) -> LatticeCounter:
        return LatticeCounter(beam=self.beam, lattice_beam=self.lattice_beam, determinize=self.determinize)


class LatticeCounter(Counter):
    """Decodes each window with Kaldi under each grammar, and takes expected counts from the lattices."""

    kind: Literal["lattice"] = "lattice"
    beam: float
    lattice_beam: float
    determinize: bool

    def count(self, windows: Iterable[Floats], search: Search) -> Iterator[Floats]:
        scales = f"--acoustic-scale={search.acoustic_scale} --lm-scale=1"
        to_acceptors = f"lattice-to-fst {scales} --rm-eps=false ark:- ark:-"
        with scratch_folder() as folder:
            _write_graphs(folder, search)
            for batch in batches(windows, _BATCH_FRAMES):
                decodable = [i for i, scores in enumerate(batch) if len(scores) >= STATES]
                if not decodable:
                    yield from (search.no_counts() for _ in batch)
                    continue
                score_archive = b"".join(matrix_entry(str(i), batch[i]) for i in decodable)
                counts: dict[int, list[Sequence[Floats]]] = {i: [] for i in decodable}
                for number, grammar in enumerate(search.grammars):
                    lattice_archive = self.make(folder, f"HCLG.{number}.fst", score_archive, search)
                    lattices = dict(read_lattices(run(to_acceptors, folder, lattice_archive)))
                    if len(lattices) < len(decodable):
                        raise PhonolidError("Kaldi gave no lattice for a segment. Widen `beam`.")
                    for i in decodable:
                        counts[i].append(expected_counts(lattices[str(i)], grammar, search.order))
                yield from (search.join(counts[i]) if i in counts else search.no_counts() for i in range(len(batch)))

    def make(self, folder: Path, graph: str, scores: bytes, search: Search) -> bytes:
        """The archive of lattices that decoding an archive of state scores on this graph gives."""
        options = self.decoder_options(search.acoustic_scale)
        return run(f"latgen-faster-mapped {options} --verbose=-1 0.mdl {graph} ark:- ark:-", folder, scores)

    def decoder_options(self, acoustic_scale: float) -> str:
        """The command-line options of Kaldi's decoder."""
        # By default Kaldi keeps 200 states whatever the beam, which is more than most of our graphs have.
        return (
            f"--acoustic-scale={acoustic_scale} --beam={self.beam} --lattice-beam={self.lattice_beam} --min-active=0 "
            f"--determinize-lattice={str(self.determinize).lower()} --allow-partial=true"
        )


def lattice_lines(
    windows: Iterable[tuple[str, Floats]], recogniser: Recogniser, grammar: Grammar, acoustic_scale: float, out: Path
) -> Iterator[str]:
    """Kaldi's text archive of the lattices of these keys' frames. `phones.txt` and `final.mdl` are written into `out`.

    The lattices' words are the phones, and their acoustic costs are unscaled.
    """
    decoder = LatticeCounter(beam=_WRITTEN_BEAM, lattice_beam=_WRITTEN_LATTICE_BEAM, determinize=True)
    search = Search(recogniser.self_loops, [grammar], acoustic_scale, order=1)
    score = recogniser.scorer(range(len(recogniser.phones)))
    with scratch_folder() as folder:
        _write_graphs(folder, search)
        write_symbols(out / "phones.txt", recogniser.phones)
        shutil.copyfile(folder / "0.mdl", out / "final.mdl")
        for key, frames in windows:
            lattice = decoder.make(folder, "HCLG.0.fst", matrix_entry(key, score(frames)), search)
            yield from run("lattice-copy ark:- ark,t:-", folder, lattice).decode().splitlines()


def _write_graphs(folder: Path, search: Search) -> None:
    """Write `0.mdl`, and for each grammar by its number `HCLG.NUMBER.fst`."""
    write_flat_model(folder, search.self_loops)
    for number, grammar in enumerate(search.grammars):
        compile_grammar(folder / "G.fst", grammar, search.acoustic_scale)
        compile_graph(folder, len(search.self_loops), "G.fst", f"HCLG.{number}.fst")
