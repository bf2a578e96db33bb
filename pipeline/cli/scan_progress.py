"""A scan's progress on standard error: a bar on a terminal, a line now and then in a log."""

import shutil
import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from facekin.pipeline.cli.terminal import note
from facekin.pipeline.scan.report import Listener

REDRAW_SECONDS = 0.1
LOG_SECONDS = 5.0
RATE_WINDOW = 200
"""Redraws that the rate is averaged over, so that it follows a change from small photos to large ones."""


class _Display(Listener):
    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._shown_at = 0.0 if self._live else time.monotonic()
        self._width = 0
        self._samples: deque[tuple[float, int]] = deque(maxlen=RATE_WINDOW)

    def note(self, message: str) -> None:
        self.clear()
        note(message)

    def listing(self, files: int) -> None:
        if self._is_due():
            self._show(f"Looking for photos: {files:,} files")

    def downloading(self, name: str, done: int, total: int) -> None:
        if self._is_due() or done == total:
            self._show(f"{_bar(done, total)} {done / 1e6:.1f}/{total / 1e6:.1f} MB  Downloading {name}")

    def working(self, verb: str, things: str, done: int, total: int) -> None:
        if done == 0:
            self._samples.clear()
            self._samples.append((time.monotonic(), 0))
            self._show(f"{verb} {_bar(0, total)} 0/{total:,} {things}")
        elif self._is_due() or done == total:
            self._samples.append((time.monotonic(), done))
            (then, before), (now, _) = self._samples[0], self._samples[-1]
            rate = (done - before) / max(now - then, 1e-6)
            left = timedelta(seconds=round((total - done) / rate))
            self._show(f"{verb} {_bar(done, total)} {done:,}/{total:,}  {rate:.1f} {things}/s  {left} left")

    def clear(self) -> None:
        if self._width:
            print(" " * self._width, end="\r", file=sys.stderr, flush=True)
            self._width = 0

    def _is_due(self) -> bool:
        return time.monotonic() - self._shown_at >= (REDRAW_SECONDS if self._live else LOG_SECONDS)

    def _show(self, line: str) -> None:
        self._shown_at = time.monotonic()
        if self._live:
            line = line[: shutil.get_terminal_size().columns - 1]
            print(line.ljust(self._width), end="\r", file=sys.stderr, flush=True)
            self._width = len(line)
        else:
            note(line)


class _Quiet(Listener):
    def warn(self, message: str) -> None:
        note(message)


def _bar(done: int, total: int, cells: int = 20) -> str:
    return f"[{'#' * (cells * done // max(total, 1)):-<{cells}}]"


@contextmanager
def showing_progress(quiet: bool = False) -> Iterator[Listener]:
    """A listener that shows progress or, if `quiet`, only warnings."""
    display = _Display()
    try:
        yield _Quiet() if quiet else display
    finally:
        display.clear()
