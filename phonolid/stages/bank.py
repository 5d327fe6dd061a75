"""Derives a bank's grammars, and writes them out for people and for OpenFst."""

import re
from pathlib import Path

from phonolid import storage
from phonolid.grammars.export import compile_grammar, write_probabilities, write_symbols
from phonolid.records import Record
from phonolid.stages.folds import read_folds
from phonolid.stages.job import Job
from phonolid.stages.recogniser import RecogniserFile
from phonolid.systems.extractors import read_bank
from phonolid.tokenizers.bank import BankSettings
from phonolid.tokenizers.evidence import Evidence
from phonolid.vectors.statistics import Statistics, read_shards


class Earlier(Record):
    bank: Path
    counts: tuple[Path, ...]
    folds: Path

    def evidence(self, settings: BankSettings) -> Evidence:
        folds = read_folds(self.folds)
        held_out = folds.rounds(memorises=True)[0] if settings.memorises else folds.dev
        rows = ~held_out & (folds.roles != "cut")
        statistics = Statistics.stacked(read_shards([self.counts], rows))
        return Evidence(
            read_bank(self.bank).grammars, statistics, folds.labels[rows], folds.classes, settings.ranked_on
        )


class FitBank(Job):
    settings: BankSettings
    recogniser: RecogniserFile
    earlier: Earlier | None

    def run(self, out: Path, threads: int) -> None:
        recogniser = self.recogniser.load()
        self.settings.require_room(recogniser)
        bank = self.settings.derive(recogniser, self.earlier.evidence(self.settings) if self.earlier else None)
        storage.save(bank, out, "extractor")
        write_symbols(out / "phones.txt", recogniser.phones)
        for number, grammar in enumerate(bank.grammars, start=1):
            folder = out / re.sub(r"[^\w.-]", "_", f"{number:02}-{grammar.name[:40]}")
            folder.mkdir()
            compile_grammar(folder / "G.fst", grammar, bank.acoustic_scale)
            write_probabilities(folder / "grammar.tsv", grammar, recogniser.phones)
        if origins := bank.phone_origins():
            rows = ((name, *pair) for name, counts in origins.items() for pair in counts.most_common())
            storage.write_table(out / "origins.tsv", ["tokenizer", "recogniser", "top_phones"], rows)
