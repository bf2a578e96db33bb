"""Decisions about faces that need not belong to anybody."""

from collections.abc import Sequence
from itertools import product

from facekin.pipeline.errors import UserError
from facekin.pipeline.library.database import IN_LIST, Library, listed
from facekin.pipeline.library.decisions.log import Decision, deciding
from facekin.pipeline.library.people import new_person
from facekin.pipeline.wording import counted


def accept_faces(library: Library, faces: Sequence[int]) -> Decision:
    """Takes back "not a face", so that the next grouping places these faces again."""
    with library.writing():
        query = f"SELECT face FROM members WHERE face {IN_LIST} AND verdict = 'not_a_face'"
        if not (rejected := library.column(query, listed(faces))):
            raise UserError("none of these is marked as not a face")
        text = f"Took back {counted(len(rejected), 'face')} from Not faces"
        with deciding(library, "is_a_face", text) as entry:
            entry.pick(rejected, "nobody")
    return entry.decision


def ignore_faces(library: Library, faces: Sequence[int]) -> Decision:
    """Makes each face an ignored stranger of its own, since nothing says that they are one person."""
    with library.writing() as db:
        query = f"SELECT face, person FROM members WHERE face {IN_LIST}"
        found = db.execute(query, (listed(faces),)).fetchall()
        if not found:
            raise UserError("no face was chosen")
        with deciding(library, "ignore", f"Ignored {counted(len(found), 'face')}") as entry:
            people = {person for _, person in found if person}
            sources = {person: entry.witnesses(person, faces) for person in people}
            for face, source in found:
                entry.hold(stranger := new_person(library))
                entry.pick([face], "person", stranger)
                entry.ignore(stranger, True)
                entry.keep_apart(product([face], sources.get(source, ())))
    return entry.decision
