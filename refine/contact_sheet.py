"""A grouping as HTML for a notebook: a row of thumbnails for each person."""

from base64 import b64encode
from collections.abc import Iterable
from html import escape
from typing import NamedTuple

PEOPLE_SHOWN, FACES_SHOWN = 30, 12
"""These keep a sheet near 2 MB, however large the album."""


class Row(NamedTuple):
    title: str
    faces: int
    thumbnails: list[bytes]
    """JPEG or PNG."""


def contact_sheet(rows: Iterable[Row], people: int) -> str:
    """HTML with no script and no link, for `rows` out of so many `people`."""
    lines = [
        f'<tr><td style="text-align:left"><b>{escape(row.title)}</b><br>{row.faces:,} '
        f'face{"s" * (row.faces != 1)}</td><td style="text-align:left">{"".join(map(_image, row.thumbnails))}'
        "</td></tr>"
        for row in rows
    ]
    more = f"<p>and {people - len(lines):,} more</p>" if people > len(lines) else ""
    return f"<table>{''.join(lines)}</table>{more}" if lines else "<p>No people yet.</p>"


def _image(thumbnail: bytes) -> str:
    kind = "png" if thumbnail.startswith(b"\x89PNG") else "jpeg"
    style = "height:64px;display:inline;margin:1px"
    return f'<img alt="" style="{style}" src="data:image/{kind};base64,{b64encode(thumbnail).decode()}">'
