"""Identifies one shard of an archive, as `phonolid identify` would."""

import itertools
from pathlib import Path

from phonolid.archive.batch import identify_all
from phonolid.archive.formats import Formatter
from phonolid.config.outputs import OUTPUTS
from phonolid.config.schema import AnswerOptions
from phonolid.core.files import file_stamp, write_lines
from phonolid.inference.identifier import Identifier, Options
from phonolid.inference.model import Model
from phonolid.inference.ready import description_file
from phonolid.workflow.job import Job
from phonolid.workflow.jobs.archive_list import read_columns, read_shard


class IdentifyShard(Job):
    listing: Path
    shard: int
    model: str
    options: AnswerOptions

    def fingerprint(self) -> str:
        return file_stamp(description_file(self.model))

    def run(self, out: Path, threads: int) -> None:
        model = Model.load(self.model)
        identifier = Identifier(model, Options.checked(**dict(self.options)))
        folder = Path(OUTPUTS["archive"]).parent
        formatter = Formatter("tsv", model, read_columns(self.listing), self.options.timeline, folder)
        answered = identify_all(identifier, read_shard(self.listing, self.shard), 1, None, cores=1)
        write_lines(
            out, itertools.chain(formatter.header(), (line for pair in answered for line in formatter.lines(*pair)))
        )
