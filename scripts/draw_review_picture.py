"""Makes the README's picture of the review page, from the simulated album of drawn faces.

python -m scripts.draw_review_picture
"""

import io
import tempfile
from pathlib import Path

from PIL import Image

from benchmarks.browser import chromium, serving
from facekin.pipeline.grouping.regroup import regroup
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions.actions import name_person
from facekin.pipeline.library.people import list_people
from facekin.pipeline.review.demo.album import fill_library

PICTURE = Path(__file__).resolve().parents[1] / "docs" / "review.png"
NAMES = ("Alex", "Sam", "Noor", "Robin", "Kim", "Jo", "Sasha", "Charlie", "Yuki")
WINDOW = {"width": 1180, "height": 670}


def main() -> None:
    with tempfile.TemporaryDirectory() as root, Library(Path(root, "library"), create=True) as library:
        fill_library(library, Path(root, "photos"))
        regroup(library)
        for who, name in zip(list_people(library), NAMES, strict=False):
            name_person(library, who.id, name)
        regroup(library)
        with serving(library.folder) as url, chromium() as browser:
            page = browser.new_page(
                viewport=WINDOW, locale="en-GB", color_scheme="light", reduced_motion="reduce"
            )
            page.goto(url)
            page.wait_for_function("() => document.querySelector('.tile img')?.naturalWidth")
            page.wait_for_selector(".badge:not(:empty)")
            shot = Image.open(io.BytesIO(page.screenshot()))
    shot.convert("RGB").quantize(256, kmeans=2, dither=Image.Dither.NONE).save(PICTURE, optimize=True)
    print(f"{PICTURE}: {PICTURE.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()
