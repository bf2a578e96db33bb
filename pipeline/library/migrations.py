"""Creates the database, and brings one of an older format up to date.

Format N is reached by running the files `schema/N/*.sql` in name order. Released files never change.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

FORMAT = 2
APPLICATION_ID = int.from_bytes(b"fkin")
SAFETY_COPIES = "format-*.sqlite*"
"""Matches the copies made before an upgrade, whole or not."""


def create(path: Path) -> None:
    """Makes a database of the present format. It appears whole, so an empty file always means damage."""
    # A lost database's log must not be played into the new one.
    for suffix in ("-wal", "-shm"):
        path.with_name(path.name + suffix).unlink(missing_ok=True)
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        db.executescript(f"PRAGMA page_size = 16384; PRAGMA application_id = {APPLICATION_ID}")
        _migrate(db, 0)
        _copy(db, path)


def upgrade(db: sqlite3.Connection, backups: Path) -> None:
    """Copies the database into the folder `backups`, then migrates it, one transaction for each format."""
    (found,) = db.execute("PRAGMA user_version").fetchone()
    if found < FORMAT:
        backups.mkdir(mode=0o700, exist_ok=True)
        _copy(db, backups / f"format-{found}.sqlite")
        _migrate(db, found)


def _migrate(db: sqlite3.Connection, found: int) -> None:
    for number in range(found + 1, FORMAT + 1):
        files = sorted(Path(__file__).parent.glob(f"schema/{number}/*.sql"))
        script = "\n".join(path.read_text(encoding="utf-8") for path in files)
        with db:
            db.executescript(f"BEGIN IMMEDIATE; {script}\nPRAGMA user_version = {number}")


def _copy(db: sqlite3.Connection, path: Path) -> None:
    # SQLite opens its files by name, so `files.replacing` cannot serve here.
    partial = path.with_name(f"{path.name}.partial")
    for leftover in path.parent.glob(f"{partial.name}*"):
        leftover.unlink()
    partial.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(partial)) as copy:
            db.backup(copy)
            copy.execute("PRAGMA journal_mode = WAL")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
