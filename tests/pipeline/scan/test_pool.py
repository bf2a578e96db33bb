import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import refine  # noqa: F401 (workers must not inherit it)
from facekin.pipeline.errors import UserError
from facekin.pipeline.scan.pool import CRASHED, LocalPool, hung, start_spare
from tests.pipeline.scan.album import ROOT
from tests.pipeline.scan.faults import Echo, Stillborn


def run(folder, names, task=None, workers=2, timeout=30):
    pool = LocalPool(task or Echo(), lambda job: Path(job).name.upper(), workers, timeout)
    return {Path(job).name: result for job, result in pool.run([str(folder / name) for name in names])}


def workers_of(process):
    return [child for child in process.children() if "facekin.pipeline.scan.worker" in child.cmdline()]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_every_job_is_done_once_by_processes_that_never_import_refine(tmp_path):
    names = [f"job{number}" for number in range(300)]
    results = run(tmp_path, names)
    assert {name: result[0] for name, result in results.items()} == {name: name.upper() for name in names}
    assert not any(result[2] for result in results.values())
    assert not any(psutil.pid_exists(result[1]) for result in results.values())


def test_a_crash_is_blamed_on_its_own_job_and_only_if_it_recurs(tmp_path):
    results = run(tmp_path, ["a", "crash", "b", "crash-once", "c"])
    assert results.pop("crash") == CRASHED
    assert sorted(result[0] for result in results.values()) == ["A", "B", "C", "CRASH-ONCE"]


@pytest.mark.parametrize("dies", [False, True])
def test_a_spare_worker_takes_the_first_job_or_is_replaced(tmp_path, monkeypatch, dies):
    monkeypatch.setattr("facekin.pipeline.scan.pool.available_cores", lambda: 2)
    start_spare("no_such_module")
    (spare,) = (worker for worker in workers_of(psutil.Process()) if "no_such_module" in worker.cmdline())
    if dies:
        spare.kill()
    name, pid, _ = run(tmp_path, ["a"])["a"]
    assert (name, pid == spare.pid, is_alive(spare)) == ("A", not dies, False)


def test_a_hung_worker_is_replaced(tmp_path):
    results = run(tmp_path, ["hang", "a"], workers=1, timeout=0.5)
    assert (results["hang"], results["a"][0]) == (hung(0.5), "A")


def test_an_error_in_the_task_ends_the_run_and_its_workers(tmp_path):
    before = workers_of(psutil.Process())
    with pytest.raises(ValueError, match="not about one photo"):
        run(tmp_path, ["hang", "bug"])
    assert workers_of(psutil.Process()) == before


def test_a_worker_that_cannot_start_is_not_blamed_on_the_photos(tmp_path):
    with pytest.raises(UserError, match=r"could not start \(exit status 7\)"):
        run(tmp_path, ["a", "b"], Stillborn())


@pytest.mark.parametrize(("job", "timeout"), [("hang", 600), ("hang-locked", 1)])
def test_no_worker_outlives_a_killed_parent(tmp_path, job, timeout):
    if job == "hang-locked" and sys.platform == "win32":
        pytest.skip("calls the C library's sleep")
    code = (
        "import sys; from facekin.pipeline.scan.pool import LocalPool\n"
        "from tests.pipeline.scan.faults import Echo\n"
        f"list(LocalPool(Echo(), str, 1, {timeout}).run(sys.argv[1:]))"
    )
    with subprocess.Popen([sys.executable, "-c", code, tmp_path / job], cwd=ROOT) as parent:
        wait_until((tmp_path / f"{job}.tmp").exists)
        (worker,) = workers_of(psutil.Process(parent.pid))
        parent.kill()
    wait_until(lambda: not is_alive(worker), 20)
