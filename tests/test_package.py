import ast
import graphlib
import json
import subprocess
import sys

import numpy as np
import pytest
from helpers import ROOT

from phonolid import storage
from phonolid.errors import PhonolidError
from phonolid.grammars.grammar import Grammar
from phonolid.kaldi import install
from phonolid.kaldi.programs import run
from phonolid.stages.code_digest import code_digest

LAYERS = [
    "errors", "text", "closure", "records", "storage", "parallel", "kernels", "simd", "espeak", "kaldi", "audio", "corpus",
    "grammars", "counting", "recognisers", "vectors", "tokenizers", "systems", "backends", "evaluation", "pipeline",
    "answers", "model", "outputs", "config_merging",
    "config_files", "config_systems", "sweeps", "config", "report", "stages",
    "commands", "cli", "__main__", "__init__",
]  # fmt: skip


def test_each_layer_imports_only_those_before_it():
    for source in (ROOT / "phonolid").rglob("*.py"):
        own = LAYERS.index(source.relative_to(ROOT / "phonolid").with_suffix("").parts[0])
        for node in ast.walk(ast.parse(source.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("phonolid"):
                for alias in node.names:
                    assert LAYERS.index(f"{node.module}.{alias.name}".split(".")[1]) <= own, source


def test_no_modules_import_one_another():
    def module(source):
        return ".".join(source.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")

    sources = {module(source): source for source in (ROOT / "phonolid").rglob("*.py")}
    imports = {
        name: {
            f"{node.module}.{alias.name}" if f"{node.module}.{alias.name}" in sources else node.module
            for node in ast.walk(ast.parse(source.read_text()))
            if isinstance(node, ast.ImportFrom)
            for alias in node.names
        }
        for name, source in sources.items()
    }
    order = list(graphlib.TopologicalSorter(imports).static_order())
    assert order.index("phonolid.simd") < order.index("phonolid.model")
    assert not {name.partition(".")[0] for name in order} & {"local", "tools", "benchmarks"}


def test_help_imports_no_heavy_library():
    done = subprocess.run([sys.executable, "-X", "importtime", "-m", "phonolid", "--help"], capture_output=True)
    assert b"identify" in done.stdout and b"phonolid.cli" in done.stderr and b"numpy" not in done.stderr


def test_a_failed_write_leaves_the_old_output(tmp_path):
    (tmp_path / "out.tsv").write_text("old")
    with pytest.raises(OSError, match="full"), storage.atomic(tmp_path / "out.tsv") as scratch:
        scratch.write_text("half")
        raise OSError("full")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_records_come_back_whole_and_damage_is_named(tmp_path):
    grammar = Grammar(name="ü", phones=(1, 2), log_weights=np.eye(2))
    storage.save(grammar, tmp_path, "part")
    assert storage.load(Grammar, tmp_path, "part").same_as(grammar)
    (tmp_path / "part.npz").write_bytes((tmp_path / "part.npz").read_bytes()[:100])
    with pytest.raises(PhonolidError, match="damaged"):
        storage.load(Grammar, tmp_path, "part")
    (tmp_path / "part.json").write_text(json.dumps({"format": storage.FORMAT_VERSION + 1}))
    with pytest.raises(PhonolidError, match="newer phonolid"):
        storage.load(Grammar, tmp_path, "part")


def test_the_code_digest_follows_imports_and_ignores_comments(tmp_path):
    def digest_with(helper):
        folder = tmp_path / storage.digest(helper)
        folder.mkdir()
        (folder / "script.py").write_text("from helper import x\n")
        (folder / "helper.py").write_text(helper)
        return code_digest(folder / "script.py")

    assert digest_with("x = 1\n") == digest_with("x = 1  # one\n") != digest_with("x = 2\n")


def test_a_kaldi_failure_shows_the_command_and_its_message(tmp_path):
    with pytest.raises(PhonolidError, match=r"(?s)gmm-info none.mdl.*Error opening"):
        run("gmm-info none.mdl", tmp_path)


def test_kaldi_root_is_used_and_never_passed_over(tmp_path, monkeypatch):
    program = tmp_path / "src/gmmbin/gmm-info"
    program.parent.mkdir(parents=True)
    program.touch(0o755)
    monkeypatch.setenv("KALDI_ROOT", str(tmp_path))
    monkeypatch.setattr(install, "_search_path", install._search_path.__wrapped__)
    assert install.find("gmm-info") == str(program)
    with pytest.raises(PhonolidError, match="gmm-est is not in"):
        install.find("gmm-est")
