"""Derives a bank's grammars, and writes them out for people and for OpenFst."""

import re
from pathlib import Path
from typing import cast

from phonolid.core.extras import has_recipe
from phonolid.core.files import write_table
from phonolid.extractors.bank import Bank
from phonolid.phonotactics.grammars.export import compile_grammar, write_probabilities, write_symbols
from phonolid.workflow.jobs.extractor import FitExtractor


class FitBank(FitExtractor):
    def run(self, out: Path, threads: int) -> None:
        bank = cast(Bank, self.fit_and_save(out))
        write_symbols(out / "phones.txt", bank.recogniser.phones)
        for number, grammar in enumerate(bank.grammars, start=1):
            folder = out / re.sub(r"[^\w.-]", "_", f"{number:02}-{grammar.name[:40]}")
            folder.mkdir()
            # `train` makes banks too, in an install that has no OpenFst.
            if has_recipe():
                compile_grammar(folder / "G.fst", grammar, bank.acoustic_scale)
            write_probabilities(folder / "grammar.tsv", grammar, bank.recogniser.phones)
        if origins := bank.phone_origins():
            rows = ((name, *pair) for name, counts in origins.items() for pair in counts.most_common())
            write_table(out / "origins.tsv", ["tokenizer", "recogniser", "top_phones"], rows)
