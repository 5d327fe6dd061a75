"""`python -m phonolid.audio.pipe RATE CHANNEL PATH` writes the WAV that Kaldi reads, for `wav.scp`."""

import io
import math
import sys
from pathlib import Path

import numpy as np
import soundfile

from phonolid.audio.recording import Recording
from phonolid.errors import PhonolidError


def wav_bytes(path: Path, channel: int, rate: int) -> bytes:
    wav = io.BytesIO()
    with Recording(path) as recording, soundfile.SoundFile(wav, "w", rate, 1, "PCM_16", format="WAV") as file:
        for start, end in recording.spans(0, math.inf):
            samples = recording.sound(channel, start, end).at(rate)
            file.write(np.clip(np.rint(samples * 32768), -32768, 32767).astype(np.int16))
    return wav.getvalue()


if __name__ == "__main__":
    try:
        sys.stdout.buffer.write(wav_bytes(Path(sys.argv[3]), int(sys.argv[2]), int(sys.argv[1])))
    except PhonolidError as error:
        sys.exit(str(error))
