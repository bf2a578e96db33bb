"""A folder of photos and its library, driven through the command line."""

import csv
import io
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from facekin.pipeline.cli import main
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions import actions
from facekin.pipeline.scan.examine import Examiner

ROOT = Path(__file__).resolve().parents[3]


class Result(NamedTuple):
    status: int
    out: str
    err: str


class Album:
    def __init__(self, folder, make_photo, capfd):
        self.photos, self.library, self.folder = folder / "photos", folder / "library", folder
        self.photos.mkdir()
        self.measured = []
        """The names of the files measured, when the work is done in this process."""
        self._make_photo, self._capfd, self._seed = make_photo, capfd, 0

    def add(self, name, **options):
        self._seed += 1
        return self._make_photo(self.photos / name, **{"seed": self._seed, "size": (320, 240)} | options)

    def run(self, *arguments, status=0):
        self._capfd.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([*map(str, arguments), "--library", str(self.library)])
        result = Result(ended.value.code or 0, *self._capfd.readouterr())
        assert result.status == status, result
        return result

    def scan(self, *options, **expected):
        self.measured.clear()
        return self.run("scan", self.photos, *options, **expected)

    def start(self, *arguments, prelude="", **options):
        """The command as a process of its own."""
        code = f"{prelude}\nfrom facekin.pipeline.cli import main\nmain()"
        command = [sys.executable, "-c", code, *map(str, arguments), "--library", str(self.library)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, cwd=ROOT, **pipes | options)

    def table(self, kind):
        rows = list(csv.DictReader(io.StringIO(self.run("export", kind).out.removeprefix("\ufeff"))))
        prefix = f"{self.photos}{os.sep}"
        return [row | {"photo": row["photo"].removeprefix(prefix).replace(os.sep, "/")} for row in rows]

    def statuses(self):
        return {row["photo"]: row["status"] for row in self.table("photos")}

    def names(self):
        """Each photo's names, from left to right."""
        names = {}
        for row in self.table("faces"):
            names.setdefault(row["photo"], []).append(row["name"])
        return names

    def sql(self, query, *parameters):
        with Library(self.library) as library:
            return library.db.execute(query, parameters).fetchall()

    def faces(self, name):
        query = "SELECT id FROM faces JOIN locations USING (photo) WHERE path = ? ORDER BY x"
        return [row[0] for row in self.sql(query, os.fsencode(self.photos / name))]

    def give_name(self, name, *faces):
        with Library(self.library) as library:
            return actions.split_off(library, faces, name).person

    def contents(self):
        """Every measurement and name, without the ids, which depend on the order of the work."""
        assert self.sql("PRAGMA integrity_check") == [("ok",)]
        assert self.sql("PRAGMA foreign_key_check") == []
        return self.sql(
            """SELECT path, status, reason, missing, digest, face_model, taken_at, scene, x, y, w, h, score,
                embedding, clothing, attributes, jpeg, name, (SELECT count(*) FROM photos)
            FROM locations LEFT JOIN photos ON photos.id = locations.photo
            LEFT JOIN scenes ON scenes.photo = photos.id LEFT JOIN faces ON faces.photo = photos.id
            LEFT JOIN vectors ON vectors.face = faces.id LEFT JOIN thumbnails ON thumbnails.face = faces.id
            LEFT JOIN members ON members.face = faces.id LEFT JOIN people ON people.id = person
            ORDER BY path, x, y"""
        )


@pytest.fixture
def pooled(tmp_path, make_photo, capfd, models, monkeypatch):
    """An album scanned by real worker processes."""
    monkeypatch.setenv("FACEKIN_MODELS", str(models))
    return Album(tmp_path.resolve(), make_photo, capfd)


@pytest.fixture
def album(pooled, monkeypatch):
    """An album scanned by the real networks in this process, which saves starting workers."""

    class InProcess:
        def __init__(self, task, answer, *_):
            self.task, self.answer = task, answer

        def run(self, jobs, preload):
            self.task.start()
            for job in jobs:
                pooled.current = job
                yield job, self.task(job, self.answer)

    def measure(self, *arguments):
        pooled.measured.append(Path(pooled.current.path).name)
        return real(self, *arguments)

    real = Examiner.measure
    monkeypatch.setattr("facekin.pipeline.scan.run.LocalPool", InProcess)
    monkeypatch.setattr("facekin.pipeline.scan.describing.LocalPool", InProcess)
    monkeypatch.setattr(Examiner, "measure", measure)
    return pooled


def sidecar(*regions, extra=""):
    """MWG regions, each (name, centre x, centre y, width, height), as digiKam writes them."""
    items = "".join(
        f"""<rdf:li><rdf:Description mwg-rs:Name="{name}" mwg-rs:Type="Face">
        <mwg-rs:Area stArea:x="{x}" stArea:y="{y}" stArea:w="{w}" stArea:h="{h}" stArea:unit="normalized"/>
        </rdf:Description></rdf:li>"""
        for name, x, y, w, h in regions
    )
    return f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
    <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
    <rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/"
      xmlns:mwg-rs="http://www.metadataworkinggroup.com/schemas/regions/"
      xmlns:stArea="http://ns.adobe.com/xmp/sType/Area#">{extra}
    <mwg-rs:Regions rdf:parseType="Resource"><mwg-rs:RegionList><rdf:Bag>{items}</rdf:Bag>
    </mwg-rs:RegionList></mwg-rs:Regions></rdf:Description></rdf:RDF></x:xmpmeta>""".encode()


LEFT, RIGHT = (0.224, 0.341, 0.16, 0.267), (0.724, 0.341, 0.16, 0.267)
"""The upright centre and size of the faces in a photo from `Album.add`."""
AWKWARD = ["<script>", "../x", "=1+1", "CON", "Zoë", "李明", 'a & "b"']


def tree(folder):
    """Each file's content and modification time."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {p.relative_to(folder).as_posix(): (p.read_bytes(), p.stat().st_mtime_ns) for p in files}
