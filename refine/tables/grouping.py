"""Grouping a face table, with the names that it brings."""

from refine.arrays import Ints
from refine.faces import Faces, Known
from refine.grouping import group_faces
from refine.results import Grouping
from refine.settings import Settings
from refine.tables.known import Names
from refine.tags import group_with_tags


def group_with_names(
    faces: Faces, names: Names, different: Ints, settings: Settings, base: Ints | None
) -> tuple[Grouping, Known]:
    """The grouping, and the decisions that bound it, with the names that the photos' tags made clear."""
    excluded = names.not_a_face | ~faces.embedding.any(axis=1)
    known = Known(name=names.of_face, excluded=excluded, different=different)
    return group_with_tags(
        faces, names.of_photo, known, lambda known: group_faces(faces, settings, known, base)
    )
