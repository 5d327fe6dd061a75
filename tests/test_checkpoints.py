"""Fetching Whisper's weights, and the cache of converted graphs."""

import multiprocessing
import os
import shutil
import signal
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from helpers import Project

from phonolid.core import storage
from phonolid.core.files import file_digest
from phonolid.errors import ModelError
from phonolid.pretrained import checkpoints
from phonolid.pretrained.checkpoints import PINS, WEIGHTS, Pin, checkpoint_file
from phonolid.pretrained.conversion import Conversion

BASE = "openai/whisper-base"
GRAPH = np.arange(100_000).astype(np.uint8)
CONVERSION = Conversion(checkpoint=BASE, encoder_layers=None)


@pytest.fixture
def conversions(tmp_path, monkeypatch):
    """A new cache, and a file that gains a character at each conversion."""

    def convert(self):
        with (tmp_path / "count").open("a") as file:
            file.write("x")
        return GRAPH

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(Conversion, "convert", convert)
    return tmp_path / "count"


def use_the_cache(_=None):
    return np.array_equal(CONVERSION.cached("graph"), GRAPH)


def test_first_uses_at_once_convert_once(conversions):
    with multiprocessing.get_context("fork").Pool(6) as pool:
        assert all(pool.map(use_the_cache, range(6), 1))
    assert use_the_cache() and conversions.read_text() == "x"


@pytest.mark.parametrize("killed_in", ["write_lines", "_archive_hash"])
def test_a_killed_first_use_leaves_a_cache_that_the_next_can_use(conversions, killed_in):
    def die():
        setattr(storage, killed_in, lambda *_: os.kill(os.getpid(), signal.SIGKILL))
        use_the_cache()

    process = multiprocessing.get_context("fork").Process(target=die)
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL
    assert use_the_cache() and use_the_cache() and conversions.read_text() == "xx"


@pytest.mark.parametrize("damage", [lambda data: data[:5000], lambda data: data[:5000] + b"?" + data[5001:]])
def test_a_damaged_graph_is_converted_again(conversions, tmp_path, damage):
    use_the_cache()
    (archive,) = tmp_path.rglob("*.npz")
    archive.write_bytes(damage(archive.read_bytes()))
    assert use_the_cache() and conversions.read_text() == "xx"


def test_a_cache_that_cannot_be_made_is_named(conversions, tmp_path):
    (tmp_path / "phonolid").touch()
    with pytest.raises(ModelError, match=r"phonolid/graphs/graph: the converted weights cannot be kept"):
        use_the_cache()


def test_a_folder_stands_in_for_the_hub_and_its_weights_are_checked(tmp_path, monkeypatch):
    monkeypatch.setenv("PHONOLID_HUB", str(tmp_path / "sound"))
    with pytest.raises(ModelError, match="PHONOLID_HUB is set"):
        checkpoint_file(BASE, WEIGHTS)
    weights = tmp_path / "sound" / BASE / WEIGHTS
    weights.parent.mkdir(parents=True)
    weights.write_text("weights")
    monkeypatch.setitem(PINS, BASE, PINS[BASE]._replace(sha256=file_digest(weights)))
    assert checkpoint_file(BASE, WEIGHTS) == weights
    (shutil.copytree(tmp_path / "sound", tmp_path / "cut") / BASE / WEIGHTS).write_text("weigh")
    monkeypatch.setenv("PHONOLID_HUB", str(tmp_path / "cut"))
    with pytest.raises(ModelError, match="is damaged, or is not revision"):
        checkpoint_file(BASE, WEIGHTS)


def test_a_download_is_pinned_and_announced_and_its_failure_says_what_to_do(monkeypatch, capsys):
    def refuse(model, name, revision):
        raise OSError(f"no route to {revision}")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    monkeypatch.setitem(checkpoints.PINS, "some/model", Pin("abc123", "mit", 77, ""))
    with pytest.raises(ModelError, match=r"(?s)no route to abc123.*PHONOLID_HUB"):
        checkpoint_file("some/model", WEIGHTS)
    assert "Downloading some/model, 77 MB" in capsys.readouterr().err


@pytest.mark.online
@pytest.mark.parametrize("model", PINS)
def test_the_pins_state_the_size_of_the_weights(model):
    weights = checkpoint_file(model, WEIGHTS)
    assert round(weights.stat().st_size / 1e6) == PINS[model].megabytes


def test_an_endless_timeout_still_connects(tmp_path):
    class Empty(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Empty) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        settings = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HUB_ETAG_TIMEOUT": "1500000000"}
        settings |= {"HF_HUB_OFFLINE": "0", "HF_HUB_CACHE": str(tmp_path)}
        program = "from phonolid.pretrained.checkpoints import *; checkpoint_file('some/model', 'config.json')"
        done = Project(tmp_path).python("-c", program, env=os.environ | settings)
        hub.shutdown()
    assert "could not be downloaded" in done.stderr and "timeout is too large" not in done.stderr
