"""Made the files beside it: a library and a backup of simulated faces, with every kind of decision.

It runs only in a checkout of facekin 0.1.0, with that release installed:

    PYTHONPATH=. python THIS_FOLDER/make.py
"""

import gzip
import json
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
from pipeline.library.photos import MeasuredFace

from benchmarks.libraries import add_table
from pipeline.grouping import regroup
from pipeline.library import Library, decisions, erasing, imported

HERE = Path(__file__).resolve().parent
CAST = {"a": 10, "b": 8, "c": 6, "d": 5, "e": 4, "f": 4, "g": 3, "h": 3, "i": 3}
KEYS = [f"{who}{number}" for who, count in CAST.items() for number in range(count)]


def row(key):
    """The same face as the test album has under this key."""
    own = np.random.default_rng(zlib.crc32(key.encode()))
    vector = np.random.default_rng(zlib.crc32(key[0].encode())).normal(size=128) + own.normal(0, 0.55, 128)
    day = pd.Timestamp("2020-01-01") + pd.Timedelta(hours=int(own.integers(20_000)))
    box = {"x": 50.0, "y": 40.0, "w": 120.0, "h": 150.0, "score": 0.93}
    return {"photo": f"{key[0]}/{key}", "taken_at": day, "embedding": vector.astype("float32"), **box}


def decide(library, face):
    decisions.name_person(library, 1, "Ann")
    decisions.name_person(library, 2, "李明")
    decisions.merge_people(library, [2, 5])
    decisions.name_person(library, 1, "Aunt Zoë")
    decisions.ignore_people(library, [3, 4])
    decisions.ignore_people(library, [4], ignored=False)
    decisions.answer(library, 1, 4, same=False)
    decisions.move_faces(library, [face["d0"]], 2)
    decisions.move_faces(library, [face["a9"]], None)
    decisions.split_off(library, [face["a7"], face["a8"]], "Twin")
    decisions.reject_faces(library, [face["b7"]])
    missed = MeasuredFace((200, 10, 40, 50), 0.2, 11.0, row("f9")["embedding"].tobytes(), None, None, b"jpeg")
    decisions.mark_face(library, 1, missed, 6)
    library.db.execute("INSERT INTO tags VALUES (?, 'Gil', 'read', NULL)", (face["g0"],))
    imported.import_names(library, {face["g0"]: "Gil"}, "XMP")
    erasing.forget_faces(library, [face[key] for key in KEYS if key[0] == "h"])
    erasing.forget_folder(library, Path("/photos/i"))
    erasing.wipe_traces(library)


def facekin(library, *arguments):
    command = [Path(sys.executable).with_name("facekin"), *arguments, "--library", library]
    return subprocess.run(command, capture_output=True, check=True).stdout


with tempfile.TemporaryDirectory() as name:
    folder = Path(name).resolve()
    with Library(folder / "library", create=True) as made:
        ids = add_table(made, pd.DataFrame(map(row, KEYS)), folder / "photos")
        made.db.execute("UPDATE locations SET path = substr(path, ?)", (len(str(folder)) + 1,))
        made.db.execute("UPDATE thumbnails SET jpeg = (SELECT min(jpeg) FROM thumbnails)")
        regroup(made)
        decide(made, dict(zip(KEYS, ids.tolist(), strict=True)))
    facekin(made.folder, "backup", HERE / "backup.json", "--force")
    # A restore is a kind of decision too: it gives back a name that was removed in between.
    facekin(made.folder, "name", "Twin", "")
    facekin(made.folder, "restore", HERE / "backup.json")
    listings = ("people", "people --ignored", "undo --list")
    shown = {command: json.loads(facekin(made.folder, *command.split(), "--json")) for command in listings}
    (HERE / "shown.json").write_text(json.dumps(shown, ensure_ascii=False) + "\n", "utf-8")
    (HERE / "library.sqlite.gz").write_bytes(gzip.compress((made.folder / "library.sqlite").read_bytes()))
