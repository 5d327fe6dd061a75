"""Digests of code, since Snakemake does not notice an edit to an imported module."""

import ast
from functools import cache
from pathlib import Path

from phonolid.storage import digest, read_text

_PACKAGE = Path(__file__).parents[1]


def step_digest(step: str) -> str:
    return code_digest(_PACKAGE / "stages" / f"{step}.py")


@cache
def code_digest(source: Path) -> str:
    """Covers the file and all that it imports from the package or from its own folder, with its weights.

    Comments do not count.
    """
    reached, waiting = {source}, [source]
    while waiting:
        found = _parse(waiting.pop())[1] - reached
        reached |= found
        waiting += found
    return digest("".join(sorted(_parse(path)[0] for path in reached)))


@cache
def _parse(source: Path) -> tuple[str, frozenset[Path]]:
    tree = ast.parse(read_text(source), source)
    modules = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            modules += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    stems = [root.joinpath(*module.split(".")) for module in modules for root in (_PACKAGE.parent, source.parent)]
    files = {file for stem in stems for file in (stem.with_suffix(".py"), stem / "__init__.py")}
    own = frozenset(
        file for file in files if (_PACKAGE in file.parents or file.parent == source.parent) and file.is_file()
    )
    weights = source.with_suffix(".npz")
    return digest(ast.unparse(tree) + (weights.read_bytes().hex() if weights.exists() else "")), own
