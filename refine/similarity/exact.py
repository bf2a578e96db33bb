"""Exact search by matrix products, in blocks that fit a processor's cache.

NumPy's BLAS is used because it is several times faster than the one in Faiss's wheels.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, cast

import numpy as np
from threadpoolctl import ThreadpoolController

from refine.arrays import Floats, Ints

Task = TypeVar("Task")
Matrix = TypeVar("Matrix", bound=Floats | Ints)

BLOCK_CELLS = 1_000_000
BLOCK_ROWS = 64
"""With fewer queries than this to a block, reading the faces costs more than multiplying them."""
THREADED_BLOCKS = 8
"""Fewer blocks than this are done before threads would have paid for their start."""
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

    if threads and len(blocks) >= THREADED_BLOCKS:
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


def in_parallel(job: Callable[[Task], None], tasks: Iterable[Task]) -> None:
    """Run independent tasks on as many threads as BLAS may use, since selection alone uses only one."""
    blas = ThreadpoolController().select(user_api="blas")
    threads = min((library["num_threads"] for library in blas.info()), default=1)
    with blas.limit(limits=1), ThreadPoolExecutor(threads) as pool:
        list(pool.map(job, tasks))


def _take(matrix: Matrix, columns: Ints) -> Matrix:
    """`np.take_along_axis` for rows, in a third of its time."""
    return cast(Matrix, matrix.take(columns + matrix.shape[1] * np.arange(len(matrix))[:, None]))
