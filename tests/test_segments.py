import itertools
import subprocess

import numpy as np
import pytest
from helpers import assert_valid_data_directory, row, segment, speech, write_audio

from phonolid.audio.speech.learned import default_detector
from phonolid.corpus.cutting import Cutting, make_segments
from phonolid.corpus.kaldi_data import utterance_key, write_data_directory
from phonolid.corpus.segments import read_segments, shard, sounds, write_segments
from phonolid.errors import PhonolidError
from phonolid.kaldi.programs import run


@pytest.fixture(scope="module")
def call(tmp_path_factory):
    """Six minutes, with one speaker on each channel."""
    sides = [
        np.concatenate([speech(text, rate=8000).samples, np.zeros(24000)])
        for text in ("Hello, how are you doing today?", "Fine, thank you very much indeed.")
    ]
    return write_audio(
        tmp_path_factory.mktemp("audio") / "call.wav", *(np.resize(side, 360 * 8000) for side in sides), rate=8000
    )


def test_training_audio_is_cut_by_its_speech(call):
    segments = make_segments([row(call, channel=1)], Cutting(chunk_seconds=20, cuts=[3, 30], copies=["noise"]))
    chunks = [s for s in segments if s.role == "chunk"]
    assert (chunks[0].start, chunks[-1].end) == (0, 360)
    assert all(one.end == other.start for one, other in itertools.pairwise(chunks))
    assert [s.role for s in segments] == ["chunk", "cut", "copy"] * len(chunks)
    assert len({s.id for s in segments}) == len(segments)
    for part, sound in zip(segments, sounds(segments), strict=True):
        low, high = {"chunk": (10, 21), "cut": (2, 3.5), "copy": (5, 60)}[part.role]
        assert low < default_detector().detect(sound).sum() / 100 < high


def test_test_audio_is_kept_whole_with_each_side_apart(call):
    segments = make_segments([row(call, id="call")], None)
    assert [(s.parent, s.channel, s.start, s.end) for s in segments] == [
        ("call-c0", 0, 0, 300),
        ("call-c0", 0, 300, 360),
        ("call-c1", 1, 0, 300),
        ("call-c1", 1, 300, 360),
    ]


def test_times_and_channels_are_checked_against_the_audio(call):
    assert make_segments([row(call, start=350, end=360.2, channel=0)], None)[0].end == 360
    bad = [row(call, end=400.0), row(call, start=361.0), row(call, channel=2), row("gone.wav", origin="list.tsv:9")]
    with pytest.raises(PhonolidError, match=r":2: ends at 400.*\n.*starts at 361.*\n.*channel 2.*\nlist.tsv:9: gone"):
        make_segments(bad, None)


def test_a_silent_recording_is_reported_in_training_and_kept_in_a_test(tmp_path, caplog):
    silent = [row(write_audio(tmp_path / "a.wav", np.zeros(0)))]
    assert make_segments(silent, Cutting()) == []
    assert "list.tsv:2" in caplog.text
    assert len(make_segments(silent, None)) == 1


@pytest.mark.parametrize("shards", [1, 2, 7, 100])
def test_shards_hold_every_segment_once_and_begin_with_a_chunk(shards, tmp_path):
    random = np.random.default_rng(shards)
    roles = ["chunk", *random.choice(["chunk", "cut"], 40)]
    segments = [segment(f"{i}\u2028.wav", end=random.uniform(0, 30), role=role) for i, role in enumerate(roles)]
    write_segments(tmp_path, segments)
    parts = [shard(read_segments(tmp_path), number, shards) for number in range(shards)]
    assert list(itertools.chain(*parts)) == segments
    assert all(part[0].role == "chunk" for part in parts if part)


@pytest.mark.online
def test_kaldi_reads_a_data_directory_of_awkward_names(tmp_path):
    samples = speech(rate=44100).samples
    names = ["a b.flac", "a_b.flac", "it's $(touch run); `touch run` |.flac", "日本語.flac"]
    speakers = ["s1", "s1-a", "s1 0", ""]
    rows = [
        row(
            write_audio(tmp_path / name, 0 * samples, samples, rate=44100),
            "en us",
            id=name,
            speaker=speaker,
            text="<s> a #0",
            start=1.0,
            end=2.0,
        )
        for name, speaker in zip(names, speakers, strict=True)
    ]
    segments = make_segments(rows, None)
    folder = tmp_path / "data"
    write_data_directory(folder, segments, 8000, {utterance_key(s): "feats.ark:0" for s in segments})
    assert_valid_data_directory(folder)
    cut = run("extract-segments scp:wav.scp segments ark:-", folder)
    cepstra = run("compute-mfcc-feats --sample-frequency=8000 --dither=0 ark:- ark:-", folder, cut)
    assert run("feat-to-len ark:- ark,t:-", folder, cepstra).split()[1::2] == [b"98"] * 4
    assert not (folder / "run").exists()
    in_c_order = subprocess.run(["sort", "-k2", "-c", folder / "utt2spk"], env={"LC_ALL": "C"})
    assert in_c_order.returncode == 0
