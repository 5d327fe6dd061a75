"""`python -m phonolid.audio.pipe RATE CHANNEL PATH` writes the WAV that Kaldi reads, for `wav.scp`."""

import io
import math
import sys
import wave
from pathlib import Path

import numpy as np

from phonolid.audio.recording import Recording
from phonolid.errors import PhonolidError


def wav_bytes(path: Path, channel: int, rate: int) -> bytes:
    """One channel of a recording as a 16-bit WAV file at `rate` Hz."""
    wav = io.BytesIO()
    with Recording(path) as recording, wave.open(wav, "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        for start, end in recording.spans(0, math.inf):
            samples = recording.sound(channel, start, end).at(rate)
            file.writeframes(np.clip(np.rint(samples * 32768), -32768, 32767).astype(np.int16).tobytes())
    return wav.getvalue()


if __name__ == "__main__":
    try:
        sys.stdout.buffer.write(wav_bytes(Path(sys.argv[3]), int(sys.argv[2]), int(sys.argv[1])))
    except PhonolidError as error:
        sys.exit(str(error))
