"""The labelled data in `../shared/data`, and its folds."""

import os
from functools import cache
from pathlib import Path

from facekin.features.models.face_model import FaceModel
from facekin.pipeline.evaluation.dataset import Dataset
from facekin.pipeline.evaluation.folder import read_folder
from facekin.pipeline.library import Library
from facekin.pipeline.scan.run import Scan
from facekin.pipeline.tables.faces import read_faces
from scripts.fetch_test_models import fetch

ROOT = Path(__file__).resolve().parents[2]
DATA, BUILD = ROOT.parent / "shared" / "data", ROOT / "build"

SCANNED = "artemis-photos"
"""The Artemis photos as `facekin scan` measures them, matched to the `artemis` table's labels."""
LIBRARIES = tuple(f"library{number:02d}" for number in range(1, 13))
_REAL = ((SCANNED, "artemis", "artemis-facenet"), ("film",), ("ageing",), ("lfw",))
REAL = tuple(name for versions in _REAL for name in versions)
FOLDS = tuple((*versions, *LIBRARIES[number :: len(_REAL)]) for number, versions in enumerate(_REAL))
"""Every version of one album is in one fold."""


@cache
def labelled(name: str) -> Dataset:
    if name != SCANNED:
        table = read_faces(DATA / "tables" / f"{name}.parquet", truth_column="person")
        return Dataset(table.faces, table.truth)
    scan = Scan(model=FaceModel(folder=Path(os.environ.get("FACEKIN_MODELS") or fetch())))
    with Library(BUILD / SCANNED, create=True) as library:
        return read_folder(DATA / "artemis", library, scan, labels=DATA / "tables" / "artemis.parquet")
