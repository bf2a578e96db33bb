"""Starts `facekin review` and a real browser, for the benchmark and the tests."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Error, sync_playwright

PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


class NoBrowserError(Exception):
    pass


@contextmanager
def serving(library: Path, *options: str) -> Iterator[str]:
    """The address of the review page."""
    command = [sys.executable, "-m", "facekin", "review", "--no-browser", "--library", library, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            if not (url := server.stdout.readline().strip()):
                raise RuntimeError("facekin review did not start")
            yield url
        finally:
            server.terminate()


@contextmanager
def chromium() -> Iterator[Browser]:
    """The system's Chromium, or else Playwright's own, Chrome or Edge."""
    ways = [{"executable_path": path} for name in PROGRAMS if (path := shutil.which(name))]
    with sync_playwright() as playwright:
        for way in [*ways, {}, {"channel": "chrome"}, {"channel": "msedge"}]:
            try:
                browser = playwright.chromium.launch(**way)
            except Error:
                continue
            with browser:
                yield browser
            return
    raise NoBrowserError("needs Chromium or Chrome: install one, or run `playwright install chromium`")
