"""Scans on a real Dask cluster. Every process in it is kept to loopback by an audit hook."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import psutil
import pytest

from facekin.pipeline.errors import UserError
from facekin.pipeline.scan import cluster
from tests.pipeline.scan.album import ROOT
from tests.pipeline.scan.test_pool import wait_until
from tests.pipeline.scan.test_processes import COMMIT_AT_ONCE, FAULTY, clean_scan, fill, stored

LOOPBACK_ONLY = """
import sys
def hook(event, args):
    if event in ("socket.connect", "socket.bind") and isinstance(args[1], tuple):
        host = args[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = args[0]
    else:
        return
    if host not in ("127.0.0.1", "::1"):
        raise OSError(f"{event} to {host!r} is not allowed in this test")
sys.addaudithook(hook)
"""
ON_LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def environment(pooled):
    pytest.importorskip("distributed")
    (site := pooled.folder / "site").mkdir()
    (site / "sitecustomize.py").write_text(LOOPBACK_ONLY)
    paths = os.pathsep.join(map(str, (site, ROOT)))
    return os.environ | {"PYTHONPATH": paths, "DASK_TEMPORARY_DIRECTORY": str(site)}


@contextmanager
def dask_cluster(folder, environment, *options, workers=2):
    started, contact = [], folder / "scheduler.json"

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *map(str, (*arguments, *ON_LOOPBACK, *options))]
        with (folder / "dask.log").open("ab") as log:
            started.append(psutil.Popen(command, env=environment, stdout=log, stderr=log))

    try:
        start("scheduler", "--port", 0, "--scheduler-file", contact)
        wait_until(lambda: contact.exists() and contact.read_text().rstrip().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        start("worker", address, "--nworkers", workers, "--nthreads", 1)
        wait_until(lambda: (folder / "dask.log").read_text().count("Registered to") >= workers)
        yield SimpleNamespace(address=address, scheduler=started[0], nanny=started[1])
    finally:
        for process in started:
            with suppress(psutil.NoSuchProcess):
                for each in [process, *process.children(recursive=True)]:
                    with suppress(psutil.NoSuchProcess):
                        each.kill()
            process.wait()


def scan_on(album, dask, environment, *options, prelude=COMMIT_AT_ONCE):
    arguments = ("scan", album.photos, "--scheduler", dask.address, *options)
    return album.start(*arguments, prelude=prelude, env=environment)


def finish(scan, status=0):
    with scan:
        try:
            out, errors = scan.communicate(timeout=240)
        finally:
            scan.kill()
    assert (scan.returncode, "Traceback" in errors) == (status, False), errors
    return out + errors


@pytest.mark.extras
def test_a_cluster_gives_the_same_library_also_when_a_worker_or_the_scheduler_dies(pooled, environment):
    fill(pooled, 40)
    expected = clean_scan(pooled)
    with dask_cluster(pooled.folder, environment) as dask:
        assert "Scanned 40 photos" in finish(scan_on(pooled, dask, environment))
        assert pooled.contents() == expected

        shutil.rmtree(pooled.library)
        workers = [child for child in dask.nanny.children() if "spawn_main" in " ".join(child.cmdline())]
        assert len(workers) == 2
        scan = scan_on(pooled, dask, environment)
        wait_until(lambda: stored(pooled) >= 3)
        workers[0].kill()
        assert stored(pooled) < 40
        finish(scan)
        assert pooled.contents() == expected

        shutil.rmtree(pooled.library)
        scan = scan_on(pooled, dask, environment)
        wait_until(lambda: stored(pooled) >= 3)
        dask.scheduler.kill()
        assert "Scan again to resume" in finish(scan, status=1)
    assert "cannot use the Dask scheduler" in finish(scan_on(pooled, dask, environment), status=1)
    pooled.scan()
    assert pooled.contents() == expected


@pytest.mark.extras
def test_a_decoder_that_crashes_or_hangs_on_a_cluster_costs_only_its_own_file(pooled, environment):
    for name in ("a", "crash", "crash-once", "hang", "z"):
        pooled.add(f"{name}.jpg", faces=0)
    (config := pooled.folder / "config.toml").write_text("[scan]\ntimeout = 2")
    environment["DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES"] = "0"
    with dask_cluster(pooled.folder, environment) as dask:
        finish(scan_on(pooled, dask, environment, "--config", config, prelude=FAULTY))
    statuses = pooled.statuses()
    assert [name for name in statuses if statuses[name] != "ok"] == ["crash.jpg", "hang.jpg"]


@pytest.mark.extras
@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_a_tls_cluster_needs_certificates_and_works_with_them(pooled, environment):
    pooled.add("a.jpg")
    key, certificate = pooled.folder / "key.pem", pooled.folder / "cert.pem"
    request = ["openssl", "req", "-x509", "-newkey", "rsa:3072", "-nodes", "-subj", "/CN=facekin"]
    subprocess.run([*request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ["--protocol", "tls", "--tls-ca-file", certificate, "--tls-cert", certificate, "--tls-key", key]
    files = {"CA_FILE": certificate, "CLIENT__CERT": certificate, "CLIENT__KEY": key}
    trusted = environment | {f"DASK_DISTRIBUTED__COMM__TLS__{name}": str(files[name]) for name in files}
    with dask_cluster(pooled.folder, environment, *tls, workers=1) as dask:
        assert dask.address.startswith("tls://")
        assert "needs certificates" in finish(scan_on(pooled, dask, environment), status=1)
        assert "found 1 face" in finish(scan_on(pooled, dask, trusted))


@pytest.mark.parametrize(
    ("address", "private"),
    [
        ("127.0.0.1:8786", True),
        ("tcp://localhost:8786/", True),
        ("tcp://[::1]:8786", True),
        ("tls://nas.invalid:8786", True),
        ("nas.invalid:8786", False),
        ("tcp://192.0.2.1:8786", False),
        ("tcp://0.0.0.0:8786", False),
        ("tcp://localhost.invalid:8786", False),
        ("ws://127.0.0.1:8786", False),
        ("tcp://127.0.0.1", False),
        ("tcp://127.0.0.1:port", False),
    ],
)
def test_only_loopback_and_tls_addresses_are_private(address, private):
    assert cluster.is_private(address) == private


def test_an_open_address_or_a_missing_extra_is_refused_before_connecting(album, monkeypatch):
    album.add("a.jpg")
    monkeypatch.setattr(cluster, "_connect", lambda _: pytest.fail("it tried to connect"))
    assert "loopback" in album.scan("--scheduler", "nas.invalid:8786", status=2).err
    monkeypatch.setattr(cluster, "find_spec", lambda _: None)
    assert "facekin[cluster]" in album.scan("--scheduler", "127.0.0.1:8786", status=1).err


@pytest.mark.parametrize("exposed", ["scheduler", "worker"])
def test_a_cluster_that_also_listens_beyond_loopback_is_given_no_work(exposed):
    hosts = {"scheduler": "127.0.0.1", "worker": "127.0.0.1"} | {exposed: "192.0.2.1"}
    client = SimpleNamespace(
        status="running",
        scheduler_info=lambda: {"address": f"tcp://{hosts['scheduler']}:1"},
        nthreads=lambda: {f"tcp://{hosts['worker']}:2": 1},
    )
    with pytest.raises(UserError, match=r"listens on tcp://192\.0\.2\.1"):
        cluster._Cluster(client, None, None, 1)
