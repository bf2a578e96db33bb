"""Resolves a person's id that the page holds, although they may have been merged since it was drawn."""

from facekin.pipeline.errors import UserError
from facekin.pipeline.library import Library
from facekin.pipeline.library.people import Person, get_person
from facekin.pipeline.library.queries import browse
from facekin.pipeline.review.request_values import NotFoundError


def current_person(library: Library, person: int) -> Person:
    """The person with this id, or else whoever took over their faces."""
    if (now := browse.successor(library, person)) is None:
        raise NotFoundError("that person has no faces in the library any more")
    return get_person(library, now)


def current_people(library: Library, people: list[int]) -> list[Person]:
    """`current_person` for each, without repeats and without those who are gone."""
    found = dict.fromkeys(browse.successor(library, person) for person in people)
    return [get_person(library, person) for person in found if person]


def changed_meanwhile(who: Person) -> UserError:
    """The refusal of an action that would reach a name, or faces, that the user has not seen."""
    return UserError(f"these faces have just become {who.label}, so nothing was changed")
