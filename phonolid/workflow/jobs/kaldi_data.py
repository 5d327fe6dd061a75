"""Writes a Kaldi data directory for each split of a set of segments."""

from pathlib import Path

from phonolid.corpus.kaldi_data import write_data_directory
from phonolid.corpus.segments import read_segments
from phonolid.workflow.job import Job
from phonolid.workflow.jobs.features import feature_places


class MakeKaldiData(Job):
    segments: Path
    features: tuple[Path, ...]
    sample_rate: int
    default_split: str

    def run(self, out: Path, threads: int) -> None:
        chunks = [segment for segment in read_segments(self.segments) if segment.role == "chunk"]
        places = feature_places(*self.features)
        for split in {chunk.split for chunk in chunks}:
            in_split = [chunk for chunk in chunks if chunk.split == split]
            write_data_directory(out / (split or self.default_split), in_split, self.sample_rate, places)
