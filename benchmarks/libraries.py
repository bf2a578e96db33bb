"""Builds a library of any size from a labelled face table, without scanning.

    python -m benchmarks.libraries TABLE FOLDER [--faces N]

FOLDER gets `library` and `photos`. The photos are one-byte files that a scan takes to be unchanged.
"""

import argparse
import hashlib
import io
import subprocess
import sys
import time
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from facekin.features.models.face_model import FaceModel
from facekin.features.records import CaptureTime, Metadata
from facekin.pipeline.grouping.regroup import regroup
from facekin.pipeline.library import Library
from facekin.pipeline.library.scanned.locations import Location, put_location, settle_contexts
from facekin.pipeline.library.scanned.photos import MeasuredFace, MeasuredPhoto, add_face, put_photo
from facekin.pipeline.scan.model import adopt_model

BIG_TABLE = Path(__file__).resolve().parents[2] / "shared" / "tools" / "big_table.py"


def tiled(faces: int, folder: Path) -> Path:
    """Writes a semi-synthetic table in `folder`."""
    path = folder / f"{faces}.parquet"
    subprocess.run([sys.executable, BIG_TABLE, str(faces), path], check=True)
    return path


def big_table(faces: int, folder: Path, source: Path | None = None) -> pd.DataFrame:
    """The first rows of the table `source`, or a semi-synthetic one made in `folder`."""
    return pd.read_parquet(source or tiled(faces, folder)).head(faces)


def add_table(library: Library, table: pd.DataFrame, photos: Path) -> pd.Series:
    """Stores the table's faces as a scan would, and returns their ids under the table's index."""
    model, thumbnails, ids = FaceModel(), _thumbnails(), {}
    adopt_model(library, model, model.identity())
    with library.writing():
        for name, group in groupby(
            table.sort_values("photo", kind="stable").itertuples(), lambda row: row.photo
        ):
            rows = list(group)
            taken_at, camera = (getattr(rows[0], column, None) for column in ("taken_at", "camera"))
            when = None if pd.isna(taken_at) else CaptureTime(taken_at.to_pydatetime(), "exif")
            metadata = Metadata(when, model=None if pd.isna(camera) else camera)
            size = (
                int(max(row.x + row.w for row in rows)) + 100,
                int(max(row.y + row.h for row in rows)) + 100,
            )
            digest = hashlib.sha256(name.encode()).digest()
            photo = put_photo(library, digest, model.identity(), MeasuredPhoto(*size, 1, metadata, b"")).id
            path = (photos.resolve() / name).with_name(Path(name).name.removesuffix(".jpg") + ".jpg")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(b"\0")
            put_location(library, str(path), Location(photo, 1, path.stat().st_mtime_ns, "ok"), metadata)
            settle_contexts(library, [photo])
            for row in rows:
                ids[row.Index] = add_face(library, photo, _face(row, thumbnails[row.Index % len(thumbnails)]))
    return pd.Series(ids).reindex(table.index)


def timed(*arguments: object) -> float:
    """The seconds that a facekin command takes in a process of its own."""
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "facekin", *map(str, arguments)], capture_output=True)
    if done.returncode:
        raise RuntimeError(f"facekin {arguments[0]} failed: {done.stderr.decode()}")
    return time.perf_counter() - start


def _face(row, thumbnail: bytes) -> MeasuredFace:
    clothing = getattr(row, "clothing", None)
    return MeasuredFace(
        (float(row.x), float(row.y), float(row.w), float(row.h)),
        float(row.score),
        float(np.linalg.norm(row.embedding)),
        np.asarray(row.embedding, np.float32).tobytes(),
        np.asarray(clothing, np.float32).tobytes() if np.ndim(clothing) else None,
        None,
        thumbnail,
    )


def _thumbnails() -> list[bytes]:
    """Blurs of colour that weigh about as much as real thumbnails."""
    made = []
    for colours in np.random.default_rng(0).integers(40, 220, (64, 12, 12, 3), np.uint8):
        file = io.BytesIO()
        Image.fromarray(colours).resize((112, 112), Image.Resampling.BICUBIC).save(file, "JPEG")
        made.append(file.getvalue())
    return made


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--faces", type=int, default=10**9)
    options = parser.parse_args()
    with Library(options.folder / "library", create=True) as library:
        add_table(library, big_table(options.faces, options.folder, options.table), options.folder / "photos")
        regroup(library)


if __name__ == "__main__":
    main()
