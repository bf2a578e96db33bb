"""From a folder of photos to people."""

from facekin.pipeline.cli.group import FullOption, PriorOption, describe_and_group, show_people
from facekin.pipeline.cli.options import Shared, library_command
from facekin.pipeline.cli.scan import (
    ExcludeOption,
    FaceModelOption,
    IncludeOption,
    PhotosArgument,
    QuietOption,
    Request,
    RetryOption,
    SchedulerOption,
    VideosOption,
    opened_for,
    scan_and_show,
)
from facekin.pipeline.cli.terminal import say
from facekin.pipeline.library.queries.arrivals import Arrival, arrivals
from facekin.pipeline.library.scanned.photos import newest_photo
from facekin.pipeline.wording import counted

NAMES_SHOWN = 12


@library_command
def run(
    shared: Shared,
    photos: PhotosArgument = None,
    exclude: ExcludeOption = None,
    include: IncludeOption = None,
    videos: VideosOption = None,
    face_model: FaceModelOption = None,
    scheduler: SchedulerOption = None,
    retry: RetryOption = False,
    quiet: QuietOption = False,
    full: FullOption = False,
    prior: PriorOption = None,
) -> None:
    """Scan photos, group the faces and list the people. Alone, it updates the folders scanned before."""
    request = Request(photos, exclude, include, videos, face_model, scheduler, retry, quiet)
    with opened_for(shared, request) as library:
        newest = newest_photo(library)
        scan_and_show(shared, library, request)
        describe_and_group(shared, library, full=full, prior=prior, quiet=quiet)
        if not quiet:
            if newest and (people := arrivals(library, newest)):
                say(f"In the new photos: {_who(people)}.")
            show_people(library)


def _who(people: list[Arrival]) -> str:
    """As in "Ann (12), person 7 (3) and 2 new people"."""
    familiar = [each for each in people if each.name or not each.is_new]
    parts = [f"{each.name or f'person {each.person}'} ({each.photos:,})" for each in familiar[:NAMES_SHOWN]]
    if more := len(familiar[NAMES_SHOWN:]):
        parts.append(f"{more:,} more")
    if new := len(people) - len(familiar):
        parts.append(counted(new, "new person", "new people"))
    return " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))
