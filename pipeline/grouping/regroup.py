"""Brings the library's people up to date. With nothing to do, it loads no numerical library."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from facekin.pipeline.library import Library
from facekin.pipeline.library.changes import Changes, changes, set_aside_replaced_photos, unplaced_faces
from facekin.pipeline.library.people import miscounted, recount
from refine.settings import METHOD_VERSION, Settings

ALWAYS_WHOLE_BELOW = 5_000
"""Faces. A whole grouping this small takes seconds, and does not depend on the order photos came in."""
GROWTH_BEFORE_WHOLE = 0.1
"""The share of new faces after which what was learnt about the album is worth learning again."""
DECISIONS_BEFORE_WHOLE = 20
"""Decisions bind at once, but only a whole grouping learns from them."""

Extent = Literal["none", "incremental", "whole"]


@dataclass(frozen=True)
class _Last:
    """What is stored about the last grouping."""

    basis: dict[str, Any]
    """The method, settings and face model. A change in any of them calls for a whole grouping."""
    changes: list[int]
    whole_faces: int
    whole_decisions: int
    """The faces, and the counter of decisions, at the last whole grouping."""
    added: int
    """The faces placed since then."""


def is_current(library: Library, settings: Settings | None = None) -> bool:
    """Whether a grouping would have nothing to do. Without settings, those of the last one count."""
    last = _last(library)
    if last is None:
        return changes(library).measurements == 0
    basis = _basis(library, settings or last_settings(library))
    return last.basis == basis and Changes(*last.changes) == changes(library)


def has_calibration(library: Library) -> bool:
    """Whether what the last grouping learnt about the album fits the present method and face model."""
    last = _last(library)
    return bool(last and last.basis == _basis(library, last_settings(library)) and library.get("calibration"))


def last_settings(library: Library) -> Settings:
    """The settings of the last grouping; the defaults if there was none."""
    last = _last(library)
    stored = {} if last is None else last.basis["settings"]
    values: dict[str, Any] = {
        key: tuple(each) if isinstance(each, list) else each for key, each in stored.items()
    }
    if "prior" in values:
        values["prior"] = Path(values["prior"])
    return Settings(**values)


def chosen_settings(settings: Settings) -> dict[str, Any]:
    """The settings that differ from the defaults, as JSON values.

    Only these are stored, so that a release with better defaults reaches every library.
    """
    usual = asdict(Settings())
    chosen = {key: value for key, value in asdict(settings).items() if value != usual[key]}
    return dict(json.loads(json.dumps(chosen, default=str)))


def regroup(
    library: Library,
    settings: Settings | None = None,
    full: bool = False,
    waiting: Callable[[str], None] | None = None,
    workers: int | None = None,
    starting: Callable[[Extent, int], None] | None = None,
) -> Extent:
    """Brings the people up to date, doing no more than it must unless `full`.

    Scans and decisions may go on meanwhile. `starting` is told the extent and the number of faces.
    """
    settings = settings or last_settings(library)
    if not full and is_current(library, settings):
        return "none"
    with library.lock("group", waiting):
        if not full and is_current(library, settings):
            return "none"
        with library.reading():
            last, basis, now = _last(library), _basis(library, settings), changes(library)
            new = unplaced_faces(library)
            kept = None if full or last is None or _is_due(last, basis, now, new) else last
            if kept is None or new:
                from facekin.pipeline.library.grouping.snapshot import take_snapshot
                from facekin.pipeline.library.scanned.measurements import read_measurements
                from facekin.pipeline.library.scanned.packed import pack, unpack

                packed = unpack(library) if kept else None
                columns = packed or read_measurements(library.db)
                before = take_snapshot(library, columns)
        if kept is not None and not new:
            with library.writing():
                _finish(library, _Last(basis, list(now), kept.whole_faces, kept.whole_decisions, kept.added))
            return "incremental"

        extent: Extent = "incremental" if kept else "whole"
        if starting and len(before.ids):
            starting(extent, new if kept else len(before.ids))
        if not packed and len(before.ids) >= ALWAYS_WHOLE_BELOW:
            pack(library, columns, now)
        from facekin.pipeline.grouping.refining import refine_snapshot
        from facekin.pipeline.library.grouping.placing import store_grouping

        grouping = refine_snapshot(before, settings, library.get("calibration") if kept else None, workers)
        with library.writing():
            store_grouping(library, before, grouping, whole=kept is None)
            if kept:
                done = _Last(basis, list(now), kept.whole_faces, kept.whole_decisions, kept.added + new)
            else:
                done = _Last(basis, list(now), len(before.ids), now.decisions, 0)
                library.set("calibration", grouping.calibration)
            _finish(library, done)
        return extent


def _is_due(last: _Last, basis: dict[str, Any], now: Changes, new: int) -> bool:
    """Whether the grouping has to be a whole one."""
    return (
        last.basis != basis
        or now.whole_requests != Changes(*last.changes).whole_requests
        or last.whole_faces < ALWAYS_WHOLE_BELOW
        or last.added + new > GROWTH_BEFORE_WHOLE * last.whole_faces
        or now.decisions - last.whole_decisions >= DECISIONS_BEFORE_WHOLE
    )


def _finish(library: Library, done: _Last) -> None:
    recount(library, set_aside_replaced_photos(library))
    recount(library, miscounted(library))
    library.set("grouping", asdict(done))


def _last(library: Library) -> _Last | None:
    stored = library.get("grouping")
    return _Last(**stored) if stored else None


def _basis(library: Library, settings: Settings) -> dict[str, Any]:
    basis = {
        "method": METHOD_VERSION,
        "settings": chosen_settings(settings),
        "face_model": library.get("face_model"),
    }
    if settings.prior and settings.prior.exists():
        basis["prior_written"] = settings.prior.stat().st_mtime
    return basis
