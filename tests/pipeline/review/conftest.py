"""A small grouped library of real photos, a server on it, and Chromium.

Photo n (1 to 12) was taken on the 15th of month n of 2020, and shows the same portrait three times.
The embeddings say otherwise:

    left    person 1 in every photo, with the portrait's real embedding
    middle  person 2 in 1-8 (those in 6-8 are someone else, and least certain); person 3 in 9-12
    right   person 4 in 1-3, person 5 in 4-5, person 6 in 6, an unsorted face in 7; missed in 8-12
"""

import hashlib
import itertools
import json
import os
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.browser import NoBrowserError, chromium, serving
from facekin.features.models.face_model import FaceModel
from facekin.features.records import CaptureTime, Metadata
from facekin.pipeline.library import Library
from facekin.pipeline.library.people import new_person, recount
from facekin.pipeline.library.scanned.locations import Location, put_location, settle_contexts
from facekin.pipeline.library.scanned.photos import MeasuredPhoto, add_face, put_photo
from facekin.pipeline.scan.examine import storable
from facekin.pipeline.scan.model import adopt_model

# The slot, the photos, the person, the look and the confidence.
CAST = [
    (0, range(1, 13), 1, None, 0.99),
    (1, range(1, 6), 2, 0, 0.95),
    (1, range(6, 9), 2, 1, 0.6),
    (1, range(9, 13), 3, 2, 0.95),
    (2, range(1, 4), 4, 2, 0.95),
    (2, range(4, 6), 5, 3, 0.95),
    (2, [6], 6, 4, None),
    (2, [7], None, 5, None),
]
QUESTIONS = [(3, 6, 1.0), (3, 4, 3.0), (3, 5, 2.0)]
PATIENCE_MS = 20_000
expect.set_options(timeout=PATIENCE_MS)


@dataclass
class Album:
    folder: Path
    photos: Path

    def path(self, photo):
        return self.photos / f"{photo:02}.jpg"

    def copy_to(self, library):
        with Library(self.folder) as source:
            source.db.backup(library.db)


@pytest.fixture(scope="session")
def album(tmp_path_factory, make_photo, measurer):
    root = tmp_path_factory.mktemp("album")
    album, rng = Album(root / "library", root / "photos"), np.random.default_rng(0)
    looks = rng.normal(size=(6, 128))
    with Library(album.folder, create=True) as library, library.writing() as db:
        adopt_model(library, FaceModel(), "sface")
        people = [new_person(library) for _ in range(6)]
        for number in range(1, 13):
            path = make_photo(album.path(number), faces=3, seed=number)
            data = path.read_bytes()
            if number == 1:
                measured = measurer.measure(data)
                faces = sorted(sorted(measured.faces, key=lambda f: -f.score)[:3], key=lambda f: f.box)
            taken = Metadata(CaptureTime(datetime(2020, number, 15, 12), "exif"), "Canon", "Canon EOS R5")
            described = MeasuredPhoto(640, 480, 1, taken, measured.backdrop.tobytes())
            photo = put_photo(library, hashlib.sha256(data).digest(), "sface", described).id
            put_location(library, str(path), Location(photo, len(data), path.stat().st_mtime_ns, "ok"), taken)
            settle_contexts(library, [photo])
            for slot, photos, person, look, confidence in CAST:
                if number in photos:
                    face = storable(faces[slot])
                    if look is not None:
                        embedding = looks[look] + 0.5 * rng.normal(size=128)
                        face = face._replace(embedding=embedding.astype(np.float32).tobytes())
                    db.execute(
                        """UPDATE members SET (person, cluster, confidence, cluster_confidence, placed)
                        = (?1, ?1, ?2, ?2, 1) WHERE face = ?3""",
                        (person, confidence, add_face(library, photo, face)),
                    )
        recount(library, people)
        for a, b, gain in QUESTIONS:
            db.execute(
                """INSERT INTO suggestions (a, b, confidence, gain, reasons)
                SELECT one.best_face, other.best_face, 0.7, ?, ? FROM people AS one, people AS other
                WHERE one.id = ? AND other.id = ?""",
                (gain, json.dumps(["same clothes", "4 minutes apart"]), a, b),
            )
    return album


@pytest.fixture
def own_library(album, tmp_path):
    """A copy that no server is using."""
    with Library(tmp_path / "library", create=True) as library:
        album.copy_to(library)
        yield library


@pytest.fixture(scope="session")
def server(tmp_path_factory, models):
    """Holding the grouping lock keeps the server from regrouping the people that the tests count on."""
    with (
        Library(tmp_path_factory.mktemp("served") / "library", create=True) as library,
        library.lock("group"),
        serving(library.folder, "--models", str(models)) as url,
    ):
        yield library, url, itertools.count(1000, 1000)


@pytest.fixture
def library(server, album):
    """The served library, as the album was."""
    library, _, ticks = server
    album.copy_to(library)
    # The server counts on these never going back.
    library.db.execute("UPDATE changes SET measurements = ?1, decisions = ?1", (next(ticks),))
    return library


@pytest.fixture
def url(server, library):
    return server[1]


@pytest.fixture(scope="module")
def browser():
    with ExitStack() as stack:
        try:
            yield stack.enter_context(chromium())
        except NoBrowserError as error:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


@pytest.fixture
def tab(browser):
    """A blank tab. Its test fails on a script error, a broken content policy or an outside request."""
    faults = []
    with browser.new_context(
        locale="en-US", timezone_id="Pacific/Auckland", reduced_motion="reduce"
    ) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda note: "Content Security Policy" in note.text and faults.append(note.text))
        page.on("request", lambda sent: "http://127.0.0.1:" in sent.url or faults.append(sent.url))
        yield page
    assert not faults


@pytest.fixture
def page(tab, url):
    """The people screen of the served library."""
    tab.goto(url)
    expect(tab.locator(".tile")).to_have_count(4)
    return tab
