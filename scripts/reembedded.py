"""Embeds the faces of a labelled album again, with FaceNet. Needs the facenet extra.

Simulated face models are too tidy: only a real one shows what a weaker model makes of profiles and false
detections.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from facekin.features.decoding.decode import decode
from facekin.features.decoding.pyramid import Pyramid
from facekin.features.detection.detections import assumed_in
from facekin.features.measure import ENOUGH_PIXELS
from facekin.features.models.facenet import FaceNetEmbedder
from refine.arrays import unit_rows
from scripts.fetch_test_facenet import fetch


def reembedded(table: pd.DataFrame, photos: Path) -> pd.DataFrame:
    """The face table, with FaceNet's vector for each box, of length 1 as most programs give it."""
    embed, vectors = FaceNetEmbedder(fetch()), {}
    for name, faces in table.groupby("photo"):
        picture = decode((photos / str(name)).read_bytes(), ENOUGH_PIXELS)
        boxes = [assumed_in(box) for box in faces[["x", "y", "w", "h"]].itertuples(index=False, name=None)]
        found = unit_rows(np.array(embed(Pyramid(picture.pixels, picture.size), boxes)))
        vectors |= zip(faces.index, found, strict=True)
    return table.assign(embedding=pd.Series(vectors))
