"""Turns the nearest faces of a search into people and photos, as the library has them now."""

from collections import defaultdict
from typing import NamedTuple

from facekin.pipeline.library import Library
from facekin.pipeline.library.people import Person, get_person
from facekin.pipeline.library.queries.searchable import Hit, hits

PEOPLE = 5
RANKING_HITS = 3
"""People are ranked by this many hits, so that one lookalike face does not beat a person with several."""

Nearest = list[tuple[int, float]]
"""Face ids with their cosines, best first."""


class Match(NamedTuple):
    """Best first, each with its cosine."""

    people: list[tuple[Person, float]]
    photos: list[tuple[Hit, float]]


def match(library: Library, nearest: Nearest, limit: int) -> Match:
    """At most `limit` photos, each once. False detections and faces that are gone are left out."""
    with library.reading():
        known = hits(library, [face for face, _ in nearest])
        photos: dict[int, tuple[Hit, float]] = {}
        for face, cosine in nearest:
            if hit := known.get(face):
                photos.setdefault(hit.photo, (hit, cosine))
        cosines = defaultdict(list)
        for hit, cosine in photos.values():
            if hit.person is not None:
                cosines[hit.person].append(cosine)
        least = min((cosine for _, cosine in nearest), default=0)
        ranked = sorted(
            cosines, key=lambda person: -sum(each - least for each in cosines[person][:RANKING_HITS])
        )
        people = [(get_person(library, person), cosines[person][0]) for person in ranked[:PEOPLE]]
    return Match(people, list(photos.values())[:limit])
