"""Regroups in the background, so that answers teach the classifier and a scan's people appear as it goes."""

import os
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from facekin.pipeline.backup.automatic import keep_backup
from facekin.pipeline.errors import UserError
from facekin.pipeline.grouping.regroup import is_current, regroup
from facekin.pipeline.library import BusyError, Library
from facekin.pipeline.review.messages import for_the_page
from facekin.pipeline.scan.pool import Ask, Lost
from facekin.pipeline.search.resident import Resident
from refine.errors import InputError
from refine.settings import Settings

POLL_SECONDS = 0.5
SHARE_DURING_SCAN = 0.2
"""Of one core: the most that regrouping takes from a scan."""
NICENESS = 5
"""Behind the page, but not so far that a scan on every core would keep the first people from appearing."""
RETRY_SECONDS = 60
IDLE_SECONDS = 120
"""After this the worker ends, and gives back the memory of a large grouping."""
LONGEST_SECONDS = 6 * 3600


@dataclass(frozen=True)
class _Regroup:
    folder: Path

    def start(self) -> None:
        if hasattr(os, "nice"):
            os.nice(NICENESS)
        # Loaded now, so that the first grouping is not charged for it.
        import_module("refine.grouping")

    def __call__(self, settings: Settings | None, ask: Ask) -> float | str:
        """Regroups, and returns the seconds of processor time that it took, or what went wrong."""
        started = time.process_time()
        try:
            with Library(self.folder) as library:
                regroup(library, settings, workers=1)
                # The command tries again when it stops, and reports any trouble then.
                with suppress(UserError, OSError):
                    keep_backup(library)
        except BusyError:
            pass
        except (UserError, InputError) as error:
            return str(error)
        except Exception as error:
            return f"{type(error).__name__}: {error}"
        return time.process_time() - started


class Regrouper:
    """Regroups whenever the library changes: with `settings`, or else those of its last grouping."""

    def __init__(self, folder: Path, settings: Settings | None) -> None:
        self.working = False
        self.problem: str | None = None
        self._folder, self._settings = folder, settings
        self._resident = Resident(LONGEST_SECONDS)
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._stopping.set()
        self._resident.close()

    def _watch(self) -> None:
        rest, last = 0.0, time.monotonic()
        while not self._stopping.wait(rest):
            rest = POLL_SECONDS
            try:
                with Library(self._folder) as library:
                    if is_current(library, self._settings) or library.is_running("group"):
                        self.problem = None
                        if time.monotonic() - last > IDLE_SECONDS:
                            self._resident.close()
                        continue
                    started = time.monotonic()
                    cost = self._regroup()
                    last = time.monotonic()
                    if library.is_running("scan"):
                        rest = max(rest, started + cost / SHARE_DURING_SCAN - last)
            except (UserError, OSError) as error:
                self.problem = for_the_page(f"regrouping failed: {error}") + " Your decisions are kept."
                rest = RETRY_SECONDS

    def _regroup(self) -> float:
        self.working = True
        try:
            outcome: float | str | Lost = self._resident.run(_Regroup(self._folder), self._settings)
        finally:
            self.working = False
        if isinstance(outcome, Lost):
            raise UserError("its process ended, perhaps short of memory")
        if isinstance(outcome, str):
            raise UserError(outcome)
        self.problem = None
        return outcome
