"""Scans the folders that the library remembers, when the page's button asks for it."""

import threading
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from facekin.features.errors import ModelError
from facekin.pipeline.errors import UserError
from facekin.pipeline.library import Library
from facekin.pipeline.library.queries.browse import Row
from facekin.pipeline.library.scanned.remembered import recall
from facekin.pipeline.review.messages import for_the_page
from facekin.pipeline.scan.pool import Ask, Lost
from facekin.pipeline.search.resident import Resident
from facekin.pipeline.wording import counted

LONGEST_SECONDS = 7 * 24 * 3600


@dataclass(frozen=True)
class _Update:
    folder: Path
    models: Path | None

    def start(self) -> None:
        pass

    def __call__(self, job: None, ask: Ask) -> str:
        """Scans, groups and takes in the names that the files bring. Returns what to tell the user."""
        from facekin.pipeline.grouping.naming import apply_names
        from facekin.pipeline.grouping.regroup import regroup
        from facekin.pipeline.scan.keeping_up import update

        with Library(self.folder) as library:
            report = update(library, self.models)
            group = partial(regroup, library, waiting=lambda _: None)
            group()
            named = apply_names(library, group)
        found = [
            counted(count, thing)
            for count, thing in ((report.measured, "photo"), (report.videos, "video"))
            if count
        ]
        lines = [
            f"Scanned {' and '.join(found)}, with {counted(report.faces, 'face')}."
            if found
            else "No new photos."
        ]
        lines += [f"{folder} is not connected, and was passed over." for folder in report.passed_over]
        return " ".join(lines + report.imports[:1] + named[:1])


class Updater:
    def __init__(self, folder: Path, models: Path | None) -> None:
        self._task = _Update(folder, models)
        self._resident = Resident(LONGEST_SECONDS)
        self._running = threading.Lock()
        self._outcome: Row | None = None

    def status(self, library: Library) -> Row:
        """How many `folders` there are to update, whether it is `updating`, and how it last `updated`."""
        return {
            "folders": len(recall(library).folders),
            "updating": self._running.locked(),
            "updated": self._outcome,
        }

    def start(self, library: Library) -> None:
        if library.is_running("scan") or not self._running.acquire(blocking=False):
            raise UserError("a scan is under way already")
        threading.Thread(target=self._update, daemon=True).start()

    def close(self) -> None:
        self._resident.close()

    def _update(self) -> None:
        text, failed = "The update failed", True
        try:
            if isinstance(outcome := self._resident.run(self._task, None), Lost):
                raise UserError("its process ended, perhaps short of memory")
            text, failed = outcome, False
        except (UserError, ModelError, OSError) as error:
            text += f": {error}"
        finally:
            self._resident.close()
            self._outcome = {"text": for_the_page(text), "failed": failed}
            self._running.release()
