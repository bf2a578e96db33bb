"""The `explain` command."""

from dataclasses import asdict
from typing import Annotated

import typer

from facekin.pipeline.cli.options import JsonOption, Shared, library_command
from facekin.pipeline.cli.terminal import note, print_json, print_table, say
from facekin.pipeline.grouping.explaining import Comparison, compare, find_side
from facekin.pipeline.grouping.regroup import has_calibration, regroup

UNLIKELY = 0.1
"""Below this chance the cues speak against a merge, rather than fail to speak for it."""

_SIDE = "A person's id or name, or a face: PHOTO, PHOTO:N (counting from the left) or face:ID."


@library_command
def explain(
    shared: Shared,
    a: Annotated[str, typer.Argument(metavar="A", help=_SIDE)],
    b: Annotated[str, typer.Argument(metavar="B", help="Likewise.")],
    as_json: JsonOption = False,
) -> None:
    """Say why two people or faces were or were not merged, cue by cue."""
    with shared.open() as library:
        if not has_calibration(library):
            note("Grouping first, to learn about the album.")
            regroup(library, full=True, waiting=note, workers=shared.workers)
        first, second = find_side(library, a), find_side(library, b)
        found = compare(library, first, second)
    why = found.explanation
    if as_json:
        sides = {"a": first.label, "b": second.label, "same_person": found.together, "decided": found.decided}
        print_json(sides | asdict(why))
        return
    say(
        f"{first.label} and {second.label}: {_outcome(found)}.",
        f"Chance that they are one person: {why.confidence:.0%}; merging takes {why.merge_at:.0%}.",
        "",
    )
    print_table(["cue", "weight", "finding"], ((c.cue, f"{c.weight:+6.2f}", c.finding) for c in why.cues))
    say("", "A positive weight speaks for one person, a negative one against (log-odds).")


def _outcome(found: Comparison) -> str:
    why = found.explanation
    likely = why.confidence >= why.merge_at
    if found.decided:
        return "one person, by your decision"
    if found.together:
        return "one person" if likely else "one person, joined through other faces"
    if why.blocked_by:
        return f"kept apart: {why.blocked_by}"
    if likely:
        return "not merged, though the evidence as it now stands is enough"
    return "not merged: " + (
        "the evidence is against it" if why.confidence < UNLIKELY else "too little evidence"
    )
