"""Whole scans with real worker processes, some of which are stopped the hard way."""

import json
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections import Counter

import psutil
import pytest

from facekin.pipeline.library import Library
from tests.pipeline.scan.album import LEFT, sidecar
from tests.pipeline.scan.faults import Faulty
from tests.pipeline.scan.test_pool import is_alive, wait_until, workers_of

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals or resource limits")

SPY = """
import json, os, sys
log = os.open(os.environ["SPY_LOG"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)
def hook(event, args):
    network = event.startswith("socket.") and event != "socket.gethostname"
    if network or event in ("open", "import"):
        os.write(log, (json.dumps([os.getpid(), event, str(args[0])]) + "\\n").encode())
    if network:
        raise OSError("no network in this test")
sys.addaudithook(hook)
"""
COMMIT_AT_ONCE = "import facekin.pipeline.scan.store as store; store.BATCH_SECONDS = 0"
FAULTY = """
from facekin.pipeline.scan import run
from tests.pipeline.scan import faults
run.Examiner = faults.Faulty
"""


def fill(album, count):
    for number in range(count):
        album.add(f"{number % 3}/{number}.jpg", faces=1 + number % 2)
    shutil.copy(album.photos / "0/0.jpg", album.photos / "IMG-20201018-WA0007.jpg")
    (album.photos / "1/1.jpg.xmp").write_bytes(sidecar(("Ann", *LEFT)))
    (album.photos / "bad.jpg").touch()


def clean_scan(album):
    album.scan()
    contents = album.contents()
    shutil.rmtree(album.library)
    return contents


def stored(album):
    started = (album.library / "scan.lock").exists()
    return album.sql("SELECT count(*) FROM photos")[0][0] if started else 0


def test_a_run_reads_each_file_once_keeps_refine_from_workers_and_uses_no_network(pooled):
    photos = [pooled.add(f"{number}.jpg", faces=2) for number in range(4)]
    (spy := pooled.folder / "spy").mkdir()
    (spy / "sitecustomize.py").write_text(SPY)
    environment = os.environ | {"PYTHONPATH": str(spy), "SPY_LOG": str(spy / "log")}

    def events():
        return [json.loads(line) for line in (spy / "log").read_text().splitlines()]

    with pooled.start("run", pooled.photos, "--workers", 2, env=environment) as run:
        assert "8 faces in 4 photos" in run.communicate()[0]
    seen = events()
    reads = [(pid, path) for pid, event, path in seen if event == "open" and path.endswith(".jpg")]
    assert Counter(path for _, path in reads) == dict.fromkeys(map(str, photos), 1)
    inference = {pid for pid, event, name in seen if event == "import" and name == "onnxruntime"}
    assert len({pid for pid, _ in reads} & inference - {run.pid}) == 2
    assert {pid for pid, event, name in seen if event == "import" and name.startswith("refine")} == {run.pid}
    assert not [event for event in seen if event[1].startswith("socket.")]

    with socket.create_server(("127.0.0.1", 0)) as own:
        attempt = f"import socket; socket.create_connection({own.getsockname()})"
        subprocess.run([sys.executable, "-c", attempt], env=environment, capture_output=True)
    assert events()[-1:] != seen[-1:]
    assert any(event.startswith("socket.") for _, event, _ in events()), "the spy hears a connection"


def test_a_decoder_that_crashes_or_hangs_costs_only_its_own_file(pooled, monkeypatch):
    for name in ("a", "crash", "crash-once", "hang", "z"):
        pooled.add(f"{name}.jpg", faces=0)
    (config := pooled.folder / "config.toml").write_text("[scan]\ntimeout = 1.5")
    monkeypatch.setattr("facekin.pipeline.scan.run.Examiner", Faulty)
    assert "Scanned 3 photos" in pooled.scan("--config", config, "--workers", 2).out
    assert pooled.sql("SELECT reason FROM locations WHERE status = 'failed' ORDER BY path") == [
        ("reading it crashed the decoder",),
        ("reading it took more than 1.5 seconds",),
    ]


def test_kills_at_random_moments_end_in_the_same_library_as_one_clean_scan(pooled):
    kills = int(os.environ.get("FACEKIN_TEST_KILLS", "3"))
    fill(pooled, 15 * kills)
    expected, chance, counts = clean_scan(pooled), random.Random(0), []
    for kill in range(kills):
        before = stored(pooled)
        with pooled.start("scan", pooled.photos, "--workers", 2, prelude=COMMIT_AT_ONCE) as scan:
            # Some land while the library is made or the workers start, the rest among the commits.
            if kill % 3:
                wait_until(lambda before=before: stored(pooled) > before)
            time.sleep(chance.uniform(0, 0.08 if kill % 3 else 0.4))
            workers = workers_of(psutil.Process(scan.pid))
            scan.kill()
        assert scan.returncode != 0
        wait_until(lambda workers=workers: not any(map(is_alive, workers)))
        counts.append(stored(pooled))
    assert 0 < counts[-1] < 15 * kills
    assert f"Scanned {15 * kills - counts[-1]} photo" in pooled.scan().out
    assert pooled.contents() == expected


def test_a_kill_while_the_grouping_is_stored_changes_nothing(album):
    fill(album, 6)
    album.run("run", album.photos)
    expected = album.table("faces")
    shutil.rmtree(album.library)
    album.scan()
    before = album.table("faces")
    prelude = (
        "import os; from facekin.pipeline.library.grouping import placing\n"
        "placing.recount = lambda *_: os._exit(9)"
    )
    with album.start("run", album.photos, prelude=prelude) as run:
        run.communicate()
    assert (run.returncode, album.table("faces")) == (9, before)
    album.run("run", album.photos)
    assert album.table("faces") == expected != before


@posix
def test_ctrl_c_keeps_the_work_done_and_ends_the_workers(pooled):
    fill(pooled, 3)
    pooled.add("zz/hang.jpg")
    prelude = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"{FAULTY}from facekin.pipeline.scan import store; store.BATCH_SECONDS = 600"
    )
    with pooled.start("scan", pooled.photos, "--workers", 1, prelude=prelude, process_group=0) as scan:
        wait_until((pooled.photos / "zz/hang.jpg.tmp").exists)
        time.sleep(0.2)
        workers = workers_of(psutil.Process(scan.pid))
        assert (len(workers), stored(pooled)) == (1, 0)
        os.killpg(scan.pid, signal.SIGINT)
        errors = scan.communicate()[1]
    assert (scan.returncode, stored(pooled)) == (130, 3)
    assert "resume" in errors
    assert "Traceback" not in errors
    assert not any(map(is_alive, workers))


def test_a_full_disk_stops_the_scan_with_a_message_and_the_next_resumes(album, monkeypatch):
    fill(album, 30)
    expected = clean_scan(album)

    def cramped(self, real=Library._prepare):
        real(self)
        self.db.execute(f"PRAGMA max_page_count = {self.value('PRAGMA page_count') + 4}")

    with monkeypatch.context() as patch:
        patch.setattr(Library, "_prepare", cramped)
        patch.setattr("facekin.pipeline.scan.store.BATCH_SECONDS", 0)
        assert "the disk is full" in album.scan(status=1).err
    assert 0 < stored(album) < 30
    album.scan()
    assert album.contents() == expected


def test_grouping_and_naming_go_on_during_a_scan_and_erasing_says_it_must_wait(pooled):
    pooled.add("a.jpg")
    pooled.add("hang.jpg")
    with pooled.start("scan", pooled.photos, "--workers", 1, prelude=f"{FAULTY}{COMMIT_AT_ONCE}") as scan:
        try:
            wait_until(lambda: stored(pooled))
            pooled.run("group")
            pooled.give_name("Ann", *pooled.faces("a.jpg"))
            assert "Wait for it to end" in pooled.run("prune", status=1).err
        finally:
            scan.kill()
    assert pooled.names() == {"a.jpg": ["Ann"]}


def test_a_second_scan_waits_for_the_first(pooled):
    with Library(pooled.library, create=True) as library, library.lock("scan"):
        second = pooled.start("scan", pooled.photos)
        assert second.stderr.readline().startswith("Waiting")
    with second:
        assert "Scanned 0 photos" in second.communicate()[0]
