"""Rebuild features/models/dinov2_axes.npz, the principal axes that shorten DINOv2's pooled tokens.

    python -m scripts.train_appearance FOLDER...

It uses no labels. The shipped axes come from `artemis` and `films/film01`, so the other films are unseen.
Raise APPEARANCE_VERSION afterwards.
"""

import argparse
from pathlib import Path

import numpy as np

from facekin.features.measure import Measurer
from facekin.features.models import dinov2
from facekin.features.models.face_model import FaceModel
from facekin.features.models.files import appearance_weights
from scripts.fetch_test_models import fetch

SHRINKAGE = 0.1
"""Of the mean variance, added to each axis's before whitening, so that the weakest are not blown up."""


def principal_axes(pooled: np.ndarray, count: int) -> np.ndarray:
    """(values, count): the leading axes of the rows, scaled to give about unit variance."""
    _, singular, axes = np.linalg.svd(pooled - pooled.mean(axis=0), full_matrices=False)
    variance = singular[:count] ** 2 / len(pooled)
    return axes[:count].T / np.sqrt(variance + SHRINKAGE * variance.mean())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    paths = [path for folder in parser.parse_args().folders for path in sorted(folder.glob("*.jpg"))]
    measurer = Measurer(FaceModel(folder=fetch()))
    figures = [face.figure for path in paths for face in measurer.measure(path.read_bytes()).faces]
    pooled = dinov2.Describer(appearance_weights(fetch())).pooled(figures)
    axes = [principal_axes(pooled[:, part], dinov2.APPEARANCE_LENGTH // 2) for part in range(2)]
    target = Path(dinov2.__file__).resolve().with_name(dinov2.AXES_FILE)
    np.savez_compressed(target, mean=pooled.mean(axis=0), axes=np.array(axes, np.float16))
    print(f"Wrote {target} from {len(figures)} figures")
