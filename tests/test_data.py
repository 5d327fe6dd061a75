"""Folders and Kaldi directories as labelled data, and `validate`."""

import os
import re
import shutil

import numpy as np
import pytest
from encoding import cut_short, encoded
from helpers import Project, row, speech, write_audio

from phonolid.corpus.cutting import make_segments
from phonolid.corpus.data import read_data
from phonolid.corpus.folders import files_below, recordings_in
from phonolid.corpus.kaldi_data import utterance_key, write_data_directory
from phonolid.corpus.manifest import write_manifest
from phonolid.corpus.segments import read_segments
from phonolid.errors import PhonolidError


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def test_a_folder_of_languages(tmp_path):
    names = [
        "de/ann/1.wav",
        "de/bob/x/2.MP3",
        "no/clips/3.odd",
        "no/notes.txt",
        "no/.DS_Store",
        "README",
        ".git/x",
        "m/model.npz",
        "models/new/phonolid-work/a.wav",
    ]
    rows = read_data(write_files(tmp_path, dict.fromkeys(names, "")), channel=1)
    assert [(r.id, r.language, r.speaker, r.channel) for r in rows] == [
        ("de/ann/1.wav", "de", "ann", 1),
        ("de/bob/x/2.MP3", "de", "bob", 1),
        ("no/clips/3.odd", "no", "", 1),
    ]


@pytest.mark.parametrize(
    ("name", "message"),
    [("a.wav", "no language's subfolder"), ("de/notes.txt", "holds no recordings"), ("de/test/a.wav", "splits")],
)
def test_folders_that_would_be_misread_are_refused(name, message, tmp_path):
    with pytest.raises(PhonolidError, match=message):
        read_data(write_files(tmp_path, {name: ""}))


def test_text_beside_recordings_is_passed_over_unless_it_is_named_as_one(tmp_path):
    write_files(tmp_path, dict.fromkeys(["a.rttm", "a.m3u", "a.whatever", "NOTES", "failed.mp3"], "wörds\n" * 400))
    write_audio(tmp_path / "call.0001", np.zeros(99), format="WAV")
    os.mkfifo(tmp_path / "pipe.wav")
    assert [path.name for path in recordings_in(tmp_path)] == ["call.0001", "failed.mp3"]


def test_a_folder_that_cannot_be_listed_is_never_passed_over(tmp_path, monkeypatch):
    write_files(tmp_path, {"de/ann/1.wav": "", "de/bob/2.wav": ""})
    scandir = os.scandir

    def guarded(path):
        if str(path).endswith("bob"):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", guarded)
    assert [row.id for row in read_data(tmp_path)] == ["de/ann/1.wav", "de/bob"]
    with pytest.raises(PhonolidError, match="bob: cannot be listed: Permission denied"):
        files_below(tmp_path)


def test_folders_of_men_and_women_are_no_speakers(tmp_path):
    rows = read_data(write_files(tmp_path, {"de/Female/1.wav": "", "de/male/2.wav": ""}))
    assert [(row.speaker, row.gender) for row in rows] == [("", "Female"), ("", "male")]


def test_validate_counts_the_audio_that_is_there_and_says_what_was_lost(tmp_path):
    (tmp_path / "a.mp3").write_bytes(cut_short(encoded("mp3", "libmp3lame", 16000, np.tile(speech().samples, 30)), 0.1))
    (tmp_path / "list.csv").write_text("path,language\na.mp3,it\n")
    out = Project(tmp_path).phonolid("validate", "list.csv").stdout
    assert ["it", "all", "1", "0.2", "?"] in [line.split() for line in out.splitlines()]
    assert "warning: list.csv:2: a.mp3: audio was lost: it ends early, at 1" in out and "'it' has too little" in out


KALDI = {
    "wav.scp": "A tools/sph2pipe -f wav -p -c 2 'my calls/a.sph' |\r\nB b c.wav\r\n",
    "segments": "u1 A 0.5 -1\n\nu2 B 0 2.5 1\n",
    "utt2lang": "\ufeffu1 tamil\nu2\tTamil",
    "utt2spk": "u1 s\nu2 u2\n",
}


def test_a_kaldi_directory(tmp_path):
    assert [
        (r.path, r.channel, r.start, r.end, r.language, r.speaker) for r in read_data(write_files(tmp_path, KALDI))
    ] == [
        ("my calls/a.sph", 1, 0.5, None, "Tamil", "s"),
        ("b c.wav", 1, 0, 2.5, "Tamil", ""),
    ]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("wav.scp", "A touch ran |\nB b.wav", "wav.scp:1: phonolid runs no commands"),
        ("wav.scp", "A a.wav\nA b.wav", "wav.scp:2: A stands twice"),
        ("wav.scp", "A a.wav", "segments:3: B is not in wav.scp"),
        ("segments", "u1 A 2 1\nu2 B 0 1", "segments:1: expected"),
        ("utt2lang", "u1 ta\nu3 ta", "segments:3: u2 is not in utt2lang\n.*utt2lang:2: u3 has no audio"),
    ],
)
def test_faults_in_a_kaldi_directory_name_their_line(name, text, message, tmp_path):
    with pytest.raises(PhonolidError, match=message):
        read_data(write_files(tmp_path, KALDI | {name: text}))


def test_what_we_write_we_read_back(tmp_path):
    path = write_audio(tmp_path / "it's.flac", np.zeros(32000), np.ones(32000) / 2)
    rows = [row(path, "de", speaker="s", channel=1, start=0.25, end=1.5)]
    segments = make_segments(rows, None)
    write_data_directory(tmp_path / "kaldi", segments, 8000, {utterance_key(segments[0]): "x"})
    write_manifest(tmp_path / "list.tsv", rows)
    for data in ("kaldi", "list.tsv"):
        (read,) = read_data(tmp_path / data)
        assert (read.path, read.language, read.speaker, read.channel, read.start, read.end) == (
            str(path),
            "de",
            "s",
            1,
            0.25,
            1.5,
        )


def test_validate_reports_every_fault_with_its_line(tmp_path):
    clips = [
        speech(f"This is sentence number {n} of the many that we have to read today. " * 2).samples for n in range(6)
    ]
    for number, clip in enumerate(clips):
        write_audio(tmp_path / f"{number}.wav", clip)
    shutil.copy(tmp_path / "0.wav", tmp_path / "copy.wav")
    write_audio(tmp_path / "call.wav", clips[0][:60000], clips[1][30000:90000])
    write_audio(tmp_path / "mute.wav", np.zeros(16000))
    (tmp_path / "broken.wav").write_text("RIFF")
    good = [
        "path,language,speaker,split",
        "0.wav,en,a,train",
        "1.wav,en,b,train",
        "2.wav,=1+1,c,train",
        "3.wav,=1+1,d,train",
    ]
    bad = [
        "copy.wav,en,e,test",
        "broken.wav,en,f,train",
        "4.wav,en,a,test",
        "5.wav,fr,g,train",
        "call.wav,en,h,train",
        "mute.wav,en,i,train",
    ]
    write_files(tmp_path, {"good.csv": "\n".join(good), "bad.csv": "\n".join(good + bad)})

    passed, failed = (Project(tmp_path).phonolid("validate", name) for name in ("good.csv", "bad.csv"))
    assert (passed.returncode, failed.returncode) == (0, 1)
    assert ["=1+1", "train", "2", "0.2", "2"] in [line.split() for line in passed.stdout.splitlines()]
    for finding in (
        "fault: bad.csv:6: copy.wav: is a duplicate of bad.csv:2",
        "fault: bad.csv:7: broken.wav: cannot be read",
        "fault: bad.csv:8: the speaker 'a' is in the test data",
        "fault: bad.csv:9: 'fr' has too little data",
        "warning: bad.csv:10: call.wav: 2 different channels",
        "warning: bad.csv:11: mute.wav: holds no speech",
    ):
        assert finding in failed.stdout
    assert "different channels" not in Project(tmp_path).phonolid("validate", "bad.csv", "--channel", "A").stdout


def commanded(folder, *commands):
    write_audio(folder / "a b.wav", speech().samples)
    (folder / "data").mkdir()
    (folder / "data/wav.scp").write_text("".join(f"u{n} {command} |\n" for n, command in enumerate(commands)))
    (folder / "data/utt2lang").write_text("".join(f"u{n} de\n" for n in range(len(commands))))
    return Project(folder)


@pytest.mark.online
def test_commands_run_only_when_allowed(tmp_path):
    project = commanded(tmp_path, "touch ran; cat 'a b.wav' | cat")
    project.configure("""
    corpora: {own: {manifest: data}}
    experiments: {own: {train: own, systems: sdc}}
    """)
    for refused in (project.phonolid("validate", "data"), project.snakemake("own.segments")):
        assert refused.returncode and "wav.scp:1: phonolid runs no commands unless" in refused.stderr
    assert not (tmp_path / "ran").exists()
    assert "4 s to train on" in project.phonolid("validate", "data", "--allow-commands").stdout
    allowed = project.snakemake("own.segments", "--config", "corpora={own: {allow_commands: true}}")
    assert allowed.returncode == 0 and read_segments(project.one("data/segments/own-*"))


def test_a_failing_command_is_reported_with_its_line_and_its_errors(tmp_path):
    done = commanded(tmp_path, "cat 'a b.wav'", "cat gone.wav | cat").phonolid("validate", "data", "--allow-commands")
    assert done.returncode == 1 and re.search(
        r"wav.scp:2: its command failed with status 1:\n.*\n.*No such file", done.stderr
    )
