"""Downloads come from a server that the test starts on loopback."""

import hashlib
import importlib.util
import socket
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from facekin.features.errors import ModelError
from facekin.features.models import files
from facekin.features.models.face_model import FaceModel
from facekin.features.models.files import SFACE, YUNET, prepare

CONTENT = {YUNET.name: b"detector" * 20_000, SFACE.name: b"embedder" * 30_000}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FACEKIN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path / "cache"


@pytest.fixture
def publish_at(cache, monkeypatch):
    """Moves the publisher to a local port. Its files are not networks, so they are left unfolded."""

    def publish(port):
        for key, file in (("YUNET", YUNET), ("SFACE", SFACE)):
            digest = hashlib.sha256(CONTENT[file.name]).hexdigest()
            monkeypatch.setattr(
                files, key, replace(file, url=f"http://127.0.0.1:{port}/{file.name}", sha256=digest)
            )

    monkeypatch.setattr(files, "_folded", lambda source, form: source)
    return publish


@pytest.fixture
def server(publish_at):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.asked.append(self.path)
            content = CONTENT[self.path[1:]]
            self.send_response(self.server.status)
            self.send_header("Content-Length", len(content))
            self.end_headers()
            self.wfile.write(self.server.spoil(content))

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.status, server.spoil = [], 200, bytes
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


@pytest.mark.parametrize(
    ("status", "spoil", "reason"),
    [
        (200, bytes.upper, "SHA-256"),
        (200, lambda data: data[:1000], "incomplete"),
        (404, lambda _: b"", "Not Found"),
    ],
)
def test_a_bad_download_leaves_nothing_behind(server, cache, status, spoil, reason):
    server.status, server.spoil = status, spoil
    with pytest.raises(ModelError, match=reason):
        prepare(FaceModel())
    assert list(cache.iterdir()) == []


@pytest.mark.parametrize("trouble", ["refused", "silent", "no answer from the name server"])
def test_with_no_network_it_fails_at_once_and_says_what_to_do(publish_at, monkeypatch, trouble):
    assert files.TIMEOUT_SECONDS <= 10
    monkeypatch.setattr(files, "TIMEOUT_SECONDS", 0.2)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        publish_at(port.getsockname()[1])
        if trouble == "silent":
            port.listen()
        elif trouble != "refused":
            monkeypatch.setattr(socket, "getaddrinfo", lambda *_: time.sleep(10) or [])
        start = time.monotonic()
        with pytest.raises(ModelError) as caught:
            prepare(FaceModel())
    assert time.monotonic() - start < 5
    for part in ("cannot download", files.YUNET.url, files.SFACE.url, "--models FOLDER"):
        assert part in str(caught.value)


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
