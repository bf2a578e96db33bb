"""Times every screen and action of the review page, in Chromium, on a large library.

    python -m benchmarks.review [--faces 100000] [--table FILE | --library DIR] [--repeats 5]

A time runs from the key press or click to the first frame with the result and its visible faces or photo.
The server regroups in the background meanwhile, as it does for a user. The library's photos are stand-ins,
so some 12-megapixel JPEGs are scanned in for the steps that show or measure a whole photo.
"""

import argparse
import shutil
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import skimage.data
from PIL import ExifTags, Image

from benchmarks import markdown
from benchmarks.browser import chromium, serving
from benchmarks.libraries import add_table, big_table, timed
from facekin.pipeline.grouping.regroup import regroup
from facekin.pipeline.library import Library
from facekin.pipeline.library.people import list_people

PHOTOS_A_TURN = 4
TARGET_MS = 200

# Waits in the page, since a round trip to this script would add its own delay.
STOPWATCH = """
const frame = () => new Promise(requestAnimationFrame);
const waiting = (img) => !(img.src && img.complete) && img.getBoundingClientRect().top < innerHeight;
for (const type of ["keydown", "click", "pointerup", "change"]) {
  addEventListener(type, (event) => window.watch?.(event.timeStamp), true);
}
window.arm = (selector, images) => {
  const old = new Set(document.querySelectorAll(selector));
  window.times = null;
  window.watch = async (start) => {
    window.watch = null;
    performance.clearResourceTimings();
    while (![...document.querySelectorAll(selector)].some((each) => !old.has(each))) await frame();
    while ([...document.querySelectorAll(images)].some(waiting)) await frame();
    await frame();
    const calls = performance.getEntriesByType("resource").filter(({ name }) => name.includes("/api/"));
    window.times = [performance.now() - start, Math.max(0, ...calls.map(({ duration }) => duration))];
  };
};
"""
FACES = "img[data-face], .picture img"


class Stopwatch:
    def __init__(self, page) -> None:
        self.page = page
        self.times = defaultdict(list)

    def time(self, step: str, action, shown: str, images: str = FACES) -> None:
        """`action` is a key or a function, and `shown` selects an element that it makes."""
        self.settle()
        self.page.evaluate("(selectors) => arm(...selectors)", [shown, images])
        if isinstance(action, str):
            self.page.keyboard.press(action)
        else:
            action()
        self.record(step)

    def settle(self) -> None:
        """Waits until the page takes a repeated gesture again."""
        self.page.wait_for_selector("body:not([data-settling])")

    def record(self, step: str) -> None:
        self.times[step].append(self.page.wait_for_function("() => window.times").json_value())
        if (refusal := self.page.locator(".toast.failed")).count():
            raise RuntimeError(f"{step}: {refusal.inner_text()}")
        self.settle()

    def go(self, step: str, address: str, shown: str, images: str = FACES) -> None:
        script = "(hash) => { watch(performance.now()); location.hash = hash }"
        self.time(step, lambda: self.page.evaluate(script, f"#/{address}"), shown, images)

    def type(self, text: str) -> None:
        self.page.locator("[role=combobox]").fill(text)
        self.page.wait_for_selector(".option[aria-selected=true]")


def people_screen(watch: Stopwatch, url: str, turn: int) -> None:
    page = watch.page
    page.goto("about:blank")
    page.goto(url, wait_until="commit")
    watch.record("Open the page")
    tiles = page.locator(".tile")
    tiles.nth(turn).press("n")
    watch.type(f"Name {turn}")
    watch.time("Name", "Enter", ".tile")
    tiles.nth(10).press("Shift+ArrowRight")
    # These two may share photos, and the question about that is not part of the time.
    page.route(
        "**/api/merge", lambda route: route.continue_(post_data=route.request.post_data_json | {"sure": True})
    )
    watch.time("Merge two people", "m", ".tile")
    page.unroute("**/api/merge")
    watch.time("Undo", "u", ".tile")
    watch.time("Redo", "r", ".tile")
    tiles.nth(20).focus()
    watch.time("Ignore", "i", ".tile")
    page.keyboard.press("/")
    watch.time("Find by name", "n", ".tile")
    watch.go("Unsorted faces", "people?shelf=unsorted", ".segments")
    watch.go("People", "people", ".tile")


def person_screen(watch: Stopwatch, largest: int, other: int) -> None:
    page = watch.page
    watch.go("The largest person, by date", f"person/{largest}", ".profile")
    watch.go("The largest person, least certain first", f"person/{largest}?order=doubt", ".profile")
    page.locator(".tile").first.press("m")
    watch.type(f"#{other}")
    watch.time("Move a face", "Enter", ".profile")
    watch.time("Not a face", "x", ".profile")
    watch.time("Propose a split", "s", ".sides")
    watch.time("Split", "s", ".profile")


def guide_screen(watch: Stopwatch, turn: int) -> None:
    page = watch.page
    page.reload()
    page.wait_for_selector(".profile")
    watch.time("Guide: who is this?", "2", ".question")
    watch.type(f"Guided {turn}")
    watch.time("Guide: name", "Enter", ".question")
    watch.time("Guide: first question", page.get_by_role("button", name="Stop naming").click, ".question")
    for _ in range(3):
        kind = page.locator(".question").get_attribute("data-kind")
        watch.time("Guide: confirm a grid" if kind == "grid" else "Guide: yes to a pair", "y", ".question")
    watch.time("Guide: skip", "s", ".question")
    watch.time("Guide: back", "b", ".question")
    watch.time("Guide: back, undoing an answer", "b", ".question")


def photo_screens(watch: Stopwatch, together: str, query: Path, turn: int) -> None:
    page = watch.page
    watch.go(
        "Photos of two people between dates",
        f"photos?with={together}&from=1990&to=2090",
        ".filters ~ div > *",
    )
    watch.go("Photos of two people and nobody else", f"photos?with={together}&only=1", ".filters ~ div > *")
    watch.time("History", "5", ".decisions")
    # Each turn shows photos that no earlier one has put in the server's cache.
    year = f"photos?from={1950 + turn}&to={1950 + turn}"
    step = f"Photos, with {PHOTOS_A_TURN} previews of 12 MP files"
    watch.go(step, year, ".photos", ".photos img")
    page.locator(".tile").first.focus()
    watch.time("A whole 12 MP photo", "Enter", ".picture")
    with page.expect_response("**/api/warm"):
        page.keyboard.press("a")
    watch.settle()
    page.keyboard.press("Enter")
    watch.type("")
    watch.time("Mark a missed face", "Enter", ".present")
    page.keyboard.press("Escape")
    with page.expect_response("**/api/warm"):
        watch.time("Search", "4", ".drop")
    watch.time("Search by a 12 MP image", lambda: page.set_input_files("[type=file]", query), ".match")
    watch.time("Photos", "3", ".photos")


def write_photos(folder: Path, repeats: int) -> list[Path]:
    """Writes 12-megapixel JPEGs, each another picture. Grain makes them weigh what a camera's files do."""
    folder.mkdir()
    rng, portrait = np.random.default_rng(0), Image.fromarray(skimage.data.astronaut()).resize((1500, 1500))
    grain = rng.integers(-8, 9, (3000, 4000, 1), np.int16)
    for number in range(PHOTOS_A_TURN * repeats):
        image = Image.fromarray(rng.integers(0, 256, (6, 8, 3), np.uint8)).resize((4000, 3000))
        image.paste(portrait, (int(rng.integers(2500)), 1500))
        image = Image.fromarray((np.asarray(image) + grain).clip(0, 255).astype(np.uint8))
        exif = Image.Exif()
        taken = f"{1950 + number % repeats}:06:15 12:{number % 60:02}:07"
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = taken
        image.save(folder / f"{number}.jpg", quality=88, exif=exif)
    return sorted(folder.iterdir())


def fit_clothing(library: Library) -> None:
    """Pads a table's clothing histograms with empty bins, to the length of those that a scan measures."""
    size = library.value("SELECT length(clothing) FROM vectors WHERE clothing NOT NULL ORDER BY face DESC")
    library.db.execute(
        """UPDATE vectors SET clothing = substr(CAST(clothing || zeroblob(?1) AS BLOB), 1, ?1)
        WHERE length(clothing) != ?1""",
        (size,),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--faces", type=int, default=100_000)
    parser.add_argument("--table", type=Path, help="a face table to build the library from")
    parser.add_argument("--library", type=Path, help="a library to copy instead")
    parser.add_argument("--repeats", type=int, default=5, choices=range(1, 10))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        root = Path(scratch)
        folder = root / "library"
        if options.library:
            shutil.copytree(options.library, folder)
        photos = write_photos(root / "large", options.repeats)
        with Library(folder, create=True) as library:
            if not options.library:
                add_table(library, big_table(options.faces, root, options.table), root / "photos")
            timed("scan", root / "large", "--library", folder)
            fit_clothing(library)
            regroup(library)
            faces, (largest, other) = (
                library.value("SELECT count(*) FROM faces"),
                list_people(library, limit=2),
            )
        with serving(folder) as url, chromium() as browser:
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            page.set_default_timeout(120_000)
            page.add_init_script(STOPWATCH + f"arm('.tile', '{FACES}'); watch(0);")
            watch = Stopwatch(page)
            for turn in range(options.repeats):
                people_screen(watch, url, turn)
                person_screen(watch, largest.id, other.id)
                guide_screen(watch, turn)
                photo_screens(watch, f"{largest.id},{other.id}", photos[turn], turn)

    print(
        f"{faces:,} faces, the largest person {largest.faces:,}; milliseconds over {options.repeats} turns\n"
    )
    print(markdown.heading(["Step", "Median", "Worst", "Slowest request, median", f"Within {TARGET_MS}"]))
    for step, times in watch.times.items():
        whole, request = zip(*times, strict=True)
        median = statistics.median(whole)
        cells = [f"{value:.0f}" for value in (median, max(whole), statistics.median(request))]
        print(markdown.row([step, *cells, "yes" if median <= TARGET_MS else "NO"]))


if __name__ == "__main__":
    main()
