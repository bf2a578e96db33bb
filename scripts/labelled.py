"""The labelled research data that the shipped prior is trained and scored on, and its folds."""

import os
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from facekin.features.measure import Measurer
from facekin.features.models.dinov2 import Describer
from facekin.features.models.face_model import FaceModel
from facekin.features.models.files import appearance_weights
from facekin.pipeline.evaluation.dataset import Dataset
from facekin.pipeline.evaluation.folder import read_folder
from facekin.pipeline.library import Library
from facekin.pipeline.scan.run import Scan
from facekin.pipeline.tables.faces import read_faces
from scripts.degraded import degraded
from scripts.fetch_test_models import fetch

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
SOURCES = """It is third-party material, published for research, and no part of facekin:
  tables/lfw, lfw1500     LFW, vis-www.cs.umass.edu/lfw
  tables/families         Families in the Wild (Robinson et al.)
  tables/ageing           FG-NET
  tables/film*, films/    FLIC (Sapp and Taskar), with model-made labels
  tables/artemis*         NASA's and the US Navy's photos of Artemis II, with model-made labels
  tables/library*         semi-synthetic, from PIPA, LFW and CFP
To score data of your own, run `facekin evaluate`."""

PHOTOS = "-photos"
"""Ends the name of an album as `facekin run` measures its photos, matched to its table's labels."""
ARTEMIS, PORTRAITS = "artemis" + PHOTOS, "lfw1500" + PHOTOS
FILMS = tuple(f"film{number:02d}{PHOTOS}" for number in range(1, 9))
LIBRARIES = tuple(f"library{number:02d}" for number in range(1, 13))
DEGRADED = "-degraded"
"""Ends the name of a film's table with half of its faces blurred, shrunk or in simulated sunglasses."""
FACENET = "-facenet"
"""Ends the name of a table whose faces FaceNet embedded."""
FACENET_FILMS = tuple(name.replace(PHOTOS, FACENET) for name in FILMS)
OTHER_VERSIONS = {
    "artemis": ARTEMIS,
    "artemis" + FACENET: ARTEMIS,
    "film": FILMS[0],
    **dict(zip(FACENET_FILMS, FILMS, strict=True)),
}
"""Tables of the same faces as another album. They share its fold."""
NEVER_TRAINED_ON = ("lfw", PORTRAITS)
_REAL_FOLDS = (
    (ARTEMIS, FILMS[1]),
    (FILMS[0], FILMS[2], FILMS[6]),
    (FILMS[3], FILMS[7], "ageing"),
    (FILMS[4], FILMS[5]),
)


def data_path(*parts: str) -> Path:
    """A path in the data folder, which `FACEKIN_DATA` names; it exits with advice if that is missing."""
    path = Path(os.environ.get("FACEKIN_DATA") or ROOT.parent / "shared" / "data", *parts)
    if not path.exists():
        raise SystemExit(f"{path} is missing. Give the data's folder with --data or FACEKIN_DATA. {SOURCES}")
    return path


@cache
def families() -> dict[str, np.ndarray]:
    """Each family's rows in the `families` table, shuffled, since the table is sorted by person."""
    family = pd.read_parquet(data_path("tables", "families.parquet"), columns=["family"]).family
    rng = np.random.default_rng(0)
    return {str(name): rng.permutation(rows) for name, rows in family.groupby(family).indices.items()}


@cache
def folds() -> list[list[str]]:
    """The names of the albums in each fold."""
    count, found = len(_REAL_FOLDS), []
    for number, real in enumerate(_REAL_FOLDS):
        versions = [name for name, album in OTHER_VERSIONS.items() if album in real]
        versions += [name.replace(PHOTOS, DEGRADED) for name in real if name in FILMS]
        found.append([*real, *versions, *LIBRARIES[number::count], *list(families())[number::count]])
    return found


def fold_of(name: str) -> int | None:
    """None for an album that no prior is trained on."""
    return next((number for number, names in enumerate(folds()) if {name, name + PHOTOS} & {*names}), None)


@cache
def labelled(name: str) -> Dataset:
    """A table, a family, or an album of photos, whose scan is kept in build/."""
    if name in families():
        return labelled("families").take(families()[name], name)
    if not name.endswith(PHOTOS):
        made = name.endswith(DEGRADED) or name in FACENET_FILMS
        path = _measured_again(name) if made else data_path("tables", f"{name}.parquet")
        table = read_faces(path, truth_column="person")
        return Dataset(table.faces, table.truth, name=name)
    album = name.removesuffix(PHOTOS)
    folder = data_path("films", album) if name in FILMS else data_path(album)
    labels = None if name == PORTRAITS else data_path("tables", f"{album}.parquet")
    with Library(BUILD / name, create=True) as library:
        return read_folder(folder, library, Scan(model=FaceModel(folder=fetch())), labels=labels)


def _measured_again(name: str) -> Path:
    """A film's degraded or FaceNet table, which is kept in build/."""
    film, path = name.partition("-")[0], BUILD / f"{name}.parquet"
    if not path.exists():
        table, photos = pd.read_parquet(data_path("tables", f"{film}.parquet")), data_path("films", film)
        if name.endswith(DEGRADED):
            networks = Measurer(FaceModel(folder=fetch())), Describer(appearance_weights(fetch()))
            table = degraded(table, photos, *networks)
        else:
            from scripts.reembedded import reembedded

            table = reembedded(table, photos)
        BUILD.mkdir(exist_ok=True)
        table.to_parquet(path, index=False)
    return path
