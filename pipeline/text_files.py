"""Reading the text files that users save by hand."""

from pathlib import Path


def read_as_text(path: Path, limit: int = -1) -> str:
    """The first `limit` bytes as text: by their byte-order mark, else as UTF-8, else as Windows-1252."""
    from bs4 import UnicodeDammit

    with path.open("rb") as file:
        content = file.read(limit)
    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
