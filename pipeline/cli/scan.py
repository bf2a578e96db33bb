"""The `scan` command, which `run` shares."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facekin.pipeline.cli.options import Shared, library_command
from facekin.pipeline.cli.terminal import note, say
from facekin.pipeline.errors import UserError
from facekin.pipeline.files import real_path
from facekin.pipeline.library import Library
from facekin.pipeline.wording import counted

if TYPE_CHECKING:
    from facekin.pipeline.scan.report import Report

PhotosArgument = Annotated[
    list[Path],
    typer.Argument(metavar="PHOTOS...", readable=False, help="Folders of photos, or single photos."),
]
ExcludeOption = Annotated[
    list[str] | None,
    typer.Option(
        "--exclude",
        metavar="PATTERN",
        help="Leave out a folder or file: a path, a name or a glob such as '*.png'. May be repeated.",
    ),
]
FaceModelOption = Annotated[
    str | None,
    typer.Option(
        "--face-model",
        metavar="NAME",
        help="sface, facenet or onnx; by default the library's own, at first sface. A change embeds again.",
    ),
]
SchedulerOption = Annotated[
    str | None,
    typer.Option(
        "--scheduler", metavar="ADDRESS", help="Measure on a Dask cluster, on loopback or over TLS."
    ),
]
RetryOption = Annotated[bool, typer.Option("--retry", help="Try again the files that failed before.")]

WARNINGS_SHOWN = 20


@library_command
def scan(
    shared: Shared,
    photos: PhotosArgument,
    exclude: ExcludeOption = None,
    face_model: FaceModelOption = None,
    scheduler: SchedulerOption = None,
    retry: RetryOption = False,
) -> None:
    """Find and measure the faces in new and changed photos."""
    with open_for_scan(shared, photos) as library:
        scan_with_progress(shared, library, photos, exclude, face_model, scheduler, retry)


def open_for_scan(shared: Shared, folders: Sequence[Path]) -> Library:
    """Opens the library, but makes no new one for a mistyped folder."""
    for folder in folders:
        if not shared.folder.exists() and not real_path(folder).exists():
            raise UserError(f"there is no folder or file {folder}")
    return shared.open(create=True)


def scan_with_progress(
    shared: Shared,
    library: Library,
    folders: Sequence[Path],
    exclude: Sequence[str] | None = None,
    face_model: str | None = None,
    scheduler: str | None = None,
    retry: bool = False,
) -> "Report":
    """Scans, and prints what was done."""
    from facekin.pipeline.cli.scan_progress import showing_progress
    from facekin.pipeline.scan.model import chosen_model
    from facekin.pipeline.scan.run import Scan

    model = chosen_model(library, shared.config.face_model, face_model, shared.models)
    settings = replace(shared.config.scan, exclude=(*shared.config.scan.exclude, *(exclude or ())))
    try:
        with showing_progress() as listener:
            report = Scan(
                model=model,
                settings=settings,
                workers=shared.workers,
                scheduler=scheduler,
                retry=retry,
                listener=listener,
            ).run(library, folders)
    except KeyboardInterrupt:
        note("Stopped. What was scanned is kept; run the same command to resume.")
        raise
    note_warnings(report.warnings)
    say(*_summary(report))
    return report


def note_warnings(warnings: Sequence[str]) -> None:
    for warning in warnings[:WARNINGS_SHOWN]:
        note(warning)
    if (more := len(warnings) - WARNINGS_SHOWN) > 0:
        note(f"... and {counted(more, 'more warning')}.")


def _summary(report: "Report") -> list[str]:
    done = [f"Scanned {counted(report.measured, 'photo')} and found {counted(report.faces, 'face')}"]
    done += [f"{report.unchanged:,} unchanged"] if report.unchanged else []
    done += [f"{report.recognised:,} moved or copied"] if report.recognised else []
    lines = ["; ".join(done) + "."]
    if report.names:
        lines.append(f"Read {counted(report.names, 'name')} from XMP face regions.")
    skipped = report.skipped
    kinds = {
        "unreadable file": skipped["failed"] + skipped["unreadable"],
        "video": skipped["video"],
        "cloud placeholder": skipped["placeholder"],
        "forgotten photo": skipped["forgotten"],
    }
    if listed := ", ".join(counted(number, noun) for noun, number in kinds.items() if number):
        lines.append(f"Not scanned: {listed}. `facekin status` gives the reasons.")
    if report.missing:
        lines.append(f"Missing: {counted(report.missing, 'photo')}, kept until you run `facekin prune`.")
    if report.stale:
        lines.append(
            f"Still with the former face model: {counted(report.stale, 'photo')}, "
            "left out of the grouping until a scan can read them."
        )
    return lines
