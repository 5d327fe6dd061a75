"""`phonolid serve`: answers over HTTP and WebSocket."""

import os
import signal

from phonolid.cli.models import open_model
from phonolid.server.limits import Limits
from phonolid.server.running import bound_socket, serve


def main(model: str, host: str, port: int, token: str | None, cores: int, **limits: float) -> int:
    token = token or os.environ.get("PHONOLID_TOKEN") or None
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with bound_socket(host, port, token) as bound:
        serve(open_model(model, []), bound, token, Limits.model_validate(limits), cores)
    return 0
