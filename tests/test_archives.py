"""`identify` on manifests, its formats, outputs that resume, and the recipe's shards."""

import csv
import gzip
import io
import json
import subprocess
import sys
import time

import numpy as np
import pytest
import soundfile
import webvtt
from helpers import Project, read_tsv, write_audio
from praatio import textgrid

from phonolid import Model, PhonolidError
from phonolid.archive.outputs import GrowingFile
from phonolid.archive.sources import Source
from phonolid.corpus.manifest import read_manifest

RATE = 8000


@pytest.fixture(scope="module")
def project(toy, toy_audio, tmp_path_factory):
    """A recording with ten seconds each of German and Spanish, and a manifest of its stretches and of other things."""
    project = Project(tmp_path_factory.mktemp("archives"))
    project.model = toy.folder / "exp/toy/ppr/model"
    german, spanish = (soundfile.read(toy_audio[name], 10 * RATE)[0] for name in ("de", "es"))
    (project.folder / "audio").mkdir()
    write_audio(project.folder / "audio/mixed.wav", np.concatenate([german, spanish]), rate=RATE)
    write_audio(project.folder / "audio/call.wav", german, spanish, rate=RATE)
    (project.folder / "audio/list.csv").write_bytes(
        b"\xef\xbb\xbfMy list\r\nPath;Start;End;Language;Note\r\nmixed.wav;0;9,5;xx;=1\r\n\r\nmixed.wav;11;;;\r\n"
        b"call.wav;;;;\r\ngone.wav;;;;\r\nmixed.wav;soon;;;\r\nmixed.wav;30;31;;\r\n"
    )
    project.identify = lambda *arguments, **options: project.phonolid("identify", project.model, *arguments, **options)
    return project


def test_a_manifests_stretches_become_a_table_that_is_a_manifest(project):
    done = project.identify("audio/list.csv", "--out", "tables/all.tsv")
    assert done.returncode == 1 and "3 could not be read" in done.stderr
    rows = read_tsv(project.folder / "tables/all.tsv")
    assert [(row["language"], row["channel"], row["start"], row["end"]) for row in rows[:4]] == [
        ("de", "0", "0.0", "9.5"),
        ("es", "0", "11.0", ""),
        ("de", "0", "", ""),
        ("es", "1", "", ""),
    ]
    assert (rows[0]["label"], rows[0]["note"]) == ("xx", "'=1")
    for row, cause in zip(rows[4:], ("no such file", "list.csv:8: the start 'soon'", "starts at 30 s"), strict=True):
        assert row["status"] == "error" and cause in row["message"]
    listed = read_manifest(project.folder / "tables/all.tsv")
    assert [row.path for row in listed[:2]] == [str(project.folder / "audio/mixed.wav")] * 2
    as_csv = csv.DictReader(io.StringIO(project.identify("audio/list.csv", "--format", "csv").stdout))
    as_json = map(json.loads, project.identify("audio/list.csv", "--json").stdout.splitlines())
    for row, same, answer in zip(rows, as_csv, as_json, strict=True):
        assert row | {"path": ""} == same | {"path": ""} and answer["status"] == row["status"]


@pytest.mark.parametrize(
    ("name", "entry"),
    [
        ("nemo.json", {"audio_filepath": "a.wav", "offset": 1, "duration": 2.5, "label": "de", "text": "ja"}),
        ("metadata.jsonl", {"file_name": "a.wav", "start": 1, "end": 3.5, "Language": "de", "sentence": "ja"}),
        ("hub.jsonl", {"audio": {"path": "a.wav"}, "start": 1, "end": 3.5, "locale": "de", "text": "ja"}),
        (
            "cuts.jsonl.gz",
            {
                "id": "c", "start": 1, "duration": 2.5, "channel": 0, "type": "MonoCut",
                "supervisions": [{"id": "s", "recording_id": "r", "language": "de", "text": "ja"}],
                "recording": {"id": "r", "sources": [{"type": "file", "channels": [0], "source": "a.wav"}]},
            },
        ),
    ],
)  # fmt: skip
def test_json_lines_are_read_as_other_tools_write_them(tmp_path, name, entry):
    text = f"\ufeff{json.dumps(entry)}\r\n\r\n".encode()
    (tmp_path / name).write_bytes(gzip.compress(text) if name.endswith(".gz") else text)
    (row,) = read_manifest(tmp_path / name)
    assert (row.path, row.language, row.start, row.end, row.text) == (str(tmp_path / "a.wav"), "de", 1, 3.5, "ja")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"path": "b.wav"}', "the language is empty"),
        ('{"path": "b.wav", "language": ["de"]}', "its language is not one text"),
        ('{"path": ', "is not a line of JSON"),
        ('{"id": "r", "sources": [{"type": "command", "channels": [0], "source": "ls"}]}', "Commands are never run"),
        ('{"id": "s", "recording_id": "r", "language": "de"}', "give cuts"),
    ],
)
def test_a_bad_line_of_json_is_named(tmp_path, line, message):
    (tmp_path / "list.jsonl").write_text(f'{{"path": "a.wav", "language": "de"}}\n{line}\n')
    with pytest.raises(PhonolidError, match=f"list.jsonl:2: .*{message}"):
        read_manifest(tmp_path / "list.jsonl")


def test_a_note_among_the_recordings_is_one_error(project):
    (project.folder / "notes.txt").write_text("Called twice.")
    lines = project.identify("notes.txt", "audio/mixed.wav", "--max-seconds", "8").stdout.splitlines()
    assert [line.split("\t")[1] for line in lines] == ["error", "de"] and "no header line" in lines[0]


def test_a_timeline_is_the_same_in_every_format(project):
    (answer,) = Model.load(project.model).identify(project.folder / "audio/mixed.wav", timeline=True)
    spans = [(span.start, span.end, span.language) for span in answer.timeline]
    assert [language for *_, language in spans] == ["de", "es"] and answer.language in answer.shares
    assert answer.shares == pytest.approx({"de": 0.5, "es": 0.5}, abs=0.1)
    assert all(0.9 < span.probability <= 1 for span in answer.timeline)
    for name in ("TextGrid", "vtt", "rttm"):
        project.identify("audio/mixed.wav", "--out", f"mixed.{name}", check=True)
    grid = textgrid.openTextgrid(project.folder / "mixed.TextGrid", includeEmptyIntervals=False)
    assert list(map(tuple, grid.getTier("language").entries)) == spans
    cues = webvtt.read(project.folder / "mixed.vtt")
    assert [(float(cue.start[-6:]), float(cue.end[-6:]), cue.text) for cue in cues] == spans
    rttm = np.genfromtxt(project.folder / "mixed.rttm", None, encoding="utf-8").tolist()
    assert [(line[3], round(line[3] + line[4], 2), line[7]) for line in rttm] == spans and len(rttm[0]) == 10
    project.identify("audio", "--format", "audacity", "--out", "labels", check=True)
    assert np.genfromtxt(project.folder / "labels/mixed.txt", None, delimiter="\t", encoding="utf-8").tolist() == spans
    assert "es (channel 1)" in (project.folder / "labels/call.txt").read_text()


def test_a_timeline_never_contradicts_its_answer(project, toy_audio):
    model = Model.load(project.model)
    for path in [*toy_audio.values(), project.folder / "audio/mixed.wav"]:
        for options in ({}, {"languages": ["de", "other"]}, {"min_confidence": 1}):
            (answer,) = model.identify(path, timeline=True, max_seconds=16, **options)
            assert (answer.language or "unknown") in answer.shares
    (answer,) = model.identify(project.folder / "audio/mixed.wav", timeline=True, languages=["de", "other"])
    assert [span.language for span in answer.timeline] == ["de", "unknown"]


def test_a_killed_run_resumes_with_no_row_lost_or_doubled(project):
    rows = (f"audio/mixed.wav\t{number / 20}\t{number / 20 + 2}\trow{number}\n" for number in range(300))
    (project.folder / "many.tsv").write_text("path\tstart\tend\tid\n" + "".join(rows))
    out = project.folder / "resumed.tsv"
    command = [sys.executable, "-m", "phonolid", "identify", project.model, "many.tsv", "--out", out, "--cores", "1"]
    with subprocess.Popen(command, cwd=project.folder) as first:
        while first.poll() is None and not (out.exists() and out.read_bytes().count(b"\n") > 20):
            time.sleep(0.005)
        first.kill()
    with out.open("ab") as file:
        file.write(b"half a ro")
    assert "done already" in project.identify("many.tsv", "--out", out, check=True).stderr
    assert [row["id"] for row in read_tsv(out)] == [f"row{number}" for number in range(300)]
    assert "other options" in project.identify("many.tsv", "--out", out, "--languages", "de,es").stderr


def test_an_output_never_replaces_or_mixes_with_another(tmp_path):
    sources, out = [Source("a.wav"), Source("b.wav")], tmp_path / "out.tsv"
    with GrowingFile(out, "settings", ["header"]) as file:
        file.write(sources[0], ["a"], failed=False)
        with pytest.raises(PhonolidError, match="another phonolid"), GrowingFile(out, "settings", []):
            pass
    with GrowingFile(out, "settings", ["header"]) as file:
        assert list(file.pending(sources)) == sources[1:]
        with pytest.raises(PhonolidError, match="other recordings"):
            file.pending(sources[::-1])
    (tmp_path / "thesis.tsv").write_text("mine")
    out.write_text("short")
    for path, message in ((tmp_path / "thesis.tsv", "no output that can be resumed"), (out, "was changed")):
        before = path.read_text()
        with pytest.raises(PhonolidError, match=message), GrowingFile(path, "settings", []):
            pass
        assert path.read_text() == before


def test_the_recipes_shards_give_the_commands_table(project):
    project.configure(
        f"archives: {{calls: {{audio: audio/list.csv, model: {json.dumps(str(project.model))}, shards: 4}}}}"
    )
    done = project.phonolid("run", "calls", "--cores", "2")
    assert done.returncode == 0 and "3 recordings could not be read" in done.stderr, done.stderr
    project.identify("audio/list.csv", "--out", "exp/archives/command.tsv")
    assert read_tsv(project.folder / "exp/archives/calls.tsv") == read_tsv(project.folder / "exp/archives/command.tsv")
    assert project.planned("calls") == {}
