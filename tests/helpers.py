import csv
import itertools
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import soundfile
from encoding import encoded
from scipy.sparse import csr_matrix

from phonolid.audio.augmentation import add_noise
from phonolid.audio.sound import Sound
from phonolid.classifiers.protocol import TrainingSet
from phonolid.core.statistics import Statistics
from phonolid.corpus.manifest import Row
from phonolid.corpus.segments import Segment, read_segments, sounds
from phonolid.inference.model import Model
from phonolid.phonotactics import espeak
from phonolid.workflow.plan import Plan

ROOT = Path(__file__).parents[1]


class Project:
    """A user's working folder."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(exist_ok=True)

    def copy(self, folder):
        shutil.copytree(self.folder, folder, symlinks=True)
        return Project(folder)

    def python(self, *arguments, **options):
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, **options)

    def phonolid(self, *arguments, **options):
        return self.python("-m", "phonolid", *arguments, **options)

    def snakemake(self, *arguments, **options):
        return self.python("-m", "snakemake", "--snakefile", ROOT / "Snakefile", "--cores", "2", *arguments, **options)

    def configure(self, text):
        (self.folder / "config.yaml").write_text(text)

    def planned(self, target="toy", *options):
        """How many jobs of each rule a run would start."""
        done = self.snakemake(target, "--dry-run", *options)
        assert done.returncode == 0, done.stderr
        counts = dict(re.findall(r"^(\w+) +(\d+)$", done.stdout, re.MULTILINE))
        return {rule: int(count) for rule, count in counts.items() if rule not in ("total", target)}

    def one(self, pattern):
        (path,) = self.folder.glob(pattern)
        return path


def read_tsv(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def scores_of(project, system, experiment="toy", corpus="toy"):
    table = read_tsv(project.folder / f"exp/{experiment}/{system}/scores/{corpus}/scores.tsv")
    return np.array([list(line.values())[3:] for line in table], float)


def assert_scores_as_the_recipe_did(project, experiment, system, tmp_path, monkeypatch):
    moved = shutil.copytree(project.folder / f"exp/{experiment}/{system}/model", tmp_path / "moved")
    assert "/" not in (moved / "model.json").read_text().replace("openai/", "")
    monkeypatch.chdir(project.folder)
    model = Model.load(moved)
    audio = [*sounds(read_segments(project.one("data/segments/toy-test-*"))[:5]), Sound(np.zeros(0, np.float32), 8000)]
    *scored, silent = model.score(model.extract(audio)).log_likelihoods
    np.testing.assert_allclose(scored, scores_of(project, system, experiment)[:5], atol=2e-3)
    assert not silent.any()


def speech(text="The quick brown fox jumps over the lazy dog, and then it runs far away.", voice="en-us", rate=16000):
    espeak.use_voice(voice)
    sound = Sound(espeak.speak(text, 170, 50, 1), espeak.SAMPLE_RATE)
    return Sound(0.5 * add_noise(sound, 40, np.random.default_rng(0)).at(rate), rate)


def write_audio(path, *channels, rate=16000, **options):
    soundfile.write(path, np.column_stack(channels), rate, **options)
    return path


def write_container(path, samples, rate, codec):
    """An M4A, or a video with mono sound."""
    path.write_bytes(encoded({".m4a": "ipod", ".mp4": "mp4", ".mkv": "matroska"}[path.suffix], codec, rate, samples))
    return path


def row(path="a.wav", language="en", **fields):
    return Row(**{"origin": "list.tsv:2", "id": str(path), "path": str(path), "language": language} | fields)


def segment(path="a.wav", language="en", **fields):
    return Segment(**dict(row(path, language)) | {"parent": str(path), "channel": 0, "end": 1.0} | fields)


def jobs_of(config, *targets):
    plan = Plan(config)
    for target in targets:
        plan.outputs(target)
    return plan.jobs


def statistics(counts, widths):
    return Statistics.of(csr_matrix(np.array(counts, np.float32)), widths, np.ones(len(counts)))


def examples(counts, labels, female=None):
    return TrainingSet(counts, np.array(labels), np.arange(len(labels)), female)


def assert_valid_data_directory(folder):
    """The rules of Kaldi's validate_data_dir.sh."""
    tables = {}
    for path in folder.iterdir():
        text = path.read_bytes()
        assert text.endswith(b"\n") and b"\r" not in text
        tables[path.name] = [line.split() for line in text.splitlines()]
        keys = [fields[0] for fields in tables[path.name]]
        assert keys == sorted(set(keys))
    utt2spk = tables["utt2spk"]
    assert utt2spk == sorted(utt2spk, key=lambda fields: fields[::-1])
    assert utt2spk == [[utterance, speaker] for speaker, *own in tables["spk2utt"] for utterance in own]
    for name in {"segments", "utt2lang", "feats.scp", "text"} & set(tables):
        assert [fields[0] for fields in tables[name]] == [fields[0] for fields in utt2spk]
    assert all(len(fields) == 2 for fields in utt2spk + tables["utt2lang"])
    assert all(len(fields) == 4 and float(fields[3]) > float(fields[2]) >= 0 for fields in tables["segments"])
    assert {fields[1] for fields in tables["segments"]} == {fields[0] for fields in tables["wav.scp"]}
    assert not {b"<s>", b"</s>", b"#0"} & set(itertools.chain(*tables.get("text", [])))


def frames_of(settings, sound):
    return settings.prepare().frames(sound, sound.speech(settings.speech.prepare()))


def write_small_manifest(toy, path):
    """Two languages with no speakers given, and a test row that must never be opened."""
    corpus = toy.folder / "data/corpora/toy"
    rows = [r for r in read_tsv(corpus / "manifest.tsv") if r["split"] == "train" and r["language"] in ("de", "it")]
    lines = [f"{corpus / row['path']}\t{row['language']}\ttrain\t12" for row in rows]
    path.write_text("\n".join(["path\tlanguage\tsplit\tend", *lines, "gone.wav\tde\ttest"]), encoding="utf-8")


def copy_package(folder):
    """A copy of the package to edit, which runs in that folder take in the place of the real one."""
    shutil.copytree(ROOT / "conf", folder / "conf")
    return shutil.copytree(ROOT / "phonolid", folder / "phonolid", ignore=shutil.ignore_patterns("__pycache__"))
