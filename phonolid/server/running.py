"""Running the service under Uvicorn."""

import asyncio
import socket
import sys
from contextlib import suppress

import numpy as np
import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from phonolid.audio.sound import Sound
from phonolid.errors import OptionError, PhonolidError
from phonolid.inference.model import Model
from phonolid.inference.transcription import tokenizers
from phonolid.server.app import make_app
from phonolid.server.gate import is_loopback
from phonolid.server.limits import Limits

_LARGEST_MESSAGE = 1 << 20
# Sockets beyond those at work, for health checks and for clients between requests.
_SPARE_SOCKETS = 256
_SHUTDOWN_SECONDS = 20
_RATE = 16000


def bound_socket(host: str, port: int, token: str | None) -> socket.socket:
    """A socket that is bound, so that a taken port is found at once, and that takes no connection yet."""
    if not (token or is_loopback(host)):
        raise OptionError(f"Anyone who can reach {host or 'this machine'} could use the service. Set PHONOLID_TOKEN.")
    try:
        family, kind, _, _, address = socket.getaddrinfo(
            host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE
        )[0]
        bound = socket.socket(family, kind, socket.IPPROTO_TCP)
        bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        bound.bind(address)
    except (OSError, OverflowError) as error:
        raise PhonolidError(f"Cannot serve on {host}, port {port}: {getattr(error, 'strerror', error)}") from None
    return bound


def serve(model: Model, bound: socket.socket, token: str | None, limits: Limits, cores: int) -> None:
    """Serve until SIGINT or SIGTERM, and then finish the requests that are under way."""

    class Protocol(H11Protocol):
        """Drops a client who takes too long over the head of a request, which Uvicorn would wait for."""

        def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
            super().connection_made(transport)
            self._await_head()

        def on_response_complete(self) -> None:
            self._await_head()
            super().on_response_complete()

        def _await_head(self) -> None:
            earlier, transport = self.cycle, self.transport

            def drop_if_waiting() -> None:
                if self.cycle is earlier and transport.get_protocol() is self:
                    transport.close()

            self.loop.call_later(limits.idle_seconds, drop_if_waiting)

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            host, port, *_ = bound.getsockname()
            print(f"Ready at http://{f'[{host}]' if ':' in host else host}:{port}/", flush=True)

    _warm(model)
    config = uvicorn.Config(
        make_app(model, token, limits, cores),
        http=Protocol,
        # An address may hold a token.
        access_log=False,
        log_level="warning",
        server_header=False,
        limit_concurrency=limits.connections + _SPARE_SOCKETS,
        ws_max_size=_LARGEST_MESSAGE,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    # Uvicorn raises the signal again once it has shut down, which is no failure.
    with suppress(KeyboardInterrupt):
        Server(config).run([bound])
    print("Stopped.", file=sys.stderr)


def _warm(model: Model) -> None:
    """Open every graph and load every kernel, by sending noise through them as if it were speech."""
    noise = np.random.default_rng(0).normal(0, 0.1, (2 * _RATE, 2)).astype(np.float32)
    noise[:_RATE, 0] *= 0.01
    model.identify(noise, _RATE)
    sound = Sound(noise[:, 1], _RATE).taken_for_speech(model.speech_detectors)
    model.raw_scores(model.extract([sound]))
    for front_end, bank, _ in list(tokenizers(model).values())[:1]:
        bank.recogniser.align(model.frames(front_end, sound))
