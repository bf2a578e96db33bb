"""A copy of a large library's measurements in an Arrow file, which loads many times faster than the rows.

It covers the photos up to the id in `changes.packed`; any change to one of them sets that to 0.
"""

import secrets
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from facekin.pipeline.errors import UserError
from facekin.pipeline.files import remove_abandoned, replacing
from facekin.pipeline.library.changes import Changes
from facekin.pipeline.library.database import Library
from facekin.pipeline.library.scanned.measurements import Columns, comparable_versions, read_measurements


def pack(library: Library, columns: Columns, as_of: Changes) -> None:
    """Stores measurements that were read when the counters stood at `as_of`, if they still hold."""
    token = secrets.token_hex(8)
    # It only saves time, so a disk too full for it is no reason to stop.
    with suppress(UserError):
        remove_abandoned(library.packed_file.parent)
        with replacing(library.packed_file) as file:
            stream = pa.PythonFile(file, mode="w")
            for column in (np.frombuffer(token.encode(), np.uint8), *columns.values()):
                array = np.ascontiguousarray(column.view(np.uint8) if column.dtype == bool else column)
                pa.ipc.write_tensor(pa.Tensor.from_numpy(array), stream)
        with library.writing() as db:
            types = {name: column.dtype.str for name, column in columns.items()}
            library.set("packed", {"token": token, "basis": _basis(library), "types": types})
            db.execute(
                "UPDATE changes SET packed = iif(measurements = ?, (SELECT max(id) FROM photos), 0)",
                (as_of.measurements,),
            )


def unpack(library: Library) -> Columns | None:
    """The packed faces, followed by those added since; None if there is no copy to be trusted."""
    covered, packed = library.value("SELECT packed FROM changes"), library.get("packed")
    if not (covered and isinstance(packed, dict) and packed["basis"] == _basis(library)):
        return None
    with suppress(OSError, pa.ArrowException), pa.memory_map(str(library.packed_file)) as file:
        if pa.ipc.read_tensor(file).to_numpy().tobytes() != packed["token"].encode():
            return None
        added = read_measurements(library.db, covered)
        if not added.keys() <= packed["types"].keys():
            return None
        columns = {}
        for name, dtype in packed["types"].items():
            old = pa.ipc.read_tensor(file).to_numpy()
            column = columns[name] = np.empty((len(old) + len(added["id"]), *old.shape[1:]), dtype)
            column[: len(old)], column[len(old) :] = old, added.get(name, np.nan)
        return columns
    return None


def _basis(library: Library) -> list[Any]:
    """What decides which rows a grouping is given."""
    return [library.get("face_model"), comparable_versions(library.db)]
