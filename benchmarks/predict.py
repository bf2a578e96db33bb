"""How well `FaceRefiner.predict` places the photos of one half of a library among the people of the other.

    python -m benchmarks.predict [--data DIR]

Each of the semi-synthetic libraries is grouped with a prior that has not seen it.
"""

import argparse

import numpy as np
import pandas as pd

from benchmarks.heldout import prior_path
from benchmarks.markdown import table
from refine import FaceRefiner
from refine.metrics import UNSCORED, truth_codes
from scripts.labelled import LIBRARIES, data_path
from scripts.train_prior import parse_arguments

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
    parse_arguments(parser)
    counts = np.zeros((len(LIBRARIES), len(SPLITS), 3))
    for number, name in enumerate(LIBRARIES):
        for place, split in enumerate(SPLITS):
            old, new = halves(pd.read_parquet(data_path("tables", f"{name}.parquet")), split)
            counts[number, place] = placed_and_right(FaceRefiner(prior=prior_path(name)).fit(old), old, new)
    rows = [
        (
            name,
            *(f"{share:.1%}" for faces, placed, right in each for share in (placed / faces, right / placed)),
        )
        for name, each in zip([*LIBRARIES, "All"], [*counts, counts.sum(0)], strict=True)
    ]
    print(table(("Table", *(f"{split}: {what}" for split in SPLITS for what in ("placed", "right"))), rows))


if __name__ == "__main__":
    main()
