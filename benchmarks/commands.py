"""Times every library command, start-up included, on a small and a large library.

    python -m benchmarks.commands [--faces 100000] [--table FILE]

`search` needs the face models. The review page and the table commands have benchmarks of their own.
"""

import argparse
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import skimage.data
from PIL import Image

from benchmarks import markdown
from benchmarks.browser import serving
from benchmarks.libraries import add_table, big_table, timed
from facekin.pipeline.library import Library

SMALL = 1_000


def timings(table: pd.DataFrame, folder: Path) -> Iterator[tuple[str, float]]:
    """In an order in which each command has real work. Persons 1 to 5 have the most faces."""
    photos, saved, portrait = folder / "photos", folder / "backup.json", folder / "portrait.jpg"
    with Library(folder / "library", create=True) as library:
        add_table(library, table, photos)
    rebuilt = shutil.copytree(library.folder, folder / "rebuilt")
    Image.fromarray(skimage.data.astronaut()).save(portrait)

    def run(*arguments: object) -> float:
        return timed(*arguments, "--library", library.folder)

    yield "`--help`", timed("--help")
    yield "`group`, whole", run("group")
    yield "`group`, nothing new", run("group")
    yield "`scan`, nothing new", run("scan", photos)
    yield "`run`, nothing new", run("run", photos)
    yield "`people`", run("people")
    yield "`people --json`", run("people", "--json")
    yield "`status`", run("status")
    yield "`name`", run("name", 1, "First")
    yield "`merge`", run("merge", 2, 3)
    yield "`ignore`", run("ignore", 4)
    yield "`born`", run("born", 1, 1900)
    yield "`group`, after these decisions", run("group")
    yield "`explain`", run("explain", 1, 2)
    yield "`photos --with`", run("photos", "--with", 1)
    yield "`search`, first", run("search", portrait)
    yield "`search`, again", run("search", portrait)
    start = time.perf_counter()
    with serving(library.folder):
        yield "`review`, until it prints its address", time.perf_counter() - start
    outputs = {"faces": "f.csv", "photos": "p.csv", "graph": "g.graphml", "xmp": "xmp", "folders": "people"}
    for kind, name in outputs.items():
        yield f"`export {kind}`", run("export", kind, "--out", folder / name)
    yield "`backup`", run("backup", saved)
    yield "`undo`", run("undo", 3)
    yield "`redo`", run("redo")
    run("undo", 3)
    yield "`restore`", run("restore", saved)
    yield "`restore`, with a rebuilt library's first grouping", timed("restore", saved, "--library", rebuilt)
    yield "`prune`, nothing missing", run("prune")
    yield "`forget`", run("forget", 1, "--yes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faces", type=int, default=100_000)
    parser.add_argument("--table", type=Path, help="a labelled face table; by default a semi-synthetic one")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        table = big_table(options.faces, Path(name), options.table)
        small = dict(timings(table.head(SMALL), Path(name, "small")))
        print(markdown.heading(["Command", f"{SMALL:,} faces (s)", f"{len(table):,} faces (s)"]))
        for command, seconds in timings(table, Path(name, "large")):
            print(markdown.row([command, f"{small[command]:.2f}", f"{seconds:.2f}"]), flush=True)


if __name__ == "__main__":
    main()
