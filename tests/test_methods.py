"""The papers' other methods, the report and external recognisers, through the real Snakefile."""

import re
from html.parser import HTMLParser

import numpy as np
import pytest
from helpers import ROOT, assert_scores_as_the_recipe_did, read_tsv
from scipy.special import log_softmax

from phonolid import Model
from phonolid.audio.recording import Recording
from phonolid.config.loading import load_config
from phonolid.core import storage
from phonolid.core.files import write_lines
from phonolid.corpus.segments import read_segments
from phonolid.features.mfcc import MfccSettings
from phonolid.kaldi.archives import matrix_entry, read_matrices
from phonolid.kaldi.programs import run
from phonolid.phonotactics.counting.best import phone_string
from phonolid.phonotactics.recognisers.recogniser import Recogniser
from phonolid.phonotactics.recognisers.training_data import Member
from phonolid.workflow.jobs.features import read_features

CONFIG = load_config([ROOT / "config.yaml"])
SYSTEMS = CONFIG.variants(CONFIG.experiments["toy-methods"].systems)
# The most EER over all closed-set rows. Chance is 50.
BOUND, BOUNDS = 12, {"toy-duration": 25, "pitch": 44, "toy-five": 4.5}
ODD_LABELS = {"de": "<b>", "es": "=1+1", "it": "$x_$", "nl": "中文"}


@pytest.fixture(scope="module")
def methods(toy, tmp_path_factory):
    project = toy.copy(tmp_path_factory.mktemp("methods") / "copy")
    done = project.snakemake("toy-methods")
    assert done.returncode == 0, done.stderr[-5000:]
    return project


def closed_eers(project, experiment):
    table = read_tsv(project.folder / f"exp/{experiment}/results.tsv")
    return {r["system"]: float(r["eer"]) for r in table if (r["duration"], r["condition"]) == ("all", "closed")}


@pytest.mark.parametrize("system", SYSTEMS)
def test_each_method_works_and_exports_a_model(methods, system, tmp_path, monkeypatch):
    assert closed_eers(methods, "toy-methods")[system] <= BOUNDS.get(system, BOUND)
    assert_scores_as_the_recipe_did(methods, "toy-methods", system, tmp_path, monkeypatch)


@pytest.mark.parametrize("system", ["toy-five", "four-grams", "feedback-clusters", "toy-neural", "toy-ivector"])
def test_identify_serves_every_kind_of_model(methods, toy_audio, system):
    model = Model.load(methods.folder / f"exp/toy-methods/{system}/model")
    (answer,) = model.identify(toy_audio["es"], languages=["de", "es"], explain=True, timeline=True)
    assert answer.language == "es" and answer.timeline
    assert bool(answer.explanation) == (system != "toy-ivector")


def test_a_second_run_does_nothing(methods):
    assert methods.planned("toy-methods") == {}


def test_the_neural_recogniser_learns_the_alignments(methods, monkeypatch):
    monkeypatch.chdir(methods.folder)
    model = Model.load("exp/toy-methods/toy-neural/model")
    assert len(model.front_ends) == 1 and len(model.branches) == 2
    member = Member(
        methods.one("exp/shared/recognisers/toy-fr-*"),
        read_features(methods.one("data/features/toy-fr-*").relative_to(methods.folder)),
    )
    head = model.branches[1].extractors[0].recogniser
    right = [
        head.align(model.front_ends[0].source.encode(frames)) // 3 == states // 3 for frames, states in member.aligned()
    ]
    assert np.concatenate(right).mean() > 0.55


def test_pooled_phones_are_shared_between_languages(methods):
    czech, french, pooled = (
        set(storage.load(Recogniser, methods.one(f"exp/shared/recognisers/toy-{name}-*"), "recogniser").phones)
        for name in ("cs", "fr", "pooled")
    )
    assert czech & french <= pooled <= czech | french and pooled - czech and pooled - french


def test_estimated_genders_are_those_of_the_voices(methods):
    segments = read_segments(methods.one("data/segments/toy-train-*"))
    table = read_tsv(methods.one("exp/shared/genders/*/genders.tsv"))
    pairs = [(s.speaker[0], row["gender"][0]) for s, row in zip(segments, table, strict=True) if s.speaker[0] in "mf"]
    assert np.mean([voice == found for voice, found in pairs]) > 0.9


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.links = [], [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.texts.append(data.strip())


def test_the_report_holds_the_results_and_needs_no_network(methods):
    page = Page(methods.folder / "exp/toy-methods/report.html")
    assert all(link.startswith("#") for link in page.links) and not {"script", "link", "img"} & set(page.tags)
    eers = closed_eers(methods, "toy-methods")
    for system in SYSTEMS:
        assert page.texts[page.texts.index(system) + 2] == f"{eers[system]:.1f}"
    wanted = {"False alarms (%)", "Top probability (%)", "selection, toy", "en.gb", "N-grams", "Versions", "Baseline"}
    assert wanted <= set(page.texts)
    assert any(re.fullmatch(r"toy-\w+ \d+, toy-\w+ \d+", text) for text in page.texts)
    (configuration,) = (text for text in page.texts if "experiments:" in text)
    assert "toy-neural" in configuration and "asm-a" not in configuration


@pytest.fixture(scope="module")
def outside(toy, tmp_path_factory):
    """An experiment with odd labels, on the posteriors that Kaldi's programs made and on plain phone strings."""
    project = toy.copy(tmp_path_factory.mktemp("outside") / "copy")
    folder, corpus = project.one("exp/shared/recognisers/toy-cs-*"), project.folder / "data/corpora/toy"
    rows = [r for r in read_tsv(corpus / "manifest.tsv") if r["language"] in ODD_LABELS and r["speaker"][0] in "mf"]
    rows = [row for row in rows if row["duration"] in ("40", "10")]
    lines = (f"data/corpora/toy/{r['path']}\t{ODD_LABELS[r['language']]}\t{r['speaker']}\t{r['split']}" for r in rows)
    write_lines(project.folder / "odd.tsv", ["path\tlanguage\tspeaker\tsplit", *lines])
    recogniser = storage.load(Recogniser, folder, "recogniser")
    write_lines(project.folder / "phones", recogniser.phones)
    (project.folder / "made/audio").mkdir(parents=True)
    for row in rows:
        with Recording(corpus / row["path"]) as recording:
            frames = MfccSettings().prepare().all_frames(recording.sound(0, 0, recording.seconds))
        frames = (frames - frames.mean(axis=0)) / frames.std(axis=0)
        run("gmm-compute-likes final.mdl ark:- ark:likes", folder, matrix_entry("x", frames))
        made = project.folder / "made" / row["path"]
        np.save(made.with_suffix(".npy"), log_softmax(0.4 * next(read_matrices(folder / "likes")), axis=1))
        write_lines(made.with_suffix(".txt"), np.take(recogniser.phones, phone_string(recogniser.align(frames))))
    project.configure("""
    folders: {made: made}
    corpora: {odd: {manifest: odd.tsv, shards: 1}}
    recognisers:
      soft: &soft
        {kind: external, folder: $made, audio: data/corpora/toy, phones: phones, suffix: .npy, holds: log-posteriors}
      hard: {<<: *soft, suffix: .txt, holds: phones}
    systems: {outside: {recognisers: [[soft], [hard]]}}
    experiments: {odd: {train: odd, tests: odd, systems: outside, test_cuts: [3, 60]}}
    """)
    done = project.snakemake("odd")
    assert done.returncode == 0, done.stderr[-5000:]
    return project


def test_external_recognisers_work_and_their_files_are_watched(outside, monkeypatch):
    eers = closed_eers(outside, "odd")
    assert eers["outside-soft"] < 10 and eers["outside-hard"] < 15
    monkeypatch.chdir(outside.folder)
    assert Model.load("exp/odd/outside-hard/model").identify("data/corpora/toy/audio/0052.wav")[0].probabilities
    assert outside.planned("odd") == {}
    (outside.folder / "made/audio/0052.txt").write_text("sil")
    assert outside.planned("odd")["features"] == 2


def test_every_test_row_is_also_scored_on_its_cuts(outside):
    table = read_tsv(outside.folder / "exp/odd/outside-soft/scores/odd/scores.tsv")
    whole, short, long = ([float(row["speech_seconds"]) for row in table[n::3]] for n in range(3))
    assert whole == long and min(whole) > 6 and min(short) > 2.3 and max(short) < 3.6
    results = read_tsv(outside.folder / "exp/odd/results.tsv")
    assert [(row["duration"], row["segments"]) for row in results[:3]] == [("all", "16"), ("3", "16"), ("60", "16")]


def test_labels_stay_text(outside):
    page = Page(outside.folder / "exp/odd/report.html")
    assert set(ODD_LABELS.values()) <= set(page.texts) and "b" not in page.tags
    assert "'=1+1" in {row["language"] for row in read_tsv(outside.folder / "exp/odd/languages.tsv")}
