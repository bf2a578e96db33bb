"""The user's actions. Each takes effect at once, binds every later grouping, and can be undone."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from itertools import product

from facekin.pipeline.errors import UsageError, UserError
from facekin.pipeline.library.database import IN_LIST, Library, listed
from facekin.pipeline.library.decisions.log import (
    WITNESSES,
    Decision,
    Entry,
    ask_for_whole_grouping,
    deciding,
)
from facekin.pipeline.library.names import clean_name
from facekin.pipeline.library.people import Person, get_person, new_person, person_named
from facekin.pipeline.library.scanned.photos import MeasuredFace, add_face
from facekin.pipeline.wording import counted


class NameTakenError(UserError):
    """The name is another person's, so the two may need merging."""

    def __init__(self, person: Person) -> None:
        super().__init__(f"{person.name} is already the name of person {person.id}")
        self.person = person


def name_person(library: Library, person: int, name: str) -> Decision:
    """Names a person, who is then no longer ignored. An empty name removes theirs."""
    name = clean_name(name)
    with library.writing():
        who = get_person(library, person)
        if (holder := person_named(library, name)) and holder.id != person:
            raise NameTakenError(holder)
        if not name and not who.name:
            raise UserError(f"{who.label} has no name to remove")
        text = f"Named {who.label} “{name}”" if name else f"Removed the name of {who.label}"
        with deciding(library, "name", text, person) as entry:
            entry.hold(person)
            entry.name(person, name)
            if name and who.ignored:
                entry.ignore(person, False)
    return entry.decision


def merge_people(library: Library, people: Sequence[int]) -> Decision:
    """Makes several people one: the first who has a name, or else the first."""
    with library.writing():
        everyone = [get_person(library, person) for person in dict.fromkeys(people)]
        if len(everyone) < 2:
            raise UserError("merging takes at least two different people")
        kept, *others = sorted(everyone, key=lambda who: who.name is None)
        with deciding(library, "merge", f"Merged {_labels(others)} into {kept.label}", kept.id) as entry:
            join(entry, kept, others)
    return entry.decision


def join(entry: Entry, kept: Person, others: Sequence[Person]) -> None:
    """Merges the `others` into `kept` as part of a decision.

    The result is ignored only if all were, and takes a birth date or cover face that only another had.
    """
    for who in (kept, *others):
        entry.hold(who.id, into=kept.id)
    if kept.ignored and not all(who.ignored for who in others):
        entry.ignore(kept.id, False)
    if not kept.born and (born := next((who.born for who in others if who.born), None)):
        entry.set_born(kept.id, born)
    if not kept.cover and (cover := next((who.cover for who in others if who.cover), None)):
        entry.set_cover(kept.id, cover)


def ignore_people(library: Library, people: Sequence[int], ignored: bool = True) -> Decision:
    """Hides strangers, along with any later photos of them; or shows them again."""
    with library.writing():
        everyone = [get_person(library, person) for person in dict.fromkeys(people)]
        if not everyone:
            raise UserError("no person was chosen")
        changing = [who for who in everyone if who.ignored != ignored]
        if not changing:
            raise UserError(f"{'already' if ignored else 'not'} ignored: {_labels(everyone)}")
        kind, verb = ("ignore", "Ignored") if ignored else ("unignore", "Stopped ignoring")
        with deciding(library, kind, f"{verb} {_labels(changing)}") as entry:
            for who in changing:
                entry.hold(who.id)
                entry.ignore(who.id, ignored)
    return entry.decision


def set_born(library: Library, person: int, born: date | None) -> Decision:
    """Gives a person a birth date, or with None removes it.

    Their faces in earlier photos leave them, except those that the user put there one by one.
    """
    if born and born > date.today():
        raise UsageError(f"{born} is in the future")
    day = born.isoformat() if born else None
    with library.writing():
        who = get_person(library, person)
        if not (day or who.born):
            raise UserError(f"{who.label} has no birth date to remove")
        earlier = library.column(
            """SELECT face FROM members JOIN photos ON photos.id = photo WHERE person = ?1 AND shot_at < ?2
            AND NOT EXISTS (SELECT 1 FROM decided_faces WHERE face = members.face AND picked AND person = ?1
                AND decision IN (SELECT id FROM decisions WHERE undone IS NULL AND kind != 'restore'))""",
            person,
            day,
        )
        if len(earlier) == who.faces:
            raise UserError(f"every photo of {who.label} is from before {day}; check the date")
        text = (
            f"Set the birth date of {who.label} to {day}" if day else f"Removed the birth date of {who.label}"
        )
        if earlier:
            text += f", and took out {counted(len(earlier), 'earlier face')}"
        with deciding(library, "born", text, person) as entry:
            entry.hold(person)
            entry.pick(earlier, "nobody")
            entry.set_born(person, day)
        if who.born:
            ask_for_whole_grouping(library)
    return entry.decision


def set_cover(library: Library, person: int, face: int) -> Decision:
    """Chooses which of a person's faces stands for them."""
    with library.writing():
        who = get_person(library, person)
        if person not in _by_person(library, [face]):
            raise UserError(f"that is not one of the faces of {who.label} (any more)")
        with deciding(library, "cover", f"Chose the cover face of {who.label}", person) as entry:
            entry.pick([face], "person", person)
            entry.set_cover(person, face)
    return entry.decision


def move_faces(library: Library, faces: Sequence[int], to: int | None) -> Decision:
    """Gives faces to a person. With None they only leave theirs, and a grouping may find them another."""
    with library.writing():
        sources = _by_person(library, faces)
        count = counted(len(set(faces)), "face")
        if to is None:
            text = (
                f"Took {count} out of {_labels([get_person(library, p) for p in sources if p]) or 'nobody'}"
            )
        else:
            text = f"Moved {count} to {get_person(library, to).label}"
        with deciding(library, "move", text, to) as entry:
            if to is not None:
                entry.hold(to)
            _move(entry, sources, to)
    return entry.decision


def split_off(library: Library, faces: Sequence[int], name: str = "") -> Decision:
    """Makes a new person of these faces."""
    name = clean_name(name)
    with library.writing():
        if holder := person_named(library, name):
            raise NameTakenError(holder)
        sources, person = _by_person(library, faces), new_person(library)
        text = f"Split off {counted(len(set(faces)), 'face')} as {name or f'person {person}'}"
        with deciding(library, "split", text, person) as entry:
            entry.hold(person)
            _move(entry, sources, person)
            if name:
                entry.name(person, name)
    return entry.decision


def reject_faces(library: Library, faces: Sequence[int]) -> Decision:
    """Marks false detections."""
    text = f"Marked {counted(len(set(faces)), 'detection')} as not a face"
    with deciding(library, "not_a_face", text) as entry:
        _by_person(library, faces)
        entry.pick(faces, "not_a_face")
    return entry.decision


def mark_face(
    library: Library, photo: int, face: MeasuredFace, person: int | None = None, name: str = ""
) -> Decision:
    """Adds a face that the detector missed, to a person or as a new one, who may be given a name."""
    name = "" if person else clean_name(name)
    with library.writing():
        if holder := person_named(library, name):
            raise NameTakenError(holder)
        if not library.value(f"SELECT 1 FROM photos WHERE id {IN_LIST}", listed([photo])):
            raise UserError(f"there is no photo {photo} (any more)")
        label = get_person(library, person).label if person else name
        text = f"Marked a missed face of {label}" if label else "Marked a missed face"
        person = person or new_person(library)
        with deciding(library, "mark", text, person) as entry:
            entry.hold(person)
            entry.pick([add_face(library, photo, face, marked=True)], "person", person)
            if name:
                entry.name(person, name)
    return entry.decision


def _move(entry: Entry, sources: dict[int | None, list[int]], to: int | None) -> None:
    for source, faces in sources.items():
        if source is not None and source != to:
            entry.hold(source)
            staying = entry.witnesses(source, without=faces)
            # Faces that go to one person are tied together, so a few can speak for them all.
            entry.keep_apart(product(faces if to is None else faces[:WITNESSES], staying))
        entry.pick(faces, "nobody" if to is None else "person", to)


def _by_person(library: Library, faces: Sequence[int]) -> dict[int | None, list[int]]:
    if not len(faces):
        raise UserError("no face was chosen")
    found = dict(
        library.db.execute(f"SELECT face, person FROM members WHERE face {IN_LIST}", (listed(faces),))
    )
    sources = defaultdict(list)
    for face in dict.fromkeys(map(int, faces)):
        if face not in found:
            raise UserError(f"there is no face {face} (any more)")
        sources[found[face]].append(face)
    return sources


def _labels(people: Sequence[Person]) -> str:
    if len(people) > 3:
        return f"{len(people):,} people"
    return " and ".join(who.label for who in people)
