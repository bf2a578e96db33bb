"""A scan, from folders to a library."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from facekin.features.models.face_model import FaceModel
from facekin.features.models.files import prepare
from facekin.pipeline.errors import UserError
from facekin.pipeline.files import real_path
from facekin.pipeline.interchange.importing import import_waiting
from facekin.pipeline.library import Library
from facekin.pipeline.library.scanned import forgotten, locations, photos
from facekin.pipeline.scan.edited_photos import areas_of
from facekin.pipeline.scan.examine import Catalogue, Examiner, Job, Looked, Measured, Outcome, Skipped
from facekin.pipeline.scan.exclusions import Exclusions
from facekin.pipeline.scan.model import adopt_model
from facekin.pipeline.scan.plan import Plan, is_under
from facekin.pipeline.scan.pool import LocalPool, Lost, available_cores
from facekin.pipeline.scan.report import Report
from facekin.pipeline.scan.second_look import SecondLook
from facekin.pipeline.scan.settings import ScanSettings
from facekin.pipeline.scan.store import Store
from facekin.pipeline.wording import counted


class Listener:
    """Hears how a scan is going; this one says nothing."""

    def note(self, message: str) -> None: ...

    def listing(self, files: int) -> None: ...

    def downloading(self, name: str, done: int, total: int) -> None: ...

    def scanning(self, done: int, total: int) -> None: ...


@dataclass(frozen=True, kw_only=True)
class Scan:
    model: FaceModel
    settings: ScanSettings = field(default_factory=ScanSettings)
    workers: int | None = None
    scheduler: str | None = None
    retry: bool = False
    """Read the files that failed before, even if they are unchanged."""
    listener: Listener = field(default_factory=Listener)

    def run(self, library: Library, folders: Iterable[Path]) -> Report:
        """Brings the library up to date with the folders. Stopped at any moment, it leaves it valid."""
        roots = sorted(set(map(real_path, folders)))
        if self.scheduler:
            from facekin.pipeline.scan.cluster import check_scheduler

            check_scheduler(self.scheduler)
        identity, report = self.model.identity(), Report()
        with library.lock("scan", waiting=self.listener.note):
            stale = photos.stale_photos(library, identity)
            stored = locations.all_locations(library)
            plan = Plan(stored, locations.other_files(library), stale, self.retry, report)
            left_out = [library.folder, *forgotten.forgotten_folders(library)]
            exclusions = Exclusions(self.settings.exclude, left_out)
            plan.survey(_reachable(roots, stored, exclusions, report), exclusions, self.listener.listing)
            _record_survey(library, plan)
            store = Store(library, self.model, identity, stored, report)
            try:
                for found, skipped in plan.to_skip:
                    store.add(found, skipped)
                for found in plan.new_sidecars:
                    store.add(found, None)
                if plan.to_read:
                    self._read_files(library, plan, _catalogue(library, identity, stale), store)
            except KeyboardInterrupt:
                store.flush()
                raise
            store.flush()
            if photos.has_photos(library, identity):
                adopt_model(library, self.model, identity)
            report.faces += self._look_again(library, identity)
            report.names = import_waiting(library)
            report.missing = sum(map(is_under(roots), locations.missing_paths(library)))
            report.stale = photos.count_stale(library, identity) if stale else 0
        return report

    def _read_files(self, library: Library, plan: Plan, catalogue: Catalogue, store: Store) -> None:
        self._prepare()
        if any(
            found.path in plan.stored and plan.stored[found.path].photo in plan.stale
            for found in plan.to_read
        ):
            self.listener.note(
                f"Embedding the library's faces again with {self.model.name}; decisions are kept."
            )
        waiting = {found.path: found for found in plan.to_read}
        jobs = [_job(library, path) if path in plan.stored else Job(path) for path in waiting]
        store.progress = {"done": 0, "total": len(jobs)}
        library.set("scan_progress", store.progress)
        self.listener.scanning(0, len(jobs))
        with closing(self._results(jobs, catalogue)) as results:
            for done, (job, outcome) in enumerate(results, 1):
                assert not isinstance(outcome, Looked)
                store.progress["done"] = done
                store.add(
                    waiting[job.path], Skipped("failed", *outcome) if isinstance(outcome, Lost) else outcome
                )
                if isinstance(outcome, Measured):
                    catalogue.finished.add(outcome.digest)
                self.listener.scanning(done, len(jobs))

    def _look_again(self, library: Library, identity: str) -> int:
        """Returns the number of faces found."""
        look = SecondLook(library, identity)
        if not look.jobs:
            return 0
        self._prepare()
        self.listener.note(f"Looking closer at {counted(len(look.jobs), 'photo')} for faces named in XMP.")
        self.listener.scanning(0, len(look.jobs))
        found = 0
        with closing(self._results(look.jobs, Catalogue(set(), {}))) as results:
            for done, (job, outcome) in enumerate(results, 1):
                found += look.store(job, outcome)
                self.listener.scanning(done, len(look.jobs))
        return found

    def _prepare(self) -> None:
        if not self.scheduler:
            prepare(self.model, self.listener.downloading)

    def _results(
        self, jobs: list[Job], catalogue: Catalogue
    ) -> Generator[tuple[Job, Outcome | Looked | Lost], None, None]:
        examiner, timeout = Examiner(self.model), self.settings.timeout
        if self.scheduler:
            from facekin.pipeline.scan.cluster import run_on_cluster

            return run_on_cluster(self.scheduler, examiner, catalogue, jobs, timeout)
        return LocalPool(examiner, catalogue.answer, self.workers or available_cores(), timeout).run(jobs)


def _reachable(
    roots: Sequence[Path], stored: Iterable[str], exclusions: Exclusions, report: Report
) -> list[Path]:
    """An absent folder that the library knows is an unmounted drive; any other is a slip of the keyboard."""
    for root in roots:
        if not root.exists():
            if not any(map(is_under([root]), stored)):
                raise UserError(f"there is no folder or file {root}")
            report.warnings.append(f"{root} is not there. Is its drive connected?")
        elif exclusions.holds(root):
            report.warnings.append(f"{root} was left out: it is excluded, forgotten or the library itself.")
    return [root for root in roots if not exclusions.holds(root)]


def _record_survey(library: Library, plan: Plan) -> None:
    if plan.went_missing or plan.came_back or plan.obsolete or plan.gone_others or plan.new_others:
        with library.writing():
            locations.set_missing(library, plan.went_missing, True)
            locations.set_missing(library, plan.came_back, False)
            locations.drop_locations(library, plan.obsolete)
            locations.note_other_files(library, plan.gone_others, plan.new_others)


def _catalogue(library: Library, identity: str, stale: dict[int, bytes]) -> Catalogue:
    with library.reading():
        old = ((digest, photos.photo_by_id(library, photo)) for photo, digest in stale.items())
        areas = {digest: areas_of(library, photo) for digest, photo in old if photo}
        return Catalogue(photos.finished_digests(library, identity), areas)


def _job(library: Library, path: str) -> Job:
    former = photos.photo_by_id(library, locations.former_photo(library, path))
    return Job(path, areas_of(library, former, decided_only=True) if former else ())
