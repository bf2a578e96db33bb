"""Moved to `refine.tables.dates`."""

from refine.tables.dates import DateError, read_date, read_period

__all__ = ["DateError", "read_date", "read_period"]
