"""What the server lets through, and how it answers bad requests."""

import asyncio
import socket
from urllib.parse import urlsplit

import httpx
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from starlette.responses import PlainTextResponse

from facekin.pipeline.cli import main
from facekin.pipeline.library.decisions.history import recent
from facekin.pipeline.review import actions
from facekin.pipeline.review.guard import Guard

THUMBNAIL = "api/thumbnails?faces=1"
NAMING = {"person": 1, "name": "Ana"}


@pytest.fixture
def client(url):
    origin = f"http://{urlsplit(url).netloc}"
    with httpx.Client(base_url=url, headers={"Origin": origin}, trust_env=False, timeout=60) as client:
        yield client


@pytest.mark.parametrize("path", ["", "page.js", "api/people", THUMBNAIL, "photos/1/large", "portraits/1"])
def test_nothing_is_served_without_the_secret(client, path):
    root = client.headers["Origin"]
    assert client.get(path).status_code == 200
    for prefix in ("", "wrong/", "é/", urlsplit(str(client.base_url)).path[1:-2] + "/"):
        assert client.get(f"{root}/{prefix}{path}").status_code == 403


def test_it_listens_on_loopback_only():
    from facekin.pipeline.review.server import _listen

    with _listen(0) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


def test_the_host_must_be_its_own(client):
    port = client.base_url.port
    del client.headers["Origin"]
    statuses = {
        host: client.get("api/people", headers={"Host": host}).status_code
        for host in (f"localhost:{port}", f"elsewhere.invalid:{port}", "127.0.0.1")
    }
    assert list(statuses.values()) == [200, 403, 403]


@pytest.mark.parametrize("origin", [None, "null", "http://elsewhere.invalid", "http://127.0.0.1"])
def test_only_its_own_page_may_decide(client, library, origin):
    del client.headers["Origin"]
    headers = {"Origin": origin} if origin else {}
    assert client.post("api/name", json=NAMING, headers=headers).status_code == 403
    assert client.get("api/name", params=NAMING).status_code == 405
    assert not recent(library)


def test_the_address_given_to_the_browser_works_once():
    guard = Guard(PlainTextResponse("the page"), 8000)

    async def visits(address):
        async with httpx.AsyncClient(transport=httpx.ASGITransport(guard), follow_redirects=True) as client:
            return [await client.get(address) for _ in range(2)]

    first, second = asyncio.run(visits(guard.ticket_url()))
    assert (first.text, first.url, second.status_code) == ("the page", guard.url, 403)


@pytest.mark.parametrize("path", ["", THUMBNAIL, "api/people/999"])
def test_every_answer_forbids_outside_content_and_caching(client, path):
    headers = client.get(path).headers
    assert headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
    assert headers["Cache-Control"] == "no-store"


def test_files_are_served_by_id_never_by_path(client, album):
    for path in ("js/%2e%2e/%2e%2e/app.py", f"photos/{album.path(1)}", "photos/01.jpg/large"):
        assert client.get(path).status_code in (400, 404)


def test_a_file_that_changed_since_the_scan_is_not_shown(client, library, album, tmp_path):
    (tmp_path / "other.jpg").write_bytes(album.path(5).read_bytes()[:-1] + b"\0")
    library.db.execute("UPDATE locations SET path = ? WHERE photo = 5", (bytes(tmp_path / "other.jpg"),))
    library.db.execute("UPDATE photos SET digest = x'05' WHERE id = 5")
    assert "moved or changed" in client.get("photos/5/large").json()["error"]


def test_an_erased_photo_is_not_served_from_memory(client, library):
    assert client.get("photos/1/small").content.startswith(b"\xff\xd8")
    assert client.get("portraits/1").content.startswith(b"\xff\xd8")
    assert list(client.get(THUMBNAIL).json()) == ["1"]
    library.db.execute("DELETE FROM photos WHERE id = 1")
    assert client.get("photos/1/small").status_code == client.get("portraits/1").status_code == 404
    assert client.get(THUMBNAIL).json() == {}


def test_an_oversized_image_is_refused_from_its_stated_length(client):
    url = client.base_url
    with socket.create_connection((url.host, url.port), timeout=60) as connection:
        lines = [f"POST {url.path}api/search HTTP/1.1", f"Host: {url.host}:{url.port}"]
        lines += [f"Origin: {client.headers['Origin']}", f"Content-Length: {1 << 40}", "", ""]
        connection.sendall("\r\n".join(lines).encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 400")


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 8) | st.integers() | st.floats(-1, 2) | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=4),
    max_leaves=5,
)
KEYS = ["person", "people", "face", "faces", "name", "was", "to", "ignored", "decision", "keep", "sure"]
KEYS += ["photo", "photos", "box", "date", "naming", "answers", "skipped"]
GROUP = {"faces": st.lists(st.integers(0, 33), max_size=5)}
GROUPS = st.lists(st.fixed_dictionaries(GROUP), max_size=2)
ANSWERS = st.lists(st.fixed_dictionaries(GROUP, optional={"same": GROUPS, "different": GROUPS}), max_size=2)


@settings(derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck))
@given(
    body=st.fixed_dictionaries(
        {}, optional=dict.fromkeys(KEYS, VALUES) | dict.fromkeys(KEYS[-2:], VALUES | ANSWERS)
    )
)
def test_any_request_is_done_or_refused_with_a_reason(client, library, body):
    for action in [*(each.__name__ for each in actions.ALL), "question", "matches", "download", "mark"]:
        before = recent(library)
        response = client.post(f"api/{action}", json=body)
        if response.status_code != 200:
            assert response.status_code in (400, 404, 409)
            assert response.json()["error"]
            assert "facekin " not in response.json()["error"]
            assert recent(library) == before


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("api/people?shelf=x", "Shelf must be one of"),
        (f"api/people/{10**30}", "Person must be a whole number"),
        ("api/photos?from=3/4/2020", "could be 2020-04-03 or 2020-03-04"),
        ("api/thumbnails?faces=../1", "Faces must be a whole number"),
        ("api/people/6/split", "at least two faces"),
    ],
)
def test_a_wrong_address_is_explained(client, path, reason):
    assert reason in client.get(path).json()["error"]


def test_a_taken_port_is_explained(client, own_library, capsys):
    with pytest.raises(SystemExit, match="1"):
        main(
            [
                "review",
                "--no-browser",
                "--port",
                str(client.base_url.port),
                "--library",
                str(own_library.folder),
            ]
        )
    assert "Leave out --port" in capsys.readouterr().err
