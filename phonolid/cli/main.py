"""The `phonolid` command: how it starts and ends."""

import importlib
import io
import logging
import os
import sys

from phonolid.cli.arguments import parse_arguments
from phonolid.core.blas import ONE_THREAD
from phonolid.core.extras import require_recipe, require_serve
from phonolid.errors import PhonolidError

# The statuses that a shell gives for SIGINT and SIGPIPE.
_INTERRUPTED = 130
_BROKEN_PIPE = 141


def main() -> int:
    """Run the command that `sys.argv` names, and return its exit status."""
    # This must precede NumPy's import.
    os.environ.update(ONE_THREAD | dict(os.environ))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    logging.basicConfig(format="warning: %(message)s")
    arguments = parse_arguments()
    if "cores" in arguments and not arguments["cores"]:
        from phonolid.core.parallel import usable_cores

        arguments["cores"] = usable_cores()
    command = arguments.pop("command")
    try:
        if command == "run":
            require_recipe("`phonolid run`")
        if command == "serve":
            require_serve()
        return importlib.import_module(f"phonolid.cli.{command}").main(**arguments)
    except BrokenPipeError:
        # Python flushes standard output as it exits, which would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE
    except (PhonolidError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
