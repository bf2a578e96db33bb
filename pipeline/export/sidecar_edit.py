"""Brings the names in one XMP packet up to date, and leaves other programs' work as it is."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from facekin.pipeline.areas import Area, Region, fit_regions
from facekin.pipeline.interchange.importing import tag_name
from facekin.pipeline.interchange.keywords import ALL_LISTS, Keywords
from facekin.pipeline.interchange.xmp import Marked, Packet
from facekin.pipeline.library.queries.exports import ExportedPhoto
from facekin.pipeline.library.scanned.file_tags import FileTag

REGION = ALL_LISTS + 1
"""The bit of `FileTag.places` that says that facekin added the region."""


class FaceState(NamedTuple):
    """What the library knows of one face, for one sidecar."""

    wanted: str
    """The name to write; empty for none."""
    record: FileTag
    """Its `later_than` is None if the user has had the last word."""
    tags: Mapping[str, bool]
    """The names that the face has had in any file, and whether facekin first wrote each."""

    def is_ours(self, name: str) -> bool:
        """Whether a region with this name was made by facekin."""
        return bool(self.tags.get(name) or (self.record.written == name and self.record.places & REGION))


class SidecarEdit:
    """One photo's packet. Make it, then call `update` or `erase` once."""

    def __init__(self, packet: Packet, photo: ExportedPhoto, states: Sequence[FaceState]) -> None:
        """`states` has an entry for each of the photo's faces."""
        self._packet, self._photo = packet, photo
        self._areas = [Area.of_box(face.box, photo.width, photo.height) for face in photo.faces]
        self._keywords = Keywords(packet.rdf)
        self._states = [self._with_record(state) for state in states]
        mwg, microsoft = packet.mwg(), packet.microsoft()
        self._all = mwg + microsoft
        self._mwg, self._microsoft = self._by_face(mwg), self._by_face(microsoft)
        self._stale = [each for each in mwg if each not in self._mwg.values()]
        """The regions that fit no face, such as those from before a crop."""
        self.kept: list[tuple[str, str]] = []
        """For each change by another program that was left standing: what was done, and why."""

    def update(self, names_in_use: Collection[str]) -> dict[int, FileTag]:
        """Writes the wanted names. Returns the faces' new records, by position."""
        states = {face: state for face, state in enumerate(self._states) if not self._is_disputed(face)}
        places = self._places()
        new = []
        for face, state in states.items():
            ours = [name for name in state.tags if state.is_ours(name)]
            self._remove_regions(self._stale + ([] if state.wanted else self._regions_of(face)), ours)
            for marked in self._regions_of(face) if state.wanted else ():
                if tag_name(marked.region.name) != state.wanted:
                    marked.rename(state.wanted)
            if state.wanted and face not in self._mwg:
                new.append(Region(state.wanted, self._areas[face].stored(self._photo.orientation)))
        if new:
            width, height = self._photo.width, self._photo.height
            self._packet.add(new, *((height, width) if self._photo.orientation >= 5 else (width, height)))
        present = self._names_present() | {region.name for region in new}
        for state in states.values():
            for old in state.tags.keys() - present if state.wanted else ():
                # A keyword for somebody whom facekin once wrongly put on this face may still be right.
                if not state.tags[old] or old not in names_in_use:
                    self._keywords.rename(old, state.wanted)
                    places[state.wanted] |= places[old]
        self._remove_our_keywords(places, but=present)
        names = list(dict.fromkeys(state.wanted for state in states.values() if state.wanted))
        for name, bits in self._keywords.add(names).items():
            places[name] |= bits
        records = {}
        for face, (wanted, record, _) in states.items():
            if wanted:
                region = record.places & REGION if face in self._mwg else REGION
                records[face] = FileTag(wanted, None, wanted, places[wanted] | region)
            elif record.written:
                records[face] = FileTag(self._name_of(face))
        return records

    def erase(self, faces: Collection[int], names: Collection[str]) -> None:
        """Removes all that facekin wrote for the faces at these positions, and these names from any face."""
        places: defaultdict[str, int] = defaultdict(int)
        for face, state in enumerate(self._states):
            for name in {*state.tags, state.record.written or ""}:
                if name and (face in faces or name in names):
                    # In a sidecar that only facekin has saved, even what it copied from the photo is its own.
                    if self._packet.is_ours or state.is_ours(name):
                        self._remove_regions(self._stale + self._regions_of(face), [name])
                    places[name] |= state.record.places if state.record.written == name else 0
                    places[name] |= ALL_LISTS if self._packet.is_ours else 0
        self._remove_our_keywords(places, but=self._names_present() - {*names})

    def _with_record(self, state: FaceState) -> FaceState:
        """Fills in what facekin wrote, if the library was rebuilt from a backup and has no record of it."""
        for name, is_written in () if state.record.written else state.tags.items():
            if is_written and self._keywords.is_in_all(name):
                return state._replace(record=state.record._replace(written=name, places=ALL_LISTS | REGION))
        return state

    def _by_face(self, regions: Sequence[Marked]) -> dict[int, Marked]:
        if not regions:
            return {}
        fit = fit_regions([marked.region for marked in regions], self._areas, self._photo.orientation)
        return {face: regions[position] for position, face in fit.faces.items()}

    def _regions_of(self, face: int) -> list[Marked]:
        return [form[face] for form in (self._mwg, self._microsoft) if face in form]

    def _name_of(self, face: int) -> str:
        return next(filter(None, (tag_name(marked.region.name) for marked in self._regions_of(face))), "")

    def _names_present(self) -> set[str]:
        return {tag_name(marked.region.name) for marked in self._all}

    def _places(self) -> defaultdict[str, int]:
        """For each name that facekin wrote here, the keyword lists that it added it to."""
        places: defaultdict[str, int] = defaultdict(int)
        for state in self._states:
            if state.record.written:
                places[state.record.written] |= state.record.places & ALL_LISTS
        return places

    def _is_disputed(self, face: int) -> bool:
        """Whether another program has had the last word about the face's name. If so, `kept` says it."""
        (wanted, record, tags), theirs = self._states[face], self._name_of(face)
        if not wanted or theirs == wanted:
            return False
        if record.name is None:
            is_unread = bool(theirs) and theirs not in tags
        else:
            is_unread = theirs != record.name and (bool(theirs) or record.name not in self._names_present())
        if not is_unread and record.later_than is None:
            return False
        if not theirs:
            self.kept.append((f"Left out {wanted}", "another program has removed the name"))
        elif is_unread:
            self.kept.append((f"Kept the name {theirs}", "no scan has read it yet"))
        else:
            self.kept.append((f"Kept the name {theirs}", f"it is newer than your choice of {wanted}"))
        return True

    @staticmethod
    def _remove_regions(regions: Sequence[Marked], names: Collection[str]) -> None:
        for marked in regions:
            if tag_name(marked.region.name) in names:
                marked.remove()

    def _remove_our_keywords(self, places: Mapping[str, int], but: Collection[str]) -> None:
        for name, bits in places.items():
            if name not in but:
                self._keywords.remove(name, bits)
