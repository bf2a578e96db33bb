"""From a folder of photos to people."""

from facekin.pipeline.cli.group import FullOption, group_and_show
from facekin.pipeline.cli.options import Shared, library_command
from facekin.pipeline.cli.scan import (
    ExcludeOption,
    FaceModelOption,
    PhotosArgument,
    RetryOption,
    SchedulerOption,
    open_for_scan,
    scan_with_progress,
)


@library_command
def run(
    shared: Shared,
    photos: PhotosArgument,
    exclude: ExcludeOption = None,
    face_model: FaceModelOption = None,
    scheduler: SchedulerOption = None,
    retry: RetryOption = False,
    full: FullOption = False,
) -> None:
    """Scan photos, group the faces and list the people."""
    with open_for_scan(shared, photos) as library:
        scan_with_progress(shared, library, photos, exclude, face_model, scheduler, retry)
        group_and_show(shared, library, full)
