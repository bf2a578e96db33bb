"""Common scene: the same people recur within a sitting, and most of all from one shot to the next."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from refine.arrays import Floats, ratio
from refine.context.album import Album
from refine.context.clusters import Cells, Clusters
from refine.context.pairs import Features, Pairs, weighted
from refine.context.scenes import DAY, HOUR, centred_unit
from refine.cues.cue import Cue, Measure


class Scene(Cue):
    FEATURES: ClassVar = {
        "gap": "seconds between the nearest two photos, up to 30 days",
        "steps": "photos between them, up to 60",
        "presence": "b's faces around a's, weighted by nearness in time and in photos",
        "presence_lead": "its lead over the best rival's",
        "scene_share": "b's share of the faces in a's scenes",
        "event_share": "likewise in a's events",
        "scene_size": "the faces in a's scenes",
        "event_size": "likewise in a's events",
        "event_loyalty": "the share of b that is in a's events",
        "missed_meetings": "the photos that two different people would have shared",
        "same_camera": "whether b's nearest face is by the same camera",
        "moved": "how far from a's it is in the frame, in widths of a face",
        "resized": "how much its size differs",
        "look": "the best cosine of their photos' backdrops within a day",
        "scene_similarity": "the similarity of faces within four hours",
        "scene_best_pair": "the best such pair",
        "lead_in_scene": "the centroids' lead over the rivals who were there",
    }

    def __init__(self, album: Album) -> None:
        super().__init__(album)
        self.look = None if album.faces.scene is None else centred_unit(album.faces.scene)
        self.others = np.minimum(np.bincount(album.photo)[album.photo] - 1, 4)
        self.frame = np.empty(len(album), np.int64)
        """Each face's photo, counted along the timeline."""
        self.frame[album.timeline] = np.cumsum(np.diff(album.photo[album.timeline], prepend=-1) != 0)

    def prepare(self, clusters: Clusters) -> Measure:
        return self._measure

    def _measure(self, pairs: Pairs) -> Features:
        faces, window, probe = self.album.faces, pairs.window, pairs.probe
        clusters, timed = pairs.clusters, np.isfinite(self.album.time[pairs.probe])
        steps = np.where(
            np.isfinite(window.seconds), np.abs(self.frame[window.face] - self.frame[probe]), np.inf
        )
        closeness = np.exp(-window.seconds / (2 * HOUR)) * (steps > 0)
        presence = pairs.mean(np.where(timed, (closeness / (1 + steps)).sum(axis=0), np.nan))
        scene_weight, scene_size = _attendance(pairs, clusters.scenes)
        event_weight, event_size = _attendance(pairs, clusters.events)
        event_share = pairs.mean(event_weight / event_size)
        scene_share = pairs.mean(scene_weight / scene_size)
        similarity = np.where(window.seconds < 4 * HOUR, pairs.window_similarity, np.nan)
        present = np.where(np.isnan(scene_share), event_share, scene_share) > 0
        lead = pairs.lead(pairs.similarity, present)
        features = {
            "gap": pairs.least(_finite(window.gap.min(axis=0))).clip(max=30 * DAY),
            "steps": pairs.least(_finite(steps.min(axis=0))).clip(max=60),
            "presence": presence,
            "presence_lead": pairs.lead(presence, clear=2),
            "scene_share": scene_share,
            "event_share": event_share,
            "scene_size": pairs.mean(scene_size),
            "event_size": pairs.mean(event_size),
            "event_loyalty": pairs.mean(event_weight) / clusters.weight[pairs.b],
            # Two people who share so many scenes would have shared about this many photos.
            "missed_meetings": clusters.weight[pairs.a]
            * pairs.mean(scene_weight / scene_size * self.others[probe]),
            "scene_similarity": pairs.mean(weighted(similarity, 1 / (300 + window.seconds))),
            "scene_best_pair": pairs.most(np.fmax.reduce(similarity, axis=0)),
            "lead_in_scene": np.where(np.isnan(event_share), np.nan, lead),
        }
        nearest = window.face[window.seconds.argmin(axis=0), np.arange(len(probe))]
        known = np.where(window.seconds.min(axis=0) < HOUR, 1, np.nan)
        if faces.camera is not None:
            same = faces.camera[probe] == faces.camera[nearest]
            features["same_camera"] = pairs.mean(known * np.where(faces.camera[probe] < 0, np.nan, same))
        if faces.box is not None:
            here, there = faces.box[probe], faces.box[nearest]
            moved = ratio(np.hypot(*(here[:, :2] - there[:, :2]).T), here[:, 2] + there[:, 2])
            resized = ratio(np.abs(here[:, 2] - there[:, 2]), here[:, 2] + there[:, 2])
            features |= {"moved": pairs.least(known * moved), "resized": pairs.least(known * resized)}
        if self.look is not None:
            looks = pairs.window_dots(self.look, (window.gap < DAY) & (steps > 0))
            features["look"] = pairs.most(np.fmax.reduce(looks, axis=0))
        return features

    @staticmethod
    def finding(features: Mapping[str, float]) -> str | None:
        if features["gap"] < 4 * HOUR and features["steps"] >= 0:
            minutes = round(features["gap"] / 60)
            if minutes < 90:
                return f"{minutes} minutes apart" if minutes > 1 else "moments apart"
            return f"{round(minutes / 60)} hours apart"
        if features["event_share"] >= 0:
            return "on the same occasion" if features["event_share"] > 0 else "on different occasions"
        return None


def _attendance(pairs: Pairs, cells: Cells) -> tuple[Floats, Floats]:
    """For each probe: the shots of the second cluster in its scene or event, and all shots there."""
    cell, group = cells.find(pairs.probe, pairs.target), cells.group[pairs.probe]
    known = np.where(group < 0, np.nan, 1)
    return known * np.where(cell < 0, 0, cells.weight[cell]), known * cells.group_weight[group + 1]


def _finite(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, np.nan)


CUE = Scene
