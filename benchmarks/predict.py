"""How well `FaceRefiner.predict` places the photos of one half of a table among the people of the other.

python -m benchmarks.predict TABLE...
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.markdown import table
from refine import FaceRefiner
from refine.metrics import UNSCORED, truth_codes

SPLITS = ("random", "later")
"""The new half is photos drawn at random, or the later ones."""


def halves(faces: pd.DataFrame, split: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    in_order = faces.sort_values("taken_at") if "taken_at" in faces else faces
    photos = np.asarray(in_order.photo.unique())
    photos = np.random.default_rng(0).permutation(photos) if split == "random" else photos
    is_new = faces.photo.isin(photos[len(photos) // 2 :])
    return faces[~is_new], faces[is_new]


def placed_and_right(refiner: FaceRefiner, old: pd.DataFrame, new: pd.DataFrame) -> tuple[int, int, int]:
    """The scored new faces, those placed, and those placed in a group that is mostly their own person."""
    truth = truth_codes([*old.person, *new.person])
    before, truth = truth[: len(old)], truth[len(old) :]
    scored = before != UNSCORED
    owner = pd.Series(before[scored]).groupby(refiner.labels_[scored]).agg(lambda codes: codes.mode()[0])
    labels = refiner.predict(new)
    placed = (labels >= 0) & (truth != UNSCORED)
    right = placed & (truth >= 0) & (owner.reindex(labels).to_numpy() == truth)
    return int((truth != UNSCORED).sum()), int(placed.sum()), int(right.sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", nargs="+", type=Path, help="Parquet face tables with photo and person")
    paths = parser.parse_args().tables
    for path in (path for path in paths if not path.is_file()):
        parser.error(f"there is no {path}; `facekin demo --out FILE` writes a simulated table")
    counts = np.zeros((len(paths), len(SPLITS), 3))
    for number, path in enumerate(paths):
        for place, split in enumerate(SPLITS):
            old, new = halves(pd.read_parquet(path), split)
            counts[number, place] = placed_and_right(FaceRefiner().fit(old), old, new)
    rows = [
        (
            name,
            *(f"{share:.1%}" for faces, placed, right in each for share in (placed / faces, right / placed)),
        )
        for name, each in zip([*(path.stem for path in paths), "All"], [*counts, counts.sum(0)], strict=True)
    ]
    print(table(("Table", *(f"{split}: {what}" for split in SPLITS for what in ("placed", "right"))), rows))


if __name__ == "__main__":
    main()
