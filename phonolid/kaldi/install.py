"""Where Kaldi's programs are: under KALDI_ROOT, on PATH, or installed into the user's cache."""

import asyncio
import os
import shutil
import sys
from functools import cache
from pathlib import Path

from phonolid.core.extras import require_recipe
from phonolid.errors import PhonolidError

VERSION = "5.5.1172"


def find(program: str) -> str:
    """The absolute path of one of Kaldi's programs. Kaldi is installed first if the user has none."""
    found = shutil.which(program, path=_search_path())
    if found is None:
        raise PhonolidError(
            f"Kaldi's {program} is not in {_search_path()}. Build it there, or take that Kaldi "
            "out of KALDI_ROOT and PATH, and phonolid will install its own."
        )
    return str(Path(found).absolute())


def version() -> str:
    """Which Kaldi is used, in words for the user."""
    return "the one under KALDI_ROOT or on PATH" if _users_path() else f"{VERSION}, from conda-forge"


def _users_path() -> str | None:
    """The search path of the user's own Kaldi, or None if there is none."""
    if root := os.environ.get("KALDI_ROOT"):
        return os.pathsep.join(map(str, [Path(root, "bin"), *sorted(Path(root).glob("src/*bin"))]))
    return os.environ["PATH"] if shutil.which("gmm-latgen-faster") else None


@cache
def _search_path() -> str:
    if path := _users_path():
        return path
    require_recipe("Installing Kaldi")
    import platformdirs

    prefix = platformdirs.user_cache_path("phonolid") / f"kaldi-{VERSION}"
    if not (prefix / "complete").exists():
        _install(prefix)
    return str(prefix / "bin")


def _install(prefix: Path) -> None:
    import rattler

    from phonolid.core.locks import locked

    async def solve_and_install() -> None:
        packages = await rattler.solve(
            ["conda-forge"], [f"kaldi =={VERSION} cpu*"], virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(packages, prefix, show_progress=False)

    try:
        with locked(Path(f"{prefix}.lock")):
            if (prefix / "complete").exists():
                return
            print(f"Installing Kaldi {VERSION} from conda-forge into {prefix} (60 MB) ...", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            asyncio.run(solve_and_install())
            (prefix / "complete").touch()
    except Exception as error:  # rattler's exceptions share no base class.
        raise PhonolidError(
            f"Kaldi could not be installed into {prefix}: {error}\n"
            "Check the network, or set KALDI_ROOT to a Kaldi that you have built."
        ) from None
