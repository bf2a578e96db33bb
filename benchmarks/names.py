"""Scores the names that come from other programs, through the commands, on the film albums.

    python -m benchmarks.names [--data DIR] [--work DIR] [--albums film02 ...] [--sources ...]

The four main people of each album are tagged in every third photo, or given one portrait each. The tags are
simulated from the album's labels. Each album is grouped with a prior that never saw it. `--work` keeps
each scanned album, so that a second run only groups.
"""

import argparse
import json
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from benchmarks import markdown
from benchmarks.heldout import prior_path
from benchmarks.libraries import timed
from facekin.pipeline.areas import Area, match_areas
from scripts.labelled import data_path
from scripts.train_prior import parse_arguments

MAIN_PEOPLE, EVERY = 4, 3
NOT_PEOPLE = ("other", "not_a_face", "unsure")


def main_people(truth: pd.DataFrame) -> list[str]:
    return truth.person[~truth.person.isin(NOT_PEOPLE)].value_counts().index[:MAIN_PEOPLE].tolist()


def tagged(truth: pd.DataFrame, left_out: float = 0) -> pd.DataFrame:
    """The main people's faces in every third photo, less a random share."""
    rows = truth[truth.photo.isin(sorted(set(truth.photo))[::EVERY]) & truth.person.isin(main_people(truth))]
    return rows[np.random.default_rng(0).random(len(rows)) >= left_out]


def takeout(truth: pd.DataFrame, photos: Path, left_out: float = 0) -> None:
    for photo, rows in tagged(truth, left_out).groupby("photo"):
        people = [{"name": name} for name in rows.person.unique()]
        (photos / f"{photo}.json").write_text(json.dumps({"people": people}))


def picasa(truth: pd.DataFrame, photos: Path) -> None:
    """Picasa's boxes are about a third larger than the detector's."""
    ids = {name: f"{number + 1:x}" for number, name in enumerate(main_people(truth))}
    lines = ["[Contacts2]", *(f"{id_}={name};;" for name, id_ in ids.items())]
    for photo, rows in tagged(truth).groupby("photo"):
        with Image.open(photos / photo) as image:
            size = np.array(image.size * 2)
        faces = []
        for row in rows.itertuples():
            sides = (grown(row, 1.35) / size).clip(0, 1) * 0xFFFF
            faces.append(
                f"rect64({''.join(f'{int(side):04x}' for side in sides).lstrip('0')}),{ids[row.person]}"
            )
        lines += [f"[{photo}]", f"faces={';'.join(faces)}"]
    (photos / ".picasa.ini").write_text("\n".join(lines))


def portraits(truth: pd.DataFrame, photos: Path) -> None:
    """Each is a crop of one of the person's clearer faces, chosen at random."""
    (folder := photos.parent / "portraits").mkdir()
    for name in main_people(truth):
        theirs = truth[truth.person == name]
        row = next(theirs[theirs.score >= theirs.score.median()].sample(1, random_state=0).itertuples())
        with Image.open(photos / row.photo) as image:
            image.crop(tuple(grown(row, 2))).save(folder / f"{name}.jpg", quality=90)


def grown(row, factor: float) -> np.ndarray:
    """Left, top, right and bottom of a face's box, grown about its centre."""
    centre, half = np.array([row.x + row.w / 2, row.y + row.h / 2]), np.array([row.w, row.h]) * factor / 2
    return np.concatenate([centre - half, centre + half])


SOURCES: dict[str, Callable[[pd.DataFrame, Path], None]] = {
    "no boxes": takeout,
    "a fifth left out": partial(takeout, left_out=0.2),
    "Picasa": picasa,
    "portraits": portraits,
}


def counts(truth: pd.DataFrame, found: pd.DataFrame) -> np.ndarray:
    """The faces with the right name, the main people's faces, and the labelled faces with any name."""
    names = pd.Series(None, truth.index, object)
    by_photo = dict(list(found.groupby(found.photo.map(lambda path: Path(path).name))))
    for photo, rows in truth.groupby("photo"):
        ours = by_photo.get(photo, found[:0])
        areas = [[Area(r.x + r.w / 2, r.y + r.h / 2, r.w, r.h) for r in t.itertuples()] for t in (rows, ours)]
        for i, j in match_areas(*areas).items():
            names[rows.index[i]] = ours.name.iloc[j]
    given = names.notna() & (truth.person != "unsure")
    return np.array([(names == truth.person).sum(), truth.person.isin(main_people(truth)).sum(), given.sum()])


def run_album(album: str, work: Path, sources: list[str]) -> list[np.ndarray]:
    truth = pd.read_parquet(data_path("tables", f"{album}.parquet"))
    truth["photo"] = truth.photo.map(lambda name: Path(name).name)
    photos, scanned, library = (work / album / name for name in ("photos", "scanned", "library"))
    if not photos.exists():
        shutil.copytree(data_path("films", album), photos, copy_function=shutil.copyfile)
        photos.chmod(0o755)
    config = work / album / "held-out.toml"
    config.write_text(f"[group]\nprior = {json.dumps(str(prior_path(album)))}\n")
    results = []
    for source in sources:
        for old in (library, photos.parent / "portraits"):
            shutil.rmtree(old, ignore_errors=True)
        for old in (*photos.glob("*.json"), *photos.glob(".picasa.ini")):
            old.unlink()
        if not results:
            timed("run", photos, "--library", scanned, "--config", config)
        shutil.copytree(scanned, library)
        SOURCES[source](truth, photos)
        if source == "portraits":
            timed("name", "--portraits", photos.parent / "portraits", "--library", library)
        else:
            timed("run", photos, "--library", library)
        timed("export", "faces", "--out", table := work / album / "faces.parquet", "--library", library)
        results.append(counts(truth, pd.read_parquet(table)))
    return results


def cell(right: int, theirs: int, given: int) -> str:
    return f"{right / theirs:.1%} at {right / max(given, 1):.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path)
    parser.add_argument("--albums", nargs="+", default=[f"film0{number}" for number in range(2, 9)])
    parser.add_argument("--sources", nargs="+", choices=SOURCES, default=list(SOURCES))
    arguments = parse_arguments(parser)
    print("The main people's faces that have the right name, at the share of given names that is right.\n")
    print(markdown.heading(["Album", *arguments.sources]))
    with tempfile.TemporaryDirectory() as temporary:
        work, results = (arguments.work or Path(temporary)).resolve(), []
        for album in arguments.albums:
            results.append(run_album(album, work, arguments.sources))
            print(markdown.row([album, *(cell(*each) for each in results[-1])]), flush=True)
    print(markdown.row(["All", *(cell(*each) for each in np.sum(results, axis=0))]))


if __name__ == "__main__":
    main()
