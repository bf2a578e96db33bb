"""Works through many sidecars in batches, on every core if there are enough of them."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import TypeVar

from facekin.pipeline.scan.pool import LocalPool, Lost, Task, available_cores

Job = TypeVar("Job")
Result = TypeVar("Result")

BATCH = 500
"""Sidecars prepared before any is written. In an export, each batch costs the library two commits."""
BATCH_SECONDS = 1800
POOL_FROM = 4
"""Batches. For fewer, starting worker processes costs more than it saves."""
WRITERS = 16
"""Threads. Replacing or deleting a file waits for the disk, and waits that overlap share one flush."""


def in_batches(
    task: Task[Sequence[Job], Result], jobs: Sequence[Job], workers: int | None
) -> Iterator[tuple[Sequence[Job], Result | Lost]]:
    """Each batch of `jobs` with the task's result for it, in the order that they finish."""
    batches = [jobs[start : start + BATCH] for start in range(0, len(jobs), BATCH)]
    workers = min(workers or available_cores(), len(batches) // 2)
    if len(batches) < POOL_FROM or workers < 2:
        task.start()
        yield from ((batch, task(batch, _no_answer)) for batch in batches)
    else:
        with closing(LocalPool(task, _no_answer, workers, BATCH_SECONDS).run(batches)) as results:
            yield from results


def _no_answer(_question: object) -> None:
    pass
