"""The review page's main actions, for scripts."""

from dataclasses import asdict
from typing import Annotated

import typer

from facekin.pipeline.cli.options import JsonOption, Shared, library_command
from facekin.pipeline.cli.terminal import print_json, print_table, say
from facekin.pipeline.errors import UsageError, UserError
from facekin.pipeline.library.decisions import actions, history
from facekin.pipeline.library.decisions.log import Decision
from facekin.pipeline.library.people import find_person

DECISIONS_SHOWN = 50

People = Annotated[list[str], typer.Argument(metavar="PERSON...", help="Ids or names.")]


@library_command
def name(
    shared: Shared,
    person: Annotated[str, typer.Argument(metavar="PERSON", help="An id, or the present name.")],
    new_name: Annotated[str, typer.Argument(metavar="NAME", help='The name; "" removes it.')],
    merging: Annotated[
        bool, typer.Option("--merge", help="If someone has this name already, merge into them.")
    ] = False,
) -> None:
    """Name a person."""
    with shared.open() as library, library.writing():
        who = find_person(library, person).id
        try:
            decision = actions.name_person(library, who, new_name)
        except actions.NameTakenError as taken:
            if not merging:
                raise UserError(f"{taken}. If they are one person, add --merge") from taken
            decision = actions.merge_people(library, [taken.person.id, who])
    _report(decision)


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
def undo(
    shared: Shared,
    decision: Annotated[
        int | None, typer.Argument(metavar="[DECISION]", help="Its number; by default, the latest.")
    ] = None,
    listing: Annotated[bool, typer.Option("--list", help="List recent decisions instead.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Take back a decision."""
    if listing and decision is not None:
        raise UsageError("give a decision to undo or --list, not both")
    with shared.open() as library:
        if not listing:
            undone = history.undo(library, decision)
            if as_json:
                print_json(asdict(undone))
            else:
                say(f"Undid decision {undone.id}: {undone.text}.")
        elif as_json:
            print_json([asdict(each) for each in history.recent(library, -1)])
        elif found := history.recent(library, DECISIONS_SHOWN):
            rows = ((each.id, each.made_at[:16].replace("T", " "), each.text) for each in found)
            print_table(["decision", "made (UTC)", "what"], rows)
        else:
            say("No decisions yet.")


def _report(decision: Decision) -> None:
    say(f"{decision.text}. `facekin undo {decision.id}` takes it back.")
