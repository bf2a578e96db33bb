"""Embeds some faces of a labelled album again, blurred, shrunk or in sunglasses.

The damage is simulated, but what the face model makes of it is real. The labelled albums have too few such
strangers to show how alike it finds them.
"""

import io
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw, ImageFilter

from facekin.features.measure import Measurer

SHARE = 0.5


def degraded(table: pd.DataFrame, photos: Path, measurer: Measurer) -> pd.DataFrame:
    """The face table, with a new embedding and score for about `SHARE` of the faces of its people."""
    rng, embedding, score = np.random.default_rng(0), list(table.embedding), table.score.to_numpy(copy=True)
    chosen = (rng.random(len(table)) < SHARE) & ~table.person.isin(["unsure", "not_a_face"])
    for face in table[chosen].itertuples():
        with Image.open(photos / face.photo) as photo:
            around = (face.x - face.w, face.y - face.h, face.x + 2 * face.w, face.y + 2 * face.h)
            height = round(300 * face.h / face.w)
            crop = photo.convert("RGB").crop(around).resize((300, height))
        file = io.BytesIO()
        _damaged(crop, rng).save(file, "JPEG", quality=90)
        (found,) = measurer.measure_boxes(file.getvalue(), [(100, height / 3, 100, height / 3)])
        if found.score:
            embedding[face.Index], score[face.Index] = found.embedding, found.score
    return table.assign(embedding=embedding, score=score)


def _damaged(crop: Image.Image, rng: np.random.Generator) -> Image.Image:
    """The face is the middle ninth of `crop`, 100 px wide."""
    kind = rng.choice(["blur", "tiny", "sunglasses"], p=[0.6, 0.2, 0.2])
    if kind == "blur":
        return crop.filter(ImageFilter.GaussianBlur(rng.uniform(3, 7)))
    if kind == "tiny":
        return crop.reduce(int(rng.integers(6, 10))).resize(crop.size, Image.Resampling.BICUBIC)
    eyes, draw, shade = crop.height * 0.465, ImageDraw.Draw(crop), (int(rng.integers(5, 45)),) * 3
    for centre in (128, 172):
        draw.ellipse((centre - 20, eyes - 13, centre + 20, eyes + 16), fill=shade)
    draw.line((102, eyes - 5, 198, eyes - 5), fill=shade, width=4)
    return crop
