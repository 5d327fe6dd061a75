"""Digests of code, since Snakemake does not notice an edit to an imported module."""

import ast
from functools import cache
from pathlib import Path

from phonolid.closure import closure
from phonolid.storage import digest, read_text

_PACKAGE = Path(__file__).parents[1]


def step_digest(step: str) -> str:
    return code_digest(_PACKAGE / "stages" / f"{step}.py")


@cache
def code_digest(source: Path) -> str:
    """Covers the file and all that it imports from the package or from its own folder, with its weights.

    Comments do not count.
    """
    reached = closure([source], lambda path: _parse(path)[1])
    return digest("".join(sorted(_parse(path)[0] for path in reached)))


@cache
def _parse(source: Path) -> tuple[str, frozenset[Path]]:
    tree = ast.parse(read_text(source), source)
    own: set[Path] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            own.update(*(_files(alias.name, source) for alias in node.names))
        elif isinstance(node, ast.ImportFrom) and node.module:
            # Taking one module from a package does not depend on all that the package itself imports.
            own.update(*(_files(f"{node.module}.{a.name}", source) or _files(node.module, source) for a in node.names))
    weights = source.with_suffix(".npz")
    return digest(ast.unparse(tree) + (weights.read_bytes().hex() if weights.exists() else "")), frozenset(own)


def _files(module: str, source: Path) -> set[Path]:
    stems = (root.joinpath(*module.split(".")) for root in (_PACKAGE.parent, source.parent))
    files = (file for stem in stems for file in (stem.with_suffix(".py"), stem / "__init__.py"))
    return {file for file in files if (_PACKAGE in file.parents or file.parent == source.parent) and file.is_file()}
