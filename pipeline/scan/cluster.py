"""Runs the work on each file on a Dask cluster whose workers see the photos at the same paths."""

import ipaddress
import logging
import os
import pickle
import threading
import time
import warnings
from collections import deque
from collections.abc import Generator, Sequence
from functools import partial
from importlib.util import find_spec
from queue import Empty, SimpleQueue
from typing import Any
from urllib.parse import urlsplit

from facekin.pipeline.errors import UsageError, UserError
from facekin.pipeline.scan.examine import Catalogue, Examiner, Job, Looked, Outcome
from facekin.pipeline.scan.pool import Lost, tried

CONNECT_SECONDS = 5
NO_WORKERS_SECONDS = 60.0
"""Long enough for Dask to restart the workers that died."""
JOBS_PER_THREAD = 4
"""In flight at once: enough to hide the round trips, few enough that an interruption wastes little."""
LOST = Lost("reading it crashed or hung the cluster's worker")


def is_private(address: str) -> bool:
    """Whether the address is on this machine or uses TLS. Dask has no passwords to keep others out."""
    try:
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        # Dask splits addresses its own way, so anything beyond a plain host and port is refused.
        if (
            not (parts.hostname and parts.port)
            or "@" in address
            or not address.rstrip("/").endswith(parts.netloc)
        ):
            return False
        if parts.scheme != "tcp":
            return parts.scheme == "tls"
        return parts.hostname == "localhost" or ipaddress.ip_address(parts.hostname).is_loopback
    except ValueError:
        return False


def check_scheduler(address: str) -> None:
    if not is_private(address):
        raise UsageError(
            f"--scheduler takes a loopback address (tcp://127.0.0.1:PORT) or a TLS one (tls://HOST:PORT), "
            f"not {address}: whoever can reach a plain Dask cluster can read its data and run code on it"
        )
    if not find_spec("distributed"):
        raise UserError("--scheduler needs an extra: pip install 'facekin[cluster]'")


def run_on_cluster(
    address: str, examiner: Examiner, catalogue: Catalogue, jobs: Sequence[Job], timeout: float
) -> Generator[tuple[Job, Outcome | Looked | Lost], None, None]:
    """Each job with its outcome, as they finish."""
    with _connect(address) as client:
        cluster = _Cluster(client, examiner, catalogue, timeout)
        suspects = []
        for job, outcome in cluster.run(jobs, JOBS_PER_THREAD):
            if isinstance(outcome, Lost):
                suspects.append(job)
            else:
                yield job, outcome
        # Dask blames every job that a dying worker held, so only a job's tries alone count against it.
        for job in suspects:
            yield job, tried(partial(cluster.run_alone, job))


def _connect(address: str) -> Any:
    from distributed import Client, Security

    for logger in ("distributed", "distributed.client"):
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    try:
        security = (
            Security(require_encryption=True, **_certificates()) if address.startswith("tls:") else None
        )
        return Client(
            address, timeout=CONNECT_SECONDS, security=security, set_as_default=False, direct_to_workers=False
        )
    except (OSError, TimeoutError) as error:
        raise UserError(f"cannot use the Dask scheduler at {address}: {error.__cause__ or error}") from error


def _certificates() -> dict[str, str]:
    import dask

    names = {"tls_ca_file": "ca-file", "tls_client_cert": "client.cert", "tls_client_key": "client.key"}
    files = {name: dask.config.get(f"distributed.comm.tls.{key}") for name, key in names.items()}
    if not (files["tls_ca_file"] and files["tls_client_cert"]):
        raise UserError(
            "a TLS scheduler needs certificates: set DASK_DISTRIBUTED__COMM__TLS__CA_FILE, "
            "DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT and DASK_DISTRIBUTED__COMM__TLS__CLIENT__KEY"
        )
    return {name: path for name, path in files.items() if path}


class _Cluster:
    def __init__(self, client: Any, examiner: Examiner, catalogue: Catalogue, timeout: float) -> None:
        self._client = client
        self._threads = self._wait_for_workers()
        # A task, not scattered data, so that the scheduler can make it again when its worker dies.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            self._shared = client.submit(
                pickle.loads, pickle.dumps((examiner, catalogue, timeout)), pure=False
            )

    def run(
        self, jobs: Sequence[Job], per_thread: int
    ) -> Generator[tuple[Job, Outcome | Looked | Lost], None, None]:
        waiting = deque(jobs)
        running: dict[str, Job] = {}
        finished: SimpleQueue[Any] = SimpleQueue()
        checked_at = time.monotonic()
        while waiting or running:
            while waiting and len(running) < per_thread * self._threads:
                job = waiting.popleft()
                future = self._client.submit(_examine, self._shared, pickle.dumps(job), pure=False)
                running[future.key] = job
                future.add_done_callback(finished.put)
            if time.monotonic() - checked_at > 2:
                self._threads, checked_at = self._wait_for_workers(), time.monotonic()
            try:
                future = finished.get(timeout=0.5)
            except Empty:
                continue
            yield running.pop(future.key), self._result(future)

    def run_alone(self, job: Job) -> Outcome | Looked | Lost:
        ((_, outcome),) = self.run([job], 1)
        return outcome

    def _result(self, future: Any) -> Outcome | Looked | Lost:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker

        try:
            while True:
                try:
                    outcome: Outcome | Looked = future.result(timeout=CONNECT_SECONDS)
                    return outcome
                except TimeoutError:
                    # The worker died holding the result, and another is making it again.
                    self._wait_for_workers()
        except KilledWorker as error:
            if error.task == self._shared.key:
                raise UserError("the cluster's workers keep dying; see their logs") from error
            return LOST
        except ImportError as error:
            raise UserError(
                f"the cluster's workers need the same facekin as this machine: {error}"
            ) from error
        except (CancelledError, OSError) as error:
            raise _disconnected() from error

    def _wait_for_workers(self) -> int:
        """Waits until the cluster has workers, and returns how many threads they have."""
        deadline = time.monotonic() + NO_WORKERS_SECONDS
        while time.monotonic() < deadline:
            if self._client.status != "running":
                raise _disconnected()
            try:
                threads: dict[str, int] = self._client.nthreads()
                addresses = [self._client.scheduler_info()["address"], *threads]
            except (OSError, KeyError) as error:
                raise _disconnected() from error
            if exposed := [address for address in addresses if not is_private(address)]:
                raise UserError(
                    f"the cluster listens on {exposed[0]}, without TLS, where others can reach it. "
                    "Start its scheduler and workers with --host 127.0.0.1, or use TLS"
                )
            if threads:
                return sum(threads.values())
            time.sleep(0.2)
        raise UserError("the cluster has no workers. Start some, then scan again to resume")


def _disconnected() -> UserError:
    return UserError("lost the connection to the Dask scheduler. Scan again to resume")


def _examine(shared: tuple[Examiner, Catalogue, float], job: bytes) -> Outcome | Looked:
    examiner, catalogue, timeout = shared
    examiner.start()
    # A thread cannot be stopped, so a hung decoder takes its worker along, and Dask starts another.
    watchdog = threading.Timer(timeout, os._exit, [1])
    watchdog.daemon = True
    watchdog.start()
    try:
        return examiner(pickle.loads(job), catalogue.answer)
    finally:
        watchdog.cancel()
