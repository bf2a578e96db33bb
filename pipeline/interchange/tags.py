"""The names that one file gives for one photo. Scan workers use this, so it never imports `refine`."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from facekin.pipeline.areas import Region

MOST_NAMES = 5000
"""For one photo: ten times a large crowd. More is a damaged file, and matching them would take minutes."""
_SIGNS = (
    b"Regions",
    b"PersonInImage",
    b"TagsList",
    b"hierarchicalSubject",
    b"LastKeywordXMP",
    b"CatalogSets",
)


class Tags(NamedTuple):
    regions: Sequence[Region] = ()
    """Names with boxes."""
    names: Sequence[str] = ()
    """Names without: people who are somewhere in the photo."""


def embedded_tags(xmp: bytes | None) -> Tags:
    """The names in a photo's own XMP packet; none if it is damaged."""
    if not xmp or not any(sign in xmp for sign in _SIGNS):
        return Tags()
    from facekin.pipeline.interchange.rdf import XmpError
    from facekin.pipeline.interchange.xmp import Packet

    try:
        return Packet(xmp.strip(b"\0\t\n\r ")).tags()
    except XmpError:
        return Tags()


def takeout_tags(data: bytes) -> Tags:
    """The `people` of a Google Takeout file; none if it is damaged."""
    try:
        names = [person.get("name") for person in json.loads(data)["people"][:MOST_NAMES]]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return Tags()
    return Tags(names=[name for name in names if isinstance(name, str)])
