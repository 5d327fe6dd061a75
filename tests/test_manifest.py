import re

import pytest

from phonolid.corpus.data import read_data, warn_of_ignored_columns
from phonolid.corpus.folds import overlaps
from phonolid.corpus.labels import within
from phonolid.errors import PhonolidError

CLEAN = (
    "path\tlanguage\tspeaker\tsplit\tstart\tend\na b.wav\tno\t007\ttrain\t0.5\t2\nб.wav\tzh.taiwan\ts2\ttest\t\t-1\n"
)


def read(tmp_path, text):
    (tmp_path / "list.tsv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_data(tmp_path / "list.tsv")


def test_a_clean_manifest(tmp_path):
    first, second = read(tmp_path, CLEAN)
    assert (first.path, first.language, first.speaker) == (str(tmp_path / "a b.wav"), "no", "007")
    assert (first.split, first.start, first.end) == ("train", 0.5, 2)
    assert (second.origin, second.start, second.end) == (f"{tmp_path}/list.tsv:3", 0, None)


def quoted(text, separator):
    return "".join(separator.join(f'"{cell}"' for cell in line.split("\t")) + "\n" for line in text.splitlines())


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        CLEAN.replace("\t", ","),
        CLEAN.replace("\t", ", "),
        CLEAN.replace("\t", ";").replace("0.5", "0,5"),
        CLEAN.replace("path\tlanguage", "Path\t LANGUAGE ").replace("train", "Train"),
        CLEAN.replace("\n", "\n\n\t\t\t\t\t\n"),
        CLEAN.replace("\n", "\t\t\n"),
        "My corpus, version 2\n\n" + CLEAN,
        CLEAN.rstrip(),
        quoted(CLEAN, ","),
        quoted(CLEAN, "\t"),
    ],
)
def test_files_as_people_save_them_read_as_the_clean_one(saved, tmp_path):
    def content(text):
        return [row.model_dump(exclude={"origin"}) for row in read(tmp_path, text)]

    assert content(saved) == content(CLEAN)


def test_a_quote_in_a_tab_separated_file_is_a_character(tmp_path):
    rows = read(tmp_path, 'path\tlanguage\ttext\na.wav\tde\t"Halt\nb.wav\tde\trief er"\n')
    assert [row.text for row in rows] == ['"Halt', 'rief er"']


def test_labels_that_differ_in_case_are_one(tmp_path):
    rows = read(tmp_path, "path,language\na,zh.TW\nb,ZH.tw\nc,zh.TW\nd,Zh.cn\n")
    assert [row.language for row in rows] == ["zh.TW", "zh.TW", "zh.TW", "zh.cn"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", ":1: no header"),
        ("file\tlang\na.wav\ten\n", ":1: no header"),
        ("path\tlanguage\n", ":1: no rows"),
        ("path\tlanguage\tspeeker\na.wav\ten\tx\n", ":1: .*'speeker'.*'speaker'"),
        ("path\tlanguage\tstart_time\na.wav\ten\t1\n", ":1: .*'start_time'.*'start'"),
        ("path\tlanguage\tlanguage\na.wav\ten\tde\n", ":1: .*twice"),
        ("path\tlanguage\na.wav\n", ":2: the language is empty"),
        ("path\tlanguage\na.wav\ten\tx\n", ":2: 3 cells"),
        ("path\tlanguage\tsplit\na.wav\ten\t\n", ":2: the split is empty"),
        ("path\tlanguage\tsplit\na.wav\ten\teval\n", ":2: the split 'eval'"),
        ("path\tlanguage\tend\na.wav\ten\tnan\n", ":2: the end 'nan'"),
        ("path\tlanguage\tend\na.wav\ten\t1,234\n", ":2: .*ambiguous"),
        ("path\tlanguage\tstart\tend\na.wav\ten\t2\t1\n", ":2: the start"),
        ("path\tlanguage\tchannel\na.wav\ten\tboth\n", ":2: the channel"),
        ("path\tlanguage\na.wav\ten\n\n./a.wav\tde\n", ":4: lists the same audio as .*:2"),
        ("path\tlanguage\tid\na.wav\ten\tx\nb.wav\tde\tx\n", ":3: the id 'x'"),
        ('path,language\n"a.wav,en\nb.wav,de\n', ":2: .*quotes"),
        ("path\tlanguage\na.wav\ten\né.wav\tfr\n".encode("latin-1"), ":3: not UTF-8"),
    ],
)
def test_faults_name_their_file_and_line(text, message, tmp_path):
    with pytest.raises(PhonolidError, match="list.tsv" + message):
        read(tmp_path, text)


def test_all_faults_are_reported_at_once(tmp_path):
    with pytest.raises(PhonolidError, match=r":2: .*\n.*:4: "):
        read(tmp_path, "path,language\na,\nb,en\n,de\n")


def test_unicode_forms_and_invisible_characters_make_no_new_label_and_hide_no_speaker(tmp_path):
    names = ["espa\u00f1ol", "espan\u0303ol", "ESPAN\u0303OL\u200b", "\uff45spa\u00f1ol"]
    rows = read(tmp_path, "path,language,speaker\n" + "".join(f"{n},{name},{name}\n" for n, name in enumerate(names)))
    assert len({row.language for row in rows}) == 1 and within(names[1] + ".mx", [names[0]])
    assert all(overlaps(rows[:1], [row], "test") for row in rows[1:])


@pytest.mark.parametrize(
    ("column", "values", "meant"),
    [
        *((name, "ab", "speaker") for name in ("spk", "SpkID", "client_id", "utt2spk", "talker", "speakerName")),
        *((name, "12", "start") for name in ("begin", "onset", "offset", "Begin Time (s)", "startTime", "from")),
        *((name, "12", "end") for name in ("stop", "t_end", "to", "endms")),
        *((name, ("train", "test"), "split") for name in ("set", "subset", "anything")),
        ("is_test", "01", "split"),
        ("conversation_id", "ab", "call"),
        ("side", "AB", "channel"),
    ],
)
def test_a_vital_column_under_another_name_is_refused(column, values, meant, tmp_path):
    with pytest.raises(PhonolidError, match=rf":1: the column '{re.escape(column.lower())}'.* to '{meant}'"):
        read(tmp_path, f"path,language,{column}\na.wav,de,{values[0]}\nb.wav,en,{values[1]}\n")


def test_other_columns_are_ignored_and_named(tmp_path, caplog):
    header = "path,language,speaker,spk,source,dataset_version,age,sentence_id,up_votes,notes,accent,topic"
    assert len(read(tmp_path, f"{header}\na.wav,de\n")) == 1
    warn_of_ignored_columns(tmp_path / "list.tsv")
    assert "not used: 'spk', 'source'" in caplog.text


def test_a_path_may_start_from_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", "/people/me")
    rows = read(tmp_path, "path,language\n~/a.wav,de\n~$b.wav,de\n")
    assert [row.path for row in rows] == ["/people/me/a.wav", f"{tmp_path}/~$b.wav"]
