"""What each screen shows. A view runs in one read transaction."""

import os
from base64 import b64encode
from typing import get_args

from facekin.pipeline.errors import UserError
from facekin.pipeline.library import Library
from facekin.pipeline.library.people import Person, get_person
from facekin.pipeline.library.queries import browse
from facekin.pipeline.library.queries.browse import Row
from facekin.pipeline.review.request_values import Given, NotFoundError
from facekin.pipeline.search.photos import photo_filter


def people(library: Library, given: Given) -> Row:
    shelf, seen = given.choice("shelf", get_args(browse.Shelf)), given.choice("seen", get_args(browse.Seen))
    return browse.people(library, shelf, seen, given.text("q"), given.window())


def person(library: Library, given: Given) -> Row:
    who = _person(library, given.number("person"))
    return {"person": who._asdict(), "companions": browse.companions(library, who.id)}


def faces_of_person(library: Library, given: Given) -> Row:
    order = given.choice("order", get_args(browse.Order))
    return browse.faces_of_person(library, given.number("person"), order, given.window())


def loose_faces(library: Library, given: Given) -> Row:
    return browse.loose_faces(library, given.choice("shelf", get_args(browse.FaceShelf)), given.window())


def face(library: Library, given: Given) -> Row:
    return {"person": browse.person_of(library, given.number("face"))}


def thumbnails(library: Library, given: Given) -> Row:
    found = browse.thumbnails(library, given.numbers("faces"))
    return {str(face): b64encode(jpeg).decode() for face, jpeg in found}


def split(library: Library, given: Given) -> Row:
    import numpy as np

    from refine.split import propose_split

    who = _person(library, given.number("person"))
    faces = browse.embedded_faces(library, who.id)
    if len(faces) < 2:
        raise NotFoundError("a person needs at least two faces to be split")
    ids, photos, packed = zip(*faces, strict=True)
    embedding = np.frombuffer(b"".join(packed), np.float32).reshape(len(faces), -1)
    staying, leaving = (np.array(ids)[side].tolist() for side in propose_split(embedding, np.array(photos)))
    return {"person": who._asdict(), "staying": staying, "leaving": leaving}


def photos(library: Library, given: Given) -> Row:
    everyone = [_person(library, person) for person in dict.fromkeys(given.numbers("with"))]
    wanted = photo_filter([who.id for who in everyone], given.text("from"), given.text("to"))
    return browse.photos(library, wanted, given.window()) | {"people": [who._asdict() for who in everyone]}


def photo(library: Library, given: Given) -> Row:
    if (found := browse.photo(library, given.number("photo"))) is None:
        raise NotFoundError("that photo is no longer in the library")
    paths = [os.fsencode(path).decode(errors="replace") for path, _ in browse.files(library, found["id"])]
    return found | {"paths": paths}


def decisions(library: Library, given: Given) -> Row:
    return browse.decisions(library, given.window())


def _person(library: Library, person: int) -> Person:
    try:
        return get_person(library, person)
    except UserError:
        raise NotFoundError(
            f"person {person} has been merged into someone else, or has no faces left"
        ) from None
