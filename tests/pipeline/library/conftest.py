"""A real library of simulated faces, in which who is who is beyond doubt."""

import shutil
import zlib
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from benchmarks.libraries import add_table
from facekin.pipeline.cli import main
from facekin.pipeline.grouping.regroup import regroup
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions.answers import answer
from facekin.pipeline.library.people import Person, faces_of

CAST = {"a": 10, "b": 8, "c": 6, "d": 5, "e": 4}
"""Grouped, these are persons 1 to 5."""


class Album:
    """Face `a3` is person a's fourth, alone in the photo `a/a3.jpg`."""

    def __init__(self, folder, faces=None):
        self.folder, self.faces = folder, dict(faces or {})
        self.library = Library(folder / "library", create=True)

    def add(self, *keys, photos=None):
        rows = []
        for key in keys:
            who = key.rstrip("0123456789")
            own = np.random.default_rng(zlib.crc32(key.encode()))
            vector = np.random.default_rng(zlib.crc32(who.encode())).normal(size=128) + own.normal(
                0, 0.55, 128
            )
            day = pd.Timestamp("2020-01-01") + pd.Timedelta(hours=int(own.integers(20_000)))
            box = {"x": 50.0, "y": 40.0, "w": 120.0, "h": 150.0, "score": 0.93}
            rows.append(
                {"photo": f"{who}/{key}", "taken_at": day, "embedding": vector.astype("float32"), **box}
            )
        ids = add_table(self.library, pd.DataFrame(rows), photos or self.folder / "photos")
        self.faces |= dict(zip(keys, ids.tolist(), strict=True))
        return self

    def ids(self, *keys):
        return [self.faces[key] for key in keys]

    def person(self, key):
        return self.library.value("SELECT person FROM members WHERE face = ?", self.faces[key])

    def name(self, key):
        return self.library.value("SELECT name FROM people WHERE id = ?", self.person(key))

    def answer(self, a, b, same):
        """Answers "Same person?" about two whole people."""
        other = [faces_of(self.library, b)]
        return answer(self.library, faces_of(self.library, a), other if same else [], [] if same else other)

    def state(self):
        """Everything that a user can see of who is who."""
        query = f"SELECT {', '.join(Person._fields)} FROM people WHERE faces > 0 ORDER BY id"
        people = self.library.db.execute(query).fetchall()
        faces = self.library.db.execute("SELECT face, person, confidence, verdict FROM members").fetchall()
        return people, faces


def everyone():
    return [f"{who}{number}" for who, count in CAST.items() for number in range(count)]


@pytest.fixture(scope="session")
def copy_album(tmp_path_factory):
    """Makes a grouped album. The copies share their photo files."""
    with (first := Album(tmp_path_factory.mktemp("album")).add(*everyone())).library:
        regroup(first.library)

    def copy():
        folder = tmp_path_factory.mktemp("copy")
        shutil.copytree(first.folder / "library", folder / "library")
        album = Album(folder, first.faces)
        album.photos = first.folder / "photos"
        album.library.db.execute("PRAGMA synchronous = OFF")
        return album

    return copy


@pytest.fixture
def album(copy_album):
    with (album := copy_album()).library:
        yield album


@pytest.fixture
def rebuild(tmp_path_factory):
    """Makes an ungrouped album with photo files of its own, scanned in another order."""
    made = []

    def make(keys=None):
        made.append(album := Album(tmp_path_factory.mktemp("rebuilt")))
        for key in reversed(everyone() if keys is None else keys):
            album.add(key)
        return album

    yield make
    for album in made:
        album.library.close()


@pytest.fixture
def facekin(capsys):
    """Runs a command on a library, an album or a folder."""

    def run(where, *arguments):
        folder = getattr(where, "library", None)
        with pytest.raises(SystemExit) as ending:
            main([*map(str, arguments), "--library", str(folder.folder if folder else where)])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=ending.value.code, out=out, err=err)

    return run
