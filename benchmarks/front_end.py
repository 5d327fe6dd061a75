"""From WAV files to the normalised MFCCs of their speech, against Kaldi's programs."""

import argparse
from pathlib import Path

from benchmarks.speech import SPEECH, write_clips
from benchmarks.timing import side_by_side
from phonolid.audio.speech.learned import default_detector
from phonolid.core.files import write_lines
from phonolid.corpus.cutting import make_segments
from phonolid.corpus.manifest import Row
from phonolid.corpus.segments import sounds
from phonolid.features.mfcc import MfccSettings
from phonolid.features.stored import StoredSource
from phonolid.kaldi.archives import matrix_entry
from phonolid.kaldi.programs import run, scratch_folder

_KALDI = (
    "compute-mfcc-feats --sample-frequency=8000 --low-freq=120 --dither=0 scp:wav.scp ark:mfcc",
    "compute-vad ark:mfcc ark:vad",
    "add-deltas ark:mfcc ark:deltas",
    "select-voiced-frames ark:deltas ark:vad ark:voiced",
    "compute-cmvn-stats ark:voiced ark:cmvn",
    "apply-cmvn --norm-vars=true ark:cmvn ark:voiced ark:kaldi.ark",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--manifest", type=Path, default=SPEECH / "deep4.tsv")
    parser.add_argument("--seconds", type=float, default=5, help="of each file")
    parser.add_argument("--minutes", type=float, default=60, help="in all")
    options = parser.parse_args()
    with scratch_folder() as folder:
        count = round(60 * options.minutes / options.seconds)
        names = [path.name for path in write_clips(folder, options.manifest, count, options.seconds)]
        write_lines(folder / "wav.scp", (f"{name} {name}" for name in names))
        rows = [Row(origin=name, id=name, path=str(folder / name), language="any") for name in names]
        segments = make_segments(rows, None)

        source = StoredSource(default_detector(), MfccSettings().prepare())

        def ours() -> None:
            with (folder / "ours.ark").open("wb") as archive:
                archive.writelines(matrix_entry("x", source.frames(sound)) for sound in sounds(segments))

        print(f"{len(names)} files of {options.seconds:g} s at 8 kHz; one core")
        contenders = {"phonolid": ours, "Kaldi": lambda: [run(command, folder) for command in _KALDI]}
        side_by_side(contenders, len(names) * options.seconds, rounds=3)


if __name__ == "__main__":
    main()
