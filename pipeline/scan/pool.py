"""Worker processes on this machine, each of which may crash or hang without stopping the rest.

The standard pools cannot say which job killed a worker, cannot stop one job, and import the parent's
main module, and with it perhaps `refine`, whose OpenMP runtimes clash with torch's.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import suppress
from importlib import import_module
from queue import Empty, Queue, SimpleQueue
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from facekin.pipeline.errors import UserError

Job = TypeVar("Job")
Result = TypeVar("Result")
JobIn = TypeVar("JobIn", contravariant=True)
ResultOut = TypeVar("ResultOut", covariant=True)
Ask = Callable[[Any], Any]

ATTEMPTS = 2
"""Tries for each job, here and on a cluster: a worker may die through no fault of its photo."""
ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")}
"""There is a worker per core, so thread pools inside them would only fight each other."""
HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
"""Saves about 3% of a scan on Linux; other systems ignore it."""
START_SECONDS = 600.0
"""Loading torch from a slow disk, in every worker at once, can take minutes."""
BACKLOG = 64
"""Results waiting to be stored; beyond it the workers pause, so memory stays flat on a slow disk."""


class Task(Protocol[JobIn, ResultOut]):
    """Pickled once to each worker. An exception from it ends the whole run."""

    def start(self) -> None:
        """Prepares the worker before its first job, so that trouble here is not blamed on a photo."""

    def __call__(self, job: JobIn, ask: Ask, /) -> ResultOut: ...


class Lost(NamedTuple):
    """In place of a result: the job took its worker down each time it was tried."""

    reason: str


CRASHED = Lost("reading it crashed the decoder")


def hung(seconds: float) -> Lost:
    return Lost(f"reading it took more than {seconds:g} seconds")


def tried(attempt: Callable[[], Result | Lost]) -> Result | Lost:
    """The result of the first attempt that does not lose its worker, out of `ATTEMPTS`."""
    for _ in range(ATTEMPTS - 1):
        if not isinstance(result := attempt(), Lost):
            return result
    return attempt()


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Worker:
    def __init__(self, *preload: str) -> None:
        self.started = False
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "facekin.pipeline.scan.worker", *preload],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=HUGE_PAGES
            | os.environ
            | ONE_THREAD
            | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )

    def request(self, message: Any, answer: Ask, timeout: float) -> Any:
        """The worker's reply to `message`, or `Lost` if it dies or takes longer than `timeout`."""
        expired = threading.Event()

        def expire() -> None:
            expired.set()
            self.process.kill()

        timer = threading.Timer(timeout, expire)
        timer.daemon = True
        timer.start()
        try:
            self._send(message)
            kind, value = self._receive()
            while kind == "ask":
                self._send(answer(value))
                kind, value = self._receive()
        except (OSError, EOFError, pickle.UnpicklingError):
            return hung(timeout) if expired.is_set() else CRASHED
        finally:
            timer.cancel()
        if kind == "error":
            raise value
        return value

    def close(self) -> None:
        self.process.kill()
        with suppress(OSError):
            self.process.communicate()

    def _send(self, message: Any) -> None:
        assert self.process.stdin
        self.process.stdin.write(pickle.dumps(message))
        self.process.stdin.flush()

    def _receive(self) -> Any:
        assert self.process.stdout
        return pickle.load(self.process.stdout)


_spares: SimpleQueue[Worker] = SimpleQueue()


def start_spare(*preload: str) -> None:
    """Starts a worker for the next pool, so that it imports these modules while the caller gets ready."""
    if available_cores() > 1:
        _spares.put(worker := Worker(*preload))
        atexit.register(worker.process.kill)


def _new_worker() -> Worker:
    try:
        return _spares.get_nowait()
    except Empty:
        return Worker()


class LocalPool(Generic[Job, Result]):
    def __init__(self, task: Task[Job, Result], answer: Ask, workers: int, timeout: float) -> None:
        """`answer` replies to the task's questions; it is called from several threads."""
        self._task, self._answer, self._size, self._timeout = task, answer, workers, timeout
        self._jobs: SimpleQueue[Job] = SimpleQueue()
        self._results: Queue[tuple[Job, Result | Lost] | BaseException] = Queue(BACKLOG)
        self._workers: set[Worker] = set()
        self._stopping = threading.Event()

    def run(
        self, jobs: Sequence[Job], preload: Iterable[str] = ()
    ) -> Generator[tuple[Job, Result | Lost], None, None]:
        """Results as they finish. Closing the iterator ends every worker.

        The modules in `preload`, which the caller needs next, are imported while the workers work.
        """
        for job in jobs:
            self._jobs.put(job)
        threads = [threading.Thread(target=self._feed, daemon=True) for _ in jobs[: self._size]]
        try:
            for thread in threads:
                thread.start()
            for module in preload:
                import_module(module)
            for _ in jobs:
                yield self._next_result()
        finally:
            self._stopping.set()
            for worker in list(self._workers):
                worker.process.kill()
            for thread in threads:
                while thread.is_alive():
                    with suppress(Empty):
                        self._results.get_nowait()
                    thread.join(0.01)

    def _next_result(self) -> tuple[Job, Result | Lost]:
        while True:
            # On Windows a wait without a time limit is deaf to Ctrl-C.
            with suppress(Empty):
                item = self._results.get(timeout=0.5)
                if isinstance(item, BaseException):
                    raise item
                return item

    def _feed(self) -> None:
        """Gives jobs to one worker until there are none, replacing it whenever it is lost."""
        worker: Worker | None = None

        def attempt() -> Any:
            nonlocal worker
            if worker not in self._workers and not self._stopping.is_set():
                self._workers.add(worker := _new_worker())
            if worker is None or self._stopping.is_set():
                return CRASHED
            result = self._request(worker, job)
            if isinstance(result, Lost):
                self._retire(worker)
            return result

        try:
            while True:
                job = self._jobs.get_nowait()
                result = tried(attempt)
                if self._stopping.is_set():
                    return
                if worker and not worker.started:
                    raise UserError(
                        f"A worker process could not start (exit status {worker.process.returncode})."
                    )
                self._results.put((job, result))
        except Empty:
            pass
        except BaseException as error:
            self._results.put(error)
        finally:
            if worker:
                self._retire(worker)

    def _request(self, worker: Worker, job: Job) -> Any:
        if not worker.started:
            if lost := worker.request((self._task, self._timeout), self._answer, START_SECONDS):
                return lost
            worker.started = True
        return worker.request(job, self._answer, self._timeout)

    def _retire(self, worker: Worker) -> None:
        if worker in self._workers:
            self._workers.remove(worker)
            worker.close()
