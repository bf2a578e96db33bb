"""Chooses what to ask next: the screen whose answer is expected to put the most faces right."""

from collections import defaultdict
from collections.abc import Collection
from heapq import nlargest
from typing import Literal, NamedTuple

from facekin.pipeline.library import Library
from facekin.pipeline.library.grouping.suggestions import (
    OpenSuggestion,
    Side,
    doubtful_faces,
    open_suggestions,
    vouched_for,
)
from facekin.pipeline.library.people import get_person, list_people
from facekin.pipeline.library.queries import browse
from facekin.pipeline.review.splitting import propose_halves

TILES = 24
LARGE_GROUP = 10
"""Faces. So many need a screen of their own, since a tile shows too few of them."""
LEAST_WIDTH = 16
"""Pixels. Most narrower faces cannot be told even with the whole photo in view."""
LARGEST_PEOPLE = 12
"""How many people are offered for naming, and searched for a second person when nothing else is left."""
CONSIDERED = 1500
"""Suggestions, and as many doubtful faces: sixty screens' worth, which is quick to rank."""
LITTLE_GAIN, LITTLE_SHARE = 1.0, 1e-4
"""A screen is hardly worth its time below this many faces put right, or this share of the library's."""
HALVES_SAMPLE = 200
"""Faces. A larger person is cut in full only if so many of them look like two people."""
TWO_PEOPLE = 0.45
"""The likeness of two halves below which they may be two people. One person's profiles are mostly above."""

Kind = Literal["name", "grid", "pair", "halves"]


class Tile(NamedTuple):
    gain: float
    """The faces that an answer is expected to put right, as B-cubed counts them."""
    face: int
    person: int | None = None
    """Set if the tile stands for the face's whole person."""
    member: bool = False
    """The face is in the person already."""


class Screen(NamedTuple):
    kind: Kind
    person: int
    gain: float = 0.0
    tiles: tuple[Tile, ...] = ()
    suggestion: OpenSuggestion | None = None
    """Of a pair."""
    halves: tuple[list[int], list[int]] | None = None

    @property
    def key(self) -> "Key":
        return self.kind, frozenset({self.person, *([self.tiles[0].person] if self.suggestion else [])})


Key = tuple[str, frozenset[int | None]]
"""What a skipped screen is known by: its kind and its people."""


def to_name(library: Library, skipped: Collection[Key]) -> list[Screen]:
    """The largest people who have no name yet, largest first."""
    largest = list_people(library, limit=LARGEST_PEOPLE)
    screens = (Screen("name", who.id) for who in largest if not who.name and who.photos > browse.RARE_PHOTOS)
    return [screen for screen in screens if screen.key not in skipped]


def ranked_screens(library: Library, skipped: Collection[Key] = ()) -> list[Screen]:
    """The open grids and pairs, largest gain first."""
    screens, tiles = [], defaultdict(list)
    for each in open_suggestions(library, CONSIDERED):
        subject, candidate = each.subject, each.candidate
        if subject.person and min(subject.width, candidate.width) >= LEAST_WIDTH:
            tile = Tile(each.confidence * _merge_gain(subject, candidate), candidate.face, candidate.person)
            if candidate.faces >= LARGE_GROUP:
                screens.append(Screen("pair", subject.person, tile.gain, (tile,), each))
            else:
                tiles[subject.person].append(tile)
    for person, face, confidence in doubtful_faces(library, LEAST_WIDTH, CONSIDERED):
        tiles[person].append(Tile(2 * (1 - confidence), face, member=True))
    for person, found in tiles.items():
        best = tuple(nlargest(TILES, found, key=lambda tile: tile.gain))
        screens.append(Screen("grid", person, sum(tile.gain for tile in best), best))
    return sorted(
        (screen for screen in screens if screen.key not in skipped), key=lambda screen: -screen.gain
    )


def worthwhile(library: Library, screens: list[Screen]) -> list[Screen]:
    """The screens that gain enough to be worth their time."""
    least = max(LITTLE_GAIN, LITTLE_SHARE * browse.face_count(library))
    return [screen for screen in screens if screen.gain >= least]


def next_screen(library: Library, skipped: Collection[Key] = ()) -> tuple[Screen | None, int]:
    """The best screen, and how many are worth their time, which may be none."""
    screens = ranked_screens(library, skipped)
    # Cutting a person in two is too slow to try on everyone at each step.
    if worthwhile(library, screens):
        suspects = [screens[0].person]
    else:
        suspects = [who.id for who in list_people(library, min_faces=LARGE_GROUP, limit=LARGEST_PEOPLE)]
    for person in suspects:
        if Screen("halves", person).key not in skipped and (screen := _halves(library, person)):
            screens.append(screen)
    return max(screens, key=lambda screen: screen.gain, default=None), len(worthwhile(library, screens))


def _halves(library: Library, person: int) -> Screen | None:
    """The question whether a person is two, if their best cut leaves sides that are large and unlike."""
    step = 1 + get_person(library, person).faces // HALVES_SAMPLE
    for each in sorted({step, 1}, reverse=True):
        halves = propose_halves(library, person, each)
        if halves is None or halves.likeness >= TWO_PEOPLE or len(halves.leaving) * each < LARGE_GROUP / 2:
            return None
    assert halves
    a, b = len(halves.staying), len(halves.leaving)
    if a < LARGE_GROUP / 2 or vouched_for(library, halves.leaving):
        return None
    gain = (TWO_PEOPLE - max(halves.likeness, 0)) * 2 * a * b / (a + b)
    return Screen("halves", person, gain, halves=(halves.staying, halves.leaving))


def _merge_gain(one: Side, other: Side) -> float:
    """What a right merge adds to B-cubed recall, summed over faces."""
    return 2 * one.faces * other.faces / (one.faces + other.faces)
