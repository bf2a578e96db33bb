"""A copy of a large library's measurements as raw arrays, which loads many times faster than the rows.

It covers the photos up to the id in `changes.packed`; any change to one of them sets that to 0.
"""

import json
import secrets
from contextlib import suppress

import numpy as np

from facekin.pipeline.errors import UserError
from facekin.pipeline.files import replacing
from facekin.pipeline.library.changes import Changes
from facekin.pipeline.library.database import Library
from facekin.pipeline.library.scanned.measurements import Columns, read_measurements


def pack(library: Library, columns: Columns, as_of: Changes) -> None:
    """Stores measurements that were read when the counters stood at `as_of`, if they still hold."""
    token = secrets.token_hex(8)
    layout = {name: (column.dtype.str, column.shape) for name, column in columns.items()}
    # It only saves time, so a disk too full for it is no reason to stop.
    with suppress(UserError):
        for abandoned in library.packed_file.parent.glob(".facekin-*.partial"):
            abandoned.unlink()
        with replacing(library.packed_file) as file:
            file.write(json.dumps([token, layout]).encode() + b"\n")
            for column in columns.values():
                file.write(np.ascontiguousarray(column).data)
        with library.writing() as db:
            library.set("packed", [token, library.get("face_model")])
            db.execute(
                "UPDATE changes SET packed = iif(measurements = ?, (SELECT max(id) FROM photos), 0)",
                (as_of.measurements,),
            )


def unpack(library: Library) -> Columns | None:
    """The packed faces, followed by those added since; None if there is no copy to be trusted."""
    covered = library.value("SELECT packed FROM changes")
    if not covered:
        return None
    with suppress(OSError, ValueError), library.packed_file.open("rb") as file:
        token, layout = json.loads(file.readline())
        if [token, library.get("face_model")] != library.get("packed"):
            return None
        added = read_measurements(library.db, covered)
        if not added.keys() <= layout.keys():
            return None
        columns = {}
        for name, (dtype, (old, *width)) in layout.items():
            column = columns[name] = np.empty((old + len(added["id"]), *width), dtype)
            if file.readinto(column[:old].data) != column[:old].nbytes:
                return None
            column[old:] = added.get(name, np.nan)
        return columns
    return None
