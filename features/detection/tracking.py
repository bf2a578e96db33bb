"""Following faces through a video's sampled frames, to make one face of each appearance."""

import heapq
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from facekin.features.arrays import Floats
from facekin.features.decoding.pyramid import Pyramid
from facekin.features.detection.detections import Detection
from facekin.features.records import Face

Embed = Callable[[Pyramid, Sequence[Detection]], list[Floats]]
Describe = Callable[[Pyramid, Detection, Sequence[Detection], Floats], Face]
"""Measures one face, given the frame, all the faces in it and its embedding."""

LOST_AFTER = 5
"""Samples without a sighting that end an appearance: a turn of the head, or someone passing in front."""
PLACE_WEIGHT = 0.35
"""What lying exactly where the face lay one sample ago adds to the cosine, within one shot."""
DRIFT, GROWTH = 1.5, 0.35
"""How far a face tends to move between samples, in its sides, and to grow, as a log ratio."""
LONGEST_STEP = 0.55
"""Seconds between samples past which, as in a thinned video, a place says less."""
NEAR, RIVAL = 0.6, 0.45
"""The nearness from which a face may be a track's by its place, and from which another may be too."""
CUT = 30
"""The mean change of grey level, between two frames' miniatures, from which places say nothing."""
ALIKE, UNCHANGED = 0.5, 0.85
"""How two miniatures of a face correlate if it has only moved on, and if it has hardly changed."""
RECHECK = 6
"""Samples after which even an unchanged face is embedded again."""
POOLED, GOOD = 8, 0.6
"""The most sightings that are pooled, and the share of the best one's merit that each must have."""
FULL_SIDE = 72
"""Pixels. A larger face embeds no better."""
SMALLEST, USABLE = 18, 24
"""Sides in pixels: a smaller face is not followed, and an appearance that is never larger is dropped."""
ENOUGH_SEEN = 64 * 64
"""The pixels of face, over all its sightings, that a passing appearance needs. Fewer embed to noise."""
GLIMPSE_SCORE = 0.88
"""The score that a face seen just once needs. The rest are mostly blurs, or not faces."""
MINIATURE = 16


@dataclass
class _Track:
    """One appearance so far."""

    first: float
    last: float = 0.0
    last_sample: int = 0
    embedded_sample: int = 0
    sightings: int = 0
    place: Detection | None = None
    miniature: Floats = field(default_factory=lambda: np.empty(0, np.float32))
    known: Floats = field(default_factory=lambda: np.empty(0, np.float32))
    """Unit vectors (2, length) to compare a new face with: the pooled embedding and the latest."""
    best: Face | None = None
    pool: list[tuple[float, int, Floats]] = field(default_factory=list)
    """A heap of the best sightings: merit, sample and embedding."""

    def pooled(self) -> Floats:
        """The good sightings' mean direction, at their mean length, since length means quality."""
        top = max(self.pool)[0]
        merits, _, embeddings = zip(*(each for each in self.pool if each[0] >= GOOD * top), strict=True)
        length = np.average(np.linalg.norm(embeddings, axis=1), weights=merits)
        return np.asarray(_unit(np.average(embeddings, axis=0, weights=merits)) * length, np.float32)


class Tracker:
    """Give it each sampled frame with `add`, then take `appearances`. It keeps no frame."""

    def __init__(self, embed: Embed, describe: Describe, same_person: float) -> None:
        """`same_person` is the cosine from which two of `embed`'s vectors are surely one person."""
        self._embed, self._describe, self._same_person = embed, describe, same_person
        self._open: list[_Track] = []
        self._closed: list[_Track] = []
        self._sample = 0
        self._miniature: Floats | None = None

    def add(self, second: float, frame: Pyramid, faces: Sequence[Detection]) -> None:
        """Continue or start an appearance for each of `faces`."""
        self._sample += 1
        faces = [face for face in faces if face.side * frame.scale >= SMALLEST]
        self._closed += [track for track in self._open if self._sample - track.last_sample > LOST_AFTER]
        self._open = [track for track in self._open if self._sample - track.last_sample <= LOST_AFTER]
        nearness = self._nearness(faces, second) * (not self._is_cut(frame))
        miniatures = [_face_miniature(frame, face) for face in faces]
        track_of = self._evident(nearness, miniatures)
        changed = [row for row in range(len(faces)) if row not in track_of]
        embeddings = dict(zip(changed, self._embed(frame, [faces[row] for row in changed]), strict=True))
        track_of = self._linked(track_of, nearness, embeddings)
        for row, face in enumerate(faces):
            track = self._open[track_of[row]] if row in track_of else _Track(second)
            if row not in track_of:
                self._open.append(track)
            track.last, track.last_sample, track.place = second, self._sample, face
            track.sightings += 1
            if (embedding := embeddings.get(row)) is None:
                continue
            track.miniature, track.embedded_sample = miniatures[row], self._sample
            merit = (
                float(np.linalg.norm(embedding)) * face.score * min(1, face.side * frame.scale / FULL_SIDE)
            )
            if not track.pool or merit > max(track.pool)[0]:
                track.best = replace(self._describe(frame, face, faces, embedding), second=second)
            push = heapq.heappush if len(track.pool) < POOLED else heapq.heappushpop
            push(track.pool, (merit, self._sample, embedding))
            track.known = np.array([_unit(track.pooled()), _unit(embedding)])

    def appearances(self) -> tuple[Face, ...]:
        """One face for each appearance, in order of time."""
        faces = [
            replace(
                best,
                embedding=track.pooled(),
                span=(min(track.first, track.last), max(track.first, track.last)),
            )
            for track in self._closed + self._open
            if (best := track.best) and _is_worth_keeping(best, track.sightings, self._sample)
        ]
        return tuple(sorted(faces, key=lambda face: (face.span, face.box)))

    def _is_cut(self, frame: Pyramid) -> bool:
        """Whether `frame` starts another shot. Remembers it for the next call."""
        grey = cv2.cvtColor(frame.level(4 * MINIATURE / min(frame.size)), cv2.COLOR_RGB2GRAY)
        before = self._miniature
        self._miniature = cv2.resize(grey, (MINIATURE, MINIATURE), interpolation=cv2.INTER_AREA).astype(
            np.float32
        )
        return before is None or bool(np.abs(self._miniature - before).mean() > CUT)

    def _nearness(self, faces: Sequence[Detection], second: float) -> Floats:
        """Shape (faces, open tracks): 1 where a face lies as the track's did one sample ago, falling to 0."""
        nearness = np.zeros((len(faces), len(self._open)), np.float32)
        centres, sides = (
            np.array([face.centre for face in faces]).reshape(-1, 2),
            np.array([f.side for f in faces]),
        )
        for column, track in enumerate(self._open):
            if last := track.place:
                drift = np.linalg.norm(centres - last.centre, axis=1) / np.maximum(sides, last.side)
                misfit = (drift / DRIFT) ** 2 + (np.log(sides / last.side) / GROWTH) ** 2
                steps = max(self._sample - track.last_sample, abs(second - track.last) / LONGEST_STEP)
                nearness[:, column] = np.exp(-misfit / 2) / steps
        return nearness

    def _evident(self, nearness: Floats, miniatures: list[Floats]) -> dict[int, int]:
        """The track of each face that needs no embedding to tell it.

        Such a face is the only one near a track, and either looks unchanged or was embedded just before.
        """
        near, evident = nearness >= RIVAL, {}
        for row, column in np.argwhere(nearness >= NEAR).tolist():
            track = self._open[column]
            since, likeness = self._sample - track.embedded_sample, miniatures[row] @ track.miniature
            alone = near[row].sum() == near[:, column].sum() == 1
            if alone and ((since == 1 and likeness >= ALIKE) or (since < RECHECK and likeness >= UNCHANGED)):
                evident[row] = column
        return evident

    def _linked(
        self, settled: dict[int, int], nearness: Floats, embeddings: dict[int, Floats]
    ) -> dict[int, int]:
        """`settled`, and a track for each embedded face that one fits, best fits first."""
        fits = []
        for column, track in enumerate(self._open):
            for row, embedding in embeddings.items():
                fits.append(
                    (
                        (track.known @ _unit(embedding)).max() + PLACE_WEIGHT * nearness[row, column],
                        row,
                        column,
                    )
                )
        track_of = dict(settled)
        for fit, row, column in sorted(fits, reverse=True):
            if fit >= self._same_person and row not in track_of and column not in track_of.values():
                track_of[row] = column
        return track_of


def _is_worth_keeping(face: Face, sightings: int, samples: int) -> bool:
    """Whether an appearance, seen in `sightings` of the video's `samples`, shows enough to be recognised."""
    area, passing = face.box[2] * face.box[3], 2 * sightings < samples
    faint = area * sightings < ENOUGH_SEEN or (sightings == 1 and face.score < GLIMPSE_SCORE)
    return area >= USABLE**2 and not (passing and faint)


def _face_miniature(frame: Pyramid, face: Detection) -> Floats:
    """The aligned face in grey, as a unit vector with a mean of 0."""
    step = 112 / MINIATURE
    grey = (
        frame.crop(face.aligned() * [step, step, 1], (MINIATURE, MINIATURE))[..., 1]
        .ravel()
        .astype(np.float32)
    )
    return _unit(grey - grey.mean())


def _unit(vector: Floats) -> Floats:
    return np.asarray(vector / max(float(np.linalg.norm(vector)), 1e-9), np.float32)
