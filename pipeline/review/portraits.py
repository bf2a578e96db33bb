"""Frames a face's head and shoulders in its photo."""

from typing import NamedTuple

from facekin.pipeline.library import Library
from facekin.pipeline.library.queries import browse
from facekin.pipeline.library.queries.browse import Row

SIDE = 2.6
"""Of the square, in face heights."""
DROP = 0.3
"""How far its centre lies below the face's, in face heights."""


class Square(NamedTuple):
    left: float
    top: float
    side: float


def square_around(face: Row) -> Square:
    """The head and shoulders of one of `browse.faces`, moved and shrunk to lie inside the photo."""
    size = max(face["w"], face["h"])
    side = min(SIDE * size, face["width"], face["height"])
    left = face["x"] + face["w"] / 2 - side / 2
    top = face["y"] + face["h"] / 2 + DROP * side / SIDE - side / 2
    return Square(min(max(left, 0), face["width"] - side), min(max(top, 0), face["height"] - side), side)


def portraits(library: Library, faces: list[int]) -> list[Row]:
    """`browse.faces`, each with its `box` as shares of its square, and `crowded` if that holds another."""
    found = browse.faces(library, faces)
    for face in found:
        left, top, side = square_around(face)
        face["box"] = [value / side for value in (face["x"] - left, face["y"] - top, face["w"], face["h"])]
        face["crowded"] = any(
            left < x < left + side and top < y < top + side for x, y in browse.neighbours(library, face["id"])
        )
    return found
