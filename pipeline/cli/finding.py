"""The commands that find photos: by people and dates, or by an image."""

import os
import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from facekin.features.errors import UnreadablePhotoError
from facekin.pipeline.cli.options import JsonOption, Shared, library_command
from facekin.pipeline.cli.photo_options import (
    FromOption,
    InOption,
    OnlyOption,
    ToOption,
    WithOption,
    WithoutOption,
    chosen_filter,
    note_undated,
)
from facekin.pipeline.cli.terminal import note, plain, print_json, print_table, say
from facekin.pipeline.errors import UserError
from facekin.pipeline.files import expanded
from facekin.pipeline.library import Library
from facekin.pipeline.library.queries import browse
from facekin.pipeline.library.queries.photo_filter import matching_files
from facekin.pipeline.search.matching import Match, match

if TYPE_CHECKING:
    from facekin.features.records import Box


@library_command
def photos(
    shared: Shared,
    people: WithOption = None,
    without: WithoutOption = None,
    only: OnlyOption = False,
    folders: InOption = None,
    since: FromOption = None,
    until: ToOption = None,
    null: Annotated[bool, typer.Option("--null", "-0", help="End each path with NUL, for xargs -0.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Print the paths of photos and videos, by who is in them, when and where, oldest first."""
    with shared.open() as library, library.reading():
        wanted = chosen_filter(library, people, without, only, folders, since, until)
        found = matching_files(library, wanted)
        note_undated(library, wanted)
    if as_json:
        print_json(found)
        return
    if not found:
        note("No photo matches.")
    # A program that reads the list needs each name's own bytes; only a line break in one cannot pass.
    spelt = sys.stdout.isatty()
    paths = (row["path"] for row in found)
    lines = (plain(path) if spelt or (not null and "\n" in path) else path for path in paths)
    sys.stdout.buffer.write(os.fsencode("".join(line + ("\0" if null else "\n") for line in lines)))
    sys.stdout.buffer.flush()


@library_command
def search(
    shared: Shared,
    image: Annotated[Path, typer.Argument(metavar="IMAGE", help="A photo; it is not added to the library.")],
    limit: Annotated[
        int, typer.Option(min=1, max=10_000, metavar="N", help="Photos to list for each face.")
    ] = 10,
    min_similarity: Annotated[
        float | None,
        typer.Option(
            min=-1, max=1, metavar="COSINE", help="The least that matches; by default, by face model."
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """List the people and photos that match the faces in an image."""
    from concurrent.futures import ThreadPoolExecutor

    from facekin.pipeline.search.measuring import Measuring

    data = _read(expanded(image))
    measuring = Measuring(shared.config.face_model, shared.models)
    with shared.open() as library, ThreadPoolExecutor(1) as threads, closing(measuring):
        model = measuring.model(library)
        # The worker loads its networks while this process loads the index.
        measured = threads.submit(measuring.faces, model, data)
        from facekin.pipeline.search.faces import MATCH_AT, nearest_faces
        from facekin.pipeline.search.stored_index import StoredIndex

        index = StoredIndex(note).current(library)
        try:
            faces = measured.result()
        except UnreadablePhotoError as error:
            raise UserError(f"{image}: {error}") from error
        least = MATCH_AT[model.name] if min_similarity is None else min_similarity
        results = [
            _described(library, face.box, match(library, nearest, limit))
            for face, nearest in nearest_faces(index, faces, limit, least)
        ]
    if as_json:
        print_json(results)
    elif results:
        for number, result in enumerate(results, 1):
            _print_match(number, result)
    else:
        note(f"No face was found in {image}.")


def _read(image: Path) -> bytes:
    from facekin.features.decoding.formats import MAX_FILE_BYTES

    if not image.is_file():
        raise UserError(f"{image} is not a file" if image.exists() else f"there is no file {image}")
    if image.stat().st_size > MAX_FILE_BYTES:
        raise UserError(f"{image} is larger than the limit of {MAX_FILE_BYTES >> 30} GB")
    return image.read_bytes()


def _described(library: Library, box: "Box", matched: Match) -> dict[str, Any]:
    people = [
        {"person": who.id, "name": who.name, "photos": who.photos, "similarity": round(cosine, 3)}
        for who, cosine in matched.people
    ]
    found = [
        {
            "path": str(path),
            "second": hit.second,
            "face": hit.face,
            "person": hit.person,
            "similarity": round(cosine, 3),
        }
        for hit, cosine in matched.photos
        for path, *_ in browse.files(library, hit.photo)[:1]
    ]
    return {"box": [round(side) for side in box], "people": people, "photos": found}


def _print_match(number: int, result: dict[str, Any]) -> None:
    x, y, w, h = result["box"]
    title = f"Face {number} ({w}x{h} px at {x}, {y})"
    say(*([""] if number > 1 else []), f"{title}:" if result["photos"] else f"{title}: no match")
    if result["people"]:
        rows = [
            (f"{row['similarity']:.2f}", row["person"], row["name"], row["photos"])
            for row in result["people"]
        ]
        print_table(("Similarity", "Person", "Name", "Photos"), rows)
        say("")
    if result["photos"]:
        paths = [(f"{row['similarity']:.2f}", row["person"], _place(row)) for row in result["photos"]]
        print_table(("Similarity", "Person", "Photo"), paths)


def _place(row: dict[str, Any]) -> str:
    """A hit's path, with the time in a video."""
    if row["second"] is None:
        return str(row["path"])
    minutes, seconds = divmod(int(row["second"]), 60)
    return f"{row['path']} at {minutes}:{seconds:02}"
