"""A library from Python: its contents as DataFrames, and the decisions that the commands make."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields
from os import PathLike

import pandas as pd

from facekin.pipeline import library as stored
from facekin.pipeline.backup.automatic import keep_backup
from facekin.pipeline.export.tables import face_table, photo_table
from facekin.pipeline.files import expanded
from facekin.pipeline.library.decisions import actions, history
from facekin.pipeline.library.decisions.log import Decision
from facekin.pipeline.library.people import Person, faces_of, find_person, list_people
from facekin.pipeline.library.queries.browse import thumbnails
from refine.contact_sheet import PEOPLE_SHOWN, Row, contact_sheet, spread_over


class Library:
    """The library in the folder `path`, by default the one that the commands use.

    Each call opens it anew, so it sees what commands and the review page have done meanwhile, and there is
    nothing to close. A person is given by id or by name. Failures raise `facekin.UserError`.
    """

    def __init__(self, path: str | PathLike[str] | None = None) -> None:
        path = path or os.environ.get("FACEKIN_LIBRARY")
        self.path = expanded(path).absolute() if path else stored.default_folder()
        self._open().close()

    def __repr__(self) -> str:
        return f"Library({str(self.path)!r})"

    def people(self, *, ignored: bool = False) -> pd.DataFrame:
        """A row for each person, most faces first; with `ignored`, for each ignored stranger instead."""
        with self._open() as library:
            table = pd.DataFrame(list_people(library, ignored=ignored), columns=list(Person._fields))
        table = table.rename(columns={"id": "person"}).astype({"person": int, "name": "string"})
        dates = {
            name: pd.to_datetime(table[name], format="ISO8601")
            for name in ("first_seen", "last_seen", "born")
        }
        return table[["person", "name", "faces", "photos"]].assign(**dates)

    def faces(self, *, vectors: bool = False, thumbnails: bool = False) -> pd.DataFrame:
        """A row for each face, as `facekin export faces` writes it.

        With `vectors` it is a table that `FaceRefiner` takes. `thumbnails` adds a column of JPEG bytes.
        """
        with self._open() as library, library.reading():
            table = face_table(library, vectors=vectors, ids=thumbnails)
            if thumbnails:
                ids = table.pop("face").tolist()
                table["thumbnail"] = pd.Series(_thumbnails(library, ids), table.index, object)
        return _with_times(table)

    def photos(self) -> pd.DataFrame:
        """A row for each file, as `facekin export photos` writes it."""
        with self._open() as library:
            return _with_times(photo_table(library))

    def decisions(self) -> pd.DataFrame:
        """A row for each decision, newest first, with the undone ones."""
        with self._open() as library:
            found = history.recent(library, -1, with_undone=True)
        table = pd.DataFrame(map(asdict, found), columns=[each.name for each in fields(Decision)])
        return table.drop(columns="person").assign(made_at=pd.to_datetime(table.made_at, utc=True))

    def name(self, person: int | str, name: str) -> Decision:
        """Names a person. An empty name removes theirs, and one that someone else has is refused."""
        with self._deciding() as library:
            return actions.name_person(library, _id(library, person), name)

    def merge(self, *people: int | str) -> Decision:
        """Makes several people one. The first name among them stays."""
        with self._deciding() as library:
            return actions.merge_people(library, [_id(library, each) for each in people])

    def ignore(self, *people: int | str, stop: bool = False) -> Decision:
        """Hides strangers, in later photos too; with `stop`, shows them again."""
        with self._deciding() as library:
            return actions.ignore_people(library, [_id(library, each) for each in people], not stop)

    def undo(self, decision: int | None = None) -> Decision:
        """Takes back a decision, by default the latest."""
        with self._deciding() as library:
            return history.undo(library, decision)

    def redo(self, decision: int | None = None) -> Decision:
        """Puts back an undone decision, by default the one undone last."""
        with self._deciding() as library:
            return history.redo(library, decision)

    def _repr_html_(self) -> str:
        """In a notebook: a contact sheet of the people with the most faces."""
        with self._open() as library, library.reading():
            people = list_people(library)
            rows = [
                Row(who.label, who.faces, _thumbnails(library, spread_over(faces_of(library, who.id))))
                for who in people[:PEOPLE_SHOWN]
            ]
        return contact_sheet(rows, len(people))

    @contextmanager
    def _deciding(self) -> Iterator[stored.Library]:
        with self._open() as library:
            with library.writing():
                yield library
            keep_backup(library)

    def _open(self) -> stored.Library:
        return stored.Library(self.path)


def _id(library: stored.Library, person: int | str) -> int:
    return find_person(library, person if isinstance(person, str) else f"#{person}").id


def _thumbnails(library: stored.Library, faces: list[int]) -> list[bytes | None]:
    found = dict(thumbnails(library, faces))
    return [found.get(face) for face in faces]


def _with_times(table: pd.DataFrame) -> pd.DataFrame:
    if "taken_at" in table:
        table["taken_at"] = pd.to_datetime(table["taken_at"], format="ISO8601", errors="coerce")
    return table
