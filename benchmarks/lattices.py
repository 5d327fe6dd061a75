"""Counting n-grams in Kaldi's lattices, against making them. Reading them and building the graphs count as ours."""

import argparse
import time
from pathlib import Path

from benchmarks.decoding import CONFIGFILE, bank_and_speech
from benchmarks.timing import timed, use_one_core
from phonolid.phonotactics.counting.lattice import LatticeCounter
from phonolid.phonotactics.counting.search import Search

_making: list[float] = []


class TimedLattices(LatticeCounter):
    """A lattice counter that notes the seconds that Kaldi takes to make each batch of lattices."""

    def make(self, folder: Path, graph: str, scores: bytes, search: Search) -> bytes:
        started = time.perf_counter()
        lattices = super().make(folder, graph, scores, search)
        _making.append(time.perf_counter() - started)
        return lattices


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--configfile", type=Path, default=CONFIGFILE)
    parser.add_argument("--experiment", default="decoding")
    parser.add_argument("--clips", type=int, default=120)
    options = parser.parse_args()
    bank, speech, _ = bank_and_speech(options.configfile, options.experiment, "topt", options.clips)
    search = Search(bank.recogniser.self_loops, bank.grammars, bank.acoustic_scale, bank.count_order)
    scores = list(map(bank.recogniser.scorer(range(len(bank.recogniser.phones))), speech))
    use_one_core()
    for beam, lattice_beam, determinize in ((13, 4, False), (13, 4, True), (10, 2, True)):
        counter = TimedLattices(beam=beam, lattice_beam=lattice_beam, determinize=determinize)
        list(counter.count(scores[:1], search))
        _making.clear()
        counting = timed(lambda: list(counter.count(scores, search))) - sum(_making)  # noqa: B023 (it is called at once)
        times = f"making {sum(_making):.1f} s, counting {counting:.1f} s, {counting / sum(_making):.2f} of that"
        print(f"beams {beam} and {lattice_beam}, {determinize=}: {times}")


if __name__ == "__main__":
    main()
