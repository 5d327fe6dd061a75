"""The real Snakefile on the toy corpus."""

import re

import numpy as np
import pytest
from helpers import assert_scores_as_the_recipe_did, assert_valid_data_directory, read_tsv, scores_of, write_audio

from phonolid.audio.recording import Recording
from phonolid.core import storage
from phonolid.corpus.segments import read_segments
from phonolid.kaldi.archives import matrix_entry, read_matrices
from phonolid.kaldi.programs import run
from phonolid.phonotactics import espeak
from phonolid.phonotactics.recognisers.gmm_training import GmmRecogniserSettings
from phonolid.phonotactics.recognisers.recogniser import Recogniser
from phonolid.phonotactics.recognisers.training_data import RecogniserData
from phonolid.workflow.jobs.features import read_features

SYSTEMS = [
    "ppr-best", "ppr", "ppr-gmm", "topt-best", "topt", "topt-information", "topt-random",
    "talm", "talm-bigram", "asm-topt", "asm-talm",
]  # fmt: skip
# By duration, in the closed set: the least accuracy, and the most EER and Cllr. Chance is 20, 50 and 1.
BOUNDS = {"3": (75, 12, 0.4), "10": (83, 7, 0.25), "30": (88, 5.5, 0.18)}
SUMMARIES = dict.fromkeys(["results", "languages", "comparisons", "trials", "report", "typeset"], 1)


@pytest.fixture
def project(toy, tmp_path):
    return toy.copy(tmp_path / "copy")


@pytest.mark.parametrize("system", SYSTEMS)
def test_results_are_within_their_bounds(toy, system):
    table = read_tsv(toy.folder / "exp/toy/results.tsv")
    own = {(line["duration"], line["condition"]): line for line in table if line["system"] == system}
    assert set(own) == {(duration, condition) for duration in ("all", *BOUNDS) for condition in ("closed", "open")}
    for duration, (accuracy, eer, cllr) in BOUNDS.items():
        closed = own[duration, "closed"]
        assert float(closed["accuracy"]) >= accuracy and float(closed["eer"]) <= eer and float(closed["cllr"]) <= cllr
        assert float(closed["min_cavg"]) <= float(closed["cavg"]) <= 1.2 * eer
    assert float(own["3", "closed"]["accuracy"]) < 100
    assert own["all", "open"]["segments"] == "210"


def test_a_run_shows_progress_and_ends_with_the_results(toy):
    assert re.search(r"\d+ of \d+ steps", toy.first_run.stderr)
    assert "talm-bigram" in toy.first_run.stdout
    assert len((toy.first_run.stdout + toy.first_run.stderr).splitlines()) < 35
    assert "exp/toy/results.tsv" in toy.first_run.stdout.splitlines()[-1]


def test_data_directories_are_valid_and_kaldi_reads_them(toy):
    folders = list(toy.folder.glob("data/kaldi/*/t*"))
    assert len(folders) == 4
    for folder in folders:
        assert_valid_data_directory(folder)
        assert run(f"feat-to-dim scp:{folder.relative_to(toy.folder)}/feats.scp -", toy.folder).strip() == b"39"


@pytest.mark.parametrize("name", ["toy-cs", "toy-fr"])
def test_recognisers_learn_and_score_states_as_kaldi_does(toy, name, tmp_path):
    folder = toy.one(f"exp/shared/recognisers/{name}-*")
    assert float(re.search(r"held-out speakers:\n%PER ([\d.]+)", (folder / "per.txt").read_text())[1]) < 45
    frames = next(read_matrices(toy.one(f"data/features/{name}-*/feats.ark")))
    (tmp_path / "likes.ark").write_bytes(
        run("gmm-compute-likes final.mdl ark:- ark:-", folder, matrix_entry("x", frames))
    )
    recogniser = storage.load(Recogniser, folder, "recogniser")
    scores = recogniser.scorer(range(len(recogniser.phones)))(frames)
    expected = next(read_matrices(tmp_path / "likes.ark"))
    # Ours are worked out in 16 bits.
    np.testing.assert_allclose(scores, expected, rtol=1e-3, atol=0.03)
    assert np.abs(scores - expected).mean() < 0.004
    loops = re.findall(r"p = ([\d.]+) \[self-loop\]", run("show-transitions phones.txt final.mdl", folder).decode())
    np.testing.assert_allclose(recogniser.self_loops.ravel(), np.array(loops, float), atol=1e-4)


def test_every_grammar_is_there_for_openfst_and_for_people(toy):
    folders = {path.parent for path in toy.folder.glob("exp/shared/banks/toy-cs-talm-*/*/G.fst")}
    assert len(folders) == 12
    assert all((folder / "grammar.tsv").read_text().startswith("after\tphone") for folder in folders)


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_moved_model_scores_audio_as_the_recipe_did(toy, system, tmp_path, monkeypatch):
    assert_scores_as_the_recipe_did(toy, "toy", system, tmp_path, monkeypatch)


def test_a_second_run_does_nothing(toy):
    assert toy.planned() == {}


@pytest.mark.parametrize(
    ("edit", "jobs"),
    [
        ("# only a comment", {}),
        ("systems: {ppr: {backend: average}}", {"backend": 1, "scores": 1, **SUMMARIES}),
        ("systems: {ppr: {svm: {cost: 2}}}", {"classifier": 2, "parts": 1, "backend": 1, "scores": 1, **SUMMARIES}),
        (
            "systems: {topt: {grammars: {size: 15}}}",
            {"bank": 4, "counts": 6, "classifier": 2, "parts": 1, "backend": 1, "scores": 1, **SUMMARIES},
        ),
    ],
)
def test_an_edit_reruns_only_what_depends_on_it(project, edit, jobs):
    project.configure(edit)
    assert project.planned() == jobs


def write_own_corpus(project, extra_lines=(), shards=1):
    """The toy corpus as a user's manifest."""
    header, *lines = (project.folder / "data/corpora/toy/manifest.tsv").read_text().splitlines()
    lines = [header, *(f"data/corpora/toy/{line}" for line in lines), *extra_lines]
    (project.folder / "my list.csv").write_text("\r\n".join(lines).replace("\t", ";"))
    project.configure(f"""
    corpora: {{own: {{manifest: my list.csv, shards: {shards}}}}}
    experiments: {{own: {{train: own, tests: own, systems: ppr, recognisers: [toy-cs, toy-fr], level: dialect}}}}
    """)


def test_a_users_corpus_in_any_number_of_shards_with_every_test_row_scored(project):
    write_audio(project.folder / "silent.wav", np.zeros(8000))
    write_audio(project.folder / "empty.wav", np.zeros(0))
    with Recording(project.folder / "data/corpora/toy/audio/0053.wav") as german:
        write_audio(project.folder / "long.wav", np.tile(german.sound(0, 0, 30).samples, 11), rate=8000)
    extra = [f"{name}.wav\tde\tm4\ttest\t" for name in ("silent", "empty", "long")]
    scores = []
    for shards in (1, 3):
        write_own_corpus(project, extra, shards)
        done = project.snakemake("own")
        assert done.returncode == 0, done.stderr[-3000:]
        scores.append(scores_of(project, "ppr", "own", "own"))
    np.testing.assert_array_equal(*scores)
    assert len(scores[0]) == 213 and not scores[0][-3:-1].any() and scores[0][-1].argmax() == 0

    assert project.planned("own") == {}
    write_audio(project.folder / "silent.wav", np.zeros(9000))
    assert set(project.planned("own")) == {
        "segments",
        "features",
        "kaldi_data",
        "overlap",
        "counts",
        "scores",
        "parts",
        *SUMMARIES,
    }


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("gone.wav\tde\tx\ttrain\t", "my list.csv:260: gone.wav: no such file"),
        ("a.wav\tde\tx\tvalid\t", "my list.csv:260: the split 'valid'"),
        ("a.wav\tde\tm1\ttest\t", "my list.csv:260: the speaker 'm1' is in the test data"),
    ],
)
def test_bad_input_ends_the_run_with_its_file_and_line(project, line, message):
    write_audio(project.folder / "a.wav", np.zeros(8000))
    write_own_corpus(project, [line])
    done = project.snakemake("own")
    assert done.returncode != 0 and "Traceback" not in done.stderr
    assert message in "".join(done.stderr.splitlines()[-12:])
    assert not (project.folder / "exp/own/results.tsv").exists()


def test_a_misspelt_setting_is_refused(project):
    project.configure("systems:\n  ppr:\n    count_oder: 1\n")
    done = project.snakemake("toy")
    assert done.returncode != 0 and "Traceback" not in done.stderr
    assert "config.yaml:3: systems.ppr.count_oder: unknown setting. Did you mean `count_order`?" in done.stderr


def test_a_recogniser_learns_from_a_lexicon_with_several_pronunciations(toy, tmp_path, monkeypatch):
    monkeypatch.chdir(toy.folder)
    segments = read_segments(toy.one("data/segments/toy-fr-*"))
    espeak.use_voice("fr")
    words = {word for segment in segments for word in segment.text.rstrip(".").split()}
    entries = ((word, " ".join(espeak.pronounce(word)[0])) for word in sorted(words))
    (tmp_path / "lexicon").write_text("".join(f"{word} {phones}\n{word} {phones} ə\n" for word, phones in entries))
    training = GmmRecogniserSettings(corpus="toy-fr", lexicon=tmp_path / "lexicon", gaussians=2, iterations=9)
    features = read_features(toy.one("data/features/toy-fr-*").relative_to(toy.folder))
    training.fit(RecogniserData(segments, features, tmp_path, 2))
    assert float(re.search(r"%PER ([\d.]+)", (tmp_path / "per.txt").read_text())[1]) < 50


def test_more_shards_than_segments(project):
    rows = ["path\tlanguage", *(f"data/corpora/toy/audio/00{n}.wav\t{name}" for n, name in ((53, "de"), (83, "en")))]
    (project.folder / "two.tsv").write_text("\n".join(rows))
    project.configure("""
    corpora: {two: {manifest: two.tsv, shards: 4}}
    experiments: {toy: {tests: two, systems: [asm-topt, both]}}
    systems: {both: {kind: fusion, systems: [asm-topt, sdc]}, sdc: {ubm: {gaussians: 16}}}
    """)
    done = project.snakemake("toy")
    assert done.returncode == 0, done.stderr[-3000:]
    assert [line["accuracy"] for line in read_tsv(project.folder / "exp/toy/results.tsv")] == ["100", "100"]
