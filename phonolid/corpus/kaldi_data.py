"""Segments as a Kaldi data directory."""

import re
import shlex
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import soundfile

from phonolid.corpus.segments import Segment
from phonolid.storage import digest, write_lines

_RESERVED_WORDS = re.compile(r"</?s>|#0")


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
    with suppress(soundfile.LibsndfileError):
        info = soundfile.info(path)
        as_kaldi_wants = (info.format, info.subtype, info.channels, info.samplerate) == ("WAV", "PCM_16", 1, rate)
        if as_kaldi_wants and re.fullmatch(r"[\w./-]+", str(path)):
            return str(path)
    return shlex.join([sys.executable, "-m", "phonolid.audio.pipe", str(rate), str(segment.channel), str(path)]) + " |"
