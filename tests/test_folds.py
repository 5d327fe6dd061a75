import numpy as np
import pytest
from helpers import row, segment

from phonolid.corpus.folds import Folds, find_groups, refuse_overlap
from phonolid.errors import PhonolidError


def corpus(seed, languages="abc", **fields):
    random = np.random.default_rng(seed)
    return [
        segment(f"{seed}-{language}{speaker}-{n}.wav", language, speaker=f"{seed}-{language}{speaker}", **fields)
        for language in languages
        for speaker in range(random.integers(2, 12))
        for n in range(random.integers(1, 9))
    ]


def test_speakers_calls_and_recordings_link_rows_into_groups():
    rows = [row("1", speaker="a"), row("2", speaker="A", call="x"), row("3", call="x"), row("./3"), row("4"), row("5")]
    assert find_groups(rows).tolist() == [0, 0, 0, 0, 1, 2]


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("memorises", [False, True])
def test_rounds_keep_speakers_whole_and_every_class_on_both_sides(seed, memorises):
    segments = corpus(seed)
    folds = Folds.of(segments, 5)
    speakers = np.array([s.speaker for s in segments])
    rounds = folds.rounds(memorises)
    for held in rounds:
        assert not set(speakers[held]) & set(speakers[~held])
        assert set(folds.labels[~held]) == {0, 1, 2}
    assert set(folds.labels[np.any(rounds, axis=0)]) == {0, 1, 2}
    assert len(rounds) == 1 if memorises else (np.sum(rounds, axis=0) == 1).all()


def test_folds_are_balanced_by_language():
    segments = [segment(f"{language}{n}", language) for language, size in (("a", 50), ("b", 10)) for n in range(size)]
    folds = Folds.of(segments, 5)
    assert [np.bincount(folds.labels[held]).tolist() for held in folds.rounds(False)] == [[10, 2]] * 5


def test_dev_rows_replace_cross_validation_and_a_language_without_them_lends_speakers():
    segments = corpus(0, split="train") + corpus(1, "ab", split="dev")
    (held,) = Folds.of(segments, 5).rounds(False)
    assert {(s.language, s.split) for s, out in zip(segments, held, strict=True) if out} == {
        ("a", "dev"),
        ("b", "dev"),
        ("c", "train"),
    }


@pytest.mark.parametrize(
    ("segments", "message"),
    [
        (corpus(0, "a"), "two languages"),
        ([*corpus(0), segment("x", "d", speaker="one"), segment("y", "d", speaker="one")], "Too few speakers of 'd'"),
        (corpus(0) + corpus(1, "d", split="dev"), "no train rows for 'd'"),
        ([*corpus(0), segment("x", "a", speaker="0-a0", split="dev")], "'0-a0' is in the dev data"),
    ],
)
def test_what_cannot_be_calibrated_is_refused(segments, message):
    with pytest.raises(PhonolidError, match=message):
        Folds.of(segments, 5)


@pytest.mark.parametrize("shared", [{"speaker": "s"}, {"call": "c"}, {"path": "x/../a.wav", "start": 9.0}])
def test_overlap_is_refused_with_both_lines(shared):
    trained = [row("a.wav", speaker="s", call="c")]
    refuse_overlap(trained, [row("b.wav", speaker="c", call="s")], "test")
    with pytest.raises(PhonolidError, match=r"test.tsv:5: .* list.tsv:2"):
        refuse_overlap(trained, [row(**{"path": "b.wav", "origin": "test.tsv:5"} | shared)], "test")


def test_each_corpus_is_a_fold_though_the_other_lacks_its_languages():
    first, second = corpus(1, "abc"), corpus(2, "bd", split="dev")
    folds = Folds.of_corpora([first, second], ["b", "e"])
    assert folds.classes == ("a", "b", "c", "d", "e") and not folds.dev.any()
    assert folds.unlearned().tolist() == [segment.language != "b" for segment in [*first, *second]]
    assert [held.tolist() for held in folds.rounds(False)] == [
        [inside] * len(first) + [not inside] * len(second) for inside in (True, False)
    ]
    with pytest.raises(PhonolidError, match="speaker"):
        Folds.of_corpora([first, [second[0].replaced(speaker=first[0].speaker)]], [])
