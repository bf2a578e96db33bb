"""Records the answer to a question about faces, as one decision.

A question is about groups of faces, not person ids: a regrouping or another command may have merged,
split or named its people while it was on the screen.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain, product
from typing import NamedTuple

from facekin.pipeline.errors import UsageError, UserError
from facekin.pipeline.library.database import IN_LIST, Library, listed
from facekin.pipeline.library.decisions.actions import join
from facekin.pipeline.library.decisions.former_names import named_as
from facekin.pipeline.library.decisions.log import WITNESSES, Decision, Entry, deciding
from facekin.pipeline.library.people import Person, get_person, new_person
from facekin.pipeline.wording import counted

SHOWN = 4
"""A group's first faces are the ones that were on the screen."""

Group = Sequence[int]


class SeveralNamesError(UserError):
    """A merge would drop a name, and nobody has said which one stays."""

    def __init__(self, people: Sequence[Person]) -> None:
        super().__init__(f"these people have different names: {', '.join(who.label for who in people)}")
        self.people = people


class _Place(NamedTuple):
    person: int | None
    decided: bool


class Answer(NamedTuple):
    """What the user said about one person."""

    subject: Group
    same: Sequence[Group]
    different: Sequence[Group]


def survivor(people: Sequence[Person], keep: Collection[int]) -> Person:
    """Who remains of a merge: the one with a name, or else the first. Of several named, one in `keep`."""
    named = [who for who in people if who.name]
    if len(named) < 2:
        return (named or people)[0]
    for who in named:
        if who.id in keep:
            return who
    raise SeveralNamesError(named)


def answer(library: Library, subject: Group, same: Sequence[Group], different: Sequence[Group]) -> Decision:
    """`answer_all` for one person."""
    return answer_all(library, [Answer(subject, same, different)])


def answer_all(library: Library, answers: Sequence[Answer], keep: Collection[int] = ()) -> Decision:
    """Makes each group in `same` one person with its subject, and keeps each in `different` apart from them.

    A group that is most of a person brings that whole person; any other moves alone.
    """
    everything = [face for subject, same, different in answers for face in chain(subject, *same, *different)]
    if len(set(everything)) < len(everything):
        raise UsageError("a face can be in only one group of an answer")
    with library.writing():
        places = _places(library, everything)

        def present(groups: Sequence[Group]) -> list[Group]:
            return [left for group in groups if (left := [face for face in group if face in places])]

        answers = [
            Answer(subject, present(each.same), present(each.different))
            for each in answers
            for subject in present([each.subject])
        ]
        if not answers:
            raise UserError("the faces in that question are no longer in the library")
        merges = _merges(library, answers, places, keep)
        people = [merging[0].id if merging else new_person(library) for merging in merges]
        label = merges[0][0].label if merges[0] else f"person {people[0]}"
        with deciding(library, "answer", _text(label, answers), people[0]) as entry:
            for each in zip(answers, people, merges, strict=True):
                _record(entry, *each, places)
    return entry.decision


def _merges(
    library: Library, answers: Sequence[Answer], places: dict[int, _Place], keep: Collection[int]
) -> list[list[Person]]:
    """For each answer, the whole people that it makes one, the survivor first. Nobody is in two."""
    merges: list[list[Person]] = []
    for said in answers:
        found = [_host(library, said, places), *(_whole_person(library, each, places) for each in said.same)]
        free = [who for who in found if who and who not in chain(*merges)]
        merges.append(list(dict.fromkeys([survivor(list(dict.fromkeys(free)), keep), *free])) if free else [])
    return merges


def _record(
    entry: Entry, said: Answer, person: int, merging: list[Person], places: dict[int, _Place]
) -> None:
    subject, same, different = said
    if merging:
        join(entry, merging[0], merging[1:])
    else:
        entry.hold(person)
    joined = {who.id for who in merging}
    outside = [face for face in chain(subject, *same) if places[face].person not in joined]
    entry.pick([*outside, *chain(*(group[:SHOWN] for group in same))], "person", person)
    for group in different:
        entry.keep_apart(product(group[:SHOWN], subject[:WITNESSES]))
        leaving = [face for face in group if places[face].person in joined]
        if len(leaving) > 1:
            entry.hold(other := new_person(entry.library))
            entry.pick(leaving, "person", other)
        elif leaving:
            entry.pick(leaving, "nobody")


def _places(library: Library, faces: Group) -> dict[int, _Place]:
    """Where each face is now, less those that have been erased or marked as not a face."""
    query = f"""SELECT face, person, decided_person NOT NULL FROM members
        WHERE face {IN_LIST} AND verdict IS NOT 'not_a_face'"""
    return {face: _Place(*place) for face, *place in library.db.execute(query, (listed(faces),))}


def _majority(group: Group, places: dict[int, _Place]) -> tuple[int | None, int]:
    """The person who has the most of the group's faces, and how many."""
    return Counter(places[face].person for face in group).most_common(1)[0]


def _whole_person(library: Library, group: Group, places: dict[int, _Place]) -> Person | None:
    """The person of whom this group is at least half, if there is one."""
    person, count = _majority(group, places)
    who = get_person(library, person) if person else None
    return who if who and 2 * count >= who.faces else None


def _host(library: Library, said: Answer, places: dict[int, _Place]) -> Person | None:
    """The person that the subject is now. None if a regrouping has put its faces into someone else."""
    subject, same, different = said
    person, _ = _majority(subject, places)
    if person is None:
        return None
    who = get_person(library, person)

    def bearing_name(faces: Group) -> int:
        return list(named_as(library, faces).values()).count(person)

    if (others := bearing_name(list(chain(*different)))) and others > bearing_name(subject):
        return None
    asked = sum(places[face].person == person for face in chain(subject, *same, *different))
    put_there = any(places[face] == _Place(person, decided=True) for face in subject)
    return who if 2 * asked >= who.faces or put_there else None


def _text(label: str, answers: Sequence[Answer]) -> str:
    yes = sum(len(group) for each in answers for group in each.same)
    no = sum(len(group) for each in answers for group in each.different)
    label = label if len(answers) == 1 else f"{len(answers)} people"
    if not yes:
        return f"Kept {counted(no, 'face')} apart from {label}" if no else f"Confirmed {label}"
    return f"Confirmed {counted(yes, 'face')} of {label}" + (f", and ruled out {no:,}" if no else "")
