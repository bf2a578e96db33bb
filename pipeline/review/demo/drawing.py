"""Draws cartoon photos. The same seed gives the same person, outfit or place."""

import colorsys
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from PIL import Image, ImageDraw

from facekin.features.records import Box

SIZE = (960, 640)
SMOOTHING = 2
"""Shapes are drawn this many times too large and then reduced, since Pillow's have hard edges."""
SKINS = ("#f6d5bd", "#efc3a0", "#dfa67b", "#c48659", "#9c6540", "#74492e")
HAIRS = ("#231c1a", "#4a3023", "#7d4a26", "#b5541f", "#dcb35c", "#c9c9c6", "#231c1a")
HAIRCUTS = ("short", "long", "curly", "bun", "bob", "side", "bald")
INK, WHITE = "#2b2220", "#ffffff"


class Figure(NamedTuple):
    box: Box
    """Of the face."""
    person: int | None
    """The seed of their looks. None draws a balloon, which is a false detection."""
    outfit: int


class _Pen:
    """Draws in face widths from a face's centre."""

    def __init__(self, draw: ImageDraw.ImageDraw, box: Box) -> None:
        left, top, width, height = (SMOOTHING * side for side in box)
        self._draw, self._x, self._y, self._unit = draw, left + width / 2, top + height / 2, width

    def _bounds(self, x: float, y: float, across: float, down: float) -> tuple[float, float, float, float]:
        x, y = self._x + x * self._unit, self._y + y * self._unit
        return x - across * self._unit, y - down * self._unit, x + across * self._unit, y + down * self._unit

    def oval(self, x: float, y: float, across: float, down: float, colour: str) -> None:
        self._draw.ellipse(self._bounds(x, y, across, down), colour)

    def block(self, x: float, y: float, across: float, down: float, corner: float, colour: str) -> None:
        self._draw.rounded_rectangle(self._bounds(x, y, across, down), int(corner * self._unit), colour)

    def dome(self, x: float, y: float, across: float, down: float, colour: str, start: int = 180) -> None:
        """Half an oval, by default the upper."""
        self._draw.chord(self._bounds(x, y, across, down), start, start + 180, colour)

    def arc(self, x: float, y: float, radius: float, start: int, end: int, colour: str) -> None:
        self._draw.arc(self._bounds(x, y, radius, radius), start, end, colour, max(1, int(0.03 * self._unit)))


def draw_photo(place: int, seed: int, figures: Sequence[Figure]) -> Image.Image:
    """A photo of `SIZE` with the nearer, larger figures in front."""
    image = Image.new("RGB", (SIZE[0] * SMOOTHING, SIZE[1] * SMOOTHING))
    draw, moment = ImageDraw.Draw(image), Random(seed)
    _landscape(draw, Random(place), moment)
    for figure in sorted(figures, key=lambda figure: figure.box[2]):
        pen, colour = _Pen(draw, figure.box), _colour(Random(figure.outfit).random(), 0.5, 0.5)
        if figure.person is None:
            pen.block(0, 5, 0.01, 4.5, 0, WHITE)
            pen.oval(0, 0, 0.55, 0.65, colour)
            pen.oval(-0.2, -0.25, 0.1, 0.15, WHITE)
        else:
            _person(pen, figure.person, colour, moment)
    return image.reduce(SMOOTHING)


def _landscape(draw: ImageDraw.ImageDraw, place: Random, moment: Random) -> None:
    width, height = (SMOOTHING * side for side in SIZE)
    sky, land = place.choice((0.55, 0.58, 0.5, 0.08, 0.13, 0.72)), place.choice((0.27, 0.36, 0.12, 0.45))
    draw.rectangle((0, 0, width, height), _colour(sky, 0.85, 0.6))
    x, y = moment.uniform(0, width), moment.uniform(0.05, 0.2) * height
    draw.ellipse((x - 90, y - 90, x + 90, y + 90), "#fff6d9")
    for top, lightness in ((0.42, 0.74), (0.55, 0.67), (0.72, 0.58)):
        x = moment.uniform(0, width)
        draw.ellipse((x - width, top * height, x + width, 3 * height), _colour(land, lightness, 0.33))


def _person(pen: _Pen, seed: int, shirt: str, moment: Random) -> None:
    looks = Random(seed)
    skin, hair, cut = looks.choice(SKINS), looks.choice(HAIRS), HAIRCUTS[seed % len(HAIRCUTS)]
    glasses, beard = looks.random() < 0.3, cut in ("short", "side", "bald") and looks.random() < 0.5
    if cut in ("long", "bob"):
        length = 0.95 if cut == "long" else 0.68
        pen.block(0, length - 0.78, 0.64, length, 0.55, hair)
    elif cut == "curly":
        for x, y in ((0.52, 0.05), (0.55, -0.25), (0.38, -0.54), (0.12, -0.66)):
            pen.oval(x, y, 0.25, 0.25, hair)
            pen.oval(-x, y, 0.25, 0.25, hair)
    elif cut == "bun":
        pen.oval(0, -0.8, 0.25, 0.23, hair)
    pen.block(0, 8.8, 0.95, 8, 0.6, shirt)
    pen.block(0, 0.7, 0.19, 0.3, 0.18, skin)
    for side in (-1, 1):
        pen.oval(0.49 * side, 0.05, 0.09, 0.12, skin)
    pen.oval(0, 0, 0.5, 0.62, skin)
    if beard:
        pen.dome(0, 0.22, 0.47, 0.48, hair, 0)
    if cut != "bald":
        pen.dome(0, -0.3, 0.5, 0.42, hair)
    if cut in ("side", "long"):
        pen.oval(-0.24, -0.36, 0.31, 0.18, hair)
    _features(pen, moment.uniform(-0.1, 0.1), moment.random() < 0.5 or beard, glasses)


def _features(pen: _Pen, turn: float, laughing: bool, glasses: bool) -> None:
    for side in (-1, 1):
        pen.oval(turn + 0.19 * side, -0.02, 0.045, 0.06, INK)
        if glasses:
            pen.arc(turn + 0.19 * side, -0.02, 0.165, 0, 360, INK)
        else:
            pen.arc(turn + 0.19 * side, -0.03, 0.16, 240, 300, INK)
    pen.arc(turn, 0.1, 0.08, 35, 145, "#5c3826")
    if laughing:
        pen.dome(turn, 0.29, 0.17, 0.14, WHITE, 0)
    else:
        pen.arc(turn, 0.19, 0.21, 40, 140, INK)


def _colour(hue: float, lightness: float, saturation: float) -> str:
    return "#" + bytes(round(255 * part) for part in colorsys.hls_to_rgb(hue, lightness, saturation)).hex()
