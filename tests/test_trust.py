"""`audit`, thresholds, and vectors."""

import json

import numpy as np
import pytest
from helpers import ROOT, Project, read_tsv, write_audio
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve

import phonolid
from phonolid.corpus.data import read_data
from phonolid.corpus.manifest import write_manifest
from phonolid.corpus.validation import validate
from phonolid.evaluation.thresholds import for_precision

STORED = ROOT / "tests/stored/format-1"


@pytest.fixture(scope="module")
def rows(toy):
    listed = read_data(toy.folder / "data/corpora/toy/manifest.tsv")
    return [row for row in listed if row.split == "test" and row.language in ("de", "es", "it")]


def test_the_threshold_for_a_precision_is_the_lowest_that_reaches_it():
    random = np.random.default_rng(0)
    confidences = random.integers(1, 65, 300) / 64
    right = random.random(300) < confidences
    precisions, _, thresholds = precision_recall_curve(right, confidences)
    for wanted in (0.5, 0.7, 0.9):
        found = for_precision(wanted, np.append(confidences, -1), np.append(right, False))
        assert found["threshold"] == thresholds[precisions[:-1] >= wanted].min()
        assert found["answered"] == np.sum(confidences >= found["threshold"])
    assert for_precision(0.5, confidences, np.zeros(300, bool)) is None


def test_evaluate_counts_what_identify_answers_under_the_same_options(toy, rows, tmp_path):
    write_manifest(tmp_path / "list.tsv", rows[::3])
    folder = toy.folder / "exp/toy/ppr/model"
    options = ["--languages", "de,es,other", "--priors", "de=0.9", "--max-seconds", "1.5", "--min-confidence", "0.7"]
    project = Project(tmp_path)
    done = project.phonolid(
        "evaluate", folder, "list.tsv", *options, "--precision", "0.9", "--out", "rows.tsv", "--json"
    )
    answers = [
        json.loads(line)
        for line in project.phonolid("identify", folder, "list.tsv", *options, "--json").stdout.splitlines()
    ]
    assert [row["answer"] for row in read_tsv(tmp_path / "rows.tsv")] == [
        each["language"] or each["status"] for each in answers
    ]
    findings, answered = json.loads(done.stdout), [each for each in answers if each["language"]]
    assert 0 < findings["thresholds"][0]["answered"] == len(answered) < len(answers)
    right = np.mean([each["language"] == each["label"] for each in answered])
    assert findings["thresholds"][0]["precision"] == pytest.approx(100 * right, abs=0.01)
    assert findings["for_precision"]["precision"] >= 90 and set(findings["recall"]) == {"de", "es"}
    assert "no earlier output" in project.phonolid("evaluate", folder, "list.tsv", "--out", "list.tsv").stderr


@pytest.mark.parametrize(
    "labels", [{"de": "German", "es": "es", "it": "ita"}, {"de": "sales", "es": "help", "it": "bills"}]
)
def test_audit_puts_a_wrong_label_and_a_silent_row_first(rows, tmp_path, labels):
    chosen = [row.replaced(language=labels[row.language], end=4.0) for row in rows if row.duration == 10]
    chosen[0] = chosen[0].replaced(language=labels["es"])
    silent = write_audio(tmp_path / "silent.wav", np.zeros(16000))
    write_manifest(tmp_path / "list.tsv", [*chosen, chosen[1].replaced(path=str(silent), id="silent", end=None)])
    done = Project(tmp_path).phonolid("audit", "list.tsv", "--json", "--out", "audit.tsv")
    first, second, *others = map(json.loads, done.stdout.splitlines())
    assert (first["path"], first["suggested"], first["probability"]) == ("silent.wav", None, 0)
    assert (second["line"], second["language"], second["suggested"]) == (2, labels["es"], labels["de"])
    assert len(others) == len(chosen) - 1 and np.mean([each["suggested"] == each["language"] for each in others]) > 0.8
    assert read_tsv(tmp_path / "audit.tsv")[1]["line"] == "2"


def test_train_leaves_an_audit_of_its_rows(trained):
    table = read_tsv(trained.folder / "model.audit.tsv")
    recordings = {str(path).partition("my data/")[2] for path in trained.folder.glob("my data/*/*/*.wav")}
    assert {row["path"].partition("my data/")[2] for row in table} == recordings
    chances = [float(row["probability"]) for row in table]
    assert chances == sorted(chances) and chances[-1] > 0.9


def test_faulty_rows_are_skipped_and_listed_only_when_asked(rows):
    sound = [row for row in rows if row.duration == 10]
    listed = [*sound, sound[0].replaced(path="gone.wav", origin="list:8"), sound[1].replaced(origin="list:9")]
    listed = [row.replaced(split=None) for row in listed]
    strict, lenient = (validate(listed, 1, skip_faulty=skips) for skips in (False, True))
    assert lenient.skipped == strict.faults and len(strict.faults) == 2 and not (strict.skipped or lenient.faults)
    assert len(lenient.scans) == len(sound) and "skipped: list:8: gone.wav" in lenient.as_text()


@pytest.mark.parametrize("preset", ["pretrained", "scratch"])
def test_vectors_serve_scikit_learn(trained, rows, preset):
    model = phonolid.load(trained.folder / "model" if preset == "pretrained" else STORED / preset)
    chosen = [row for row in rows if row.duration == 10 and row.language != ("it" if preset == "pretrained" else "es")]
    vectors = np.vstack([model.embed(row.path) for row in chosen])
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, rtol=1e-5)
    labels = [row.language for row in chosen]
    assert LogisticRegression().fit(vectors[::2], labels[::2]).score(vectors[1::2], labels[1::2]) > 0.8
    assert not model.embed(np.zeros(8000), 8000).any()
