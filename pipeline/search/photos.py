"""Which photos a user means by some people and two dates."""

from collections.abc import Sequence

from facekin.pipeline.errors import UsageError
from facekin.pipeline.library.queries.browse import PhotoFilter
from facekin.pipeline.tables.dates import DateError, read_period


def photo_filter(people: Sequence[int], since: str | None, until: str | None) -> PhotoFilter:
    """Both ends count in full: from 2019 to 2020-06 runs to the last second of that June."""
    try:
        start = read_period(since)[0] if since else None
        end = read_period(until)[1] if until else None
    except DateError as error:
        raise UsageError(str(error)) from error
    if start and end and start >= end:
        raise UsageError(f"the period ends ({until}) before it starts ({since})")
    return PhotoFilter(people, start, end)
