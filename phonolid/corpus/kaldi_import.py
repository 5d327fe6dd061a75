"""Rows from a Kaldi data directory."""

import hashlib
import re
import shlex
import subprocess
from functools import cache
from pathlib import Path

from phonolid.core.files import atomic, read_text
from phonolid.corpus.manifest import Row
from phonolid.errors import PhonolidError, raise_faults

_ERROR_CHARACTERS_SHOWN = 1000

# For each key of one of Kaldi's files: its place, as `FILE:LINE`, and its value.
Entries = dict[str, tuple[str, str]]


def read_data_directory(folder: Path, commands_into: Path | None = None) -> list[Row]:
    """A row for each utterance. As in Kaldi, relative paths start from the current folder.

    The commands in `wav.scp` are run only if `commands_into` gives a folder for their audio.
    """
    recordings, languages = _entries(folder / "wav.scp"), _entries(folder / "utt2lang")
    speakers, texts, segments = (
        _entries(folder / name) if (folder / name).exists() else {} for name in ("utt2spk", "text", "segments")
    )
    utterances = segments or recordings
    # A recording's command runs once for all its utterances.
    source = cache(_source)
    rows, faults = [], []
    for key, (place, value) in utterances.items():
        try:
            recording, start, end, channel = _stretch(value) if segments else (key, 0.0, None, None)
            if recording not in recordings:
                raise ValueError(f"{recording} is not in wav.scp")
            if key not in languages:
                raise ValueError(f"{key} is not in utt2lang")
            path, side = source(*recordings[recording], commands_into)
        except ValueError as error:
            faults.append(f"{place}: {error}")
            continue
        except PhonolidError as error:
            faults.append(str(error))
            continue
        speaker = speakers.get(key, ("", key))[1]
        rows.append(
            Row(
                origin=place,
                id=key,
                path=path,
                language=languages[key][1],
                speaker="" if speaker == key else speaker,
                text=texts.get(key, ("", ""))[1],
                channel=channel if side is None else side,
                start=start,
                end=end,
            )
        )
    faults += [f"{place}: {key} has no audio" for key, (place, _) in languages.items() if key not in utterances]
    raise_faults(list(dict.fromkeys(faults)))
    if not rows:
        raise PhonolidError(f"{folder / 'wav.scp'}: is empty")
    return rows


def _entries(path: Path) -> Entries:
    entries: Entries = {}
    faults = []
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if line.strip():
            key, *value = line.strip().split(maxsplit=1)
            if key in entries or not (value or path.name == "text"):
                faults.append(f"{path}:{number}: {key} {'stands twice' if value else 'has no value'}")
            entries[key] = (f"{path}:{number}", "".join(value))
    raise_faults(faults)
    return entries


def _stretch(value: str) -> tuple[str, float, float | None, int | None]:
    """The recording, start, end and channel in a line of `segments`. An end of -1 becomes None."""
    fields = re.fullmatch(r"(\S+)\s+(\d[\d.e+-]*)\s+(-1(?:\.0*)?|\d[\d.e+-]*)(?:\s+(\d+))?", value)
    if not fields or 0 <= float(fields[3]) <= float(fields[2]):
        raise ValueError("expected an utterance, a recording, a start and a later end")
    end = None if fields[3][0] == "-" else float(fields[3])
    return fields[1], float(fields[2]), end, int(fields[4]) if fields[4] else None


def _source(place: str, value: str, commands_into: Path | None) -> tuple[str, int | None]:
    """The file and channel behind a plain path, a `sph2pipe` line or a line of our own."""
    if not value.endswith("|"):
        return value, None
    *command, path = shlex.split(value[:-1]) or [""]
    if our_pipe := re.fullmatch(r".* -m phonolid\.audio\.pipe \d+ (\d+)", " ".join(command)):
        return path, int(our_pipe[1])
    if sph2pipe := re.fullmatch(r"(?:\S*/)?sph2pipe(?: -f (?:wav|rif)| -p| -c ([12]))*", " ".join(command)):
        return path, int(sph2pipe[1]) - 1 if sph2pipe[1] else None
    if not commands_into:
        raise PhonolidError(
            f"{place}: phonolid runs no commands unless you allow it, with --allow-commands or a corpus's "
            "`allow_commands`. Or give the path of the audio: it reads any format itself."
        )
    return str(_run(place, value[:-1], commands_into)), None


def _run(place: str, command: str, folder: Path) -> Path:
    """Run a command of `wav.scp`, and return the file in the folder that holds its audio."""
    audio = folder / f"{hashlib.sha256(command.encode()).hexdigest()[:20]}.wav"
    with atomic(audio) as scratch, scratch.open("wb") as file:
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command], stdin=subprocess.DEVNULL, stdout=file, stderr=subprocess.PIPE
        )
        if done.returncode or not scratch.stat().st_size:
            message = f"failed with status {done.returncode}" if done.returncode else "wrote no audio"
            ending = done.stderr.decode(errors="replace").strip()[-_ERROR_CHARACTERS_SHOWN:]
            raise PhonolidError(f"{place}: its command {message}:\n  {command}\n{ending}".strip())
    return audio
