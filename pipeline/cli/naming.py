"""Portraits, from `facekin name --portraits` or from a backup."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path

from facekin.features.decoding.formats import MAX_FILE_BYTES, PHOTO_EXTENSIONS
from facekin.features.errors import UnreadablePhotoError
from facekin.pipeline.cli.options import Shared
from facekin.pipeline.cli.terminal import note, say
from facekin.pipeline.errors import UserError
from facekin.pipeline.files import real_path
from facekin.pipeline.grouping.naming import apply_names
from facekin.pipeline.grouping.regroup import regroup
from facekin.pipeline.library import Library
from facekin.pipeline.library.names import name_key
from facekin.pipeline.library.people import person_named
from facekin.pipeline.library.scanned.photo_tags import (
    Portrait,
    drop_portraits,
    is_forgotten_name,
    put_portraits,
    waiting_portraits,
)
from facekin.pipeline.library.scanned.photos import MeasuredFace
from facekin.pipeline.wording import counted

BACKGROUND = 0.25
"""A face with less than this share of the largest one's area is in a portrait's background."""


def add_portraits(shared: Shared, folder: Path) -> None:
    """Measures the portraits in `folder`, names the people whom they show, and keeps the rest for later."""
    from facekin.pipeline.scan.plan import has_vanished

    if not real_path(folder).is_dir():
        raise UserError(f"there is no folder {folder}")
    files = list(_portrait_files(real_path(folder)))

    def is_withdrawn(portrait: Portrait) -> bool:
        return Path(portrait.path).is_relative_to(real_path(folder)) and has_vanished(portrait.path)

    if shared.folder.exists():
        with shared.open(create=True) as library, library.writing():
            drop_portraits(library, [each for each in waiting_portraits(library) if is_withdrawn(each)])
    if not files:
        raise UserError(f"{folder} holds no portraits; name them NAME.jpg, or put them in a folder NAME")
    with shared.open(create=True) as library:
        if not _name_from(shared, library, files):
            raise UserError("none of the portraits can be used")


def restore_portraits(shared: Shared, library: Library, saved: Mapping[str, str]) -> None:
    """Measures again the portraits that were waiting at a backup, given as names by path, if still of use."""
    waiting = {portrait.path for portrait in waiting_portraits(library)}
    files = [
        (name, Path(path))
        for path, name in saved.items()
        if not (path in waiting or person_named(library, name) or is_forgotten_name(library, name))
    ]
    if files:
        _name_from(shared, library, files)


def _name_from(shared: Shared, library: Library, files: list[tuple[str, Path]]) -> bool:
    """Stores the portraits and names whom they show. Returns whether any of them could be used."""
    portraits = list(_measured(shared, library, files))
    if not portraits:
        return False
    put_portraits(library, portraits)
    people = counted(len({each.name for each in portraits}), "person", "people")
    say(f"Read {counted(len(portraits), 'portrait')} of {people}.")

    def group() -> None:
        regroup(library, waiting=note, workers=shared.workers)

    if library.get("face_model"):
        group()
        for line in apply_names(library, group):
            say(line)
    else:
        say("`facekin run PHOTOS` will name them as they turn up.")
    return True


def _portrait_files(folder: Path) -> Iterator[tuple[str, Path]]:
    """Each image in `folder/NAME.ext` or `folder/NAME/`, with the name as it is written."""
    for path in sorted([*folder.glob("*"), *folder.glob("*/*")]):
        parts = path.relative_to(folder).parts
        is_hidden = any(part.startswith((".", "@")) for part in parts)
        if path.suffix.lower() in PHOTO_EXTENSIONS and not is_hidden and path.is_file():
            yield parts[0] if len(parts) > 1 else path.stem, path


def _measured(shared: Shared, library: Library, files: list[tuple[str, Path]]) -> Iterator[Portrait]:
    """The portraits that have a usable name and one face. Each of the others is reported."""
    from facekin.pipeline.interchange.importing import tag_name
    from facekin.pipeline.search.faces import MATCH_AT
    from facekin.pipeline.search.measuring import Measuring

    spellings: dict[str, str] = {}
    with closing(Measuring(shared.config.face_model, shared.models)) as measuring:
        model = measuring.model(library)
        for written, path in files:
            try:
                if not (name := tag_name(written)):
                    raise UnreadablePhotoError(f"“{written}” is not a name")
                if path.stat().st_size > MAX_FILE_BYTES:
                    raise UnreadablePhotoError(f"it is larger than the limit of {MAX_FILE_BYTES >> 30} GB")
                face = _subject(measuring.faces(model, path.read_bytes()))
            except (UnreadablePhotoError, OSError) as error:
                note(f"Left out the portrait {path}: {getattr(error, 'strerror', error)}.")
                continue
            name = spellings.setdefault(name_key(name), name)
            yield Portrait(str(path), name, model.identity(), face.embedding, MATCH_AT[model.name])


def _subject(faces: list[MeasuredFace]) -> MeasuredFace:
    """The one face of a portrait, whoever is in the background."""
    if not faces:
        raise UnreadablePhotoError("no face was found in it")
    areas = [face.box[2] * face.box[3] for face in faces]
    foreground = [face for face, area in zip(faces, areas, strict=True) if area >= BACKGROUND * max(areas)]
    if len(foreground) > 1:
        raise UnreadablePhotoError(f"it shows {len(foreground)} faces; crop it to one")
    return foreground[0]
