"""Records and tables on disk."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from phonolid.core import storage
from phonolid.core.files import atomic
from phonolid.errors import PhonolidError
from phonolid.phonotactics.grammars.grammar import Grammar


def grammar(number):
    return Grammar(name=f"ü{number}", phones=(1, 2), order=1, log_weights=np.full((1, 2), number))


def number_in(folder):
    loaded = storage.load(Grammar, folder, "part")
    assert loaded.name == f"ü{int(loaded.log_weights[0, 0])}"
    return int(loaded.log_weights[0, 0])


def test_a_failed_write_leaves_the_old_output(tmp_path):
    (tmp_path / "out.tsv").write_text("old")
    with pytest.raises(OSError, match="full"), atomic(tmp_path / "out.tsv") as scratch:
        scratch.write_text("half")
        raise OSError("full")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_records_come_back_whole_and_damage_is_named(tmp_path):
    storage.save(grammar(1), tmp_path / "new/folder", "part")
    folder = tmp_path / "new/folder"
    assert storage.load(Grammar, folder, "part").same_as(grammar(1))
    (folder / "part.npz").write_bytes((folder / "part.npz").read_bytes()[:100])
    with pytest.raises(PhonolidError, match="damaged"):
        storage.load(Grammar, folder, "part")


def test_the_arrays_of_another_record_are_refused(tmp_path):
    for number in (1, 2):
        storage.save(grammar(number), tmp_path / str(number), "part")
    shutil.copy(tmp_path / "1/part.npz", tmp_path / "2")
    with pytest.raises(PhonolidError, match="not written together"):
        number_in(tmp_path / "2")


def save_until_killed(record, folder, renames, monkeypatch):
    """A kill is stood for by an error at a rename, since only renames change what a reader sees."""
    replace, left = Path.replace, iter(range(renames))

    def counted(path, target):
        if next(left, None) is None:
            raise KeyboardInterrupt
        return replace(path, target)

    with monkeypatch.context() as patched, suppress(KeyboardInterrupt):
        patched.setattr(Path, "replace", counted)
        storage.save(record, folder, "part")


@pytest.mark.parametrize("second_kill", range(4))
@pytest.mark.parametrize("first_kill", range(3))
def test_a_save_that_is_killed_leaves_the_old_record_or_the_new(first_kill, second_kill, tmp_path, monkeypatch):
    storage.save(grammar(1), tmp_path, "part")
    # As the first release wrote it, with nothing to tie it to its arrays.
    document = json.loads((tmp_path / "part.json").read_text())
    (tmp_path / "part.json").write_text(json.dumps({"format": 1, "part": document["part"]}))
    save_until_killed(grammar(2), tmp_path, first_kill, monkeypatch)
    assert (between := number_in(tmp_path)) == (2 if first_kill else 1)
    save_until_killed(grammar(3), tmp_path, second_kill, monkeypatch)
    assert number_in(tmp_path) in (between, 3)
    storage.save(grammar(4), tmp_path, "part")
    assert number_in(tmp_path) == 4 and sorted(path.name for path in tmp_path.iterdir()) == ["part.json", "part.npz"]
