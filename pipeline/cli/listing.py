"""The commands that list what is in the library."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated

import typer

from facekin.pipeline.cli.options import JsonOption, Shared, library_command
from facekin.pipeline.cli.terminal import note, print_json, print_table, say
from facekin.pipeline.grouping.regroup import chosen_settings, is_current, last_settings
from facekin.pipeline.library.people import Person, list_people
from facekin.pipeline.library.queries.summary import SkippedFile, counts, skipped_files
from facekin.pipeline.library.scanned.forgotten import forgotten_folders
from facekin.pipeline.library.scanned.remembered import recall
from facekin.pipeline.wording import counted

SKIPPED_SHOWN = 20


@library_command
def people(
    shared: Shared,
    min_faces: Annotated[
        int, typer.Option(min=1, max=10**9, metavar="N", help="Only people with at least this many faces.")
    ] = 1,
    limit: Annotated[
        int | None, typer.Option(min=1, max=10**9, metavar="N", help="Only the first N.")
    ] = None,
    ignored: Annotated[bool, typer.Option("--ignored", help="List the ignored strangers instead.")] = False,
    as_json: JsonOption = False,
) -> None:
    """List the people, most photographed first."""
    with shared.open() as library:
        found = list_people(library, ignored=ignored, min_faces=min_faces, limit=limit)
        if not is_current(library):
            note("The library has changed since it was grouped; `facekin group` brings this up to date.")
    if as_json:
        print_json([person._asdict() for person in found])
    elif found:
        print_people(found)
    else:
        say("Nobody is ignored." if ignored else "No people to list.")


def print_people(found: Sequence[Person]) -> None:
    print_table(
        ["person", "name", "faces", "photos", "first seen", "last seen"],
        (
            (who.id, who.name, who.faces, who.photos, (who.first_seen or "")[:10], (who.last_seen or "")[:10])
            for who in found
        ),
    )


@library_command
def status(
    shared: Shared,
    everything: Annotated[bool, typer.Option("--all", help="List every skipped file.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Show the library's counts and settings, and skipped files with reasons."""
    with shared.open() as library, library.reading():
        total, skipped, current = counts(library), skipped_files(library), is_current(library)
        folders, model = forgotten_folders(library), library.get("face_model")
        scanning, settings = recall(library), chosen_settings(last_settings(library))
    if as_json:
        facts = {"library": library.folder, "face_model": model, "up_to_date": current, **total._asdict()}
        facts |= {"scanning": asdict(scanning), "group_settings": settings}
        print_json(facts | {"forgotten_folders": folders, "skipped": [file._asdict() for file in skipped]})
        return
    videos = f", with {counted(total.videos, 'video')}" if total.videos else ""
    settings |= {"videos": False} if not scanning.videos else {}
    settings |= {"timeout": scanning.timeout} if scanning.timeout else {}
    say(
        f"Library    {library.folder}",
        f"Model      {model or 'none yet'}",
        f"Photos     {total.photos:,} in {counted(total.files, 'file')}{videos}",
        f"Faces      {total.faces:,}, of which {total.grouped_faces:,} belong to a person",
        f"People     {total.people:,}, of whom {total.named:,} named; {total.ignored:,} more ignored",
        f"Decisions  {total.decisions:,}",
        f"Grouping   {'up to date' if current else 'out of date; run `facekin group`'}",
        *(f"Folder     {folder}" for folder in scanning.folders),
        *(f"Excluded   {pattern}" for pattern in scanning.exclude),
        *(f"Setting    {key} = {json.dumps(value, ensure_ascii=False)}" for key, value in settings.items()),
        *(f"Forgotten  {folder}" for folder in folders),
    )
    if total.missing_files:
        say(f"Missing    {counted(total.missing_files, 'file')}, kept until `facekin prune`")
    if total.other_model_photos:
        say(f"Waiting    {counted(total.other_model_photos, 'photo')} to scan again with this model")
    if skipped:
        _print_skipped(skipped, None if everything else SKIPPED_SHOWN)


def _print_skipped(skipped: list[SkippedFile], limit: int | None) -> None:
    kinds = Counter(file.status for file in skipped)
    say(
        f"Skipped    {counted(len(skipped), 'file')}: "
        + ", ".join(f"{n:,} {kind}" for kind, n in kinds.items())
    )
    # Thousands of files of one kind must not push the one damaged photo out of sight.
    shown = sorted(skipped, key=lambda file: kinds[file.status])[:limit]
    say(*(f"  {file.path}: {file.reason}" for file in shown))
    if len(shown) < len(skipped):
        say(f"  and {len(skipped) - len(shown):,} more; --all lists them")
