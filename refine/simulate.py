"""A simulated family album with every kind of context, for the demo and for tests.

The similarities follow those of SFace on real albums: cosines of about 0.45 +- 0.16 within a person and
0.1 +- 0.1 between strangers.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from refine.arrays import Floats, Ints, unit_rows
from refine.faces import Faces
from refine.metrics import truth_codes

FIRST_DAY = 1_514_764_800  # 1 January 2018
DAY = 86_400
HOUSEHOLD = 4
CAMERAS = {"phone": 0, "second phone": 4 * 60, "compact camera": -3600}
"""Each camera's clock error in seconds. The compact camera records no position or UTC offset."""
HOME = (48.2, 16.4)
FACE_DIMENSIONS, CLOTHING_BINS, ATTRIBUTE_VALUES, SCENE_VALUES = 128, 40, 16, 24
BYSTANDER, FALSE_DETECTION = -1, -2
VECTORS = ("embedding", "clothing", "attributes", "scene")


@dataclass(frozen=True)
class Album:
    faces: Faces
    person: list[str]
    """Each face's true label: `p01` and so on, `other` or `not_a_face`."""

    @property
    def truth(self) -> Ints:
        """The labels as codes for `refine.metrics.score`."""
        return truth_codes(self.person)

    def table(self) -> pd.DataFrame:
        """The album as a face table, ready for `to_parquet` and `facekin refine`."""
        faces: Any = self.faces
        return pd.DataFrame(
            {
                "photo": [
                    f"event{e:03d}/{p:05d}.jpg" for e, p in zip(faces.folder, faces.photo, strict=True)
                ],
                "taken_at": pd.to_datetime(faces.taken_at, unit="s"),
                "camera": np.array(list(CAMERAS))[faces.camera],
                **{name: getattr(faces, name) for name in ("utc_offset", "latitude", "longitude", "score")},
                **dict(zip("xywh", faces.box.T.astype(int), strict=True)),
                **{
                    name: [None if np.isnan(row[0]) else row for row in getattr(faces, name)]
                    for name in VECTORS
                },
                "person": self.person,
            }
        )


def simulate_album(
    *, people: int = 24, events: int = 20, photos_per_event: int = 14, dimensions: int = 128, seed: int = 0
) -> Album:
    """An album of about 2.3 faces a photo; the same arguments give the same album.

    People live in households of four that attend events together, and the first household owns the album.
    """
    rng = np.random.default_rng(seed)
    photos = _photos(rng, events, photos_per_event)
    photo, who = _cast(rng, photos["event"], people)
    event, count = photos["event"][photo], len(who)
    real = who != FALSE_DETECTION
    identity = np.where(who >= 0, who, people + np.arange(count))
    outing = np.unique(identity * events + event, return_inverse=True)[1]
    quality = np.where(rng.random(count) < 0.2, rng.uniform(0.05, 0.5, count), rng.uniform(0.6, 1, count))
    quality[~real] = rng.uniform(0, 0.1, (~real).sum())

    width = np.round(22 + 110 * quality * rng.uniform(0.3, 1, count) * np.where(who == BYSTANDER, 0.3, 1))
    place_in_photo = np.arange(count) - np.searchsorted(photo, photo)
    hair = rng.normal(size=(people + count, ATTRIBUTE_VALUES))[identity]
    faces = Faces(
        embedding=_embeddings(rng, identity, outing, quality, who, dimensions),
        photo=photo,
        folder=event,
        box=np.column_stack(
            [40 + 150 * place_in_photo, rng.integers(100, 400, count), width, width * 5 // 4]
        ),
        score=np.clip(0.66 + 0.3 * np.sqrt(quality) + rng.normal(0, 0.02, count) - 0.06 * ~real, 0.6, 0.99),
        clothing=_clothing(rng, outing, event),
        attributes=unit_rows(hair + 0.6 * rng.normal(size=hair.shape)[outing] + rng.normal(size=hair.shape)),
        **{name: values[photo] for name, values in photos.items() if name != "event"},
    )
    names = {BYSTANDER: "other", FALSE_DETECTION: "not_a_face"}
    return Album(faces, [names.get(number, f"p{number + 1:02d}") for number in who.tolist()])


def _photos(rng: np.random.Generator, events: int, per_event: int) -> dict[str, Any]:
    event = np.repeat(np.arange(events), per_event)
    start = FIRST_DAY + DAY * np.cumsum(rng.integers(3, 90, events)) + 3600 * rng.integers(9, 17, events)
    pauses = np.ceil(rng.exponential(300, (events, per_event))) + 5
    camera = rng.choice(len(CAMERAS), len(event), p=(0.5, 0.25, 0.25))
    is_phone = np.where(camera < 2, 1, np.nan)
    away = rng.random((events, 1)) < 0.4
    position = (HOME + rng.normal(0, 0.02, (events, 2)) + away * rng.normal(0, 3, (events, 2)))[event]
    look = rng.normal(size=(events, SCENE_VALUES))[event] + 0.6 * rng.normal(size=(len(event), SCENE_VALUES))
    return {
        "event": event,
        "camera": camera,
        "taken_at": start[event] + pauses.cumsum(axis=1).ravel() + np.array(list(CAMERAS.values()))[camera],
        "utc_offset": 60 * is_phone,
        "latitude": (position[:, 0] + rng.normal(0, 2e-4, len(event))) * is_phone,
        "longitude": (position[:, 1] + rng.normal(0, 2e-4, len(event))) * is_phone,
        "scene": unit_rows(look),
    }


def _cast(rng: np.random.Generator, event_of_photo: Ints, people: int) -> tuple[Ints, Ints]:
    """The photo and the person of each face."""
    household = np.arange(people) // HOUSEHOLD
    fame = 1 / (1 + household) ** 0.7 * rng.uniform(0.5, 1, people)
    photo, who = [], []
    for number, event in enumerate(event_of_photo):
        if number == 0 or event != event_of_photo[number - 1]:
            invited = np.isin(household, [0, *rng.integers(0, household[-1] + 1, 2)])
            guests = np.flatnonzero(invited & ((rng.random(people) < 0.85) | (np.arange(people) == 0)))
        subject = rng.choice(guests, p=fame[guests] / fame[guests].sum())
        pull = fame[guests] * np.where(household[guests] == household[subject], 4, 1)
        shown = rng.choice(guests, min(rng.geometric(0.48), len(guests)), False, pull / pull.sum())
        extras = [BYSTANDER] * rng.poisson(0.2) + [FALSE_DETECTION] * rng.poisson(0.07)
        who += [*shown, *extras]
        photo += [number] * (len(shown) + len(extras))
    return np.array(photo), np.array(who)


def _embeddings(
    rng: np.random.Generator, identity: Ints, outing: Ints, quality: Floats, who: Ints, dimensions: int
) -> Floats:
    """A person's direction, bent by the day's look and by pose, and drowned in noise as quality falls."""
    count, rank = len(who), min(dimensions, FACE_DIMENSIONS)

    def directions(number: int) -> Floats:
        return unit_rows(rng.normal(size=(number, rank)))

    everyone, blur, turned = directions(3)
    household = np.where(who >= 0, who // HOUSEHOLD, identity)
    identities = int(identity.max()) + 1
    own = 0.39 * everyone + 0.3 * directions(identities)[household] + 0.87 * directions(identities)[identity]
    profile = (rng.random(count) < 0.16)[:, None]
    own = np.where(profile, 0.72 * own + 0.62 * directions(identities)[identity] + 0.3 * turned, own)
    own = 0.93 * own + 0.37 * directions(count)[outing]
    signal = np.where(who == FALSE_DETECTION, 0.1, 0.3 + 0.65 * quality)[:, None]
    murk = 0.7 * (1 - quality[:, None]) ** 3
    unit = unit_rows(signal * own + murk * blur + np.sqrt(1 - signal**2 - murk**2) * directions(count))
    length = np.maximum(3.6 + 8.5 * quality**0.8 + rng.normal(0, 0.6, count), 1)
    rotation = np.linalg.qr(rng.normal(size=(dimensions, rank)))[0]
    return np.asarray((unit * length[:, None]) @ rotation.T, np.float32)


def _clothing(rng: np.random.Generator, outing: Ints, event: Ints) -> Floats:
    """One outfit per person and event; at one event in five, most people wear the same."""
    count = len(outing)

    def histograms(peakedness: float) -> Floats:
        return rng.dirichlet(np.full(CLOTHING_BINS, peakedness), count)

    events = int(event.max()) + 1
    in_uniform = (rng.random(events) < 0.2)[event] & (rng.random(count) < 0.8)[outing]
    uniforms = rng.dirichlet(np.full(CLOTHING_BINS, 0.06), events)
    outfit = np.where(in_uniform[:, None], uniforms[event], histograms(0.06)[outing])
    visible = rng.beta(1.2, 1.5, (count, 1))
    seen = visible * outfit + (1 - visible) * histograms(0.15)
    seen[rng.random(count) < 0.1] = np.nan
    return seen.astype(np.float32)
