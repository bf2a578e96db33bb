"""Gives one grouping and the library's loose names to `refine`, and stores the names that come back."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from facekin.pipeline.interchange.importing import name_counts, name_list
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions import imported, name_questions
from facekin.pipeline.library.grouping.snapshot import take_snapshot
from facekin.pipeline.library.names import name_key
from facekin.pipeline.library.people import list_people
from facekin.pipeline.library.scanned import photo_tags, xmp_names
from facekin.pipeline.library.scanned.photo_tags import Portrait
from facekin.pipeline.wording import counted
from refine.arrays import Floats, Ints
from refine.namesakes import find_namesakes
from refine.portraits import match_portraits
from refine.tags import infer_names

AGEING = 2 * 365 * 86400
"""Seconds. Two unlike sets of faces that are this far apart in time may be one child at two ages."""
LATER_MATCH = 0.05
"""Cosine added to what a waiting portrait needs, since each scan gives a relative a chance to pass."""


class NameSources:
    """Each public method applies one source to the grouping as it was, and returns the lines to print."""

    def __init__(self, library: Library) -> None:
        self._library = library
        with library.reading():
            self.snapshot = take_snapshot(library)
            self._names = {who.id: who.name for who in list_people(library) if who.name}
            self._photo = np.array(imported.photos_of(library, self.snapshot.ids.tolist()), np.int64)
            self._is_untried = bool(library.get(photo_tags.UNTRIED))
            self._tagged_before: defaultdict[str, dict[int, int]] = defaultdict(dict)
            for name, people in name_questions.people_tagged_before(library).items():
                self._tagged_before[name_key(name)] |= people
        self._holders = {name_key(name): person for person, name in self._names.items()}
        self._usable = np.flatnonzero(~self.snapshot.known.left_out(len(self._photo)))

    def part_namesakes(self, after: int) -> list[str]:
        """Where imports since the decision `after` gave one name to two people, takes it from the smaller."""
        snapshot, lines = self.snapshot, []
        for person, faces in imported.imported_faces(self._library, after).items():
            rows = np.flatnonzero(snapshot.person == person)
            tagged = np.isin(snapshot.ids[rows], faces)
            is_users = (snapshot.tied[rows] >= 0) & ~tagged
            found = find_namesakes(snapshot.faces.embedding[rows], self._photo[rows], tagged | is_users)
            if not found or person not in self._names or all(is_users[side].any() for side in found[:2]):
                continue
            keeping, leaving = rows[found.larger], rows[found.smaller]
            if is_users[found.smaller].any():
                keeping, leaving = leaving, keeping
            name, ids, times = self._names[person], snapshot.ids[leaving].tolist(), snapshot.faces.taken_at
            if not found.is_clear or (times is not None and _years_apart(times, keeping, leaving)):
                lines.append(
                    f"The faces tagged {name} may be two people. If so, use Split in `facekin review`."
                )
                continue
            imported.withdraw_imports(self._library, ids)
            name_questions.put_questions(self._library, {name: ids[:1]})
            lines.append(
                f"Two unlike people are tagged {name}. The name stays with {counted(len(keeping), 'face')}; "
                f"`facekin review` asks about the other {len(leaving):,}."
            )
        return lines

    def from_portraits(self) -> list[str]:
        """Names the people whom the waiting portraits clearly show. The other portraits go on waiting."""
        library, waiting = self._library, photo_tags.waiting_portraits(self._library)
        if not waiting or not len(self._usable):
            return []
        needless = [each for each in waiting if name_key(each.name) in self._holders]
        outdated = [each for each in waiting if each.face_model != library.get("face_model")]
        lines = [f"Named already: {name_list(each.name for each in needless)}."] if needless else []
        if outdated:
            names = name_list(each.name for each in outdated)
            lines.append(f"The face model has changed, so give these portraits again: {names}.")
        done = {*needless, *outdated}
        trying = [each for each in waiting if each not in done]
        found, unclear = self._match(trying) if trying else ({}, {})
        for name, rows in list(found.items()):
            if (person := int(self.snapshot.person[rows[0]])) in self._names:
                lines.append(f"The portrait of {name} shows {self._names[person]}, who keeps that name.")
            elif self.snapshot.known.name is not None and self.snapshot.known.name[rows[0]] >= 0:
                lines.append(f"The portrait of {name} shows person {person}, whom you have ignored.")
            else:
                continue
            done |= {each for each in trying if each.name == name}
            del found[name]
        with library.writing():
            lines += self._store(found, unclear, "portraits")
            photo_tags.drop_portraits(library, done | {each for each in trying if each.name in found})
        left = {each.name for each in trying if each not in done} - found.keys()
        if left and self._is_untried:
            lines.append(
                f"No clear match yet for the portraits of {name_list(left)}; they are kept for later."
            )
        return lines

    def from_photo_tags(self) -> list[str]:
        """Names the people whom the names without boxes make clear, and asks about the nearly clear."""
        snapshot, pairs = self.snapshot, photo_tags.all_photo_tags(self._library)
        meant = {name: self._meant_by(name) for name in dict.fromkeys(name for _, name in pairs)}
        spelling = {name_key(name): name for name in reversed(meant.values()) if name}
        if not spelling or not len(self._usable):
            return []
        names, code = list(spelling.values()), {key: number for number, key in enumerate(spelling)}
        code_of = {written: code[name_key(name)] for written, name in meant.items() if name}
        tags = np.array([(photo, code_of[name]) for photo, name in pairs if name in code_of], np.int64)
        # Anybody else with a name, and anybody ignored, gets a code that no tag has.
        assert snapshot.known.name is not None
        others, position = np.unique(snapshot.known.name, return_inverse=True)
        codes = [
            code.get(name_key(self._names.get(person, "")), len(code) + number) if person >= 0 else -1
            for number, person in enumerate(others.tolist())
        ]
        faces, known = replace(snapshot.faces, photo=self._photo), snapshot.known
        result = infer_names(snapshot.person, faces, tags, replace(known, name=np.array(codes)[position]))
        given = np.unique(result.name[result.name >= 0])
        found = {names[name]: np.flatnonzero(result.name == name) for name in given}
        unclear = {names[name]: np.array(rows) for name, rows in result.unclear.items()}
        with self._library.writing():
            name_questions.drop_questions(
                self._library, [n for n in names if name_key(n) not in self._holders]
            )
            lines = self._store(found, unclear, "names without boxes")
        left = [name for name in names if name not in found and name_key(name) not in self._holders]
        if left and self._is_untried:
            asks = " `facekin review` asks about those with likely faces." if unclear.keys() & left else ""
            lines.append(f"Tagged without a box, and not clear yet: {name_list(left)}.{asks}")
        return lines

    def _meant_by(self, name: str) -> str | None:
        """The library's name for a tag's, which the user may have changed; None if they took it back."""
        key = name_key(name)
        if key in self._holders:
            return self._names[self._holders[key]]
        earlier = {person: faces for person, faces in self._tagged_before[key].items() if faces}
        return self._names.get(max(earlier, key=earlier.__getitem__)) if earlier else name

    def _match(self, portraits: Sequence[Portrait]) -> tuple[dict[str, Ints], dict[str, Ints]]:
        """The rows of the faces that each name's portraits clearly show, and of the unclear candidates."""
        rows, names = self._usable, list(dict.fromkeys(each.name for each in portraits))
        matches = match_portraits(
            np.stack([np.frombuffer(each.embedding, np.float32) for each in portraits]),
            np.array([names.index(each.name) for each in portraits]),
            self.snapshot.person[rows],
            self.snapshot.faces.embedding[rows],
            portraits[0].match_at + (0 if self._is_untried else LATER_MATCH),
        )
        return (
            {names[code]: rows[match.faces] for code, match in matches.items() if len(match.faces)},
            {names[code]: rows[match.candidates] for code, match in matches.items() if len(match.candidates)},
        )

    def _store(self, found: Mapping[str, Ints], unclear: Mapping[str, Ints], source: str) -> list[str]:
        """Makes one decision of the names `found`, by rows, and questions of the `unclear` ones."""
        library, snapshot, names = self._library, self.snapshot, dict[int, str]()
        for name, rows in found.items():
            rows = rows if source == "portraits" else self._not_declined(name, rows)
            # Faces that the user has put together stay together.
            tied = np.flatnonzero(np.isin(snapshot.tied, snapshot.tied[rows]) & (snapshot.tied >= 0))
            names |= dict.fromkeys(snapshot.ids[np.union1d(rows, tied)].tolist(), name)
        named = imported.named_by(library, imported.import_names(library, names, source))
        xmp_names.add_tags(library, named.items(), "read")
        asked = {
            name: snapshot.ids[self._not_declined(name, rows)].tolist() for name, rows in unclear.items()
        }
        name_questions.put_questions(library, asked)
        return [f"Named from {source}: {name_counts(named)}."] if named else []

    def _not_declined(self, name: str, rows: Ints) -> Ints:
        """The rows whose people have neither had the name before nor been refused it."""
        declined: Iterable[int] = self._tagged_before[name_key(name)]
        return rows[~np.isin(self.snapshot.person[rows], list(declined))]


def _years_apart(taken_at: Floats, one: Ints, other: Ints) -> bool:
    """Whether all dated faces of one side are long before all those of the other."""
    a, b = (times[~np.isnan(times)] for times in (taken_at[one], taken_at[other]))
    return bool(len(a) and len(b) and max(a.min() - b.max(), b.min() - a.max()) > AGEING)
