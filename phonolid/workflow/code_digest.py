"""Digests of the code that a job runs, since Snakemake does not notice an edit to an imported module."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

from phonolid.core.files import digest, file_digest
from phonolid.workflow.code_units import Import, parse

_PACKAGE = Path(__file__).parents[1]
# These word messages, or fetch programs, and so decide no result.
_NEVER_COUNTED = {_PACKAGE / name for name in ("errors.py", "core/extras.py", "core/progress.py", "kaldi/install.py")}


def step_digest(step: str) -> str:
    """The digest of the code that the jobs of one rule run."""
    return code_digest(_PACKAGE / "workflow/jobs" / f"{step}.py")


@cache
def code_digest(source: Path) -> str:
    """A digest of all that a file can reach in the package or in its own folder, and of those modules' weights.

    Finding that takes seconds for the whole recipe, so the user's cache folder keeps it while those files stand.
    """
    state = digest(f"{sys.version} {_contents(_PACKAGE, '**/*.py')} {_contents(source.parent, '*.py')} {source.name}")
    kept = platformdirs.user_cache_path("phonolid") / "code-digests" / state
    with suppress(OSError):
        # It is empty while another process writes it.
        if found := kept.read_text("ascii"):
            return found
    found = digest("\n".join(sorted(reachable_code(source))))
    with suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(found, "ascii")
    return found


@cache
def _contents(folder: Path, pattern: str) -> str:
    """A digest of the names and bytes of some modules, and of their weights."""
    files = (file for module in sorted(folder.glob(pattern)) for file in (module, module.with_suffix(".npz")))
    readable = (file for file in files if file.is_file() and os.access(file, os.R_OK))
    return digest(str([(str(file.relative_to(folder)), file_digest(file)) for file in readable]))


def reachable_code(source: Path) -> set[str]:
    """The texts of the units that can run, starting from a script's statements or from a job's `run`.

    Reach is judged by name alone, which errs towards too much: any `apply` stands for that of every class in reach.
    """
    mentioned = {"run", *parse(source).classes}
    # For each file in reach, the names that its own counted units mention.
    reached: dict[Path, set[str]] = {source: set()}
    texts: set[str] = set()
    # All three only grow, so the search is over once a pass adds nothing.
    size = -1
    while size < len(texts) + len(mentioned) + len(reached):
        size = len(texts) + len(mentioned) + len(reached)
        for path, used in list(reached.items()):
            for unit in parse(path).units:
                if unit.names <= mentioned:
                    texts.add(unit.text)
                    used |= unit.mentions
            mentioned |= used
            for file in _named_modules(used):
                reached.setdefault(file, set())
                mentioned.update(parse(file).classes)
            for imported in parse(path).imports:
                # A package's own file passes on what it imports.
                if imported.bound in (mentioned if path.name == "__init__.py" else used):
                    mentioned.add(imported.member)
                    files = _files(imported, path.parent)
                    reached |= {file: set() for file in files if file not in reached and file not in _NEVER_COUNTED}
                    if not files:
                        texts.add(str(imported))
    return texts | set(_weights(reached))


def _named_modules(mentions: set[str]) -> list[Path]:
    """The modules that a `Family` names in its table, and imports when it meets their kinds."""
    names = (mention for mention in mentions if re.fullmatch(r"phonolid(\.\w+)+", mention))
    return [file for name in names for file in _module_files(name, _PACKAGE.parent)]


def _weights(sources: dict[Path, set[str]]) -> Iterator[str]:
    """The digests of the `.npz` files that lie beside these modules, under the same names."""
    files = (source.with_suffix(".npz") for source in sources)
    return (digest(file.read_bytes().hex()) for file in files if file.exists())


@cache
def _files(imported: Import, folder: Path) -> set[Path]:
    """The files that an import reads. One module of a package does not depend on all that the package imports."""
    as_module = _module_files(f"{imported.module}.{imported.member}", folder) if imported.member else None
    return as_module or _module_files(imported.module, folder)


@cache
def _module_files(module: str, folder: Path) -> set[Path]:
    stems = (root.joinpath(*module.split(".")) for root in (_PACKAGE.parent, folder))
    files = (file for stem in stems for file in (stem.with_suffix(".py"), stem / "__init__.py"))
    return {file for file in files if (_PACKAGE in file.parents or file.parent == folder) and file.is_file()}
