"""Segments as a Kaldi data directory."""

import re
import shlex
import sys
import wave
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from phonolid.core.files import digest, write_lines
from phonolid.corpus.segments import Segment

_RESERVED_WORDS = re.compile(r"</?s>|#0")
_MOST_HEADER_BYTES = 2048


def _token(text: str) -> str:
    """Text as a key whose characters all sort after "-", which lets utterances sort by speaker."""
    return re.sub(r"[^\w.]", lambda match: "".join(f"={byte:02X}" for byte in match[0].encode()), text)


def _recording_key(segment: Segment) -> str:
    stem = re.sub(r"\W", "_", Path(segment.path).stem)
    return f"{stem}_{digest(segment.path)}_{segment.channel}"


def _speaker_key(segment: Segment) -> str:
    return _token(segment.speaker) or _recording_key(segment)


def utterance_key(segment: Segment) -> str:
    readable = re.sub(r"[^\w.-]", "_", segment.id)
    # The digest keeps apart ids that differ only in characters that Kaldi forbids.
    return f"{_speaker_key(segment)}-{readable}" + ("" if readable == segment.id else f"-{digest(segment.id)}")


def write_data_directory(folder: Path, segments: Sequence[Segment], rate: int, features: Mapping[str, str]) -> None:
    """`features` gives the place of each utterance's frames. Kaldi has no way to list an empty file."""
    folder.mkdir()
    utterances = {utterance_key(s): s for s in segments if s.end - s.start > 1e-4}
    recordings = {_recording_key(segment): segment for segment in utterances.values()}
    of_speaker = defaultdict(list)
    for key in sorted(utterances):
        of_speaker[_speaker_key(utterances[key])].append(key)

    def write(name: str, entries: Iterable[tuple[str, str]]) -> None:
        write_lines(folder / name, (f"{key} {value}" for key, value in sorted(entries)))

    write("wav.scp", ((key, _wav_source(segment, rate)) for key, segment in recordings.items()))
    write("segments", ((key, f"{_recording_key(s)} {s.start:.4f} {s.end:.4f}") for key, s in utterances.items()))
    write("utt2spk", ((key, _speaker_key(s)) for key, s in utterances.items()))
    write("spk2utt", ((speaker, " ".join(keys)) for speaker, keys in of_speaker.items()))
    write("utt2lang", ((key, "_".join(s.language.split())) for key, s in utterances.items()))
    write("feats.scp", ((key, features[key]) for key in utterances))
    if all(s.text or s.phones for s in utterances.values()):
        write("text", ((key, _RESERVED_WORDS.sub("", s.phones or s.text)) for key, s in utterances.items()))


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
