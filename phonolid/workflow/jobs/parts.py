"""Links a system's folder to what it is made of, and lists the phones that its tokenizers were given."""

from collections.abc import Iterator
from pathlib import Path

from phonolid.core import storage
from phonolid.core.files import write_table
from phonolid.extractors.bank import Bank
from phonolid.extractors.kinds import read_extractor
from phonolid.workflow.job import Job
from phonolid.workflow.system_parts import ROOT, SystemParts


class LinkParts(Job):
    parts: SystemParts

    def run(self, out: Path, threads: int) -> None:
        storage.save(self.parts, out, "parts")
        branches = self.parts.branches
        extractors = dict.fromkeys(folder for branch in branches for folder in branch.extractors)
        recognisers = dict.fromkeys(folder for branch in branches for folder in branch.recognisers)
        for folder in dict.fromkeys([*recognisers, *extractors, *(branch.classifier for branch in branches)]):
            # Relative, so that the links outlive a move of the whole folder.
            link = out / folder.parent.name / folder.name
            link.parent.mkdir(exist_ok=True)
            link.symlink_to(".." / ROOT / folder)
        banks = (bank for folder in extractors if isinstance(bank := read_extractor(folder), Bank))
        if rows := [row for bank in banks for row in _ranked_phones(bank)]:
            write_table(out / "tokenizers.tsv", ["recogniser", "tokenizer", "merit", "rank", "phone", "margin"], rows)


def _ranked_phones(bank: Bank) -> Iterator[list[str | float]]:
    for grammar in bank.grammars:
        if choice := grammar.choice:
            for rank, (phone, ability) in enumerate(zip(choice.ranked, choice.abilities, strict=True), start=1):
                merit = "" if choice.merit is None else choice.merit
                yield [bank.recogniser.name, grammar.name, merit, rank, bank.recogniser.phones[phone], ability]
