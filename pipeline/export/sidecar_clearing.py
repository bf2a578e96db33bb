"""Takes a forgotten person's name out of sidecars. It needs no library, so worker processes can do it."""

import os
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from facekin.pipeline.export import sidecar_files
from facekin.pipeline.export.batches import WRITERS
from facekin.pipeline.export.outcome import SkippedError
from facekin.pipeline.export.sidecar_edit import FaceState, SidecarEdit
from facekin.pipeline.library.queries.exports import ExportedPhoto


class Sidecar(NamedTuple):
    path: str
    photo: ExportedPhoto
    states: Sequence[FaceState]
    """One for each of the photo's faces."""
    forgotten: Sequence[int]
    """The positions of the person's faces among those."""


@dataclass
class Clearer:
    """A task for `in_batches`."""

    names: Collection[str]
    dry_run: bool

    def start(self) -> None:
        pass

    def __call__(self, sidecars: Sequence[Sidecar], _ask: object) -> tuple[list[str], list[str]]:
        """The paths of the sidecars that held the name, and a warning for each that may still hold it."""
        contents, problems = {}, []
        for sidecar in sidecars:
            try:
                if (content := self._cleared(sidecar)) is not None:
                    contents[sidecar.path] = content
            except SkippedError as error:
                problems.append(f"{error} It may still hold the name.")
        if not self.dry_run:
            with ThreadPoolExecutor(WRITERS) as writers:
                problems += filter(None, writers.map(_store, contents, contents.values()))
        return list(contents), problems

    def _cleared(self, sidecar: Sidecar) -> bytes | None:
        """The sidecar without the name: None if it does not hold it, and empty if it is then of no use."""
        found = sidecar_files.open_sidecar(sidecar.path)
        if not found:
            return None
        packet, before, photo = found[0], found[0].to_bytes(), sidecar.photo.file.path
        SidecarEdit(packet, sidecar.photo, sidecar.states).erase(sidecar.forgotten, self.names)
        if (content := packet.to_bytes()) == before:
            return None
        can_compare = packet.is_ours and os.path.isfile(photo) and not os.path.islink(sidecar.path)  # noqa: PTH113, PTH114 (never raise)
        if can_compare and sidecar_files.adds_nothing(packet, sidecar_files.start_sidecar(photo)):
            return b""
        return content


def _store(path: str, content: bytes) -> str | None:
    """Replaces the sidecar, or with no content deletes it. Returns what went wrong."""
    try:
        if content:
            return sidecar_files.write_sidecar(path, content, None)
        Path(path).unlink()
    except OSError as error:
        return f"The name is still in {path}: {error.strerror}."
    return None
