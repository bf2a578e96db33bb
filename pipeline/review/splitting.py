"""Proposes how to split a person, and which side has which name."""

from collections import Counter
from typing import NamedTuple

from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions.former_names import lost_name, merged_from, named_as
from facekin.pipeline.library.queries import browse


class Halves(NamedTuple):
    staying: list[int]
    """The side with the faces on which the person was named, or else the larger."""
    leaving: list[int]
    name: str | None
    """The name that the leaving side lost in a merge."""
    likeness: float


def propose_halves(library: Library, person: int, step: int = 1) -> Halves | None:
    """The two sides of a person, or with a `step` of a sample of them. None for fewer than two faces."""
    import numpy as np

    from refine.split import propose_split

    faces = browse.embedded_faces(library, person, step)
    if len(faces) < 2:
        return None
    ids, photos, packed = zip(*faces, strict=True)
    embedding = np.frombuffer(b"".join(packed), np.float32).reshape(len(faces), -1)
    names = named_as(library, ids)
    absorbed = Counter(other for other in names.values() if other != person).most_common(1)
    former = np.isin(ids, merged_from(library, ids, absorbed[0][0])) if absorbed else None
    split = propose_split(embedding, np.array(photos), former)
    staying, leaving = sorted(
        (np.array(ids)[side].tolist() for side in (split.larger, split.smaller)),
        key=lambda side: -sum(names.get(face) == person for face in side),
    )
    commonest = Counter(names[face] for face in leaving if face in names).most_common(1)
    name = lost_name(library, commonest[0][0]) if commonest else None
    return Halves(staying, leaving, name, split.likeness)
