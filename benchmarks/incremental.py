"""Adds photos to a large library, and compares the incremental grouping with a whole one.

python -m benchmarks.incremental [--faces 100000] [--photos 100] [--table FILE]
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import markdown
from benchmarks.libraries import add_table, big_table, timed
from facekin.pipeline.grouping.regroup import regroup
from facekin.pipeline.library import Library
from refine.metrics import score, truth_codes


def people(library: Library, faces: pd.Series) -> np.ndarray:
    person = dict(library.db.execute("SELECT face, coalesce(person, -1) FROM members"))
    return faces.map(person).to_numpy()


def joined(truth: np.ndarray, labels: np.ndarray, new: np.ndarray) -> float:
    """Of the new faces whose person has old ones, the share put in a group that is mostly that person."""
    faces = pd.DataFrame({"truth": truth, "label": labels})
    old = faces[~new & (labels >= 0)]
    commonest = old.value_counts().reset_index().drop_duplicates("label").set_index("label").truth
    wanted = faces[new & (truth >= 0) & np.isin(truth, old.truth)]
    return (wanted.label.map(commonest) == wanted.truth).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faces", type=int, default=100_000)
    parser.add_argument(
        "--photos", type=int, default=100, help="how many to add, drawn from the whole library"
    )
    parser.add_argument("--table", type=Path, help="a labelled face table; by default a semi-synthetic one")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, Library(Path(name, "library"), create=True) as library:
        folder = Path(name)
        table = big_table(given.faces, folder, given.table)
        held = table.photo.isin(table.photo.drop_duplicates().sample(given.photos, random_state=0)).to_numpy()
        old = add_table(library, table[~held], folder / "photos")
        regroup(library)
        before = people(library, old)
        faces = pd.concat([old, add_table(library, table[held], folder / "photos")]).reindex(table.index)
        truth, rows = truth_codes(table.person), []
        for options in ([], ["--full"]):
            seconds = timed("group", *options, "--library", library.folder)
            labels = people(library, faces)
            moved = np.mean(labels[~held] != before)
            rows.append((seconds, score(truth, labels).f, joined(truth, labels, held), moved))

    print(f"{given.photos} photos ({held.sum()} faces) added to {len(old):,} faces.\n")
    measures = ("Seconds", "B-cubed F", "New faces with their person", "Old faces moved")
    print(markdown.heading(["Command", *measures]))
    for command, (seconds, f, placed, moved) in zip(("group", "group --full"), rows, strict=True):
        cells = (f"{seconds:.2f}", f"{f:.4f}", f"{placed:.1%}", f"{moved:.3%}")
        print(markdown.row([f"`facekin {command}`", *cells]))
    print(f"\nTime ratio {rows[0][0] / rows[1][0]:.3f}; difference in F {rows[0][1] - rows[1][1]:+.4f}.")


if __name__ == "__main__":
    main()
