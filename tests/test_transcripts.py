import pytest
from helpers import row

from phonolid.errors import PhonolidError
from phonolid.phonotactics.recognisers.transcripts import choose_phones, transcribe


def test_espeak_gives_bare_phones():
    assert transcribe([row(text="IT IS")], "en-us", None) == [[(("ɪ", "ɾ"),), (("ɪ", "z"),)]]
    tones = transcribe([row(text=text) for text in "妈麻马骂"], "cmn", None)
    assert tones == [[(("m", "ɑ"),)]] * 4


def test_a_lexicon_as_people_keep_them(tmp_path):
    (tmp_path / "lexicon").write_text("\ufeff;;; notes\r\nREAD  R EH D\r\nREAD(2)  R IY D\r\n\r\nit's\t1.0\tIH T S\r\n")
    expected = [(("IH", "T", "S"),), (("R", "EH", "D"), ("R", "IY", "D"))]
    assert transcribe([row(text='"It\'s - read!"')], None, tmp_path / "lexicon") == [expected]
    assert transcribe([row(text="it's read me")], "en-us", tmp_path / "lexicon") == [[*expected, (("m", "iː"),)]]
    with pytest.raises(PhonolidError, match=r"list.tsv:2: 'me' is not in the lexicon"):
        transcribe([row(text="read me.")], None, tmp_path / "lexicon")


@pytest.mark.parametrize(
    ("fields", "voice", "message"),
    [
        ({"text": "a"}, None, "`voice` or a `lexicon`"),
        ({}, "de", ":2: has no words"),
        ({"text": "a"}, "xx-yy", "no voice"),
    ],
)
def test_what_cannot_be_transcribed_is_refused(fields, voice, message):
    with pytest.raises(PhonolidError, match=message):
        transcribe([row(**fields)], voice, None)


def test_rare_phones_join_a_common_one_or_silence():
    transcripts = transcribe([row(phones="k k a a A A kʰ x pau pau sil")], None, None)
    phones, models = choose_phones(transcripts, ["pau"], least=2)
    assert phones == ["sil", "A", "a", "k"]
    assert models == {"A": 1, "a": 2, "k": 3, "kʰ": 3, "x": 0, "pau": 0, "sil": 0}
