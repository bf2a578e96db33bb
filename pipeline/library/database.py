"""Opening a library, its transactions and its locks."""

import json
import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import TracebackType
from typing import Any, Literal, Self

from facekin.pipeline.errors import UserError
from facekin.pipeline.library import migrations

DATABASE = "library.sqlite"
WRITER_WAIT = 60.0
"""Seconds to wait for another command's transaction; storing a million faces' grouping fits in it."""

Job = Literal["create", "scan", "group", "backup"]

IN_LIST = "IN (SELECT value FROM json_each(?))"
"""Tests membership of a list of any length, passed through `listed`."""

_DAMAGED = (
    f"it is damaged. Move {DATABASE} out of that folder and scan your photos again. Then `facekin restore` "
    "brings back your decisions, from your own backup or from one in the library's `backups` folder"
)
_TROUBLES = {
    "FULL": "the disk is full. Free some space and run the command again; nothing already stored was lost",
    "IOERR": "the disk is full or failing. Put that right and run the command again",
    "BUSY": "another facekin command is writing to it. Wait for that to end, then try again",
    "READONLY": "it is read-only",
    "CANTOPEN": "it cannot be opened; check the folder's permissions and the free space",
    "NOTADB": "it is not a facekin library",
    "CORRUPT": _DAMAGED,
}


class BusyError(UserError):
    """Another command holds a lock that this one needs."""


def default_folder() -> Path:
    from platformdirs import user_data_path

    return user_data_path("facekin", appauthor=False) / "library"


def listed(ids: Iterable[int]) -> str:
    """The parameter for `IN_LIST`."""
    return json.dumps([int(each) for each in ids])


class Library:
    """One connection to a library, for one thread at a time.

    As a context manager it closes itself, and turns disk trouble into a `UserError`.
    """

    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self.folder = folder.absolute()
        self._held: set[Job] = set()
        path = self.folder / DATABASE
        with self._explained():
            if not path.exists():
                if not create:
                    raise UserError(f"there is no library in {folder} yet. Start with: facekin run PHOTOS")
                _make_private(self.folder)
                with self.lock("create", waiting=lambda _: None):
                    if not path.exists():
                        migrations.create(path)
            # SQLite would take an empty file for a new database.
            if not path.stat().st_size:
                raise UserError(f"cannot use the library in {self.folder}: its file is empty, so {_DAMAGED}")
            self.db = sqlite3.connect(
                path, timeout=WRITER_WAIT, isolation_level=None, check_same_thread=False
            )
            try:
                self._prepare()
            except BaseException:
                self.db.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()
        self._explain(error)

    def close(self) -> None:
        self.db.close()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """A transaction that happens whole or not at all. One inside another is part of it."""
        with self._transaction("BEGIN IMMEDIATE"):
            yield self.db

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One unchanging view for several queries. It holds up no writer."""
        with self._transaction("BEGIN"):
            yield self.db

    def value(self, query: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        row = self.db.execute(query, parameters).fetchone()
        return None if row is None else row[0]

    def column(self, query: str, *parameters: object) -> list[Any]:
        """The first column of every row."""
        return [row[0] for row in self.db.execute(query, parameters)]

    def get(self, key: str) -> Any:
        """A value stored with `set`, or None."""
        return json.loads(self.value("SELECT value FROM meta WHERE key = ?", key) or "null")

    def set(self, key: str, value: object) -> None:
        with self.writing() as db:
            db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, json.dumps(value)))

    @contextmanager
    def lock(self, job: Job, waiting: Callable[[str], None] | None = None) -> Iterator[None]:
        """Holds the lock that keeps other commands from this job. The system frees it if the process dies.

        If it is taken, `waiting` is told so and the call waits; without `waiting` it raises `BusyError`.
        """
        if job in self._held:
            yield
            return
        from filelock import FileLock, Timeout

        lock = FileLock(self.folder / f"{job}.lock", mode=0o600)
        try:
            # Long enough to outlast another command's `is_running`.
            lock.acquire(timeout=0.2)
        except Timeout:
            busy = f"another facekin command is busy with this library ({job})"
            if waiting is None:
                raise BusyError(f"{busy}. Wait for it to end, then try again") from None
            waiting(f"Waiting: {busy}.")
            lock.acquire()
        self._held.add(job)
        try:
            yield
        finally:
            self._held.discard(job)
            lock.release()

    def is_running(self, job: Job) -> bool:
        from filelock import FileLock, Timeout

        try:
            with FileLock(self.folder / f"{job}.lock", mode=0o600, timeout=0):
                return False
        except Timeout:
            return True

    @property
    def backups_folder(self) -> Path:
        """Holds the automatic backups of the decisions, and the copy made before an upgrade."""
        return self.folder / "backups"

    @property
    def search_folder(self) -> Path:
        return self.folder / "search"

    @property
    def packed_file(self) -> Path:
        return self.search_folder / "measurements.bin"

    def drop_search_index(self) -> None:
        """Deletes the search folder. It holds copies of embeddings, so it goes when any are erased."""
        if self.search_folder.exists():
            shutil.rmtree(self.search_folder)

    def _prepare(self) -> None:
        if self.value("PRAGMA application_id") != migrations.APPLICATION_ID:
            raise UserError(f"{self.folder / DATABASE} is not a facekin library")
        if (found := self.value("PRAGMA user_version")) > migrations.FORMAT:
            raise UserError(
                f"the library in {self.folder} is from a newer facekin (format {found}; this one reads "
                f"{migrations.FORMAT}) and was left untouched. Upgrade facekin to use it"
            )
        self.db.executescript(
            "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA cache_size = -32000"
        )
        if found < migrations.FORMAT:
            with self.lock("create", waiting=lambda _: None):
                migrations.upgrade(self.db, self.backups_folder)
        # Only now, so that a migration can rebuild a table without deleting the rows that refer to it.
        self.db.executescript("PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        if self.db.in_transaction:
            yield
            return
        with self._explained(), self.db:
            self.db.execute(begin)
            yield

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            self._explain(error)
            raise

    def _explain(self, error: BaseException | None) -> None:
        code = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_").partition("_")[0]
        if code in _TROUBLES:
            raise UserError(f"cannot use the library in {self.folder}: {_TROUBLES[code]}") from error


def _make_private(folder: Path) -> None:
    if folder.is_file():
        raise UserError(f"{folder} is a file; --library takes a folder")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    others = [path for path in folder.iterdir() if not path.name.startswith(".")]
    # The lock shows that the folder was a library, whose damaged database has been moved away.
    if others and not (folder / "create.lock").exists():
        raise UserError(f"{folder} holds other files; give --library a new or empty folder")
    folder.chmod(0o700)
