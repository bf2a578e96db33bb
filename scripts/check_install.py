"""Runs an installed facekin on a small album, away from the checkout and beside modules named like its own.

python -m scripts.check_install VENV
"""

import csv
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pillow_heif
import skimage.data
from PIL import Image

from scripts.fetch_test_models import fetch

PHOTOS = {"a.jpg": (0, 0, 512, 512), "b.png": (120, 20, 330, 260), "c.heic": (60, 0, 400, 300)}


def check(venv: Path, folder: Path) -> None:
    pillow_heif.register_heif_opener()
    (folder / "photos").mkdir()
    for name, box in PHOTOS.items():
        Image.fromarray(skimage.data.astronaut()).crop(box).save(folder / "photos" / name)
    for name in ("features", "pipeline"):
        (folder / f"{name}.py").write_text("raise SystemExit('a module of the user was imported')")
    places = {
        "FACEKIN_MODELS": fetch(),
        "FACEKIN_LIBRARY": folder / "library",
        "FACEKIN_CACHE": folder / "cache",
    }
    environment = os.environ | {name: str(path) for name, path in places.items()}
    for command in (
        "demo --out album.parquet",
        "refine album.parquet --config cautious --out people.csv",
        "run photos",
        "name 1 Astronaut",
        "search photos/a.jpg",
        "export xmp",
        "export faces --out faces.csv",
    ):
        subprocess.run(
            [venv / "bin" / "python", "-m", "facekin", *command.split()],
            cwd=folder,
            env=environment,
            check=True,
        )
    with (folder / "faces.csv").open(encoding="utf-8-sig") as file:
        named = [row for row in csv.DictReader(file) if row["name"] == "Astronaut"]
    if len(named) != len(PHOTOS):
        raise SystemExit(f"{len(named)} of the {len(PHOTOS)} portraits got the name")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        check(Path(sys.argv[1]).absolute(), Path(scratch))
