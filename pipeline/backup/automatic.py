"""Keeps a few recent backups in the library's folder, in case its database is damaged."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from facekin.pipeline.library import BusyError, Library
from facekin.pipeline.library.changes import changes
from facekin.pipeline.library.decisions.saving import collect_backup, unlogged_choices

KEPT = 7
"""Files: one for each of the latest days on which something was decided."""
QUICK_BELOW = 2_000
"""Decided faces. A backup this small takes hundredths of a second, so it follows every command."""
PAUSE = 600
"""Seconds between two larger backups."""


def automatic_backups(library: Library) -> list[Path]:
    """Oldest first."""
    return sorted(library.backups_folder.glob("decisions-*.json"))


def keep_backup(library: Library) -> None:
    """Writes an automatic backup if one is due. When none is, it costs a few small queries."""
    last = library.get("automatic_backup") or {"decisions": 0, "faces": 0}
    if last["decisions"] == changes(library).decisions and last.get("choices") == unlogged_choices(library):
        return
    if last["faces"] < QUICK_BELOW or abs(time.time() - last["at"]) > PAUSE:
        with suppress(BusyError), library.lock("backup"):
            # Only a file that this database wrote is replaced, never one from before it was rebuilt.
            today = [name] if (name := last.get("file", "")).startswith(_file_name("%Y-%m-%d")) else []
            _write(library, *today)


def back_up_now(library: Library) -> Path:
    """Writes an automatic backup under a new name, as before decisions are dropped."""
    with library.lock("backup", waiting=lambda _: None):
        path = _write(library)
        library.set("automatic_backup", None)
        return path


@contextmanager
def erasing_backups(library: Library) -> Iterator[None]:
    """Deletes the automatic backups, and writes a new one after the block, which forgets something."""
    with library.lock("backup", waiting=lambda _: None):
        library.set("automatic_backup", None)
        for path in [*automatic_backups(library), *library.backups_folder.glob(".facekin-*")]:
            path.unlink()
        yield
        _write(library)


def _write(library: Library, name: str = "") -> Path:
    from facekin.pipeline.backup.file import write_backup

    path = library.backups_folder / (name or _file_name("%Y-%m-%d-%H%M%S.%f.json"))
    with library.reading():
        state = {"decisions": changes(library).decisions, "choices": unlogged_choices(library)}
        backup = collect_backup(library)
    library.backups_folder.mkdir(mode=0o700, exist_ok=True)
    write_backup(backup, path)
    for old in automatic_backups(library)[:-KEPT]:
        if old != path:
            old.unlink()
    library.set(
        "automatic_backup", {**state, "file": path.name, "at": time.time(), "faces": backup.decided_faces}
    )
    return path


def _file_name(pattern: str) -> str:
    return f"decisions-{datetime.now():{pattern}}"
