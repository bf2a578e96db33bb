"""The review page's main actions, for scripts."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from facekin.pipeline.cli.naming import add_portraits
from facekin.pipeline.cli.options import JsonOption, Shared, library_command
from facekin.pipeline.cli.terminal import print_json, print_table, say
from facekin.pipeline.errors import UsageError, UserError
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions import actions, history
from facekin.pipeline.library.decisions.log import Decision
from facekin.pipeline.library.face_lookup import Face, find_person_or_face
from facekin.pipeline.library.names import name_key
from facekin.pipeline.library.people import Person, find_person, get_person, person_named
from refine.tables.dates import DateError, read_date

DECISIONS_SHOWN = 50

People = Annotated[list[str], typer.Argument(metavar="PERSON...", help="Ids or names.")]


@library_command
def name(
    shared: Shared,
    person: Annotated[
        str | None,
        typer.Argument(
            metavar="PERSON", help="An id, the present name, or one of their faces: PHOTO or PHOTO:N."
        ),
    ] = None,
    new_name: Annotated[str | None, typer.Argument(metavar="NAME", help='The name; "" removes it.')] = None,
    merging: Annotated[
        bool, typer.Option("--merge", help="If someone has this name already, merge into them.")
    ] = False,
    only: Annotated[bool, typer.Option("--only", help="Name only the face given, not its person.")] = False,
    portraits: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Name everyone shown in DIR/NAME.jpg or DIR/NAME/*, now or later."),
    ] = None,
) -> None:
    """Name a person, or many from their portraits."""
    if portraits is not None:
        if person is not None or merging or only:
            raise UsageError("--portraits takes the names from the files, and goes with nothing else")
        add_portraits(shared, portraits)
        return
    if person is None or new_name is None:
        raise UsageError("give a person and a name, or --portraits DIR")
    with shared.open() as library, library.writing():
        found = find_person_or_face(library, person)
        if isinstance(found, Person):
            if only:
                raise UsageError("--only goes with a face, such as PHOTO:2")
            decision = _name_person(library, found.id, new_name, merging)
        elif only or found.person is None:
            decision = _name_face(library, found, new_name)
        else:
            who = get_person(library, found.person)
            if who.name and name_key(who.name) != name_key(new_name):
                raise UserError(
                    f"{found.label} belongs to {who.name}. To rename them, give their name or id ({who.id}) "
                    "in place of the photo; if this face is someone else, add --only"
                )
            decision = _name_person(library, who.id, new_name, merging)
    _report(decision)


def _name_person(library: Library, person: int, new_name: str, merging: bool) -> Decision:
    try:
        return actions.name_person(library, person, new_name)
    except actions.NameTakenError as taken:
        if not merging:
            raise UserError(f"{taken}. If they are one person, add --merge") from taken
        return actions.merge_people(library, [taken.person.id, person])


def _name_face(library: Library, face: Face, new_name: str) -> Decision:
    if holder := person_named(library, new_name):
        return actions.move_faces(library, [face.id], holder.id)
    if name_key(new_name):
        return actions.split_off(library, [face.id], new_name)
    if face.person is None:
        raise UserError(f"{face.label} has no name to remove")
    return actions.move_faces(library, [face.id], None)


@library_command
def merge(shared: Shared, people: People) -> None:
    """Make several people one. The first name among them stays."""
    if len(people) < 2:
        raise UsageError("merge takes at least two people")
    with shared.open() as library, library.writing():
        decision = actions.merge_people(library, [find_person(library, each).id for each in people])
    _report(decision)


@library_command
def ignore(
    shared: Shared,
    people: People,
    stop: Annotated[bool, typer.Option("--stop", help="Show ignored people again.")] = False,
) -> None:
    """Hide strangers, in later photos too."""
    with shared.open() as library, library.writing():
        decision = actions.ignore_people(
            library, [find_person(library, each).id for each in people], not stop
        )
    _report(decision)


@library_command
def born(
    shared: Shared,
    person: Annotated[str, typer.Argument(metavar="PERSON", help="An id or a name.")],
    day: Annotated[
        str, typer.Argument(metavar="DATE", help='Such as 2015-04-07, or only 2015; "" removes it.')
    ],
) -> None:
    """Give a person's birth date, which rules out earlier photos."""
    try:
        date = read_date(day).local.date() if day.strip() else None
    except DateError as error:
        raise UsageError(str(error)) from error
    with shared.open() as library, library.writing():
        decision = actions.set_born(library, find_person(library, person).id, date)
    _report(decision)


@library_command
def undo(
    shared: Shared,
    decision: Annotated[
        int | None, typer.Argument(metavar="[DECISION]", help="Its number; by default, the latest.")
    ] = None,
    listing: Annotated[bool, typer.Option("--list", help="List recent decisions instead.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Take back a decision."""
    _undo_or_redo(shared, decision, listing, as_json, redoing=False)


@library_command
def redo(
    shared: Shared,
    decision: Annotated[
        int | None, typer.Argument(metavar="[DECISION]", help="Its number; by default, the one undone last.")
    ] = None,
    listing: Annotated[bool, typer.Option("--list", help="List the undone decisions instead.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Bring back a decision that was undone."""
    _undo_or_redo(shared, decision, listing, as_json, redoing=True)


def _undo_or_redo(shared: Shared, decision: int | None, listing: bool, as_json: bool, redoing: bool) -> None:
    if listing and decision is not None:
        raise UsageError("give a decision or --list, not both")
    with shared.open() as library:
        if listing:
            found = [each for each in history.recent(library, -1, with_undone=True) if each.undone == redoing]
        else:
            found = [(history.redo if redoing else history.undo)(library, decision)]
    if as_json:
        print_json([asdict(each) for each in found] if listing else asdict(found[0]))
    elif not listing:
        done = f"decision {found[0].id}: {found[0].text}."
        say(f"Redid {done}" if redoing else f"Undid {done} `facekin redo` brings it back.")
    elif found:
        rows = ((each.id, each.made_at[:16].replace("T", " "), each.text) for each in found[:DECISIONS_SHOWN])
        print_table(["decision", "made (UTC)", "what"], rows)
    else:
        say("No decision is undone." if redoing else "No decisions yet.")


def _report(decision: Decision) -> None:
    say(f"{decision.text}. `facekin undo {decision.id}` takes it back.")
