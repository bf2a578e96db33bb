"""Finds and clears what facekin itself wrote about a person who is to be forgotten."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from facekin.pipeline.errors import UserError
from facekin.pipeline.export import sidecar_files
from facekin.pipeline.export.file_names import safe_name
from facekin.pipeline.export.made_files import can_go, kept_warning, our_files
from facekin.pipeline.export.outcome import SkippedError
from facekin.pipeline.export.sidecar_changes import record_for
from facekin.pipeline.export.sidecar_edit import FaceState, SidecarEdit
from facekin.pipeline.interchange.manifest import write_manifest
from facekin.pipeline.library import Library
from facekin.pipeline.library.queries import exports
from facekin.pipeline.library.queries.exports import ExportedPhoto
from facekin.pipeline.library.scanned import file_tags, xmp_names
from facekin.pipeline.wording import counted

PLACES_SHOWN = 10


@dataclass
class Traces:
    """What `find_traces` found. Nothing has been changed until `clear` is called."""

    library: Library
    faces: set[int]
    names: set[str]
    """The person's name, which a slip may also have put on other faces."""
    sidecars: dict[str, ExportedPhoto] = field(default_factory=dict)
    exported: list[Path] = field(default_factory=list)
    """The person's folders and archives."""
    problems: list[str] = field(default_factory=list)
    """What holds the name, or may, and cannot be cleared."""

    def __post_init__(self) -> None:
        self._tags, self._records = xmp_names.all_tags(self.library), file_tags.all_file_tags(self.library)
        self._in_others_files = not all(all(self._tags[face].values()) for face in self.faces)

    def lines(self) -> list[str]:
        """What `clear` would change, for the user to confirm."""
        by_folder: dict[Path, int] = {}
        for folder in (Path(path).parent for path in self.sidecars):
            by_folder[folder] = by_folder.get(folder, 0) + 1
        lines = [
            f"the name in {counted(count, 'sidecar')} in {folder}" for folder, count in by_folder.items()
        ]
        if len(lines) > PLACES_SHOWN:
            lines[PLACES_SHOWN:] = [f"the name in the sidecars of {len(lines) - PLACES_SHOWN:,} more folders"]
        for path in filter(os.path.lexists, self.exported):
            what = counted(len(our_files(path)), "exported file") + " in" if path.is_dir() else "the archive"
            lines.append(f"{what} {path}")
        return ["It also removes what facekin wrote:", *(f"  {line}" for line in lines)] if lines else []

    def clear(self) -> list[str]:
        """Clears it all, and returns a warning for each thing that is left."""
        problems = list(self.problems)
        for path, photo in self.sidecars.items():
            try:
                # Read again, since the user may have taken a while to confirm.
                content = self.cleared(path, photo)
                if content == b"":
                    Path(path).unlink()
                elif content and (error := sidecar_files.write_sidecar(path, content, None)):
                    problems.append(error)
            except (SkippedError, OSError) as error:
                problems.append(f"The name is still in {path}: {getattr(error, 'strerror', error)}")
        for place in self.exported:
            try:
                problems += self._remove(place)
            except (UserError, OSError) as error:
                problems.append(f"Cannot clear {place}: {getattr(error, 'strerror', error)}.")
        file_tags.drop_exported(self.library, self.exported)
        if self._in_others_files:
            problems.append("Names that other programs wrote into photos or beside them are still there.")
        return problems

    def cleared(self, path: str, photo: ExportedPhoto) -> bytes | None:
        """The sidecar without the faces' names: None if it has none, and empty if it is then of no use."""
        found = sidecar_files.open_sidecar(path)
        if not found:
            return None
        packet, before = found[0], found[0].to_bytes()
        states = [FaceState("", record_for(self._records[f.id], path), self._tags[f.id]) for f in photo.faces]
        positions = [position for position, face in enumerate(photo.faces) if face.id in self.faces]
        SidecarEdit(packet, photo, states).erase(positions, self.names)
        if (content := packet.to_bytes()) == before:
            return None
        can_compare = packet.is_ours and Path(photo.file.path).is_file() and not Path(path).is_symlink()
        if can_compare and sidecar_files.adds_nothing(packet, sidecar_files.start_sidecar(photo.file.path)):
            return b""
        return content

    def sidecars_of(self, photo: ExportedPhoto, folders: sidecar_files.Folders) -> Iterator[str]:
        """The sidecars beside the photo, and any others that facekin wrote for its faces."""
        folder, name = os.path.split(photo.file.path)
        if any(self._tags[face.id] for face in photo.faces):
            if not Path(folder).is_dir():
                self.problems.append(f"Cannot reach {folder}, where sidecars may hold the name.")
            yield from (str(Path(folder, each)) for each in folders.sidecars(folder).to_read(name))
        for face in photo.faces:
            yield from (path for path, tag in self._records[face.id].items() if tag.written)

    def _remove(self, place: Path) -> list[str]:
        if not place.parent.is_dir():
            return [f"Cannot reach {place}, which facekin once exported."]
        folder = place if place.is_dir() else place.parent
        ours, kept = our_files(folder), []
        for name in [name for name in ours if place in (folder, folder / name)]:
            if can_go(self.library, folder / name, ours[name]):
                (folder / name).unlink()
                del ours[name]
            else:
                kept.append(kept_warning(folder / name))
        write_manifest(folder, ours)
        if not kept and place.exists():
            kept.append(f"Kept {place}: it holds something that you added or changed.")
        return kept


def find_traces(library: Library, faces: Collection[int]) -> Traces:
    """What facekin has written about these faces, and exported for the people who have no others."""
    people, folders = exports.people_within(library, faces), sidecar_files.Folders()
    names = {name for name in people.values() if name}
    traces = Traces(library, exports.with_versions(library, faces), names)
    for photo in exports.photos_with_tags(library, [*faces, *xmp_names.faces_tagged(library, names)]):
        for path in dict.fromkeys(traces.sidecars_of(photo, folders)):
            try:
                if path not in traces.sidecars and traces.cleared(path, photo) is not None:
                    traces.sidecars[path] = photo
            except SkippedError as error:
                traces.problems.append(str(error))
    traces.problems = list(dict.fromkeys(traces.problems))
    labels = {safe_name(name) + ending for name in names for ending in ("", ".zip")}
    digests = {digest.hex() for digest in exports.digests_with(library, traces.faces)}
    for place, person in file_tags.exported_people(library).items():
        is_merged_in = people and person is None and _shows_mostly(place, digests)
        if person in people or place.name in labels or is_merged_in:
            traces.exported.append(place)
    return traces


def _shows_mostly(place: Path, digests: set[str]) -> bool:
    """Whether most photos in an exported folder or archive have one of these digests."""
    files = our_files(place) if place.is_dir() else {"": our_files(place.parent).get(place.name)}
    held = [digest[:64] for made in files.values() if made for digest in made.digest.split(" ")]
    return 2 * sum(digest in digests for digest in held) > len(held)
