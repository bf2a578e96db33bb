"""Chooses what to ask next: the screen whose answer is expected to put the most faces right."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

from facekin.pipeline.library import Library
from facekin.pipeline.library.grouping.suggestions import (
    OpenSuggestion,
    doubtful_faces,
    open_suggestions,
    vouched_for,
)
from facekin.pipeline.library.people import get_person, list_people
from facekin.pipeline.library.queries import browse
from facekin.pipeline.review.splitting import propose_halves

TILES = 24
"""On a screen, besides its first person. Each further person's own picture counts as one."""
ONE_PERSON_SHARE = 0.6
"""A grid about one person is easier, so it is preferred if it gains this share of one about several."""
LARGE_GROUP = 10
"""Faces. So many need a screen of their own, since a tile shows too few of them."""
LEAST_WIDTH, CLEAR_WIDTH = 16, 32
"""Pixels. Most faces under the first cannot be told even in the whole photo; most over the second can."""
LARGEST_PEOPLE = 12
"""How many people are offered for naming, and searched for a second person when nothing else is left."""
CONSIDERED = 1500
"""Suggestions, and as many doubtful faces: sixty screens' worth, which is quick to rank."""
LITTLE_GAIN, LITTLE_SHARE = 2.0, 1e-4
"""A screen is hardly worth its time below this many faces put right, or this share of the library's."""
HALVES_SAMPLE = 200
"""Faces. A larger person is cut in full only if so many of them look like two people."""
TWO_PEOPLE = 0.45
"""The likeness of two halves below which they may be two people. One person's profiles are mostly above."""

Kind = Literal["name", "grid", "pair", "halves"]
Key = tuple[str, frozenset[int | None]]
"""What a skipped question is known by: its kind and its people."""


class Tile(NamedTuple):
    gain: float
    """The faces that an answer is expected to put right, as B-cubed counts them."""
    face: int
    person: int | None = None
    """Set if the tile stands for the face's whole person."""
    member: bool = False
    """The face is in the person already."""


Tiles = Mapping[int, Sequence[Tile]]
"""For each person, the tiles that may be them, best first."""


class Offer(NamedTuple):
    """Tiles that go on a grid together. Lists of offers have the best first."""

    rate: float
    """Their gain for each place that they take on the screen."""
    person: int
    tiles: Sequence[Tile]


class Screen(NamedTuple):
    kind: Kind
    tiles: Tiles
    gain: float = 0.0
    suggestion: OpenSuggestion | None = None
    """Of a pair."""
    halves: tuple[list[int], list[int]] | None = None

    @property
    def person(self) -> int:
        return next(iter(self.tiles))


def to_name(library: Library, skipped: Collection[Key]) -> list[Screen]:
    """The largest people who have no name yet, largest first."""
    return [
        Screen("name", {who.id: ()})
        for who in list_people(library, limit=LARGEST_PEOPLE)
        if not who.name and who.photos > browse.RARE_PHOTOS and _key("name", who.id) not in skipped
    ]


def next_screen(library: Library, skipped: Collection[Key] = ()) -> tuple[Screen | None, int]:
    """The best screen, and about how many are worth their time. If that is 0, little is left to gain."""
    screens, tiles = _open(library, skipped)
    least = max(LITTLE_GAIN, LITTLE_SHARE * browse.face_count(library))
    offers = sorted(_offers(tiles), key=lambda offer: -offer.rate)
    screens += [_best_grid(tiles, offers, least)] if tiles else []
    # Cutting a person in two is too slow to try on everyone at each step.
    if screens and (best := _best(screens)).gain >= least:
        suspects = [best.person]
    else:
        suspects = [who.id for who in list_people(library, min_faces=LARGE_GROUP, limit=LARGEST_PEOPLE)]
    screens += filter(None, (_halves(library, who) for who in suspects if _key("halves", who) not in skipped))
    left = sum(screen.gain >= least for screen in screens)
    return (_best(screens) if screens else None), left and left + _later_grids(offers, least)


def _open(library: Library, skipped: Collection[Key]) -> tuple[list[Screen], Tiles]:
    """The pair questions, and the tiles for grids."""
    pairs, tiles = [], defaultdict(list)
    for each in open_suggestions(library, CONSIDERED):
        subject, other = each.subject, each.candidate
        if subject.person and (width := min(subject.width, other.width)) >= LEAST_WIDTH:
            tile = Tile(_gain(each.confidence, subject.faces, other.faces, width), other.face, other.person)
            if other.faces < LARGE_GROUP:
                tiles[subject.person].append(tile)
            elif _key("pair", subject.person, other.person) not in skipped:
                pairs.append(Screen("pair", {subject.person: [tile]}, tile.gain, each))
    for doubt in doubtful_faces(library, LEAST_WIDTH, CONSIDERED):
        gain = _gain(1 - doubt.confidence, doubt.faces - 1, 1, doubt.width)
        tiles[doubt.person].append(Tile(gain, doubt.face, member=True))
    return pairs, {
        person: sorted(found, key=lambda tile: -tile.gain)[:TILES]
        for person, found in tiles.items()
        if _key("grid", person) not in skipped
    }


def _best_grid(tiles: Tiles, offers: Sequence[Offer], least: float) -> Screen:
    """One person's grid, or else that of the several people whose tiles together gain much more."""
    best = max(tiles, key=lambda person: sum(tile.gain for tile in tiles[person]))
    one = _grid({best: tiles[best]})
    chosen: dict[int, list[Tile]] = {}
    used, room = set(), TILES + 1
    for _, person, offered in offers:
        if not room:
            break
        # A group is on a screen once, so that no two ticks can disagree.
        fresh = [tile for tile in offered if (tile.person or -tile.face) not in used]
        cost = len(fresh) + (person not in chosen)
        if fresh and cost <= room and (person in chosen or person not in used):
            chosen.setdefault(person, []).extend(fresh)
            used |= {person, *(tile.person or -tile.face for tile in fresh)}
            room -= cost
    several = _grid(chosen)
    return one if one.gain >= max(ONE_PERSON_SHARE * several.gain, min(least, several.gain)) else several


def _offers(tiles: Tiles) -> Iterator[Offer]:
    """A person's best few tiles are one offer, since their picture takes a place too. Others come singly."""
    for person, found in tiles.items():
        totals = enumerate(accumulate(tile.gain for tile in found), 1)
        rate, count = max((total / (count + 1), count) for count, total in totals)
        yield Offer(rate, person, found[:count])
        yield from (Offer(tile.gain, person, [tile]) for tile in found[count:])


def _later_grids(offers: Sequence[Offer], least: float) -> int:
    """About how many grids after the next would gain `least`."""
    rates = [offer.rate for offer in offers for _ in offer.tiles]
    return sum(sum(rates[start : start + TILES]) >= least for start in range(TILES, len(rates), TILES))


def _halves(library: Library, person: int) -> Screen | None:
    """The question whether a person is two, if their best cut leaves sides that are large and unlike."""
    step = 1 + get_person(library, person).faces // HALVES_SAMPLE
    for each in sorted({step, 1}, reverse=True):
        halves = propose_halves(library, person, each)
        if halves is None or halves.likeness >= TWO_PEOPLE or len(halves.leaving) * each < LARGE_GROUP / 2:
            return None
    assert halves
    if len(halves.staying) < LARGE_GROUP / 2 or vouched_for(library, halves.leaving):
        return None
    gain = _gain(TWO_PEOPLE - max(halves.likeness, 0), len(halves.staying), len(halves.leaving))
    return Screen("halves", {person: ()}, gain, halves=(halves.staying, halves.leaving))


def _gain(chance: float, one: int, other: int, width: float = CLEAR_WIDTH) -> float:
    """What joining or parting two groups of these sizes is expected to add to B-cubed, summed over faces."""
    return chance * 2 * one * other / (one + other) * min(width / CLEAR_WIDTH, 1) ** 2


def _grid(tiles: Tiles) -> Screen:
    return Screen("grid", tiles, sum(tile.gain for found in tiles.values() for tile in found))


def _best(screens: Sequence[Screen]) -> Screen:
    return max(screens, key=lambda screen: screen.gain)


def _key(kind: Kind, *people: int | None) -> Key:
    return kind, frozenset(people)
