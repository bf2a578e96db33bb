"""NumPy's files: `.npy` for embeddings or labels, and `.npz` for a whole table."""

import zlib
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from refine.arrays import Floats
from refine.errors import InputError
from refine.tables.frames import as_column, as_table
from refine.tables.table import Column, Table
from refine.tables.vectors import LONGEST_VECTOR


def read_matrix(path: Path) -> Floats:
    """A `.npy` file with a row of numbers for each face."""
    mapped = _mapped(path)
    if mapped.ndim != 2 or mapped.dtype.kind not in "fiu" or mapped.shape[1] > LONGEST_VECTOR:
        raise InputError(
            f"{path} holds {mapped.dtype} of shape {mapped.shape}; "
            f"it needs a row of up to {LONGEST_VECTOR} numbers for each face"
        )
    with np.errstate(over="ignore"):
        return np.array(mapped, np.float32, order="C")


def read_labels(path: Path, count: int) -> Column:
    """A `.npy` file with one label for each of `count` faces."""
    mapped = _mapped(path)
    if mapped.shape not in ((count,), (count, 1)):
        raise InputError(f"{path} has shape {mapped.shape}; it needs one label for each of {count:,} faces")
    return as_column(np.array(mapped).ravel(), str(path))


def read_npz(path: Path) -> Table:
    """A column for each array that has as many rows as the largest matrix; the others are left out."""
    arrays = {}
    try:
        with path.open("rb") as source, np.lib.npyio.NpzFile(source) as file:
            for name in file:
                arrays[name] = np.asarray(file[name])
    except (ValueError, EOFError, BadZipFile, zlib.error) as error:
        # Loading an array of Python objects would run code from the file.
        advice = "; save text with dtype=str and vectors with np.stack" if "pickle" in str(error) else ""
        raise InputError(f"{path} cannot be read as a .npz file: {error}{advice}") from None
    largest = max(arrays.values(), key=lambda array: (array.ndim == 2, array.size), default=np.empty(0))
    columns = {name: array for name, array in arrays.items() if array.shape[:1] == largest.shape[:1]}
    return as_table(columns, str(path))


def _mapped(path: Path) -> NDArray[Any]:
    try:
        # Mapping checks the header against the file's size before anything is allocated.
        return np.lib.format.open_memmap(path, mode="r")
    except (ValueError, EOFError) as error:
        raise InputError(f"{path} is not a .npy file of numbers with rows of one length: {error}") from None
