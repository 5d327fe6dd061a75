"""What a finished experiment offers for further work: links, lists, counts, scores, and files for a paper."""

import re
import subprocess

import numpy as np
import pytest
from helpers import ROOT, read_tsv

import phonolid
from phonolid.corpus.segments import read_segments, sounds
from phonolid.errors import OptionError, PhonolidError
from phonolid.report.latex import latex_lines
from phonolid.report.tables import Line, Table


def test_a_systems_folder_links_to_its_parts_wherever_the_whole_is_moved(toy):
    parts = toy.folder / "exp/toy/topt/parts"
    for kind, file in (("recognisers", "phones.txt"), ("banks", "extractor.json"), ("classifiers", "scores.json")):
        links = list((parts / kind).iterdir())
        assert len(links) == 2 and all((link / file).is_file() for link in links)
        assert {link.resolve().parent for link in links} == {toy.folder / "exp/shared" / kind}


def test_the_tokenizers_phones_are_listed_with_rank_margin_and_merit(toy):
    rows = read_tsv(toy.folder / "exp/toy/topt/parts/tokenizers.tsv")
    for branch in phonolid.load(toy.folder / "exp/toy/topt/model").branches:
        (bank,) = branch.extractors
        for grammar in bank.grammars:
            own = [row for row in rows if (row["recogniser"], row["tokenizer"]) == (bank.recogniser.name, grammar.name)]
            assert {row["phone"] for row in own} == {bank.recogniser.phones[phone] for phone in grammar.phones}
            assert [int(row["rank"]) for row in own] == list(range(1, 21))
            assert np.all(np.diff([float(row["margin"]) for row in own]) <= 0) and float(own[0]["merit"]) > 0
    assert not (toy.folder / "exp/toy/ppr/parts/tokenizers.tsv").exists()


def test_counts_load_with_their_segments_and_names(toy, monkeypatch):
    counts = phonolid.counts(toy.folder / "exp/toy/ppr", "toy")
    assert counts.matrix.shape == (len(counts.segments.ids), len(counts.ngrams)) and len(counts.segments.ids) == 210
    monkeypatch.chdir(toy.folder)
    model, first = phonolid.load("exp/toy/ppr/model"), read_segments(toy.one("data/segments/toy-test-*"))[0]
    expected = np.hstack([each.matrix.toarray()[0] for each in model.extract(list(sounds([first])))])
    assert counts.segments.ids[0] == first.id
    np.testing.assert_allclose(counts.matrix[0].toarray()[0], expected, atol=0.02)
    phones = model.branches[1].extractors[0].recogniser.phones
    assert (counts.ngrams[0], counts.ngrams[-2]) == ("toy-cs: sil", f"toy-fr: {phones[-1]} {phones[-2]}")
    assert set(phonolid.counts("exp/toy/ppr").segments.roles) == {"chunk", "cut"}
    with pytest.raises(OptionError, match="which has toy"):
        phonolid.counts("exp/toy/ppr", "lre07")
    with pytest.raises(PhonolidError, match="not the folder of a finished system"):
        phonolid.counts("exp/toy")


def test_held_out_scores_load_with_their_segments(toy):
    scores, segments, streams, classes, _ = phonolid.held_out_scores(toy.folder / "exp/toy/ppr")
    assert scores.shape == (len(segments.ids), len(streams), len(classes))
    chunks = np.array(segments.roles) == "chunk"
    best = np.take(classes, scores.sum(axis=1).argmax(axis=1))
    assert np.mean((best == segments.languages)[chunks]) > 0.7 and np.mean(best == segments.languages) < 1


def test_every_table_and_figure_of_the_report_is_a_file_too(toy):
    page, folder = (toy.folder / "exp/toy/report.html").read_text(), toy.folder / "exp/toy/report"
    assert len(list(folder.glob("*.tex"))) == page.count("<table>")
    figures = list(folder.glob("*.pdf"))
    assert len(figures) == page.count("<svg") and all(path.read_bytes()[:5] == b"%PDF-" for path in figures)
    points = np.array(
        [list(row.values())[1:] for row in read_tsv(folder / "system-ppr-det-toy.tsv") if row["Line"] == "3 s"], float
    )
    (row,) = (
        row
        for row in read_tsv(toy.folder / "exp/toy/results.tsv")
        if (row["system"], row["duration"], row["condition"]) == ("ppr", "3", "closed")
    )
    assert points.max(axis=1).min() == pytest.approx(float(row["eer"]), abs=1.5)
    assert f"{float(row['eer']):.1f}" in (folder / "results-toy-3-s-closed-set.tex").read_text()


def test_the_report_records_the_commit(toy):
    head = subprocess.run(["git", "rev-parse", "HEAD"], cwd=ROOT, capture_output=True, text=True).stdout.strip()
    recorded = re.search(r"Commit & (.*) \\\\", (toy.folder / "exp/toy/report/versions.tex").read_text())[1]
    assert recorded.removesuffix("-dirty") == (head or "not known")


def test_users_text_stays_text_in_latex():
    table = Table("a\nb", ["x", "50 %"], [Line(["[a]_$&", r"\input{x}~"], bold=True)])
    lines = list(latex_lines(table))
    assert lines[:4] == ["% a b", r"\begin{tabular}{lr}", r"\toprule", r"x & 50 \% \\"]
    assert lines[5] == r"\textbf{{[}a]\_\$\&} & \textbf{\textbackslash{}input\{x\}\textasciitilde{}} \\"
