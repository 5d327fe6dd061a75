"""Finds the gender of each training segment."""

from pathlib import Path

import numpy as np

from phonolid.core.files import read_written_table, write_table
from phonolid.core.records import Mask
from phonolid.corpus.genders import find_genders
from phonolid.corpus.segments import read_segments
from phonolid.workflow.job import Job

_FILE = "genders.tsv"


class FindGenders(Job):
    segments: tuple[Path, ...]

    def run(self, out: Path, threads: int) -> None:
        segments = read_segments(*self.segments)
        rows = (
            (segment.id, "female" if gender.female else "male", "pitch" if gender.estimated else "manifest")
            for segment, gender in zip(segments, find_genders(segments), strict=True)
        )
        write_table(out / _FILE, ["segment", "gender", "from"], rows)


def read_female(folder: Path) -> Mask:
    """Whether each training segment's speaker is female."""
    return np.array([row["gender"] == "female" for row in read_written_table(folder / _FILE)])
