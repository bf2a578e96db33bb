"""A grouping as HTML for a notebook: a row of thumbnails for each person."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

PEOPLE_SHOWN, FACES_SHOWN = 30, 12
"""These keep a sheet near 2 MB, however large the album."""


class Row(NamedTuple):
    title: str
    faces: int
    thumbnails: list[bytes | None]
    """JPEG or PNG; None where a face has none."""


def spread_over(faces: Sequence[int]) -> list[int]:
    """The faces to show in a row: evenly spaced, with the first and the last."""
    count = min(len(faces), FACES_SHOWN)
    return [faces[place * (len(faces) - 1) // max(count - 1, 1)] for place in range(count)]


def contact_sheet(rows: Iterable[Row], people: int) -> str:
    """HTML with no script and no link, for `rows` out of so many `people`."""
    lines = list(map(_line, rows))
    more = f"<p>and {people - len(lines):,} more</p>" if people > len(lines) else ""
    return f"<table>{''.join(lines)}</table>{more}" if lines else "<p>No people yet.</p>"


def _line(row: Row) -> str:
    title = f"<b>{escape(row.title)}</b><br>{row.faces:,} face{'s' * (row.faces != 1)}"
    images = "".join(_image(each) for each in row.thumbnails if isinstance(each, bytes))
    return "<tr>" + "".join(f'<td style="text-align:left">{cell}</td>' for cell in (title, images)) + "</tr>"


def _image(thumbnail: bytes) -> str:
    kind = "png" if thumbnail.startswith(b"\x89PNG") else "jpeg"
    style = "height:64px;display:inline;margin:1px"
    return f'<img alt="" style="{style}" src="data:image/{kind};base64,{b64encode(thumbnail).decode()}">'
