"""Measures the faces of a labelled album again, half of them blurred, shrunk or in sunglasses.

The damage is simulated, but what the networks make of it is real. The labelled albums have too few such
strangers to show how alike they come out.
"""

import io
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw, ImageFilter

from facekin.features.measure import Measurer
from facekin.features.models.dinov2 import Describer

SHARE = 0.5
WIDTH = 100
"""Each face is cut out at this width in pixels, with as much again on either side."""


def degraded(table: pd.DataFrame, photos: Path, measurer: Measurer, describe: Describer) -> pd.DataFrame:
    """The labelled rows of a face table, with new scores and vectors."""
    rng, table, found = np.random.default_rng(0), table[table.person != "unsure"], []
    for face in table.itertuples():
        height = WIDTH * face.h / face.w
        with Image.open(photos / face.photo) as photo:
            around = (face.x - face.w, face.y - face.h, face.x + 2 * face.w, face.y + 3.2 * face.h)
            crop = photo.convert("RGB").crop(around).resize((3 * WIDTH, round(4.2 * height)))
        file = io.BytesIO()
        (_damaged(crop, 1.4 * height, rng) if rng.random() < SHARE else crop).save(file, "JPEG", quality=90)
        found += measurer.measure_boxes(file.getvalue(), [(WIDTH, height, WIDTH, height)])
    columns = {
        name: [getattr(face, name) for face in found]
        for name in ("embedding", "score", "clothing", "attributes")
    }
    table = table.assign(**columns, appearance=list(describe([face.figure for face in found])))
    return table[table.score > 0]


def _damaged(crop: Image.Image, eyes: float, rng: np.random.Generator) -> Image.Image:
    kind = rng.choice(["blur", "tiny", "sunglasses"], p=[0.6, 0.2, 0.2])
    if kind == "blur":
        return crop.filter(ImageFilter.GaussianBlur(rng.uniform(3, 7)))
    if kind == "tiny":
        return crop.reduce(int(rng.integers(6, 10))).resize(crop.size, Image.Resampling.BICUBIC)
    draw, shade = ImageDraw.Draw(crop), (int(rng.integers(5, 45)),) * 3
    for centre in (128, 172):
        draw.ellipse((centre - 20, eyes - 13, centre + 20, eyes + 16), fill=shade)
    draw.line((102, eyes - 5, 198, eyes - 5), fill=shade, width=4)
    return crop
