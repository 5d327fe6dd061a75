"""The importers, NIST's files and the NIST recipes, on miniatures of the corpora."""

import json
import os
import re
import shutil
from collections import Counter

import numpy as np
import pytest
import yaml
from helpers import ROOT, Project, jobs_of, read_tsv, segment

from phonolid.config.loading import load_config
from phonolid.corpus.data import read_data
from phonolid.corpus.nist_keys import read_key
from phonolid.errors import PhonolidError
from phonolid.evaluation.nist import trial_lines
from phonolid.evaluation.trials import Task
from phonolid.report.published import Published
from phonolid.workflow.jobs.segments import MakeSegments


@pytest.fixture(scope="module")
def mini(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("nist") / "LDC dïscs")
    project.python(ROOT / "local/miniature.py", ".", check=True)
    return project


@pytest.fixture(scope="module")
def lre07(mini):
    done = mini.snakemake("lre07")
    assert done.returncode == 0, done.stderr[-5000:]
    return mini


def imported(project, script, out, **options):
    done = project.python(ROOT / f"local/{script}.py", out, *(f"--{name}={value}" for name, value in options.items()))
    assert "Traceback" not in done.stderr
    if done.returncode:
        raise PhonolidError(done.stderr)
    return read_data(out / "manifest.tsv")


def test_callfriend_has_two_sides_a_call_and_leaves_evltest_out(mini, tmp_path):
    rows = imported(mini, "callfriend", tmp_path, folder="callfriend")
    assert Counter(row.split for row in rows) == {"train": 60, "dev": 30}
    assert len({row.language for row in rows}) == 15 and len({row.speaker for row in rows}) == 90
    assert {row.channel for row in rows} == {0, 1} and set(Counter(row.call for row in rows).values()) == {2}
    assert {row.language for row in rows if "LDC96S56" in row.path} == {"chinese.mandarin.taiwan"}


def test_the_supplement_has_min_and_urdu(mini, tmp_path):
    rows = imported(mini, "lre07_train", tmp_path, folder="LDC2009S05")
    assert {row.language for row in rows if re.search("_(cfr|urd)_", row.id)} == {"chinese.min", "hindustani.urdu"}
    assert len({row.call for row in rows}) == len(rows) == 32


@pytest.mark.parametrize(
    ("folder", "sets", "languages", "count"),
    [
        ("LDC2006S31", "lid96d1,lid96e1", {"english.american.south", "english.american", "french"}, 51),
        ("LDC2006S31", "lid03e1", {"russian", "hindustani.hindi", "chinese.mandarin"}, 39),
        ("LDC2008S05", "lid05d1,lid05e1", {"english.indian", "chinese.mandarin", "chinese.mandarin.taiwan"}, 72),
    ],
)
def test_evaluation_sets_keep_ids_that_repeat_apart(mini, tmp_path, folder, sets, languages, count):
    rows = imported(mini, "lre", tmp_path, folder=folder, sets=sets)
    assert languages <= {row.language for row in rows} and {row.channel for row in rows} == {None}
    assert Counter(row.duration for row in rows) == dict.fromkeys((3, 10, 30), count // 3)


@pytest.mark.parametrize(("folder", "labels"), [("LDC2006S35", "phones"), ("LDC94S17", "broad")])
def test_ogi_stories_are_cut_at_pauses_and_lose_no_phone(mini, tmp_path, folder, labels):
    rows = imported(mini, "ogi", tmp_path, folder=folder, labels=labels, language="german")
    files = (mini.folder / folder).rglob("german/*/*.ptlola" if labels == "phones" else "german/*/*.seg")
    listed = Counter(line.split()[2] for path in files for line in path.read_text().splitlines()[2:])
    del listed[".pau"]
    assert Counter(phone for row in rows for phone in row.phones.split() if phone != "sil") == listed
    assert len({row.speaker for row in rows}) == 6 and max(row.end - row.start for row in rows) < 12


def test_ogi_labels_by_hand(tmp_path):
    (tmp_path / "ENcall-7-G.story-bt.wav").touch()
    (tmp_path / "ENcall-7-G.story-bt.ptlola").write_bytes(
        b"MillisecondsPerFrame: 10.0\r\nEND OF HEADER\r\n0 14 .pau\r\n14 21 tS\r\n21 33 i:_x extra\r\n33 40 .br\r\n"
        b"40 50 A\r\n90 99 &\r\n"
    )
    rows = imported(Project(tmp_path), "ogi", tmp_path / "out", folder=".")
    assert [(row.start, row.end, row.phones) for row in rows] == [(0.14, 0.5, "tS i: sil A"), (0.9, 0.99, "&")]


def test_common_voice_and_fleurs(mini, tmp_path):
    voices = imported(mini, "common_voice", tmp_path / "a", folder="cv-corpus", clips=2)
    assert Counter((row.language, row.text) for row in voices) == {(n, 'He said: "one'): 6 for n in ("de", "zh.TW")}
    fleurs = imported(mini, "fleurs", tmp_path / "b", folder="fleurs", languages="de_de")
    assert len(fleurs) == 9 and {(row.language, row.speaker, row.gender) for row in fleurs} == {("de", "", "male")}
    moved = shutil.move(tmp_path / "b", tmp_path / "moved")
    assert all(os.path.exists(row.path) for row in read_data(moved / "manifest.tsv"))


@pytest.mark.parametrize(
    ("common_voice", "fleurs", "label"),
    [
        ("zh-HK", "yue_hant_hk", "yue"),
        ("zh-CN", "cmn_hans_cn", "zh.CN"),
        ("sv-SE", "sv_se", "sv"),
        ("nb-NO", "nb_no", "no"),
        ("tl", "fil_ph", "tl"),
    ],
)
def test_common_voice_and_fleurs_label_a_language_alike_and_keep_no_csv_quotes(
    mini, tmp_path, common_voice, fleurs, label
):
    voices = shutil.copytree(mini.folder / "cv-corpus/de", tmp_path / "cv" / common_voice)
    for table in voices.glob("*.tsv"):
        table.write_text(table.read_text().replace('He said: "one', '"He said: ""one"""'))
    shutil.copytree(mini.folder / "fleurs/data/de_de", tmp_path / "fleurs" / fleurs)
    rows = imported(mini, "common_voice", tmp_path / "a", folder=tmp_path / "cv")
    assert {(row.language, row.text) for row in rows} == {(label, 'He said: "one"')}
    assert {row.language for row in imported(mini, "fleurs", tmp_path / "b", folder=tmp_path / "fleurs")} == {label}


def test_english_of_1996_is_general_american_and_callfriend_only_where_the_key_names_its_call(tmp_path):
    folder = tmp_path / "disc/lid96e1/test/10"
    folder.mkdir(parents=True)
    lines = ["0za1 english.am.gen  10  callfriend,9001", "0za2 english.am.gen  10", "0za3 farsi  10  callfriend,9002"]
    for line in lines:
        (folder / f"{line[:4]}.sph").touch()
    (tmp_path / "key").write_text("\n".join(lines))
    rows = imported(Project(tmp_path), "lre", tmp_path / "out", folder="disc", sets="lid96e1", key="key")
    assert [(row.language, row.call, row.collection) for row in rows] == [
        ("english.american.general", "cf_english_9001", "callfriend-evltest"),
        ("english.american", "", ""),
        ("farsi", "cf_farsi_9002", "callfriend-evltest"),
    ]


def test_common_voice_says_what_it_leaves_out(mini, tmp_path):
    copy = shutil.copytree(mini.folder / "cv-corpus", tmp_path / "cv")
    (copy / "de/clips" / read_tsv(copy / "de/dev.tsv")[0]["path"]).unlink()
    trained, tested = (read_tsv(copy / name)[0]["client_id"] for name in ("de/train.tsv", "zh-TW/test.tsv"))
    (copy / "de/train.tsv").write_text((copy / "de/train.tsv").read_text().replace(trained, tested))
    done = mini.python(ROOT / "local/common_voice.py", tmp_path / "out", f"--folder={copy}")
    assert "1 of its 3 clips are missing" in done.stderr and "1 train clips are left out" in done.stderr
    assert len(read_data(tmp_path / "out/manifest.tsv")) == 16


@pytest.mark.parametrize(
    ("script", "files", "options", "message"),
    [
        ("callfriend", ["train/en_4001.sph"], {}, "below a folder named LDC96S46 or LDC96S47"),
        ("callfriend", ["LDC96S59/train/en_4001.sph"], {}, "below a folder named LDC96S46"),
        ("callfriend", ["LDC2014S01/data/fa_4001.flac"], {}, "named train, devtest or evltest"),
        ("callfriend", [], {}, "holds nothing to import"),
        ("lre07_train", ["lre07_tr/xyz/lre07_tr_xyz_001_a.sph"], {}, "must give one of the languages"),
        ("lre", ["lid96e1/test/3/0abc.sph"], {"sets": "lid96e1"}, "holds no key of lid96e1"),
        ("ogi", ["calls/german/01/ge011stb.wav"], {}, "LDC94S17 has only broad classes"),
    ],
)
def test_a_corpus_in_another_shape_is_refused(tmp_path, script, files, options, message):
    for name in ["README", *files]:
        (tmp_path / "corpus" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "corpus" / name).touch()
    with pytest.raises(PhonolidError, match=message):
        imported(Project(tmp_path), script, tmp_path / "out", folder="corpus", **options)


def test_a_key_and_its_audio_must_match(mini, tmp_path):
    (tmp_path / "key").write_text((mini.folder / "lre07_key.txt").read_text().replace("q005", "q999"))
    with pytest.raises(PhonolidError, match=r"(?s)key:7: there is no q999\.sph.*q005\.sph: is not in the key"):
        imported(mini, "lre", tmp_path / "out", folder="LDC2009S04", sets="lid07e1", key=tmp_path / "key")


KEY = (
    "lid19001 English Indian IE-009001 A 0 30 OHSU M India NA\n"
    "lid19002 Mandarin Non-TW-Accnt,Std cf_9103 B 1 10 CF - NA NA\n"
)


@pytest.mark.parametrize(
    "text",
    [
        KEY,
        "\ufeff# a comment\r\n\r\n" + KEY.upper().replace("\n", "\r\n").replace(" ", " \t "),
        "The key of 2005\nid language dialect\n" + KEY,
        KEY.replace(" ", ";").replace("\n", ";checked;\n").replace(";30;", ";30.0;") + ";;;;\n",
        KEY.replace("Non-TW-Accnt,Std", '"Non-TW-Accnt,Std"').replace(" ", ",") + ",,,\n",
    ],
)
def test_a_key_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "key").write_bytes(text.encode())
    assert [(r.id, r.language, r.speaker, r.duration, r.gender) for r in read_key(tmp_path / "key")] == [
        ("lid19001", "english.indian", "ie-009001-a", 30, "m"),
        ("lid19002", "chinese.mandarin", "cf_chinese_9103-b", 10, ""),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0z4k farsi\n0z90 klingon\n", "key:2: the language 'klingon' is not known"),
        ("qzaa punjabi x x x 30\nqzab spansih x x x 30\n", "key:2: the language 'spansih' is not known"),
        ("qzaa thai x x x 3\nqzab chinese.hokkien x x x 3\n", "key:2: the dialect 'chinese.hokkien' is not known"),
        ("qzaa chinese.mandarin.taiwn x x x 3\n", "key:1: the dialect .* mandarin.taiwan"),
        ("0z4k farsi\n0z4k tamil\n", "key:2: 0z4k stands twice"),
        (KEY + "lid19003 Spanish NA\n", "key:3: does not have the columns"),
        ("", "key:1: does not have the columns"),
    ],
)
def test_faults_in_a_key_are_named(tmp_path, text, message):
    (tmp_path / "key").write_text(text)
    with pytest.raises(PhonolidError, match=message):
        read_key(tmp_path / "key")


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "lines",
    [
        ["LID90001 TAMIL CF_9001 A1 30 30.5 F GOOD CFRND", "LID90002 URDU CF_9002 B2  3 3.1 M GOOD CFRND"],
        ["zzaa tamil x x x 30", "zzab Hindustani.Urdu x x x  3"],
        ["zzaa tamil x x x 30", "zzab\turdu\tx\tx\tx\t3"],
    ],
)
def test_a_key_with_aligned_columns_reads_in_either_order(tmp_path, lines, order):
    (tmp_path / "key").write_text("\n".join(lines[::order]))
    assert {(row.language, row.duration) for row in read_key(tmp_path / "key")} == {
        ("tamil", 30),
        ("hindustani.urdu", 3),
    }


def test_general_trials_of_2005_have_names_that_the_scorer_of_2007_reads_rightly():
    labels = ["chinese.mandarin.taiwan", "hindustani.hindi", "english.indian", "german", "french"]
    task = Task(labels, "language", ["chinese.mandarin", "hindustani.hindi", "english"])
    _, opened = task.trials([segment(f"{n}.wav", label) for n, label in enumerate(labels)], np.eye(5))
    fields = [line.split() for line in trial_lines("general_lr", opened, labels)]
    assert {line[1] for line in fields} == {"chinese", "english", "hindustani"}
    assert {line[6] for line in fields} == {*labels[:3], "zzz", "french"}
    assert "chinese.mandarin" in next(trial_lines("general_lr", opened, [*labels, "chinese.wu"])).split()


ACCEPTED = {
    "english.american": ["english"],
    "english.indian": ["hindustani"],
    "hindustani.urdu": ["hindustani"],
    "tamil.a": ["tamil", "hindustani"],
    "tamil.b": ["tamil"],
    "tamil.c": [],
    "punjabi": ["hindustani"],
    "french": [],
}


@pytest.fixture
def worked(tmp_path):
    """Scores that say nothing, so only the decisions can give the cost."""
    (tmp_path / "key").write_text("".join(f"q{n} {label} x x x 30\n" for n, label in enumerate(ACCEPTED)))
    lines = (
        f"General_LR {target} {condition}_set q{n} {'T' if target in accepted else 'F'} -1.5\n"
        for condition in ("closed", "open")
        for n, accepted in enumerate(ACCEPTED.values())
        for target in ("english", "hindustani", "tamil")
    )
    (tmp_path / "scores").write_text("".join(lines))
    return Project(tmp_path)


def test_score_gives_the_costs_worked_by_hand(worked):
    results = map(json.loads, worked.phonolid("score", "key", "scores", "--json").stdout.splitlines())
    costs = {result["condition"]: (result["segments"], result["cavg"]) for result in results}
    assert costs == {"closed": (6, round(100 * 5 / 24, 2)), "open": (8, round(100 * 77 / 360, 2))}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (r".*tamil closed_set q2.*\n", "", r"scores:7: q2 has no trial for tamil"),
        (r".*closed_set q2.*\n", "", r"has no trial of q2 \(key:3\)"),
        ("(.*)q7", "\u00a0\n\\1q8", r"scores:23: q8 is not in the key"),
        ("open_set q1", "open_set q0", r"scores:28: repeats the trial at scores:25"),
        ("q4 F -1.5", "q4 F nan", r"scores:13: the score 'nan' is not a number"),
        ("q4 F", "q4 maybe", r"scores:13: expected a test"),
    ],
)
def test_score_refuses_trials_that_are_missing_or_wrong(worked, old, new, message):
    scores = worked.folder / "scores"
    scores.write_text(re.sub(old, new, scores.read_text()))
    done = worked.phonolid("score", "key", "scores")
    assert done.returncode == 1 and re.search(message, done.stderr) and "Traceback" not in done.stderr


def test_without_folders_lre07_lists_all_that_it_needs(tmp_path):
    done = Project(tmp_path).snakemake("lre07")
    assert done.returncode and "Traceback" not in done.stderr
    for wanted in ("callfriend: ", "LDC96S46", "LDC2006S35", "LDC2008S05", "LDC2009S04", "LDC2009S05", "lre07_key: "):
        assert wanted in done.stderr


def test_lre07_takes_ohsu_or_else_the_segments_of_2005_and_lre05_takes_neither(mini):
    def trained_on(experiment, **folders):
        jobs = jobs_of(
            load_config([ROOT / "config.yaml", mini.folder / "config.yaml"], {"folders": folders}), experiment
        )
        return {job.data for job in jobs.values() if isinstance(job, MakeSegments) and job.use == "train"}

    callfriend, supplement, lre05 = (
        f"data/corpora/{n}/manifest.tsv" for n in ("callfriend", "lre07-train", "lre05-train")
    )
    assert trained_on("lre07") == {callfriend, supplement, lre05}
    assert trained_on("lre07", ohsu="ohsu.tsv") == {callfriend, supplement, "ohsu.tsv"}
    assert trained_on("lre05", ohsu="ohsu.tsv") == {callfriend}


@pytest.mark.slow
def test_a_public_corpus_needs_only_its_folder(mini, tmp_path):
    project, folders = (
        Project(tmp_path),
        {"fleurs": str(mini.folder / "fleurs"), "common_voice": str(mini.folder / "cv-corpus")},
    )
    project.configure(json.dumps({"folders": folders}))
    for experiment in ("public-fleurs", "public-common-voice"):
        done = project.phonolid("run", experiment, env=os.environ | {"KALDI_ROOT": os.devnull})
        assert done.returncode == 0 and "ipa-fusion" in done.stdout, done.stderr[-3000:]


def test_a_public_corpus_names_the_folder_that_it_lacks():
    with pytest.raises(PhonolidError, match="fleurs: the download of Google FLEURS"):
        jobs_of(load_config([ROOT / "config.yaml"]), "public-fleurs")


def test_every_published_table_has_its_systems_and_figures(mini):
    published = Published.read()
    assert "exp/papers.md" in jobs_of(load_config([ROOT / "config.yaml", mini.folder / "config.yaml"]), "papers")
    for table in published.tables:
        assert all(len(line.published) == len(table.columns) for line in table.lines)
        assert all(set(table.marks + line.marks) <= set(published.substitutions) for line in table.lines)
        assert all(line.system or line.marks for line in table.lines)


def test_lre07_scores_every_segment_in_every_task(lre07):
    table = read_tsv(lre07.folder / "exp/lre07/results.tsv")
    own = {(r["test"], r["duration"], r["condition"]): r for r in table if r["system"] == "exact-fusion"}
    tasks = {"chinese_lr": 5, "english_dr": 2, "hindustani_dr": 2, "mandarin_dr": 2, "spanish_dr": 2}
    expected = {("lre07", "closed"): 21, ("lre07", "open"): 23} | {
        (f"lre07:{k}", "closed"): n for k, n in tasks.items()
    }
    for duration in ("3", "10", "30"):
        assert {(t, c): int(r["segments"]) for (t, d, c), r in own.items() if d == duration} == expected
    eers = {
        r["system"]: float(r["eer"])
        for r in table
        if (r["test"], r["duration"], r["condition"]) == ("lre07", "all", "closed")
    }
    assert len(eers) == 8 and max(eers.values()) < 35 and eers["exact-fusion"] < 8
    assert lre07.planned("lre07") == {}


def test_score_repeats_the_recipes_results_from_its_trials_and_nists_key(lre07):
    done = lre07.phonolid("score", "lre07_key.txt", "exp/lre07/trials/exact-topt.lre07.txt", "--json")
    found = {(r["test"], r["duration"], r["condition"]): r for r in map(json.loads, done.stdout.splitlines())}
    table = [row for row in read_tsv(lre07.folder / "exp/lre07/results.tsv") if row["system"] == "exact-topt"]
    assert len(found) == len(table), done.stderr
    for row in table:
        own = found[row["test"].partition(":")[2] or "general_lr", row["duration"], row["condition"]]
        for measure in ("segments", "eer", "cavg", "min_cavg", "cllr"):
            assert own[measure] == pytest.approx(float(row[measure]), abs=0.011)


def layered(project, tmp_path, settings, *arguments):
    (tmp_path / "more.yaml").write_text(yaml.safe_dump(settings))
    return project.snakemake(*arguments, "--configfile", tmp_path / "more.yaml")


@pytest.mark.parametrize(
    ("corpora", "experiment", "message"),
    [
        ({}, {"train": ["callfriend", "lre05-train"], "tests": "lre05"}, "Results would flatter"),
        (
            {"d1": {"script": "lre", "options": {"folder": "$lre03", "sets": "lid96d1"}}},
            {"tests": "d1"},
            "callfriend-devtest",
        ),
        ({}, {"targets": ["english", "thai"]}, "thai: not among the trained languages"),
    ],
)
def test_a_recipe_that_would_flatter_or_fail_is_refused_early(lre07, tmp_path, corpora, experiment, message):
    settings = {"corpora": corpora, "experiments": {"lre96": {"systems": "paper-sdc"} | experiment}}
    done = layered(lre07, tmp_path, settings, "lre96.overlap")
    assert done.returncode and message in done.stderr and "Traceback" not in done.stderr


def test_a_changed_key_is_noticed(lre07):
    key = lre07.folder / "lre07_key.txt"
    before = key.stat()
    os.utime(key, ns=(0, 0))
    planned = lre07.planned("lre07")
    os.utime(key, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert planned["corpus"] == 1 and not {"recogniser", "bank", "classifier", "backend"} & set(planned)


@pytest.mark.slow
def test_the_other_evaluations_and_the_papers_tables(lre07):
    done = lre07.snakemake("lre96", "lre03", "lre05", "papers")
    assert done.returncode == 0, done.stderr[-5000:]
    for name, conditions in (("lre96", {"closed"}), ("lre03", {"closed", "open"}), ("lre05", {"closed", "open"})):
        table = [row for row in read_tsv(lre07.folder / f"exp/{name}/results.tsv") if row["test"] == name]
        assert {row["condition"] for row in table} == conditions
        assert min(float(row["eer"]) for row in table if row["duration"] == "all") < 10
    page = (lre07.folder / "exp/papers.md").read_text()
    assert re.search(r"\| UPR-Merge +\| \d+\.\d\d \(4\.14\) .*\| K R", page) and re.search(
        r"\| Korean +\| - \(6\.73\)", page
    )
