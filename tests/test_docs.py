"""The manual's examples, run as they are written."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import soundfile
from helpers import ROOT, Project, copy_package, jobs_of, read_tsv

from phonolid.config.loading import load_config
from phonolid.core.kinds import Kind, records_within
from phonolid.corpus.manifest import read_manifest
from phonolid.inference.model import Model
from tools import document_settings

PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def copy_toy_audio(toy, folder, name):
    """Three languages and voices of each split, cut short."""
    corpus = toy.folder / "data/corpora/toy"
    for row in read_tsv(corpus / "manifest.tsv"):
        if row["language"] in ("de", "es", "it") and row["speaker"][0] == "m" and int(row["duration"]) >= 30:
            path = folder / name.format(**row)
            path.parent.mkdir(parents=True, exist_ok=True)
            soundfile.write(path, *soundfile.read(corpus / row["path"], 15 * 8000))


def test_the_settings_reference_is_current():
    assert document_settings.PAGE.read_text() == document_settings.page(), "Run python -m tools.document_settings"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_modules_exist(page):
    text = page.read_text()
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
        headings = re.findall(r"^#+ (.*)", (page.parent / target if target else page).read_text(), re.MULTILINE)
        assert not anchor or anchor in [re.sub(r"[^\w-]", "", own.lower().replace(" ", "-")) for own in headings]
    for package, module in re.findall(r"python -m (\w+)\.(\w+)", text):
        assert (ROOT / package / f"{module}.py").exists()


def test_the_commands_and_the_python_example_run(toy, toy_audio, tmp_path):
    copy_toy_audio(toy, tmp_path, "{split}/{language}/{speaker}/a.wav")
    (tmp_path / "train").rename(tmp_path / "recordings")
    (tmp_path / "test").rename(tmp_path / "other-recordings")
    shutil.copy(toy_audio["de"], tmp_path / "call.wav")
    (commands,) = examples("identify.md", "bash")
    in_readme = [
        line.partition("#")[0].strip()
        for own in examples("../README.md", "bash")
        for line in own.splitlines()
        if line[:8] == "phonolid"
    ]
    assert in_readme and set(in_readme) <= set(commands.splitlines())
    # The smallest Whisper stands in for the default one, to spare a download.
    script = commands.replace("--out model", "--out model --encoder openai/whisper-tiny")
    path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=os.environ | path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    assert "call.wav\tde\t" in done.stdout and "recall" in done.stdout
    assert Project(tmp_path).python("-c", *examples("identify.md", "python"), check=True).stdout.startswith("0 ok de")


def test_the_lines_that_keep_one_language_and_sort_files_run(toy, toy_audio, tmp_path):
    (tmp_path / "recordings").mkdir()
    for language in ("de", "it"):
        shutil.copy(toy_audio[language], tmp_path / f"recordings/a {language}.wav")
    (commands,) = examples("archives.md", "bash")
    script = commands.replace(
        "phonolid identify",
        shlex.join([sys.executable, "-m", "phonolid", "identify", str(toy.folder / "exp/toy/ppr/model")]),
    )
    subprocess.run(["bash", "-ec", script], cwd=tmp_path, check=True, capture_output=True)
    assert [Path(row.path).name for row in read_manifest(tmp_path / "german.tsv")] == ["a de.wav"]
    assert (tmp_path / "sorted/it/recordings/a it.wav").exists()
    assert toy.python("-c", *examples("recipe.md", "python"), check=True).stdout.count("\n") == 2


def test_the_example_manifest_is_read(tmp_path):
    (tmp_path / "list.tsv").write_text(examples("data.md", "tsv")[0])
    assert [(Path(row.path).name, row.language) for row in read_manifest(tmp_path / "list.tsv")] == [
        ("0001.sph", "zh.taiwan"),
        ("a b.mp3", "de"),
    ]


def test_the_example_configurations_plan_an_experiment_and_sweeps(tmp_path):
    layers = [tmp_path / "mine.yaml", tmp_path / "sweeps.yaml"]
    for path, text in zip(layers, examples("configuration.md", "yaml"), strict=True):
        path.write_text(text)
    config = load_config([ROOT / "config.yaml", *layers])
    assert "exp/mine/small-topt/model" in jobs_of(config, "mine")
    assert config.variants(["size", "alone"]) == ["size-10", "size-20", "size-30", "alone-german", "alone-units"]


def test_the_example_of_recognisers_from_elsewhere_is_valid(tmp_path):
    (tmp_path / "mine.yaml").write_text(*examples("nist.md", "yaml"))
    recognisers = load_config([ROOT / "config.yaml", tmp_path / "mine.yaml"]).recognisers
    assert (recognisers["mono"].frames.energy, recognisers["hungarian"].holds) == (False, "softened")


def test_the_page_on_the_model_format_has_every_stored_key_and_kind():
    named = set(re.findall(r"`([\w-]+)`", (ROOT / "docs/model-format.md").read_text()))
    for part in records_within(Model):
        assert {*part.model_fields, *(part.names() if issubclass(part, Kind) else ())} <= named, (
            f"Describe {part.__name__} in docs/model-format.md"
        )


@pytest.mark.slow
def test_each_new_kind_is_one_file_and_one_line_as_described(toy, tmp_path):
    copy_package(tmp_path)
    for code in examples("architecture.md", "python"):
        path, table, line = re.match(r"# ([\w/.]+)(?:, and in (\S+): (.*))?", code).groups()
        (tmp_path / path).write_text(code)
        if table:
            (tmp_path / table).write_text((tmp_path / table).read_text().replace("    {\n", f"    {{\n{line}\n", 1))
    copy_toy_audio(toy, tmp_path, "recordings/{language}_{speaker}_{split}.wav")
    project = Project(tmp_path)
    project.configure(*examples("architecture.md", "yaml"))
    done = project.snakemake("mine")
    assert done.returncode == 0, done.stderr[-3000:]
    assert float(read_tsv(tmp_path / "exp/mine/results.tsv")[0]["eer"]) < 40
