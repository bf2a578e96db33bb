"""The page's decisions. An action runs in one write transaction."""

from collections.abc import Sequence
from datetime import date

from facekin.pipeline.errors import UsageError, UserError
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions import actions, answers, history, name_questions, single_faces
from facekin.pipeline.library.decisions.log import Decision
from facekin.pipeline.library.people import Person, faces_of
from facekin.pipeline.library.queries import browse
from facekin.pipeline.review.request_values import RequestValues
from facekin.pipeline.review.stale_ids import changed_meanwhile, current_people, current_person
from facekin.pipeline.wording import counted


class SharedPhotosError(UserError):
    """People who are about to be merged appear together, so they are probably not one."""

    def __init__(self, people: Sequence[Person], photos: int) -> None:
        super().__init__(
            f"they appear together in {counted(photos, 'photo')}, so they are probably not one person"
        )
        self.people = people


def name(library: Library, request: RequestValues) -> Decision:
    """`was` is the name that the page showed. No other is replaced."""
    who = current_person(library, request.number("person"))
    if who.name and who.name != request.text("was"):
        raise changed_meanwhile(who)
    return actions.name_person(library, who.id, request.text("name"))


def merge(library: Library, request: RequestValues) -> Decision:
    """Refused until the request has `keep`, if there are several names, and `sure`, if photos are shared."""
    everyone = current_people(library, request.numbers("people"))
    if len(everyone) == 1 and len(set(request.numbers("people"))) > 1:
        # A regrouping got there first, and could part them again.
        return answers.answer(library, faces_of(library, everyone[0].id), [], [])
    if len(everyone) > 1:
        if not request.flag("sure") and (
            photos := browse.shared_photos(library, [who.id for who in everyone])
        ):
            raise SharedPhotosError(everyone, photos)
        everyone.insert(0, answers.survivor(everyone, request.numbers("keep")))
    return actions.merge_people(library, [who.id for who in everyone])


def ignore(library: Library, request: RequestValues) -> Decision:
    if faces := request.numbers("faces"):
        return single_faces.ignore_faces(library, faces)
    return actions.ignore_people(library, _unmerged(library, request), request.flag("ignored"))


def reject(library: Library, request: RequestValues) -> Decision:
    whole = [face for person in _unmerged(library, request) for face in faces_of(library, person)]
    return actions.reject_faces(library, request.numbers("faces") + whole)


def accept(library: Library, request: RequestValues) -> Decision:
    return single_faces.accept_faces(library, request.numbers("faces"))


def move(library: Library, request: RequestValues) -> Decision:
    return actions.move_faces(library, request.numbers("faces"), destination(library, request))


def split(library: Library, request: RequestValues) -> Decision:
    return actions.split_off(library, request.numbers("faces"), request.text("name"))


def answer(library: Library, request: RequestValues) -> Decision:
    """`answers` lists {faces, same, different}, in which a group is {faces}."""

    def groups(said: RequestValues, key: str) -> list[list[int]]:
        return [group.numbers("faces") for group in said.records(key)]

    everything = [
        answers.Answer(said.numbers("faces"), groups(said, "same"), groups(said, "different"))
        for said in request.records("answers")
    ]
    return answers.answer_all(library, everything, request.numbers("keep"))


def tagged(library: Library, request: RequestValues) -> Decision | None:
    """Says whose `face` a tagged name belongs to; without one, to none of those offered."""
    return name_questions.answer(library, request.text("name"), request.optional_number("face"))


def born(library: Library, request: RequestValues) -> Decision:
    try:
        day = date.fromisoformat(text) if (text := request.text("date")) else None
    except ValueError:
        raise UsageError("the date must be written as year-month-day") from None
    return actions.set_born(library, current_person(library, request.number("person")).id, day)


def cover(library: Library, request: RequestValues) -> Decision:
    return actions.set_cover(
        library, current_person(library, request.number("person")).id, request.number("face")
    )


def undo(library: Library, request: RequestValues) -> Decision:
    return history.undo(library, request.optional_number("decision"))


def redo(library: Library, request: RequestValues) -> Decision:
    return history.redo(library, request.optional_number("decision"))


ALL = (name, merge, ignore, reject, accept, move, split, answer, tagged, born, cover, undo, redo)


def destination(library: Library, request: RequestValues) -> int | None:
    """The person that faces go `to`, if the request names one."""
    return (to := request.optional_number("to")) and current_person(library, to).id


def _unmerged(library: Library, request: RequestValues) -> list[int]:
    """The request's people, for an action that would do harm if it followed one into a larger person."""
    for person in request.numbers("people"):
        if (who := current_person(library, person)).id != person:
            raise changed_meanwhile(who)
    return request.numbers("people")
