"""One worker process that is kept between jobs, so that only the first waits for its imports."""

import threading
from typing import Any

from facekin.pipeline.errors import UserError
from facekin.pipeline.scan.pool import START_SECONDS, Lost, Task, Worker


class Resident:
    """Runs one job at a time, and replaces its worker when the task changes or the worker dies."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._lock = threading.RLock()
        self._worker: Worker | None = None
        self._task: Task[Any, Any] | None = None

    def start(self, task: Task[Any, Any]) -> None:
        with self._lock:
            if task != self._task or self._worker is None or self._worker.process.poll() is not None:
                self.close()
                self._worker = Worker()
                if lost := self._request((task, self._timeout), START_SECONDS):
                    raise UserError(f"a worker process could not start: {lost.reason}")
                self._task = task

    def run(self, task: Task[Any, Any], job: object) -> Any:
        """The task's result, or `Lost`."""
        with self._lock:
            self.start(task)
            return self._request(job, self._timeout)

    def close(self) -> None:
        """Ends the worker at once, even in the middle of another thread's job."""
        worker, self._worker, self._task = self._worker, None, None
        if worker:
            worker.process.kill()
            with self._lock:
                worker.close()

    def _request(self, message: object, timeout: float) -> Any:
        if (worker := self._worker) is None:
            raise UserError("facekin is stopping")
        if isinstance(result := worker.request(message, lambda _: None, timeout), Lost):
            self.close()
        return result
