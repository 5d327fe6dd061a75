"""An importer as a script, which is how the recipe runs it."""

import argparse
import inspect
import logging
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from phonolid.corpus.manifest import Row, write_manifest
from phonolid.errors import PhonolidError


def run_as_script(importer: Callable[..., Iterable[Row]]) -> None:
    """Write OUT/manifest.tsv with an importer's rows. Its parameters are the options, all text, but for `out`."""
    parser = argparse.ArgumentParser(description=sys.modules[importer.__module__].__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("out", type=Path)
    parameters = inspect.signature(importer).parameters
    for name, parameter in parameters.items():
        if name != "out":
            parser.add_argument(f"--{name}", required=parameter.default is parameter.empty, default=parameter.default)
    options = parser.parse_args()
    logging.basicConfig(format="warning: %(message)s")
    try:
        if not Path(options.folder).is_dir():
            raise PhonolidError(f"{options.folder}: no such folder")
        options.out.mkdir(parents=True, exist_ok=True)
        rows = list(importer(**{name: getattr(options, name) for name in parameters}))
        if not rows:
            raise PhonolidError(f"{options.folder}: holds nothing to import")
        write_manifest(options.out / "manifest.tsv", rows)
    except (PhonolidError, OSError, ValueError) as error:
        sys.exit(str(error))
