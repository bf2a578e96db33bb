"""Builds a photo filter from what a user typed or chose."""

from collections.abc import Sequence

from facekin.pipeline.errors import UsageError
from facekin.pipeline.files import expanded, real_path
from facekin.pipeline.library.queries.photo_filter import PhotoFilter
from refine.tables.dates import DateError, read_period


def photo_filter(
    people: Sequence[int],
    since: str | None,
    until: str | None,
    without: Sequence[int] = (),
    only: bool = False,
    folders: Sequence[str] = (),
) -> PhotoFilter:
    """Both dates count in full: from 2019 to 2020-06 runs to the last second of that June.

    A folder matches as it is spelt and where its links lead.
    """
    try:
        start = read_period(since)[0] if since else None
        end = read_period(until)[1] if until else None
    except DateError as error:
        raise UsageError(str(error)) from error
    if start and end and start >= end:
        raise UsageError(f"the period ends ({until}) before it starts ({since})")
    if any("\0" in folder for folder in folders):
        raise UsageError("a folder's name cannot hold a NUL character")
    spellings = {path for folder in folders for path in (expanded(folder).absolute(), real_path(folder))}
    return PhotoFilter(people, start, end, without, only, sorted(spellings))
