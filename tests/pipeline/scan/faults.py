"""Work that goes wrong on cue, importable by worker processes."""

import ctypes
import os
import sys
import time
from pathlib import Path

from facekin.pipeline.scan.examine import Examiner


def misbehave(path):
    name, tried = Path(path).stem, Path(f"{path}.tmp")
    if name == "crash" or (name == "crash-once" and not tried.exists()):
        tried.touch()
        os._exit(139)
    if name == "hang":
        tried.touch()
        time.sleep(600)
    if name == "hang-locked":
        tried.touch()
        ctypes.PyDLL(None).sleep(600)
    if name == "bug":
        raise ValueError("not about one photo")


class Faulty(Examiner):
    def __call__(self, job, ask):
        misbehave(job.path)
        return super().__call__(job, ask)


class Echo:
    """Needs no models, so its workers start at once."""

    def start(self):
        print("chatter on standard output")

    def __call__(self, job, ask):
        misbehave(job)
        return ask(job), os.getpid(), "refine" in sys.modules


class Stillborn(Echo):
    def start(self):
        os._exit(7)
