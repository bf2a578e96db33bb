"""The library: measurements, decisions and the grouping, in one SQLite database. All SQL lives here."""

from facekin.pipeline.library.database import BusyError, Library, default_folder

__all__ = ["BusyError", "Library", "default_folder"]
