"""A scan, from folders to a library."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from facekin.features.models.face_model import FaceModel
from facekin.features.models.files import prepare
from facekin.pipeline.errors import UserError
from facekin.pipeline.files import real_path
from facekin.pipeline.interchange.importing import import_offered
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions.versions import count_lesser, link_versions, pass_on_tags
from facekin.pipeline.library.scanned import fingerprints, forgotten, locations, photos
from facekin.pipeline.library.scanned.remembered import recall
from facekin.pipeline.scan.describing import describe
from facekin.pipeline.scan.examine import Catalogue, Examiner, Job, Looked, Measured, Outcome, Skipped
from facekin.pipeline.scan.exclusions import Exclusions
from facekin.pipeline.scan.model import adopt_model
from facekin.pipeline.scan.plan import Plan, is_under
from facekin.pipeline.scan.pool import LocalPool, Lost, available_cores
from facekin.pipeline.scan.report import Listener, Report
from facekin.pipeline.scan.second_look import SecondLook
from facekin.pipeline.scan.settings import ScanSettings
from facekin.pipeline.scan.store import Store
from facekin.pipeline.scan.walk import Found
from facekin.pipeline.wording import counted

VIDEO_PATIENCE = 15
"""How many times a photo's `timeout` a video may take. Its cap on frames keeps it to a few minutes."""
SLOW_DISK = 20e6
"""Bytes a second, for the time that reading the largest video adds."""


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
            plan = self._plan(library, roots, identity, report)
            store = Store(library, self.model, identity, plan.stored, report)
            try:
                for found, skipped in plan.to_skip:
                    store.add(found, skipped)
                for found in plan.new_sidecars:
                    store.add(found, None)
                self._read(library, identity, store, "photos", [f for f in plan.to_read if f.kind != "video"])
                self._finish_photos(library, identity, report)
                self._read(library, identity, store, "videos", [f for f in plan.to_read if f.kind == "video"])
            except KeyboardInterrupt:
                store.flush()
                raise
            report.warnings[:0] = store.lost_names()
            report.missing = sum(map(is_under(roots), locations.missing_paths(library)))
            report.other_model = photos.count_other_model(library, identity) if plan.stale else 0
        return report

    def describe(self, library: Library) -> int:
        """Gives the faces their appearance vectors, as a grouping wants them. Returns how many were new."""
        return describe(library, self.model.folder, self.workers, self.listener)

    def _plan(self, library: Library, roots: list[Path], identity: str, report: Report) -> Plan:
        """Lists the folders, and records the files that have gone or come back."""
        stale = {photo.id: photo for photo in photos.stale_photos(library, identity)}
        stored, others = locations.all_locations(library), locations.other_files(library)
        plan = Plan(stored, others, stale, self.retry, self.settings.videos, report)
        exclusions = Exclusions(
            (*self.settings.exclude, *recall(library).exclude),
            [library.folder, *forgotten.forgotten_folders(library)],
        )
        plan.survey(_reachable(roots, stored, exclusions, report), exclusions, self.listener.listing)
        if plan.went_missing or plan.came_back or plan.obsolete or plan.gone_others or plan.new_others:
            with library.writing():
                locations.set_missing(library, plan.went_missing, True)
                locations.set_missing(library, plan.came_back, False)
                locations.drop_locations(library, plan.obsolete)
                locations.note_other_files(library, plan.gone_others, plan.new_others)
        due = (stored[found.path].photo for found in plan.to_read if found.path in stored)
        if again := [stale[photo] for photo in set(due) if photo in stale]:
            new_model = any(photo.face_model != identity for photo in again)
            why = f"with {self.model.name}" if new_model else "for this version of facekin"
            self.listener.note(f"Measuring {counted(len(again), 'photo')} again {why}; decisions are kept.")
        return plan

    def _read(self, library: Library, identity: str, store: Store, things: str, files: list[Found]) -> None:
        """Has the workers examine the files, and then once more any that the store could not yet use."""
        timeout = self.settings.timeout
        if things == "videos" and files:
            timeout = round(VIDEO_PATIENCE * timeout + max(found.size for found in files) / SLOW_DISK, 1)
        for _ in range(2):
            store.flush()
            if not files:
                return
            waiting, catalogue = {found.path: found for found in files}, _catalogue(library, identity)
            store.progress, store.postponed = {"done": 0, "total": len(files)}, []
            jobs = [_job(library, found) for found in files]
            self._prepare()
            library.set("scan_progress", store.progress)
            with closing(self._results(things, jobs, catalogue, timeout)) as results:
                for job, outcome in results:
                    assert not isinstance(outcome, Looked)
                    store.progress["done"] += 1
                    store.add(
                        waiting[job.path],
                        Skipped("failed", *outcome) if isinstance(outcome, Lost) else outcome,
                    )
                    if isinstance(outcome, Measured):
                        catalogue.finished.update(filter(None, (outcome.digest, outcome.photo.pixels)))
            store.flush()
            files = store.postponed

    def _finish_photos(self, library: Library, identity: str, report: Report) -> None:
        """Does what needs all the photos, ahead of the videos, which may take hours."""
        if photos.has_photos(library, identity):
            adopt_model(library, self.model, identity)
        look = SecondLook(library, identity)
        if look.jobs:
            self._prepare()
            self.listener.note(f"Looking closer at {counted(len(look.jobs), 'photo')} for named faces.")
            empty = Catalogue(set(), {})
            with closing(self._results("photos", look.jobs, empty, self.settings.timeout)) as results:
                report.faces += sum(look.store(job, outcome) for job, outcome in results)
        lesser = count_lesser(library)
        if fingerprints.any_to_compare(library, identity):
            from facekin.pipeline.scan.versions import find_versions

            erased = find_versions(library, identity)
            report.faces, report.forgotten_faces = (
                max(report.faces - erased, 0),
                report.forgotten_faces + erased,
            )
        link_versions(library)
        pass_on_tags(library)
        report.imports = import_offered(library)
        if report.imports:
            link_versions(library)
        report.versions = max(count_lesser(library) - lesser, 0)

    def _prepare(self) -> None:
        if not self.scheduler:
            prepare(self.model, self.listener.downloading)

    def _results(
        self, things: str, jobs: list[Job], catalogue: Catalogue, timeout: float
    ) -> Generator[tuple[Job, Outcome | Looked | Lost], None, None]:
        """Each job with its outcome, as they finish, while the listener hears the progress."""
        examiner = Examiner(self.model, self.settings.videos)
        if self.scheduler:
            from facekin.pipeline.scan.cluster import run_on_cluster

            results = run_on_cluster(self.scheduler, examiner, catalogue, jobs, timeout)
        else:
            pool = LocalPool(examiner, catalogue.answer, self.workers or available_cores(), timeout)
            results = pool.run(jobs, preload=["facekin.pipeline.scan.versions"])
        self.listener.working("Scanning", things, 0, len(jobs))
        with closing(results):
            for done, result in enumerate(results, 1):
                yield result
                self.listener.working("Scanning", things, done, len(jobs))


def _reachable(
    roots: Sequence[Path], stored: Iterable[str], exclusions: Exclusions, report: Report
) -> list[Path]:
    """The roots to walk. An absent one that the library knows is an unplugged drive; any other, a slip."""
    for root in roots:
        if not root.exists():
            if not any(map(is_under([root]), stored)):
                raise UserError(f"there is no folder or file {root}")
            report.warnings.append(f"{root} is not there. Is its drive connected?")
        elif exclusions.holds(root):
            report.warnings.append(f"{root} was left out: it is excluded, forgotten or the library itself.")
    return [root for root in roots if not exclusions.holds(root)]


def _catalogue(library: Library, identity: str) -> Catalogue:
    with library.reading():
        stale = {old.digest: photos.places_of(library, old) for old in photos.stale_photos(library, identity)}
        return Catalogue(photos.finished_keys(library, identity), stale)


def _job(library: Library, found: Found) -> Job:
    former = photos.photo_by_id(library, locations.former_photo(library, found.path))
    keep = photos.places_of(library, former, decided_only=True) if former else ()
    return Job(found.path, keep, beside_still=found.still is not None)
