"""Exact search by matrix products, in blocks that fit a processor's cache.

NumPy's BLAS is used because it is several times faster than the one in Faiss's wheels.
"""

import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import TypeVar, cast

import numpy as np
from threadpoolctl import ThreadpoolController

from refine.arrays import Floats, Ints

Task = TypeVar("Task")
Result = TypeVar("Result")
Matrix = TypeVar("Matrix", bound=Floats | Ints)

BLOCK_CELLS = 1_000_000
BLOCK_ROWS = 64
"""With fewer queries than this to a block, reading the faces costs more than multiplying them."""
MOST_THREADS = 16
GROUP = 16
"""Wide rows are searched by the maxima of groups of this many columns, which halves the time."""


def most_similar(queries: Floats, faces: Floats, k: int, *, threads: bool = True) -> tuple[Ints, Floats]:
    """Rows of `faces` with the k largest products for each query, and those products, best first."""
    k = min(k, len(faces))
    rows, products = np.empty((len(queries), k), np.int32), np.empty((len(queries), k), np.float32)
    if k == 0:
        return rows, products
    step = max(BLOCK_CELLS // len(faces), BLOCK_ROWS)
    blocks = [slice(start, start + step) for start in range(0, len(queries), step)]

    def fill(block: slice) -> None:
        rows[block], products[block] = largest(queries[block] @ faces.T, k)

    if threads:
        in_parallel(fill, blocks)
    else:
        for block in blocks:
            fill(block)
    return rows, products


def largest(values: Floats, k: int) -> tuple[Ints, Floats]:
    """Columns and values of the k largest in each row, largest first."""
    count, width = values.shape
    if k == 1:
        columns = values.argmax(axis=1)[:, None]
    elif width < 2 * GROUP * k:
        columns = np.argpartition(values, width - k, axis=1)[:, width - k :]
    else:
        # The k largest values lie in the k groups with the largest maxima, or in the columns left over.
        groups = width // GROUP
        maxima = values[:, : groups * GROUP].reshape(count, GROUP, groups).max(axis=1)
        chosen = np.argpartition(maxima, groups - k, axis=1)[:, groups - k :]
        columns = np.empty((count, k * GROUP + width % GROUP), np.intp)
        columns[:, : k * GROUP] = (chosen[:, None] + groups * np.arange(GROUP)[:, None]).reshape(count, -1)
        columns[:, k * GROUP :] = np.arange(groups * GROUP, width)
        columns = _take(columns, np.argpartition(_take(values, columns), -k, axis=1)[:, -k:])
    found = _take(values, columns)
    order = np.argsort(-found, axis=1)
    return _take(columns, order), _take(found, order)


def in_parallel(job: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
    """Runs independent tasks on as many threads as BLAS may use, each with one BLAS thread.

    Most steps around a product use one thread anyway, and small products are slower on several.
    """
    blas = _blas(len(sys.modules))
    threads = min(len(tasks), *(library["num_threads"] for library in blas.info()), MOST_THREADS)
    with blas.limit(limits=1):
        if threads < 2:
            return list(map(job, tasks))
        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(job, tasks))


@lru_cache(maxsize=1)
def _blas(modules: int) -> ThreadpoolController:
    """Finding the libraries takes milliseconds, so it is done again only when more `modules` are loaded."""
    return ThreadpoolController().select(user_api="blas")


def _take(matrix: Matrix, columns: Ints) -> Matrix:
    """`np.take_along_axis` for rows, in a third of its time."""
    return cast(Matrix, matrix.take(columns + matrix.shape[1] * np.arange(len(matrix))[:, None]))
