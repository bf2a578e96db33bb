"""Scenes, the sittings in which the same people recur, and events, the outings that hold them."""

import numpy as np

from refine.arrays import Floats, Ints, Mask, components, consecutive, run_starts, unit_rows
from refine.faces import Faces
from refine.similarity.neighbours import nearest

HOUR, DAY = 3600.0, 86400.0
SCENE_PAUSE, EVENT_PAUSE = 1.0 * HOUR, 16 * HOUR
"""The longest pause within a scene, and within an event (a night)."""
SCENE_REACH = 5.0
"""Kilometres between consecutive photos of one scene."""
EVENT_FOLDER = 21 * DAY
"""A folder that spans more time is an archive, not an event."""
UNDATED_FOLDER = 5000
"""So is a folder with no dates and more faces than this."""
SAME_LOOK = 0.85


def kilometres(faces: Faces, i: Ints, j: Ints) -> Floats:
    """The distance between the photos of faces `i` and `j`; NaN where unknown."""
    if faces.latitude is None or faces.longitude is None:
        return np.full(i.shape, np.nan)
    a, b = np.radians(faces.latitude[i]), np.radians(faces.latitude[j])
    across = np.radians(faces.longitude[i] - faces.longitude[j])
    half = np.sin((a - b) / 2) ** 2 + np.cos(a) * np.cos(b) * np.sin(across / 2) ** 2
    return np.asarray(12742 * np.arcsin(np.sqrt(np.minimum(half, 1))))


def centred_unit(vectors: Floats) -> Floats:
    """Unit vectors around the album's own mean, with NaN for unknown rows and for those at the mean."""
    seen = np.isfinite(vectors).all(axis=1)
    result = np.full(vectors.shape, np.nan, np.float32)
    if seen.any():
        result[seen] = unit_rows(vectors[seen] - vectors[seen].mean(axis=0))
        result[~result.any(axis=1)] = np.nan
    return result


def find_scenes(faces: Faces, time: Floats) -> tuple[Ints, Ints]:
    """Each face's scene and event, -1 where nothing says."""
    count, timed = len(faces), np.isfinite(time)
    links = []
    for group in (np.zeros(count, int), faces.camera):
        if group is not None:
            i, j = _consecutive(timed, group, time)
            close = (time[j] - time[i] <= SCENE_PAUSE) & ~(kilometres(faces, i, j) > SCENE_REACH)
            links.append((i[close], j[close]))
    if faces.scene is not None and not timed.all():
        links.append(_alike(faces, ~timed))
    scene = _groups(links, timed)

    day = time if faces.taken_at is None else np.where(timed, time, faces.taken_at)
    i, j = _consecutive(np.isfinite(day), np.zeros(count, int), day)
    links.append((i[day[j] - day[i] <= EVENT_PAUSE], j[day[j] - day[i] <= EVENT_PAUSE]))
    if faces.folder is not None:
        links.append(_consecutive(_in_event_folder(faces.folder, day), faces.folder, np.zeros(count)))
    return scene, _groups(links, np.isfinite(day))


def _consecutive(among: Mask, group: Ints, time: Floats) -> tuple[Ints, Ints]:
    rows = np.flatnonzero(among)
    i, j = consecutive(rows[np.lexsort((time[rows], group[rows]))], group).T
    return i, j


def _groups(links: list[tuple[Ints, Ints]], placed: Mask) -> Ints:
    group = components(len(placed), *np.concatenate(links, axis=1))
    return np.where(placed | (np.bincount(group)[group] > 1), group, -1)


def _alike(faces: Faces, undated: Mask) -> tuple[Ints, Ints]:
    """Links from each undated photo's faces to the photo that looks most like it."""
    assert faces.scene is not None
    look = centred_unit(faces.scene)
    rows = np.flatnonzero(np.isfinite(look).all(axis=1))
    photo = rows if faces.photo is None else np.where(faces.photo[rows] < 0, -1 - rows, faces.photo[rows])
    _, first, which = np.unique(photo, return_index=True, return_inverse=True)
    other, cosine = nearest(look[rows[first]], 1)
    face, rank = np.nonzero(undated[rows, None] & (cosine[which] >= SAME_LOOK))
    return rows[face], rows[first[other[which[face], rank]]]


def _in_event_folder(folder: Ints, time: Floats) -> Mask:
    order = np.argsort(folder, kind="stable")
    starts = run_starts(folder[order])
    sizes = np.diff(starts, append=len(folder))
    span = np.fmax.reduceat(time[order], starts) - np.fmin.reduceat(time[order], starts)
    is_event = np.where(np.isnan(span), (sizes <= UNDATED_FOLDER) & (len(starts) > 1), span <= EVENT_FOLDER)
    result = np.empty(len(folder), bool)
    result[order] = np.repeat(is_event, sizes)
    return result & (folder >= 0)
