"""Segments as a Kaldi data directory."""

import re
import shlex
import sys
import wave
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from phonolid.core.files import digest, write_lines
from phonolid.corpus.segments import Segment

_RESERVED_WORDS = re.compile(r"</?s>|#0")
_MOST_HEADER_BYTES = 2048
# The `segments` file gives times to four decimals.
_LEAST_SECONDS = 1e-4


def _token(text: str) -> str:
    """Text as a key whose characters all sort after "-", which lets utterances sort by speaker."""
    return re.sub(r"[^\w.]", lambda match: "".join(f"={byte:02X}" for byte in match[0].encode()), text)


def _recording_key(segment: Segment) -> str:
    stem = re.sub(r"\W", "_", Path(segment.path).stem)
    return f"{stem}_{digest(segment.path)}_{segment.channel}"


def _speaker_key(segment: Segment) -> str:
    return _token(segment.speaker) or _recording_key(segment)


def utterance_key(segment: Segment) -> str:
    """The segment's id in Kaldi's files. It starts with its speaker's, as Kaldi requires."""
    readable = re.sub(r"[^\w.-]", "_", segment.id)
    # The digest keeps apart ids that differ only in characters that Kaldi forbids.
    return f"{_speaker_key(segment)}-{readable}" + ("" if readable == segment.id else f"-{digest(segment.id)}")


def write_data_directory(folder: Path, segments: Sequence[Segment], rate: int, features: Mapping[str, str]) -> None:
    """Write the segments as a new Kaldi data directory, with audio at `rate` Hz.

    `features` gives the place of each utterance's frames. Empty segments are left out: Kaldi has no way to list them.
    """
    folder.mkdir()
    utterances = {
        utterance_key(segment): segment for segment in segments if segment.end - segment.start > _LEAST_SECONDS
    }
    recordings = {_recording_key(segment): segment for segment in utterances.values()}
    of_speaker = defaultdict(list)
    for key in sorted(utterances):
        of_speaker[_speaker_key(utterances[key])].append(key)

    def write(name: str, entries: Iterable[tuple[str, str]]) -> None:
        write_lines(folder / name, (f"{key} {value}" for key, value in sorted(entries)))

    def write_utterances(name: str, value_of: Callable[[Segment], str]) -> None:
        write(name, ((key, value_of(segment)) for key, segment in utterances.items()))

    write("wav.scp", ((key, _wav_source(segment, rate)) for key, segment in recordings.items()))
    write_utterances("segments", lambda segment: f"{_recording_key(segment)} {segment.start:.4f} {segment.end:.4f}")
    write_utterances("utt2spk", _speaker_key)
    write("spk2utt", ((speaker, " ".join(keys)) for speaker, keys in of_speaker.items()))
    write_utterances("utt2lang", lambda segment: "_".join(segment.language.split()))
    write("feats.scp", ((key, features[key]) for key in utterances))
    if all(segment.text or segment.phones for segment in utterances.values()):
        write_utterances("text", lambda segment: _RESERVED_WORDS.sub("", segment.phones or segment.text))


def _wav_source(segment: Segment, rate: int) -> str:
    path = Path(segment.path).absolute()
    if re.fullmatch(r"[\w./-]+", str(path)) and _is_plain_wav(path, rate):
        return str(path)
    return shlex.join([sys.executable, "-m", "phonolid.audio.pipe", str(rate), str(segment.channel), str(path)]) + " |"


def _is_plain_wav(path: Path, rate: int) -> bool:
    """Whether Kaldi, which takes mono 16-bit PCM and trusts its header, would read the same samples as we do."""
    with suppress(wave.Error, EOFError, RuntimeError), wave.open(str(path)) as wav:
        beside_samples = path.stat().st_size - 2 * wav.getnframes()
        is_mono_pcm = (wav.getnchannels(), wav.getsampwidth(), wav.getframerate()) == (1, 2, rate)
        return is_mono_pcm and 0 < beside_samples < _MOST_HEADER_BYTES
    return False
