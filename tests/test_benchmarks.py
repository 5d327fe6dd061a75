"""Every benchmark, on a tiny input. They must run and report; how fast is no matter here."""

import os
import re

import numpy as np
import pytest
from helpers import ROOT, Project, read_tsv, write_audio

from phonolid.core.files import write_table
from phonolid.corpus.data import read_data
from phonolid.corpus.manifest import write_manifest

MODEL = ROOT / "tests/stored/format-1/pretrained"
SMALL_STAGES = """
corpora: {calls: {manifest: calls/calls.tsv, shards: 1}, fixed: {manifest: fixed.tsv, shards: 1}}
recognisers: {fixed: {corpus: fixed, gaussians: 1, iterations: 4, least_phone_count: 4}}
systems:
  sdc: {ubm: {gaussians: 8}}
  pretrained: {systems: ppr, shortcut: null}
  scratch: {systems: sdc}
experiments: {stages: {train: calls, tests: calls, recognisers: fixed, systems: [ppr, scratch, pretrained], folds: 2}}
"""
TABLES = """
results: {results: [toy/ppr]}
claims: {claims: [{system: toy/size-8, against: ppr}]}
sweeps: {sweeps: {Phones: toy/size}}
languages: {languages: [toy/ppr]}
origins: {origins: toy/merged}
"""


def benchmark(project, name, *arguments, path=()):
    search_path = os.pathsep.join([os.environ["PYTHONPATH"], *map(str, [ROOT, *path])])
    done = project.python("-m", f"benchmarks.{name}", *arguments, env=os.environ | {"PYTHONPATH": search_path})
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


@pytest.fixture(scope="module")
def speech(toy, tmp_path_factory):
    """A folder with the manifests that the benchmarks look for, all of a little of the toy corpus."""
    folder, corpora = tmp_path_factory.mktemp("speech"), toy.folder / "data/corpora"
    rows = [row for row in read_data(corpora / "toy/manifest.tsv") if row.language in ("de", "it")]
    write_manifest(folder / "deep4.tsv", rows)
    few = [row for row in rows if row.duration != 3 and row.speaker[0] == "m"]
    few = [row.model_copy(update={"end": min(row.duration, 8)}) for row in few]
    write_manifest(folder / "wide.tsv", few)
    write_manifest(folder / "wide-fleurs.tsv", [row for row in few if row.split == "test"])
    for name in ("en_books", "zh"):
        write_manifest(folder / f"transcribed-{name}.tsv", read_data(corpora / "toy-cs/manifest.tsv"))
    return Project(folder)


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """A folder with the manifests of the ready models' tests."""
    project = Project(tmp_path_factory.mktemp("sources"))
    rows = [("de", "test", "first"), ("it", "test", "second"), ("en.us", "dev", "second")]
    lines = [(MODEL.with_name(f"{language}.wav"), language, split, source) for language, split, source in rows]
    for name in ("field.tsv", "world.tsv"):
        write_table(project.folder / name, ["path", "language", "split", "source"], lines)
    write_audio(project.folder / "hum.wav", 0.1 * np.sin(np.arange(32000) / 50))
    write_table(project.folder / "non-speech.tsv", ["path", "split"], [("hum.wav", "test"), ("gone.wav", "train")])
    return project


@pytest.fixture(scope="module")
def recipe(toy, tmp_path_factory):
    project = toy.copy(tmp_path_factory.mktemp("benchmarks") / "toy")
    (project.folder / "nothing.yaml").write_text("{}")
    return project


def test_every_benchmark_is_run_here():
    programs = {path.stem for path in (ROOT / "benchmarks").glob("*.py") if "__main__" in path.read_text()}
    assert len(programs) > 10 and {f"test_{name}" for name in programs} <= set(globals())


def test_decoding(recipe):
    out = benchmark(
        recipe, "decoding", *["--configfile", "nothing.yaml", "--experiment", "toy", "--clips", "2", "--rounds", "1"]
    )
    assert "--min-active=0" in out and "latgen-faster-mapped: " in out and re.search(r"speed-up: \d", out)


def test_lattices(recipe):
    out = benchmark(recipe, "lattices", *["--configfile", "nothing.yaml", "--experiment", "toy", "--clips", "1"])
    assert len(re.findall(r"making [\d.]+ s, counting", out)) == 3


@pytest.mark.slow
def test_claims(recipe):
    project = recipe.copy(recipe.folder.with_name("claims"))
    project.configure("""
    systems:
      size: {grammars: {kind: topt, tokenizers: all, size: [3, 8]}}
      merged: {recognisers: toy-merge, grammars: {kind: topt, tokenizers: all, size: 3}}
    experiments: {toy: {systems: [ppr, size, merged], recognisers: toy-cs, test_cuts: 1}}
    """)
    assert project.snakemake("toy").returncode == 0
    (project.folder / "tables.yaml").write_text(TABLES)
    page = project.folder / "page.md"
    page.write_text("".join(f"<!-- table: {name} --><!-- end -->\n" for name in re.findall(r"\n(\w+):", TABLES)))
    benchmark(project, "claims", *["--page", "page.md", "--tables", "tables.yaml", "--picture", "toy"])
    eers = {row["system"]: row["eer"] for row in read_tsv(project.folder / "exp/toy/results.tsv")[::-1]}
    assert f"**8**: {float(eers['size-8']):.1f}" in page.read_text() and "`toy-fr` (" in page.read_text()
    # The report's first figure has the steps of a sweep too.
    assert "size-8" in (project.folder / "det.svg").read_text()


def test_front_end(speech):
    assert re.search(r"speed-up: \d", benchmark(speech, "front_end", "--manifest", "deep4.tsv", "--minutes", "0.5"))


def test_by_source(sources, tmp_path):
    benchmark(sources, "by_source", tmp_path, "--folder=.", "--manifest=field.tsv", "--source=second", "--dev=test")
    assert [(row.language, row.split) for row in read_data(tmp_path / "manifest.tsv")] == [("en.us", "test")]


@pytest.mark.online
def test_ready(sources):
    """Its peers need PyTorch, which is too large a download for the tests."""
    out = benchmark(sources, "ready", "--speech", ".", "--timed", "1", "--alone")
    assert len(re.findall(r"\| Clips +\| 1 +\| 1 +\| 2 +\|", out)) == 2
    assert out.count("Non-speech given a language: 0 of 1") == out.count("times real time") == 2


@pytest.mark.slow
def test_left_out(toy, tmp_path):
    project = Project(tmp_path)
    rows = [row for row in read_data(toy.folder / "data/corpora/toy/manifest.tsv") if row.speaker in ("m1", "m2", "m4")]
    rows = list({(row.language, row.speaker): row for row in rows if row.duration > 5}.values())

    def manifest(name, languages, source, splits=("train", "test")):
        lines = [(row.path, row.language, row.split, min(6, row.duration), source) for row in rows]
        lines = [line for line in lines if line[1] in languages and line[2] in splits]
        write_table(tmp_path / name, ["path", "language", "split", "end", "source"], lines)

    manifest("cv12.tsv", ["de", "es"], "")
    manifest("cv12-outofset.tsv", ["it"], "", ["test"])
    manifest("field.tsv", ["de", "it"], "accented", ["test"])
    manifest("world.tsv", ["de", "it"], "common-voice")
    write_audio(tmp_path / "hum.wav", 0.1 * np.sin(np.arange(32000) / 50))
    write_table(tmp_path / "non-speech.tsv", ["path", "split"], [("hum.wav", "test")])
    out = benchmark(project, "left_out", "--speech", ".", "--world", "ready", "--languages", "it", "--minutes", "2")
    assert re.search(r"cv12-outofset: unknown +\| +1 \| +(0|100)\.0", out) and re.search(
        r"cv12: unknown +\| +2 \| +0\.0", out
    )
    assert re.search(r"2 min added, the new languages: right +\| +1 \| +100\.0", out)


def test_scale(speech):
    out = benchmark(speech, "scale", "--segments", "480", "--classes", "2", "--prune", "0.5")
    assert len(re.findall(r"minutes, [\d.]+ GB at the peak", out)) == 3


def test_speech_detection(speech, tmp_path):
    speech.python("-m", "pip", "install", "--quiet", "--no-deps", "--target", tmp_path, "silero-vad<7", check=True)
    out = benchmark(speech, "speech_detection", "--manifest", "wide-fleurs.tsv", "--sounds", "1", path=[tmp_path])
    assert re.search(r"\| speech +\| +8 \| +100\.0 \|", out)


@pytest.mark.slow
def test_stages(speech, tmp_path):
    (tmp_path / "stages.yaml").write_text(SMALL_STAGES)
    sizes = ["--speech", ".", "--hours", "0.05", "0.06", "--call-minutes", "0.3", "--identify-seconds", "3"]
    out = benchmark(speech, "stages", *sizes, "--work", tmp_path, "--configfile", tmp_path / "stages.yaml")
    assert "rule counts" in out and "identify, scratch, 3 files of 1 s" in out and "times that on two" in out


@pytest.mark.slow
def test_training(speech, tmp_path):
    sizes = ["--manifest", "deep4.tsv", "--hours", "0.02", "--call-minutes", "0.2", "--presets", "scratch"]
    out = benchmark(speech, "training", *sizes, "--work", tmp_path)
    assert "Estimate for" in out and "Measured: " in out


def test_trust(speech):
    assert "after 40 s of non-speech" in benchmark(speech, "trust", MODEL, "--manifest", "wide-fleurs.tsv")


def test_whisper(speech):
    """Its peers need PyTorch, which is too large a download for the tests."""
    out = benchmark(speech, "whisper", MODEL, "--manifest", "deep4.tsv", "--clips", "4", "--alone")
    assert "errors on 4 clips" in out and "times real time" in out


@pytest.mark.slow
def test_wide(speech, tmp_path):
    out = benchmark(speech, "wide", "--speech", ".", "--models", tmp_path, "--encoder", "openai/whisper-tiny")
    assert "Accuracy, all 2 languages" in out


def test_live(sources):
    (sources.folder / "prompts").mkdir()
    write_table(
        sources.folder / "prompts/field.tsv",
        ["path", "language", "split", "source"],
        [(MODEL.with_name(f"{language}.wav"), language, "test", "prompts") for language in ("de", "it")],
    )
    out = benchmark(sources, "live", "--speech", "prompts", "--model", MODEL, "--timed-model", MODEL)
    assert re.search(r"Calls +\| +2 ", out) and "keeps up with" in out


def test_timeline(speech):
    out = benchmark(speech, "timeline", "--manifest", "deep4.tsv", "--model", MODEL, "--recordings", "1")
    assert float(re.search(r"Rightly labelled: ([\d.]+)", out)[1]) > 60


def test_audit(speech):
    assert "of 1 changed labels" in benchmark(speech, "audit", "--manifest", "wide.tsv", "--model", MODEL)


def test_service(sources):
    out = benchmark(sources, "service", "--manifest", "field.tsv", "--model", MODEL, "--minutes", "0.03")
    assert "for identify" in out and "'right'" in out and "WRONG" not in out


def test_archive(sources):
    assert "600 rows in" in benchmark(sources, "archive", "--model", MODEL, "--rows", "600")


@pytest.mark.slow
def test_phones(toy, tmp_path):
    project, corpora = Project(tmp_path), toy.folder / "data/corpora"
    write_manifest(tmp_path / "transcribed-fr.tsv", read_data(corpora / "toy-fr/manifest.tsv"))
    rows = [
        row for row in read_data(corpora / "toy/manifest.tsv") if row.language in ("de", "it") and row.duration > 10
    ]
    write_manifest(tmp_path / "cv12.tsv", [row.replaced(end=4.0) for row in rows])
    sentences = {"de": "Der Zug nach Köln fährt heute später ab. ", "it": "Questa mattina siamo andati alla stazione. "}
    lines = [
        (row.path, row.language, row.split, 2 * sentences[row.language] + " a" * (row.split == "test")) for row in rows
    ]
    write_table(tmp_path / "world.tsv", ["path", "language", "split", "text"], lines)
    project.configure("""
    corpora: {cv12: {manifest: cv12.tsv}, fr: {manifest: transcribed-fr.tsv}}
    recognisers: {own: {kind: universal, corpus: fr, frames: {model: openai/whisper-tiny, layers: -1}, width: 64}}
    systems: {own: {kind: bigrams, recognisers: own}}
    experiments: {cv12: {train: cv12, tests: cv12, systems: own}}
    """)
    assert project.snakemake("cv12").returncode == 0
    (tmp_path / "tables.yaml").write_text("""
    errors: {phone_errors: {cv12/own: [fr]}}
    text: {from_text: {languages: [de, it], systems: [cv12/own]}}
    agreement: {agreement: [cv12/own]}
    """)
    page = tmp_path / "page.md"
    page.write_text("".join(f"<!-- table: {name} --><!-- end -->\n" for name in ("errors", "text", "agreement")))
    benchmark(project, "phones", "--speech", ".", "--page", page, "--tables", "tables.yaml")
    assert float(re.search(r"\| Mean [| ]+([\d.]+)", page.read_text())[1]) < 60 and "By chance" in page.read_text()
