"""Finds and clears what facekin itself wrote about a person who is to be forgotten."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from facekin.pipeline.errors import UserError
from facekin.pipeline.export import sidecar_files
from facekin.pipeline.export.batches import in_batches
from facekin.pipeline.export.file_names import safe_name
from facekin.pipeline.export.made_files import can_go, kept_warning, our_files
from facekin.pipeline.export.sidecar_changes import record_for
from facekin.pipeline.export.sidecar_clearing import Clearer, Sidecar
from facekin.pipeline.export.sidecar_edit import FaceState
from facekin.pipeline.interchange.manifest import write_manifest
from facekin.pipeline.library import Library
from facekin.pipeline.library.queries import exports
from facekin.pipeline.library.scanned import file_tags, xmp_names
from facekin.pipeline.scan.pool import Lost
from facekin.pipeline.wording import counted

PLACES_SHOWN = 10


@dataclass
class Traces:
    """What `find_traces` found. Nothing has been changed until `clear` is called."""

    library: Library
    workers: int | None
    names: set[str]
    """The person's name, which a slip may also have put on other faces."""
    sidecars: list[Sidecar] = field(default_factory=list)
    exported: list[Path] = field(default_factory=list)
    """The person's folders and archives."""
    problems: list[str] = field(default_factory=list)
    """What holds the name, or may, and cannot be cleared."""

    def lines(self) -> list[str]:
        """What `clear` would change, for the user to confirm."""
        by_folder = Counter(sidecar.path.rpartition(os.sep)[0] for sidecar in self.sidecars)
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
        self.clear_sidecars(self.sidecars, dry_run=False)
        for place in self.exported:
            try:
                self.problems += self._remove(place)
            except (UserError, OSError) as error:
                self.problems.append(f"Cannot clear {place}: {getattr(error, 'strerror', error)}.")
        file_tags.drop_exported(self.library, self.exported)
        return list(dict.fromkeys(self.problems))

    def clear_sidecars(self, sidecars: Sequence[Sidecar], *, dry_run: bool) -> set[str]:
        """Takes the name out of these sidecars, and returns the paths of those that held it."""
        holding: set[str] = set()
        for batch, result in in_batches(Clearer(self.names, dry_run), sidecars, self.workers):
            if isinstance(result, Lost):
                self.problems.append(
                    f"The name may still be in {len(batch)} sidecars from {batch[0].path} on."
                )
            else:
                holding.update(result[0])
                self.problems += result[1]
        return holding

    def _remove(self, place: Path) -> list[str]:
        if not place.parent.is_dir():
            return [f"Cannot reach {place}, which facekin once exported."]
        folder = place if place.is_dir() else place.parent
        ours, kept = our_files(folder), []
        for name in [name for name in ours if folder is place or name == place.name]:
            if can_go(self.library, path := folder / name, ours[name]):
                path.unlink()
                del ours[name]
            else:
                kept.append(kept_warning(path))
        write_manifest(folder, ours)
        if not kept and place.exists():
            kept.append(f"Kept {place}: it holds something that you added or changed.")
        return kept


def find_traces(library: Library, faces: Collection[int], workers: int | None = None) -> Traces:
    """What facekin has written about these faces, and exported for the people who have no others."""
    people, every_version = exports.people_within(library, faces), exports.with_versions(library, faces)
    names = {name for name in people.values() if name}
    traces = Traces(library, workers, names)
    sidecars = list(_sidecars(traces, every_version))
    # Only the sidecars that facekin does not know it wrote the name into are opened before the user confirms.
    unsure = {each.path: each for each in sidecars if not _was_written(each, names)}
    holding = traces.clear_sidecars(list(unsure.values()), dry_run=True)
    traces.sidecars = [each for each in sidecars if each.path not in unsure or each.path in holding]
    labels = {safe_name(name) + ending for name in names for ending in ("", ".zip")}
    digests = {digest.hex() for digest in exports.digests_with(library, every_version)}
    for place, person in file_tags.exported_people(library).items():
        is_merged_in = people and person is None and _shows_mostly(place, digests)
        if person in people or place.name in labels or is_merged_in:
            traces.exported.append(place)
    return traces


def _sidecars(traces: Traces, faces: set[int]) -> Iterator[Sidecar]:
    """The sidecars that may hold the name: those beside the photos, and any others that facekin wrote."""
    library, folders, seen = traces.library, sidecar_files.Folders(), set()
    tags, records = xmp_names.all_tags(library), file_tags.all_file_tags(library)
    is_folder = cache(os.path.isdir)
    for photo in exports.photos_with_tags(library, [*faces, *xmp_names.faces_tagged(library, traces.names)]):
        (folder, name), ids = os.path.split(photo.file.path), [face.id for face in photo.faces]
        paths = [path for face in ids for path, tag in records[face].items() if tag.written]
        if any(tags[face] for face in ids):
            if not is_folder(folder):
                traces.problems.append(f"Cannot reach {folder}, where sidecars may hold the name.")
            paths += (str(Path(folder, each)) for each in folders.sidecars(folder).to_read(name))
        for path in paths:
            if path not in seen and os.path.lexists(path):
                seen.add(path)
                states = [FaceState("", record_for(records[face], path), tags[face]) for face in ids]
                yield Sidecar(path, photo, states, [at for at, face in enumerate(ids) if face in faces])
    if not all(all(tags[face].values()) for face in faces):
        traces.problems.append("Names that other programs wrote into photos or beside them are still there.")


def _was_written(sidecar: Sidecar, names: set[str]) -> bool:
    """Whether the library has a record of writing one of the names, or any for the person's faces, there."""
    written = [state.record.written for state in sidecar.states]
    return any(written[face] for face in sidecar.forgotten) or not names.isdisjoint(written)


def _shows_mostly(place: Path, digests: set[str]) -> bool:
    """Whether most photos in an exported folder or archive have one of these digests."""
    files = our_files(place) if place.is_dir() else {"": our_files(place.parent).get(place.name)}
    held = [digest[:64] for made in files.values() if made for digest in made.digest.split(" ")]
    return 2 * sum(digest in digests for digest in held) > len(held)
