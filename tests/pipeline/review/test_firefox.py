"""The main flow in Firefox, driven over Marionette, since Playwright needs a Firefox build of its own."""

import json
import shutil
import socket
import subprocess
import time

import pytest

from facekin.pipeline.library.decisions.history import recent
from facekin.pipeline.library.people import find_person
from tests.pipeline.review.driving import photos_of

PATIENCE = 120
ENTER = "\ue007"
PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True}
"""Any free port, and no way to reach a host by name."""


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


class Marionette:
    """Each message is its length, a colon and JSON."""

    def __init__(self, stream):
        self._stream = stream
        self._receive()
        self.send("NewSession")

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1) or pytest.fail("Firefox hung up"), b":"))
        return json.loads(self._stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert not error
        return result and result.get("value")

    def find(self, selector, text=""):
        """The first such element, once the page has settled."""
        script = """return !document.querySelector("body[data-settling], main[aria-busy=true]") &&
            [...document.querySelectorAll(arguments[0])].find((e) => e.textContent.includes(arguments[1]))"""
        (element,) = eventually(
            lambda: self.send("ExecuteScript", script=script, args=[selector, text])
        ).values()
        return element

    def click(self, selector, text=""):
        self.send("ElementClick", id=self.find(selector, text))

    def type(self, keys):
        strokes = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.send("PerformActions", actions=[{"type": "key", "id": "keyboard", "actions": strokes}])


@pytest.fixture
def firefox(tmp_path):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs Firefox")
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in PREFERENCES.items())
    (tmp_path / "user.js").write_text("\n".join(lines))
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            file = tmp_path / "MarionetteActivePort"
            port = int(eventually(lambda: file.exists() and file.read_text()))
            with socket.create_connection(("127.0.0.1", port), PATIENCE) as connection:
                yield Marionette(connection.makefile("rwb"))
        finally:
            process.terminate()


def test_naming_gathering_checking_and_undoing(firefox, url, library):
    firefox.send("SetWindowRect", width=1280, height=900)
    firefox.send("Navigate", url=url)
    firefox.click("a", "Start the guide")
    for photos, name in [(12, "Ana"), (8, "Ben"), (4, "Cai")]:
        firefox.find(".heading", f"{photos} photos")
        firefox.type(name + ENTER)
    firefox.find(".heading", "3 photos")
    firefox.click("button", "Stop naming")
    firefox.find("h1", "Which of these are also Cai?")
    firefox.find(".choices .loaded")
    firefox.click("[role=checkbox]")
    firefox.type("y")
    firefox.find("h1", "Is everyone here Ben?")
    firefox.click(".whole")
    firefox.find(".picture .box.current")
    firefox.click("dialog [aria-label=Close]")
    firefox.click("[role=checkbox]")
    firefox.click("button", "Confirm")
    firefox.find(".notice", "Nothing is left to ask")
    assert photos_of(library, find_person(library, "Cai").id) == [1, 2, 3, 9, 10, 11, 12]
    assert find_person(library, "Ben").faces == 7
    firefox.type("u")
    firefox.find("h1", "Is everyone here Ben?")
    assert len(recent(library)) == 4
    firefox.type("1")
    firefox.find(".people .title", "Ana")
