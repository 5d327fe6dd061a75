import ast
import graphlib
import importlib.metadata
import inspect
import re
import subprocess
import sys
import tomllib

import pytest
from helpers import ROOT
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import phonolid
from phonolid.core.extras import RECIPE_MODULES
from phonolid.errors import PhonolidError
from phonolid.kaldi import install
from phonolid.kaldi.programs import run

# Each folder or module may import only those before it.
LAYERS = [
    "errors", "core", "storage", "audio", "kaldi", "pretrained", "features", "corpus", "phonotactics", "extractors",
    "backends", "classifiers", "inference", "evaluation", "archive", "server", "config", "report", "workflow", "api",
    "cli", "__main__", "__init__",
]  # fmt: skip
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
SOURCES = {
    ".".join(source.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): source
    for source in (ROOT / "phonolid").rglob("*.py")
}


def imports_of(source):
    """The modules that a file imports, in either form and at any depth."""
    for node in ast.walk(ast.parse(source.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            members = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (member if member in SOURCES else node.module for member in members)


def test_each_layer_imports_only_those_before_it():
    def layer(module):
        return LAYERS.index(f"{module}.__init__".split(".")[1])

    for name, source in SOURCES.items():
        assert all(layer(module) <= layer(name) for module in imports_of(source) if module in SOURCES), name


def test_no_modules_import_one_another():
    imports = {name: set(imports_of(source)) for name, source in SOURCES.items()}
    order = list(graphlib.TopologicalSorter(imports).static_order())
    assert order.index("phonolid.core.records") < order.index("phonolid.inference.model")
    assert not {name.partition(".")[0] for name in order} & {"local", "tools", "benchmarks"}


@pytest.mark.parametrize("model", ["pretrained", "scratch", "methods"])
def test_identifying_imports_no_trainer_no_kaldi_and_nothing_of_the_recipe(model):
    stored = ROOT / "tests/stored/format-1"
    program = (
        "import phonolid, sys; phonolid.load(sys.argv[1]).identify(sys.argv[2], explain=True, timeline=True); "
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output(
        [sys.executable, "-c", program, stored / model, stored / "de.wav"], text=True
    ).split()
    assert "phonolid.inference.explanation" in loaded
    assert not ({*RECIPE_MODULES, "kaldi_native_fbank"} | {"sklearn", "langcodes"}) & set(loaded)
    assert not [name for name in loaded if re.match(r"phonolid\.(kaldi|config|workflow|.*training|.*logistic)", name)]


def test_only_the_recipe_imports_what_windows_lacks():
    users = {
        name for name, source in SOURCES.items() if {"fcntl", "resource", "pwd", "termios"} & set(imports_of(source))
    }
    assert users == {"phonolid.workflow.execution"}


def test_the_check_for_the_recipe_names_each_of_its_packages():
    owners = importlib.metadata.packages_distributions()
    named = {canonicalize_name(owners[module][0]) for module in RECIPE_MODULES}
    assert named == {canonicalize_name(Requirement(line).name) for line in PROJECT["optional-dependencies"]["recipe"]}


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
    extras = PROJECT["optional-dependencies"]
    for needed in map(Requirement, PROJECT["dependencies"] + extras["recipe"] + extras["serve"] + extras["dev"]):
        assert pins[canonicalize_name(needed.name)] in needed.specifier


@pytest.mark.online
def test_a_kaldi_failure_shows_the_command_and_its_message(tmp_path):
    with pytest.raises(PhonolidError, match=r"(?s)gmm-info none.mdl.*Error opening"):
        run("gmm-info none.mdl", tmp_path)


def test_kaldi_root_is_used_and_never_passed_over(tmp_path, monkeypatch):
    program = tmp_path / "src/gmmbin/gmm-info"
    program.parent.mkdir(parents=True)
    program.touch(0o755)
    monkeypatch.setenv("KALDI_ROOT", str(tmp_path))
    assert install.find("gmm-info") == str(program)
    with pytest.raises(PhonolidError, match="gmm-est is not in"):
        install.find("gmm-est")


@pytest.mark.parametrize("name", ["audit", "counts", "evaluate", "held_out_scores", "identify", "load", "train"])
def test_the_signatures_of_the_functions_can_be_read(name):
    assert inspect.signature(getattr(phonolid, name)).parameters
