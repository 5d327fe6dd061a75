"""The shapes of NIST's test sets, for their miniatures."""

from typing import NamedTuple


class Test(NamedTuple):
    """A test set, as patterns of the audio's path, the key's path and the key's lines.

    `labels` maps the key's labels to what is spoken, and each gets so many `calls`. `comments` head the key.
    """

    audio: str
    key: str
    line: str
    labels: dict[str, str]
    calls: int = 1
    comments: tuple[str, ...] = ()


def _plain(labels: str) -> dict[str, str]:
    return {label: label.lower() for label in labels.split()}


_LABELS_1996 = _plain(
    "arabic.egyptian english.am.gen farsi french.canada german hindi japanese korean mandarin.north mandarin.taiwan "
    "spanish.highland tamil vietnamese"
) | {"english.am.south": "english.american.south", "spanish.carib": "spanish.caribbean"}

TESTS = (
    *(
        Test(
            f"LDC2006S31/data/{name}/test/{{seconds}}/0{{n:03}}.sph",
            f"LDC2006S31/data/{name}/test/{{seconds}}/seg_lang.ndx",
            "0{n:03} {label}",
            labels,
        )
        for name, labels in (("lid96d1", _plain("farsi tamil")), ("lid96e1", _LABELS_1996))
    ),
    Test(
        "LDC2006S31/data/lid03e1/test/{seconds}/lid{n:05}.sph",
        "LDC2006S31/docs/LID03_KEY.v3",
        "LID{n:05} {label} CF_91{call:02} {side}2 {seconds:2} {seconds}.41 F GOOD CFRND",
        _plain("ARABIC ENGLISH FARSI FRENCH GERMAN HINDI JAPANESE KOREAN MANDARIN RUSSIAN SPANISH TAMIL VIETNAMESE"),
    ),
    Test(
        "LDC2008S05/data/lid05e1/test/{seconds}/lid{n:05}.sph",
        "LDC2008S05/data/lid05e1/lid05e_key_v2.txt",
        "lid{n:05} {label} OH-0090{call:02} {side} 0 {seconds} OHSU M,F NA NA",
        {f"{name} NA": name.lower() for name in ("German", "Hindi", "Japanese", "Korean", "Spanish", "Tamil")}
        | {"English American": "english", "English Indian": "english.indian"}
        | {f"Mandarin {dialect}": "mandarin" for dialect in ("Mainland", "Taiwan", "Non-TW-Accnt,Std")},
        calls=2,
        comments=("# id language dialect conversation side cut duration source gender location other",),
    ),
    Test(
        "LDC2008S05/data/lid05d1/test/{seconds}/lid{n:05}.sph",
        "LDC2008S05/data/lid05d1/key.txt",
        "test/{seconds}/lid{n:05}.sph     {label}     IE-0091{call:02}     2     1",
        {"IE": "english.indian"},
        calls=2,
    ),
    Test(
        "LDC2009S04/data/lid07e1/test/q{n:03}.sph",
        "lre07_key.txt",
        "q{n:03} {label} x x x {seconds}",
        _plain(
            "arabic bengali chinese.cantonese chinese.mandarin.mainland chinese.mandarin.taiwan chinese.min chinese.wu "
            "english.american english.indian farsi french german hindustani.hindi hindustani.urdu indonesian japanese "
            "korean russian spanish.caribbean spanish.noncaribbean tamil thai vietnamese"
        ),
        comments=("# The key of a miniature",),
    ),
)
