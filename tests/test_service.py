"""`phonolid serve`, as a process of its own on loopback."""

import json
import shutil
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np
import pytest
import soundfile
from encoding import encoded, saved
from helpers import ROOT
from starlette.testclient import TestClient
from websockets.exceptions import ConnectionClosedError, InvalidStatus
from websockets.sync.client import connect

from benchmarks.service import serving
from phonolid import Model, OptionError
from phonolid.server.app import make_app
from phonolid.server.limits import Limits
from phonolid.server.running import bound_socket

STORED = ROOT / "tests/stored/format-1"
MODEL = STORED / "scratch"
CLIPS = sorted(STORED.glob("*.wav"))


@pytest.fixture(scope="module")
def port():
    with serving(str(MODEL), "--max-megabytes", "1", "--max-seconds", "20", "--max-connections", "4") as (port, _):
        yield port


@pytest.fixture
def client(port):
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as client:
        yield client


def test_each_upload_gets_its_own_answer_which_is_identifys(client):
    model = Model.load(MODEL)

    def upload(clip):
        found = client.post("/identify?timeline=true&top=2", files={"file": (clip.name, clip.read_bytes())}).json()
        (expected,) = model.identify(clip, timeline=True, top=2)
        return found == [json.loads(expected.replaced(path=clip.name).to_json())]

    with ThreadPoolExecutor(3) as pool:
        assert all(pool.map(upload, CLIPS * 4))
    raw = encoded("mulaw", "pcm_mulaw", 8000, soundfile.read(STORED / "it.wav", dtype="float32")[0])
    assert client.post("/identify?raw=mulaw:8000&languages=de,it", content=raw).json()[0]["language"] == "it"
    assert client.post("/phones", content=CLIPS[0].read_bytes()).json()[0]["phones"]
    assert 'phonolid_answers_total{language="it",status="ok"}' in client.get("/metrics").text


@pytest.mark.parametrize(
    ("address", "body", "status", "message"),
    [
        ("/identify", b"", 422, "Send the audio"),
        ("/identify", b"no audio" * 99, 422, "cannot be read as audio"),
        ("/identify", f"ffconcat version 1.0\nfile {CLIPS[0]}\n".encode(), 422, "cannot be read as audio"),
        (f"/identify?path={CLIPS[0]}", b"x", 422, "Extra inputs"),
        ("/identify?languages=xx", b"x", 422, "no such language"),
        ("/identify?priors=de", b"x", 422, "is not like"),
        ("/identify", bytes(1_000_001), 413, "1 MB at most"),
        ("/identify", iter([bytes(600_000)] * 2), 413, "1 MB at most"),
        ("/identify", saved(np.zeros(8000 * 21), 8000, "FLAC", "PCM_16"), 413, "20 s at most"),
    ],
    ids=range(9),
)
def test_what_is_bad_or_past_a_limit_is_refused_with_its_cause(client, address, body, status, message):
    response = client.post(address, content=body)
    assert response.status_code == status and message in response.text


def test_a_files_name_is_never_opened(client):
    assert client.post("/identify", files={"file": (str(CLIPS[0]), b"no audio" * 99)}).status_code == 422


def test_health_the_schema_and_a_page_with_no_outside_assets(client):
    assert client.get("/health").json() == {"status": "ready", "needs_token": False}
    assert {"/identify", "/phones", "/metrics"} <= set(client.get("/openapi.json").json()["paths"])
    for route in ("/", "/page.js", "/microphone.js"):
        response = client.get(route)
        assert "default-src 'none'" in response.headers["content-security-policy"] and "://" not in response.text


def test_with_no_token_other_sites_and_names_are_refused(client, port):
    for headers in ({"Origin": "https://example.org"}, {"Host": "example.org"}, {"Origin": "null"}):
        assert client.post("/identify", content=b"x", headers=headers).status_code == 403
    with pytest.raises(InvalidStatus, match="403"):
        connect(f"ws://127.0.0.1:{port}/listen", origin="https://example.org", proxy=None)


def test_a_live_call_gets_the_streams_answers(port):
    samples = (32767 * soundfile.read(STORED / "it.wav")[0]).astype("<i2")
    stream = Model.load(MODEL).stream(8000)
    expected = [answers[0].to_json() for answers in [*stream.updates(samples), stream.finish()]]
    with connect(f"ws://127.0.0.1:{port}/listen?raw=s16le:8000", proxy=None) as call:
        for first in range(0, samples.nbytes, 321):
            call.send(samples.tobytes()[first : first + 321])
        call.send("end")
        assert list(call) == expected
    with connect(f"ws://127.0.0.1:{port}/listen?raw=mp3", proxy=None) as call:
        assert "FORMAT:RATE" in json.loads(call.recv())["detail"]
        with pytest.raises(ConnectionClosedError, match="1003"):
            call.recv()


def test_connections_past_the_limit_are_refused_until_others_drop(client, port):
    calls = [connect(f"ws://127.0.0.1:{port}/listen", proxy=None).__enter__() for _ in range(4)]
    assert client.post("/identify", content=b"x").status_code == 503 and client.get("/health").is_success
    for call in calls:
        call.close()
    assert any(time.sleep(0.1) or "phonolid_connections 0.0" in client.get("/metrics").text for _ in range(100))


def test_a_token_is_needed_off_loopback_and_then_for_all_but_the_page():
    with pytest.raises(OptionError, match="Set PHONOLID_TOKEN"):
        bound_socket("0.0.0.0", 0, None)
    client = TestClient(make_app(Model.load(MODEL), "secret", Limits(), 1))
    for headers, status in (
        ({}, 401),
        ({"Authorization": "Bearer wrong"}, 401),
        ({"Authorization": "Bearer secret"}, 200),
    ):
        assert client.post("/identify", content=CLIPS[0].read_bytes(), headers=headers).status_code == status
        assert client.get("/metrics", headers=headers).status_code == status
    assert client.get("/health").json()["needs_token"] and client.get("/metrics?token=secret").status_code == 401
    with client.websocket_connect("/listen?token=secret") as call:
        call.send_text("end")
        assert call.receive_json()["status"] == "no-speech"


def test_slow_clients_are_dropped_and_a_shutdown_finishes_what_is_under_way():
    data = CLIPS[0].read_bytes()
    head = f"POST /identify HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(data)}\r\n\r\n".encode()
    with serving(str(MODEL), "--max-idle-seconds", "2") as (port, server):
        with (
            socket.create_connection(("127.0.0.1", port), 30) as mute,
            socket.create_connection(("127.0.0.1", port), 30) as slow,
        ):
            mute.sendall(head[:20])
            slow.sendall(head + data[:99])
            assert mute.recv(99) == b"" and slow.recv(99).startswith(b"HTTP/1.1 408")
        with socket.create_connection(("127.0.0.1", port), 30) as late:
            late.sendall(head + data[:99])
            time.sleep(0.3)
            server.send_signal(signal.SIGTERM)
            time.sleep(0.3)
            late.sendall(data[99:])
            assert late.recv(99).startswith(b"HTTP/1.1 200")
        assert server.wait(30) == 0


@pytest.mark.slow
def test_the_page_in_a_browser(port, tmp_path):
    """It needs Chromium on the PATH, and `pip install playwright`."""
    from playwright.sync_api import expect, sync_playwright

    spoken = tmp_path / "<b>it.wav"
    soundfile.write(spoken, *soundfile.read(STORED / "it.wav"))
    fakes = [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={spoken}",
    ]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=fakes).new_page()
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(f"http://127.0.0.1:{port}/")
        page.set_input_files("#file", spoken)
        expect(page.locator("h2")).to_contain_text("Italian (it)", timeout=30_000)
        expect(page.locator("#status")).to_have_text("<b>it.wav")
        assert page.locator(".phones button").count() > 5
        page.click(".timeline button")
        expect(page.locator("#player")).to_have_js_property("paused", False)
        page.click("#microphone")
        expect(page.locator("h2")).to_contain_text("sure", timeout=30_000)
        page.click("#microphone")
        expect(page.locator("#status")).to_have_text("microphone.wav", timeout=30_000)
        assert not faults
