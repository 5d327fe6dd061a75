import os

import pytest
from helpers import ROOT, Project, jobs_of

from phonolid.config.loading import load_config
from phonolid.config.schema import Corpus
from phonolid.config.systems import VsmSystem
from phonolid.errors import PhonolidError


def load(tmp_path, text, **overrides):
    (tmp_path / "mine.yaml").write_bytes(text.encode())
    return load_config([ROOT / "config.yaml", tmp_path / "mine.yaml"], overrides)


def test_labels_stay_text_and_numbers_become_numbers(tmp_path):
    config = load(tmp_path, "\ufeffexperiments:\r\n  toy:\r\n    targets: [no, 007, 1.10]\r\n    folds: 3\r\n")
    assert config.experiments["toy"].targets == ("no", "007", "1.10")
    assert config.experiments["toy"].folds == 3


def test_layers_merge_within_a_kind_only(tmp_path):
    text = """
    systems:
      ppr-best: {counts: {acoustic_scale: 0.5}}
      topt: &shared {grammars: {kind: talm}, count_order: 1}
      mine: {<<: *shared, grammars: null}
    """
    systems = load(tmp_path, text, systems={"mine": {"svm": {"cost": "3"}}}).systems
    assert (systems["ppr-best"].counts.kind, systems["ppr-best"].counts.acoustic_scale) == ("best", 0.5)
    assert systems["topt"].grammars.kind == "talm"
    assert (systems["mine"].grammars.kind, systems["mine"].count_order, systems["mine"].svm.cost) == ("null", 1, 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("systems:\n  topt:\n    grammars: {sise: 3}\n", r":3: systems.topt.grammars.sise: unknown setting.*`size`"),
        ("sytems:\n  a: {}\n", r":1: sytems: unknown setting.*`systems`"),
        ("systems:\n  ppr:\n    counts: fast\n", r":3: .*'fast' is not one of .*'exact'"),
        ("systems:\n  ppr:\n    count_order: 5\n", r":3: .*less than or equal to 4"),
        ("systems:\n  ppr:\n\n    count_order: [2, 5]\n", r":4: systems.ppr.count_order: .*less than or equal to 4"),
        ("systems:\n  a:\n    count_order: [2, 2]\n", r":2: .*a second system `a-2`"),
        ("systems:\n  a:\n    count_order: []\n", r":2: .*from 1 to 200"),
        ("systems:\n  a: {kind: lm, weights: [1, 1]}\n", r":2: .*needs 4 `weights`"),
        (
            "systems:\n  a: {kind: embedding, frames: {kind: bottleneck, of: asm-a}}\n",
            r":2: .*not of the kind `neural`",
        ),
        ("recognisers:\n  a: {kind: merge, of: [a, toy-cs]}\n", r":2: .*made of itself"),
        ("experiments:\n  toy:\n    baselines: {ppr: prlm}\n", r":3: .*`prlm` is not among"),
        ("systems:\n  ppr:\n    svm: {cost: nan}\n", r":3: .*finite"),
        ("systems:\n  a: {}\n  a: {}\n", r":3: `a` is set twice"),
        ("systems:\n  ../a: {}\n", r":2: systems.../a"),
        ("experiments:\n  toy:\n    systems: [prr]\n", r":3: .*`prr` is not under `systems`.*`ppr`"),
        ("experiments:\n  counts: {train: toy, systems: ppr, recognisers: toy-cs}\n", r":2: .*taken"),
        ("experiments:\n  mine: {systems: ppr}\n", r":2: experiments.mine: needs `train`"),
        ("experiments:\n  mine: {train: toy, systems: ppr}\n", r":2: .*needs `recognisers`"),
        ("corpora:\n  mine: {}\n", r":2: .*either `manifest` or `script`"),
        ("corpora:\n\tmine: {}\n", r":2: not valid YAML"),
        ("- a\n", r":1: expected settings"),
    ],
)
def test_faults_name_their_file_and_line(text, message, tmp_path):
    with pytest.raises(PhonolidError, match=r"mine\.yaml" + message):
        load(tmp_path, text)


def test_experiments_share_what_they_have_in_common():
    config = load_config([ROOT / "config.yaml", ROOT / "benchmarks/speech.yaml"], {"folders": {"speech": "/a b"}})
    both = config.model_copy(update={"experiments": config.experiments | {"again": config.experiments["cv12"]}})
    added = set(jobs_of(both, "cv12", "again")) - set(jobs_of(config, "cv12"))
    assert added and all(output.startswith("exp/again/") for output in added)
    assert config.expand(config.corpora["cv12"].manifest) == "/a b/cv12.tsv"


def test_lists_make_a_system_for_each_combination(tmp_path):
    text = """
    systems:
      s: {grammars: {kind: topt, size: [5, 9]}, svm: {cost: [0.5, 2]}, recognisers: [toy-cs, toy-fr]}
      r: {recognisers: [[toy-cs], [toy-cs, toy-fr]]}
      all: {kind: fusion, systems: r}
    experiments: {toy: {systems: [s, all, r-toy-cs]}}
    """
    config = load(tmp_path, text)
    assert config.variants(["s"]) == ["s-5-0_5", "s-5-2", "s-9-0_5", "s-9-2"]
    assert config.sweeps["s"].settings == ("grammars.size", "svm.cost")
    last = config.systems["s-9-0_5"]
    assert (last.grammars.size, last.svm.cost, last.recognisers) == (9, 0.5, ("toy-cs", "toy-fr"))
    assert [config.systems[name].recognisers for name in config.members("all")] == [("toy-cs",), ("toy-cs", "toy-fr")]
    assert sum(output.startswith("exp/toy/") and output.endswith("/model") for output in jobs_of(config, "toy")) == 6


def test_the_speech_behind_a_derived_recogniser_is_checked_against_the_test(tmp_path):
    jobs = jobs_of(load(tmp_path, ""), "toy-methods")
    for system in ("toy-bottleneck", "toy-neural", "toy-sounds"):
        check = jobs[str(jobs[f"exp/toy-methods/{system}/scores/toy"].overlap_checked)]
        assert [path.name[:6] for path in check.transcribed] == ["toy-cs", "toy-fr"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("toy-merge: {of: [encoder, toy-cs]}", "different `frames`"),
        ("toy-neural: {of: toy-asm}", "of the kind `gmm`"),
    ],
)
def test_members_that_do_not_fit_stop_only_the_experiments_that_use_them(tmp_path, text, message):
    config = load(tmp_path, f"recognisers:\n  {text}\n")
    assert jobs_of(config, "toy")
    with pytest.raises(PhonolidError, match=rf"mine\.yaml:2: .*{message}"):
        jobs_of(config, "toy-methods")


def test_a_change_from_the_default_kind_drops_its_settings_and_naming_that_kind_does_not(tmp_path):
    text = """
    systems: {ppr: {kind: lm}, topt: {kind: vsm}, paper-sdc: {frames: {kind: encoder}}}
    recognisers: {toy-cs: {kind: asm}, paper-en: {frames: {kind: mfcc}}}
    """
    config = load(tmp_path, text)
    assert (config.systems["ppr"].count_order, config.systems["topt"].grammars.size) == (3, 20)
    assert (config.systems["paper-sdc"].frames.speech.kind, config.systems["paper-sdc"].gaussians) == ("learned", 512)
    assert (config.recognisers["toy-cs"].corpus, config.recognisers["paper-en"].frames.normalise) == (None, "mean")


def test_a_shipped_setting_can_be_replaced_or_taken_out(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", "/people/me")
    text = """
    corpora: {lre07: {manifest: ~/mine.tsv}, ohsu: {script: mine.py, languages: null}}
    systems: {topt: {replace: true, prune: 0.5}, talm: {grammars: null}, replace: {count_order: 1}}
    """
    config = load(tmp_path, text)
    assert config.corpora["lre07"] == Corpus(manifest="/people/me/mine.tsv", shards=8)
    assert config.corpora["ohsu"] == Corpus(script="mine.py", collection="ohsu", shards=8)
    assert config.systems["topt"] == VsmSystem(prune=0.5) and config.systems["talm"] == VsmSystem()
    assert config.systems["replace"].count_order == 1


def test_the_papers_systems_rank_on_plain_frequencies_and_still_share_their_null_banks():
    jobs = jobs_of(
        load_config([ROOT / "config.yaml"], {"folders": dict.fromkeys(["callfriend", "ogi", "lre03"], "x")}), "lre96"
    )
    banks = [job for job in jobs.values() if job.step == "bank" and "paper" in job.recogniser.folder.name]
    assert {(bank.parent is not None, bank.settings.ranked_on.power) for bank in banks} == {(True, 1), (False, 0.5)}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["mien"], "`mien` is not under `experiments`. The targets are toy, toy-methods, lre96"),
        (["toy", "--configfile=~/bad.yaml"], "bad.yaml:2: not valid YAML"),
        (["toy", "--cores", "1", "--configfile", "gone.yaml"], "gone.yaml: No such file"),
    ],
)
def test_run_names_a_wrong_target_or_file_itself(arguments, message, tmp_path):
    (tmp_path / "bad.yaml").write_text("systems:\n\tppr: {}\n")
    done = Project(tmp_path).phonolid("run", *arguments, env=os.environ | {"HOME": str(tmp_path)})
    assert done.returncode == 1 and message in done.stderr and len(done.stderr.splitlines()) == 1
