"""The `scan` command, and what `run` shares with it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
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
    list[Path] | None,
    typer.Argument(
        metavar="[PHOTOS...]",
        readable=False,
        help="Folders of photos, or single photos; by default, the folders scanned before.",
    ),
]
ExcludeOption = Annotated[
    list[str] | None,
    typer.Option(
        "--exclude",
        metavar="PATTERN",
        help="Leave out, from now on, a path, a name or a glob such as '*.png'. May be repeated.",
    ),
]
IncludeOption = Annotated[
    list[str] | None,
    typer.Option("--include", metavar="PATTERN", help="Take back an earlier --exclude. May be repeated."),
]
VideosOption = Annotated[
    bool | None,
    typer.Option(
        "--videos/--no-videos",
        show_default=False,
        help="Scan videos, as at first, or leave them out from now on.",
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
QuietOption = Annotated[
    bool, typer.Option("--quiet", help="Print only warnings and errors, and give way to a running scan.")
]

WARNINGS_SHOWN = 20


@dataclass(frozen=True)
class Request:
    """What the user asked of a scan."""

    photos: Sequence[Path] | None
    exclude: Sequence[str] | None
    include: Sequence[str] | None
    videos: bool | None
    face_model: str | None
    scheduler: str | None
    retry: bool
    quiet: bool


@library_command
def scan(
    shared: Shared,
    photos: PhotosArgument = None,
    exclude: ExcludeOption = None,
    include: IncludeOption = None,
    videos: VideosOption = None,
    face_model: FaceModelOption = None,
    scheduler: SchedulerOption = None,
    retry: RetryOption = False,
    quiet: QuietOption = False,
) -> None:
    """Find and measure the faces in new and changed photos and videos."""
    request = Request(photos, exclude, include, videos, face_model, scheduler, retry, quiet)
    with opened_for(shared, request) as library:
        scan_and_show(shared, library, request)


@contextmanager
def opened_for(shared: Shared, request: Request) -> Iterator[Library]:
    """Opens the library, but makes no new one for a mistyped folder or for none."""
    for folder in request.photos or ():
        if not shared.folder.exists() and not real_path(folder).exists():
            raise UserError(f"there is no folder or file {folder}")
    with shared.open(create=bool(request.photos)) as library:
        # Scheduled runs must not pile up behind a long one, which is doing their work.
        plain = not (request.photos or request.exclude or request.include) and request.videos is None
        if request.quiet and plain and library.is_running("scan"):
            raise typer.Exit
        yield library


def scan_and_show(shared: Shared, library: Library, request: Request) -> None:
    """Scans, and prints what was done."""
    from facekin.pipeline.cli.scan_progress import showing_progress
    from facekin.pipeline.scan.keeping_up import scan_and_remember, settings_of
    from facekin.pipeline.scan.model import chosen_model
    from facekin.pipeline.scan.run import Scan

    configured = shared.config.scan if shared.configured else None
    try:
        with showing_progress(request.quiet) as listener, library.lock("scan", listener.note):
            job = Scan(
                model=chosen_model(library, shared.config.face_model, request.face_model, shared.models),
                settings=settings_of(
                    library, configured, request.exclude or (), request.include or (), request.videos
                ),
                workers=shared.workers,
                scheduler=request.scheduler,
                retry=request.retry,
                listener=listener,
            )
            report = scan_and_remember(library, job, request.photos or ())
    except KeyboardInterrupt:
        note("Stopped. What was scanned is kept; run the same command to resume.")
        raise
    note_warnings(report.warnings)
    if not request.quiet:
        say(*summary(report))


def note_warnings(warnings: Sequence[str]) -> None:
    for warning in warnings[:WARNINGS_SHOWN]:
        note(warning)
    if (more := len(warnings) - WARNINGS_SHOWN) > 0:
        note(f"... and {counted(more, 'more warning')}.")


def summary(report: "Report") -> list[str]:
    """The lines that say what a scan did."""
    videos = f" and {counted(report.videos, 'video')}," if report.videos else ""
    done = [f"Scanned {counted(report.measured, 'photo')}{videos} and found {counted(report.faces, 'face')}"]
    others = {
        "unchanged": report.unchanged,
        "moved or copied": report.recognised,
        "with new metadata only": report.retagged,
    }
    lines = ["; ".join(done + [f"{number:,} {what}" for what, number in others.items() if number]) + "."]
    lines += [f"Passed over {folder}, which is not there just now." for folder in report.passed_over]
    lines += report.imports
    skipped = report.skipped
    kinds = [
        (skipped["failed"] + skipped["unreadable"], "unreadable file", ""),
        (skipped["unsupported"], "archive or image of another kind", "archives or images of other kinds"),
        (skipped["hidden"], "folder marked .nomedia", "folders marked .nomedia"),
        (skipped["video"], "video", ""),
        (skipped["placeholder"], "cloud placeholder", ""),
        (skipped["forgotten"], "forgotten photo", ""),
    ]
    reasons = "`facekin status` gives the reasons."
    if listed := ", ".join(counted(*kind) for kind in kinds if kind[0]):
        lines.append(f"Not scanned: {listed}. {reasons}")
    remarks = [
        (report.incomplete, "file", f"Scanned only in part: {{}}. {reasons}"),
        (report.versions, "photo", "Counted once, as a copy or an edit of another: {}."),
        (report.forgotten_faces, "face", "Left out, as forgotten: {}."),
        (report.missing, "photo", "Missing: {}, kept until you run `facekin prune`."),
        (
            report.other_model,
            "photo",
            "Still with the former face model: {}, left out of the grouping until a scan can read them.",
        ),
    ]
    return lines + [text.format(counted(number, noun)) for number, noun, text in remarks if number]
