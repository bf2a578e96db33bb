"""The page's decisions. An action runs in one write transaction."""

from pipeline.errors import UserError
from pipeline.library import Library, browse, decisions, history
from pipeline.library.log import Decision
from pipeline.library.people import faces_of
from pipeline.review.given import Given


def name(library: Library, given: Given) -> Decision:
    return decisions.name_person(library, given.number("person"), given.text("name"))


def merge(library: Library, given: Given) -> Decision:
    return decisions.merge_people(library, given.numbers("people"))


def ignore(library: Library, given: Given) -> Decision:
    return decisions.ignore_people(library, given.numbers("people"), given.flag("ignored"))


def move(library: Library, given: Given) -> Decision:
    return decisions.move_faces(library, given.numbers("faces"), given.optional_number("to"))


def split(library: Library, given: Given) -> Decision:
    return decisions.split_off(library, given.numbers("faces"), given.text("name"))


def reject(library: Library, given: Given) -> Decision:
    whole = [face for person in given.numbers("people") for face in faces_of(library, person)]
    return decisions.reject_faces(library, given.numbers("faces") + whole)


def answer(library: Library, given: Given) -> Decision:
    """The question is named by two faces, since regrouping may have renumbered its people meanwhile."""
    match [browse.person_of(library, face) for face in given.numbers("faces")]:
        case [int(a), int(b)]:
            return decisions.answer(library, a, b, given.flag("same"))
    raise UserError("that question no longer applies")


def undo(library: Library, given: Given) -> Decision:
    return history.undo(library, given.optional_number("decision"))
