"""The page's decisions. An action runs in one write transaction."""

from facekin.pipeline.errors import UserError
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions import actions, history
from facekin.pipeline.library.decisions.log import Decision
from facekin.pipeline.library.people import faces_of
from facekin.pipeline.library.queries import browse
from facekin.pipeline.review.request_values import Given


def name(library: Library, given: Given) -> Decision:
    return actions.name_person(library, given.number("person"), given.text("name"))


def merge(library: Library, given: Given) -> Decision:
    return actions.merge_people(library, given.numbers("people"))


def ignore(library: Library, given: Given) -> Decision:
    return actions.ignore_people(library, given.numbers("people"), given.flag("ignored"))


def move(library: Library, given: Given) -> Decision:
    return actions.move_faces(library, given.numbers("faces"), given.optional_number("to"))


def split(library: Library, given: Given) -> Decision:
    return actions.split_off(library, given.numbers("faces"), given.text("name"))


def reject(library: Library, given: Given) -> Decision:
    whole = [face for person in given.numbers("people") for face in faces_of(library, person)]
    return actions.reject_faces(library, given.numbers("faces") + whole)


def answer(library: Library, given: Given) -> Decision:
    """The question is named by two faces, since regrouping may have renumbered its people meanwhile."""
    match [browse.person_of(library, face) for face in given.numbers("faces")]:
        case [int(a), int(b)]:
            return actions.answer(library, a, b, given.flag("same"))
    raise UserError("that question no longer applies")


def undo(library: Library, given: Given) -> Decision:
    return history.undo(library, given.optional_number("decision"))
