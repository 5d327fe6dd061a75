import ast
import graphlib
import re
import subprocess
import sys
import tomllib

import pytest
from helpers import ROOT
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from phonolid.errors import PhonolidError
from phonolid.kaldi import install
from phonolid.kaldi.programs import run

LAYERS = [
    "errors", "text", "closure", "records", "storage", "parallel", "kernels", "simd", "espeak", "kaldi", "audio",
    "corpus", "grammars", "counting", "recognisers", "vectors", "tokenizers", "systems", "backends", "evaluation",
    "pipeline", "answers", "model", "outputs", "config_merging", "config_files", "config_systems", "sweeps", "config",
    "report", "stages", "commands", "cli", "__main__", "__init__",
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
    assert order.index("phonolid.core.simd") < order.index("phonolid.inference.model")
    assert not {name.partition(".")[0] for name in order} & {"local", "tools", "benchmarks"}


def test_help_imports_no_heavy_library():
    done = subprocess.run([sys.executable, "-X", "importtime", "-m", "phonolid", "--help"], capture_output=True)
    assert b"identify" in done.stdout and b"phonolid.cli.main" in done.stderr and b"numpy" not in done.stderr


def test_a_deprecation_warning_from_our_code_is_an_error_in_every_process():
    program = "import warnings; warnings.warn_explicit('old', DeprecationWarning, 'x.py', 1, {!r})"
    with pytest.raises(DeprecationWarning):
        exec(program.format("phonolid.audio.decoders"))
    for module, status in (("phonolid.inference.model", 1), ("snakemake.cli", 0)):
        assert subprocess.run([sys.executable, "-c", program.format(module)], capture_output=True).returncode == status


def test_the_constraints_pin_every_dependency_within_its_range_and_name_no_address():
    lines = (ROOT / "constraints.txt").read_text().splitlines()[1:]
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+", line) for line in lines)
    pins = {canonicalize_name(name): version for name, version in (line.split("==") for line in lines)}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for needed in map(Requirement, project["dependencies"] + project["optional-dependencies"]["dev"]):
        assert pins[canonicalize_name(needed.name)] in needed.specifier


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
