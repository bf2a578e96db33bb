"""What each screen shows. A view runs in one read transaction."""

import os
from base64 import b64encode
from typing import get_args

from facekin.pipeline.library import Library
from facekin.pipeline.library.queries import browse
from facekin.pipeline.library.queries.browse import Row
from facekin.pipeline.library.queries.photo_filter import folders_with_photos, undated_left_out
from facekin.pipeline.review.originals import reachable_files
from facekin.pipeline.review.request_values import NotFoundError, RequestValues
from facekin.pipeline.review.splitting import propose_halves
from facekin.pipeline.review.stale_ids import current_people, current_person
from facekin.pipeline.search.matching import match
from facekin.pipeline.search.photos import photo_filter

SEARCH_PHOTOS = 100
LISTED_FOLDERS = 50


def people(library: Library, request: RequestValues) -> Row:
    shelf = request.choice("shelf", get_args(browse.Shelf))
    seen = request.choice("seen", get_args(browse.Seen))
    return browse.people(library, shelf, seen, request.text("q"), request.window())


def person(library: Library, request: RequestValues) -> Row:
    who = current_person(library, request.number("person"))
    return {"person": who._asdict(), "companions": browse.companions(library, who.id)}


def faces_of_person(library: Library, request: RequestValues) -> Row:
    who, order = (
        current_person(library, request.number("person")),
        request.choice("order", get_args(browse.Order)),
    )
    return browse.faces_of_person(library, who.id, order, request.window())


def loose_faces(library: Library, request: RequestValues) -> Row:
    return browse.loose_faces(library, request.choice("shelf", get_args(browse.FaceShelf)), request.window())


def thumbnails(library: Library, request: RequestValues) -> Row:
    found = browse.thumbnails(library, request.numbers("faces"))
    return {str(face): b64encode(jpeg).decode() for face, jpeg in found}


def split(library: Library, request: RequestValues) -> Row:
    who = current_person(library, request.number("person"))
    if (halves := propose_halves(library, who.id)) is None:
        raise NotFoundError("a person needs at least two faces to be split")
    return {"person": who._asdict(), **halves._asdict()}


def photos(library: Library, request: RequestValues) -> Row:
    """A page of photos, with the filter's people as they are now and the count of `undated` left out."""
    present, absent = (current_people(library, request.numbers(key)) for key in ("with", "without"))
    wanted = photo_filter(
        [who.id for who in present],
        request.text("from"),
        request.text("to"),
        [who.id for who in absent],
        bool(present and request.text("only")),
        [folder] if (folder := request.text("in")) else [],
    )
    return browse.photos(library, wanted, request.window()) | {
        "with": [who._asdict() for who in present],
        "without": [who._asdict() for who in absent],
        "undated": undated_left_out(library, wanted),
    }


def folders(library: Library, request: RequestValues) -> list[str]:
    """The folders whose path holds the text `q`, outermost first."""
    wanted = request.text("q").casefold()
    found = (folder for folder in folders_with_photos(library) if wanted in folder.casefold())
    # JSON cannot carry a name that is not text; the folder above it still finds its photos.
    return [folder for folder in found if _readable(folder) == folder][:LISTED_FOLDERS]


def photo(library: Library, request: RequestValues) -> Row:
    if (found := browse.photo(library, request.number("photo"))) is None:
        raise NotFoundError("that photo is no longer in the library")
    paths = [_readable(file.path) for file in browse.files(library, found["id"])]
    versions = [_readable(path) for path in browse.lesser_versions(library, found["id"])]
    return found | {
        "paths": paths,
        "versions": versions,
        "reachable": bool(reachable_files(library, found["id"])),
    }


def matches(library: Library, request: RequestValues) -> list[Row]:
    """The people and photos that a search's nearest faces belong to now."""
    found = []
    for each in request.records("faces"):
        people, photos = match(library, each.scores("nearest"), SEARCH_PHOTOS)
        found.append(
            {
                "people": [who._asdict() | {"similarity": cosine} for who, cosine in people],
                "photos": [hit._asdict() | {"id": hit.photo} for hit, _ in photos],
            }
        )
    return found


def decisions(library: Library, request: RequestValues) -> Row:
    return browse.decisions(library, request.window())


def _readable(path: str | os.PathLike[str]) -> str:
    return os.fsencode(path).decode(errors="replace")
