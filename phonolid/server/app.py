"""The service's routes."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request, Response, WebSocket, WebSocketDisconnect
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.datastructures import UploadFile
from starlette.requests import ClientDisconnect

from phonolid.audio.headerless import parse_raw
from phonolid.audio.live import RawDecoder
from phonolid.audio.recording import Recording
from phonolid.errors import AudioError, OptionError
from phonolid.inference.answer import Answer
from phonolid.inference.identifier import Identifier
from phonolid.inference.model import Model
from phonolid.inference.stream import Stream
from phonolid.inference.transcription import Transcriber, Transcription
from phonolid.server.gate import Gate
from phonolid.server.limits import Limits
from phonolid.server.metrics import Metrics
from phonolid.server.queries import IdentifyQuery, ListenQuery, PhonesQuery

_FILES = {"/": "page.html", "/page.js": "page.js", "/microphone.js": "microphone.js"}
_POLICY = "default-src 'none'; script-src 'self'; style-src 'unsafe-inline'; connect-src 'self'; media-src blob:"
_AUDIO = {"type": "string", "format": "binary"}
_UPLOAD = {
    "requestBody": {
        "required": True,
        "content": {
            "multipart/form-data": {"schema": {"type": "object", "properties": {"file": _AUDIO}}},
            "application/octet-stream": {"schema": _AUDIO},
        },
    }
}
_UNSUPPORTED_DATA, _POLICY_VIOLATION = 1003, 1008
# The most bytes of a WebSocket's reason for closing.
_REASON_BYTES = 120


class TooLongError(AudioError):
    """An upload lasts longer than the service's limit."""


class Service:
    """One model behind the routes. Its work is done in a pool of threads, which share one copy of the weights."""

    def __init__(self, model: Model, limits: Limits, cores: int) -> None:
        self.metrics = Metrics()
        self._model, self._limits, self._pool = model, limits, ThreadPoolExecutor(cores)

    async def identify(self, request: Request, query: Annotated[IdentifyQuery, Query()]) -> Response:
        """The language of an upload: a list with the object of `phonolid identify --json` for each channel."""
        answers = await self._on_upload(request, query.raw, Identifier(self._model, query.options()).answers)
        self._count(answers)
        return _as_list(answers)

    async def phones(self, request: Request, query: Annotated[PhonesQuery, Query()]) -> Response:
        """The phones of an upload: a list with the object of `phonolid phones --json` for each channel."""
        transcriber = Transcriber(self._model, query.tokenizer, query.channel)
        return _as_list(await self._on_upload(request, query.raw, transcriber.transcriptions))

    async def listen(self, socket: WebSocket, query: Annotated[ListenQuery, Query()]) -> None:
        """Binary messages hold the audio, and any text ends it. Each answer is a line of `phonolid listen --json`."""
        await socket.accept()
        with suppress(WebSocketDisconnect):
            try:
                await self._follow_call(socket, query)
                await socket.close()
            except (AudioError, OptionError) as error:
                await socket.send_json({"detail": str(error)})
                await socket.close(_UNSUPPORTED_DATA, str(error).encode()[:_REASON_BYTES].decode(errors="ignore"))
            except TimeoutError:
                await socket.close(_POLICY_VIOLATION, f"No audio came for {self._limits.idle_seconds:g} s.")

    async def scrape(self) -> Response:
        """Metrics, in Prometheus's text format."""
        return Response(generate_latest(self.metrics.registry), media_type=CONTENT_TYPE_LATEST)

    @asynccontextmanager
    async def lifespan(self, _: FastAPI) -> AsyncIterator[None]:
        yield
        self._pool.shutdown(cancel_futures=True)

    async def _follow_call(self, socket: WebSocket, query: ListenQuery) -> None:
        raw = parse_raw(query.raw)
        decoder, stream = RawDecoder(raw), Stream(Identifier(self._model, query.options()), raw.rate, query.error_rate)
        while True:
            message = await asyncio.wait_for(socket.receive(), self._limits.idle_seconds)
            if message["type"] == "websocket.disconnect":
                raise WebSocketDisconnect
            if (data := message.get("bytes")) is None:
                break
            # A second at a time, so that a client who sends much at once does not hold a thread from the others.
            block = decoder.decode(data)
            for first in range(0, len(block), raw.rate):
                part = block[first : first + raw.rate]
                if stream.completes_a_second(len(part)):
                    await self._send(socket, await self._in_pool(stream.push, part))
                else:
                    stream.push(part)
        answers = await self._in_pool(stream.finish)
        self._count(answers)
        await self._send(socket, answers)

    async def _send(self, socket: WebSocket, answers: Sequence[Answer]) -> None:
        for answer in answers:
            await asyncio.wait_for(socket.send_text(answer.to_json()), self._limits.idle_seconds)

    async def _on_upload[T](self, request: Request, raw: str | None, work: Callable[[Recording, str | None], T]) -> T:
        raw_format = parse_raw(raw) if raw else None
        data, name = await _upload(request)

        def on_recording() -> T:
            # The name is only echoed, and tells the format of telephone audio by its ending. It is never opened.
            with Recording(data, raw_format, name) as recording:
                # Each channel is as much work as a recording of its own, but for the second of a call or of stereo.
                most = self._limits.seconds / max(1, recording.channels / 2)
                if recording.reach(0, most + 1) > most:
                    raise TooLongError(f"An upload of {recording.channels} channel(s) may last {most:g} s at most.")
                return work(recording, name)

        return await self._in_pool(on_recording)

    async def _in_pool[T](self, function: Callable[..., T], *arguments: Any) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._pool, function, *arguments)

    def _count(self, answers: Sequence[Answer]) -> None:
        for answer in answers:
            self.metrics.answers.labels(answer.status, answer.language or "").inc()
            self.metrics.speech.inc(answer.speech_seconds)


def make_app(model: Model, token: str | None, limits: Limits, cores: int) -> FastAPI:
    """The ASGI application. FastAPI's own pages of documentation are left out, since they load outside scripts."""
    service = Service(model, limits, cores)
    app = FastAPI(
        title="phonolid", version=version("phonolid"), docs_url=None, redoc_url=None, lifespan=service.lifespan
    )

    async def health() -> dict[str, str | bool]:
        return {"status": "ready", "needs_token": bool(token)}

    app.post("/identify", response_model=list[Answer], openapi_extra=_UPLOAD)(service.identify)
    app.post("/phones", response_model=list[Transcription], openapi_extra=_UPLOAD)(service.phones)
    app.websocket("/listen")(service.listen)
    app.get("/health", name="health", description="It answers only once the model is loaded and warm.")(health)
    app.get("/metrics")(service.scrape)
    for route, name in _FILES.items():
        app.add_route(route, partial(_page_file, name), include_in_schema=False)
    for error_type, status in ((TooLongError, 413), (AudioError, 422), (OptionError, 422), (ClientDisconnect, 400)):
        app.add_exception_handler(error_type, partial(_as_refusal, status))
    app.add_middleware(Gate, token=token, limits=limits, metrics=service.metrics)
    return app


async def _upload(request: Request) -> tuple[bytes, str | None]:
    """The bytes and the name of a form's one file, or else the whole body."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        if data := await request.body():
            return data, None
        raise AudioError("Send the audio as the body, or as a form's file.")
    async with request.form(max_files=1, max_fields=0) as form:
        if not (files := [value for value in form.values() if isinstance(value, UploadFile)]):
            raise AudioError("The form has no file.")
        return await files[0].read(), files[0].filename


def _as_list(records: Sequence[Answer] | Sequence[Transcription]) -> Response:
    return Response(f"[{', '.join(record.to_json() for record in records)}]", media_type="application/json")


async def _as_refusal(status: int, _: Request, error: Exception) -> Response:
    return JSONResponse({"detail": str(error)}, status)


async def _page_file(name: str, _: Request) -> Response:
    media_type = "text/html" if name.endswith(".html") else "text/javascript"
    headers = {"Content-Security-Policy": _POLICY, "X-Content-Type-Options": "nosniff"}
    return Response(Path(__file__).with_name(name).read_bytes(), headers=headers, media_type=media_type)
