"""Downloads come from a server that the test starts on loopback."""

import hashlib
import importlib.util
import os
import socket
import threading
from contextlib import suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from facekin.features.errors import ModelError
from facekin.features.models import download, files
from facekin.features.models.face_model import FaceModel
from facekin.features.models.files import DINOV2, SFACE, YUNET, appearance_weights, is_intact, prepare

CONTENT = {YUNET.name: b"detector" * 20_000, SFACE.name: b"embedder" * 30_000}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FACEKIN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path / "cache"


@pytest.fixture
def publish_at(cache, monkeypatch):
    """Moves the hub to a local port. Its files are not networks, so they are left unfolded."""

    def publish(port):
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{port}/")
        for key, file in (("YUNET", YUNET), ("SFACE", SFACE)):
            monkeypatch.setattr(
                files, key, replace(file, sha256=hashlib.sha256(CONTENT[file.name]).hexdigest())
            )

    monkeypatch.setattr(files, "folded", lambda source, form: source)
    monkeypatch.setattr(download, "FIRST_WAIT", 0.001)
    return publish


@pytest.fixture
def server(publish_at):
    """Redirects as the hub does. Its `troubles` are used up, one for each request of a file."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.headers.append(self.headers)
            name = self.path.rpartition("/")[2]
            if "/resolve/" in self.path:
                return self.answer(302, b"", Location=f"/files/{name}")
            self.server.asked.append(name)
            start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if self.server.ranges else 0
            status, spoil = self.server.troubles.pop(0) if self.server.troubles else (200, bytes)
            return self.answer(206 if start else status, CONTENT[name][start:], spoil)

        def answer(self, status, content, spoil=bytes, **headers):
            self.send_response(status)
            for header in {"Content-Length": len(content), **headers}.items():
                self.send_header(*header)
            self.end_headers()
            with suppress(ConnectionError):
                self.wfile.write(spoil(content))

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.headers, server.troubles, server.ranges = [], [], [], True
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        publish_at(server.server_port)
        yield server
        server.shutdown()


def test_files_are_downloaded_once_with_progress(server):
    heard = []
    files = prepare(FaceModel(), lambda *step: heard.append(step))
    assert [files.detector.read_bytes(), files.embedder.read_bytes()] == list(CONTENT.values())
    assert heard[0] == (YUNET.name, 1 << 16, 160_000)
    assert heard[-1] == (SFACE.name, 240_000, 240_000)
    assert prepare(FaceModel()) == files
    assert len(server.asked) == 2


def test_a_damaged_copy_in_the_cache_is_downloaded_again(server):
    prepare(FaceModel()).embedder.write_bytes(b"rot")
    assert prepare(FaceModel()).embedder.read_bytes() == CONTENT[SFACE.name]
    assert len(server.asked) == 3


@pytest.mark.parametrize("ranges", [True, False])
def test_a_busy_server_and_a_broken_connection_are_tried_again(server, ranges):
    server.ranges = ranges
    server.troubles = [(429, bytes), (503, bytes), (200, lambda data: data[:100_000])]
    assert prepare(FaceModel()).detector.read_bytes() == CONTENT[YUNET.name]
    assert server.asked.count(YUNET.name) == 4


def test_no_token_and_no_telemetry_is_sent(server, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_made_up")
    prepare(FaceModel())
    sent = "".join(map(str, server.headers)).lower()
    assert "host: 127.0.0.1" in sent
    assert not any(word in sent for word in ("authorization", "hf_made_up", "hf_hub/", "cookie"))


@pytest.mark.parametrize(
    ("status", "spoil", "reason"),
    [
        (200, bytes.upper, "SHA-256"),
        (200, lambda data: data[:1000], "cannot download"),
        (404, lambda _: b"", "404 Not Found"),
        (429, bytes, "429"),
    ],
)
def test_a_bad_download_leaves_nothing_behind(server, cache, status, spoil, reason):
    server.troubles = [(status, spoil)] * 50
    with pytest.raises(ModelError, match=reason):
        prepare(FaceModel())
    assert list(cache.iterdir()) == []


@pytest.mark.parametrize("silent", [False, True])
def test_with_no_network_it_says_what_to_do(publish_at, monkeypatch, silent):
    monkeypatch.setattr(download, "STALL_SECONDS", 0.2)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        publish_at(port.getsockname()[1])
        if silent:
            port.listen()
        with pytest.raises(ModelError) as caught:
            prepare(FaceModel())
    for part in ("cannot download", YUNET.url, SFACE.url, "--models FOLDER"):
        assert part in str(caught.value)


@pytest.mark.skipif(not os.environ.get("CI"), reason="downloads 88 MB; set CI=1")
def test_dinov2_is_downloaded_from_its_publisher(cache):
    heard = []
    path = appearance_weights(None, lambda *step: heard.append(step))
    assert (path, is_intact(DINOV2, path)) == (cache / DINOV2.name, True)
    assert heard[-1] == (DINOV2.name, path.stat().st_size, path.stat().st_size)


def test_dinov2_is_optional_in_a_models_folder_but_checked(server, tmp_path):
    assert appearance_weights(tmp_path) is None
    (tmp_path / DINOV2.name).write_bytes(b"version https://git-lfs")
    with pytest.raises(ModelError, match="damaged or is another model"):
        appearance_weights(tmp_path)
    assert server.headers == []


def test_a_models_folder_is_checked_and_never_topped_up(server, tmp_path):
    (tmp_path / YUNET.name).write_bytes(CONTENT[YUNET.name])
    with pytest.raises(ModelError, match=f"has no {SFACE.name}"):
        prepare(FaceModel(folder=tmp_path))
    (tmp_path / SFACE.name).write_bytes(b"version https://git-lfs")
    with pytest.raises(ModelError, match="damaged or is another model"):
        prepare(FaceModel(folder=tmp_path))
    assert server.asked == []


def test_a_cache_that_cannot_be_written_is_named(models, cache):
    cache.write_text("a file in the way")
    with pytest.raises(ModelError, match="FACEKIN_CACHE"):
        prepare(FaceModel(folder=models))


def test_a_damaged_folded_network_is_made_again(models, cache):
    detector = prepare(FaceModel(folder=models)).detector
    whole = detector.read_bytes()
    detector.write_bytes(whole[:-2000] + bytes(2000))
    assert prepare(FaceModel(folder=models)).detector.read_bytes() == whole


def test_facenet_without_its_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(ModelError, match=r"pip install 'facekin\[facenet\]'"):
        prepare(FaceModel(name="facenet"))
