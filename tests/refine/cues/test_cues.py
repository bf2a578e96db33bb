from dataclasses import replace

import numpy as np
import pytest

from refine.context.album import build_album
from refine.context.clocks import common_time
from refine.context.scenes import DAY, HOUR, find_scenes
from refine.cues.age import YEAR
from refine.faces import Faces
from refine.settings import Settings
from refine.similarity.space import build_space

RED, BLUE = np.eye(2, 4, dtype=np.float32)


@pytest.mark.parametrize("error", [0, 17 * 60, HOUR, -7 * HOUR])
def test_a_wrong_clock_is_set_right(embed, error):
    rng = np.random.default_rng(0)
    moment = np.repeat(np.arange(30) * 3 * DAY + rng.uniform(0, 8 * HOUR, 30), 2) + rng.uniform(0, 60, 60)
    camera, person = np.arange(60) % 2, np.arange(60) // 2 % 5
    time = common_time(
        Faces(embedding=embed(person), taken_at=moment + error * camera, camera=camera), person
    )
    assert np.abs(np.diff(time)[::2]).max() < 180


def test_utc_offsets_put_two_zones_on_one_clock(embed):
    faces = Faces(embedding=embed([0, 1]), taken_at=np.array([9, 10]) * HOUR, utc_offset=np.array([0.0, 60]))
    assert np.ptp(common_time(faces, np.arange(2))) == 0


def test_a_time_in_utc_lends_no_zone(embed):
    faces = Faces(
        embedding=embed(range(4)),
        taken_at=np.array([3, 11, 12, 12.1]) * HOUR,
        utc_offset=np.array([0, np.nan, np.nan, 540]),
        in_utc=np.array([True, False, False, False]),
        camera=np.array([0, 1, 1, 2]),
    )
    assert (common_time(faces, np.arange(4)) / HOUR).tolist() == pytest.approx([3, 2, 3, 3.1])


def test_scenes_end_with_a_pause_or_a_move(embed):
    time = np.array([0, 600, 1200, 5 * HOUR, 5 * DAY], float)
    faces = Faces(embedding=embed(range(5)), latitude=np.array([10, 10, 11, 11, 11.0]), longitude=np.zeros(5))
    scene, event = find_scenes(faces, time)
    assert (scene.tolist(), event.tolist()) == ([0, 0, 1, 2, 3], [0, 0, 0, 0, 1])


def test_undated_photos_get_a_scene_by_look_and_an_event_by_folder(embed):
    faces = Faces(
        embedding=embed(range(4)),
        scene=np.eye(3, dtype=np.float32)[[0, 0, 1, 2]],
        folder=np.array([0, 0, 1, 1]),
    )
    scene, event = find_scenes(faces, np.full(4, np.nan))
    assert (scene.tolist(), event.tolist()) == ([0, 0, -1, -1], [0, 0, 1, 1])


def test_copies_and_bursts_are_one_shot(embed):
    embedding = embed([0] * 4, [0.0, 0.1, 0.6, 0.6])
    faces = Faces(embedding=embedding, photo=np.arange(4), taken_at=np.array([0, np.nan, 2, 900]))
    album = build_album(build_space(faces), np.zeros(4, int), Settings())
    assert album.weight.tolist() == pytest.approx([1 / 3, 1 / 3, 1 / 3, 1])


def test_the_scene_cue_prefers_who_was_there(embed, examine):
    faces = Faces(embedding=embed([0, 1, 1, 2, 2]), taken_at=np.array([0, 240, 300, 9 * DAY, 9 * DAY + 60]))
    found, _ = examine(faces, [0, 1, 1, 2, 2], 0, [1, 3])
    assert found["gap"].tolist() == [240, 9 * DAY]
    assert found["scene_share"].tolist() == pytest.approx([2 / 3, 0])


def test_shared_companions_count(embed, examine):
    people = [0, 3, 1, 3, 1, 3, 2, 4, 2, 4]
    found, _ = examine(Faces(embedding=embed(people), photo=np.arange(10) // 2), people, 0, [2, 6])
    assert found["companions"].tolist() == pytest.approx([2 / 3, 0])


def test_clothing_counts_only_within_a_time_slot(embed, examine):
    faces = Faces(
        embedding=embed(range(4)),
        taken_at=np.array([0, 60, 120, 3 * DAY]),
        clothing=np.array([RED, RED, BLUE, RED]),
    )
    found, _ = examine(faces, range(4), 0, [1, 2, 3])
    assert found["clothes"][:2].tolist() == pytest.approx([1, -1])
    assert np.isnan(found["clothes"][2])


def test_clothing_is_discounted_where_people_dress_alike(embed, examine):
    rng = np.random.default_rng(0)
    varied = rng.dirichlet(np.full(20, 0.2), 60).astype(np.float32)
    varied[1] = varied[0]
    uniforms = np.where(np.arange(60)[:, None] < 20, varied[0], varied)
    faces = Faces(embedding=embed(range(60)), taken_at=60.0 * np.arange(60))
    rare, common = (
        examine(replace(faces, clothing=worn), range(60), 0, [1])[0] for worn in (varied, uniforms)
    )
    assert rare["clothes"] == pytest.approx(common["clothes"])
    assert rare["dress_code"] < 0.5 < common["dress_code"]


def test_the_album_shows_which_attributes_tell_people_apart(embed, examine):
    # The first attribute is steady within a person. The other two are the light of the moment.
    rng, people = np.random.default_rng(0), np.repeat([0, 1, 2, 3, 4], [1, 1, 1, 60, 60])
    values = np.column_stack(
        [np.where(people == 3, 1, -1) + rng.normal(0, 0.05, 123), rng.normal(size=(123, 2))]
    )
    values[:3] = [[1, 1, 1], [1, -0.3, -0.3], [-0.3, 1, 1]]
    found, _ = examine(
        Faces(embedding=embed(people), attributes=values.astype(np.float32)), people, 0, [1, 2]
    )
    assert found["attributes"][0] < found["attributes"][1]
    assert found["fitted_attributes"][0] > found["fitted_attributes"][1]


def test_the_upper_body_counts_only_within_a_time_slot_and_the_head_always(embed, examine):
    appearance = np.array([[*RED, *RED], [*RED, *RED], [*BLUE, *BLUE], [*RED, *RED]])
    faces = Faces(embedding=embed(range(4)), taken_at=np.array([0, 60, 120, 3 * DAY]), appearance=appearance)
    found, _ = examine(faces, range(4), 0, [1, 2, 3])
    assert found["head"].tolist() == pytest.approx([1, -1, 1])
    assert found["torso_today"].tolist() == pytest.approx([1, -1, np.nan], nan_ok=True)


def test_age_compares_with_faces_of_the_same_years(embed, examine):
    young, old = embed([0] * 4), embed([1] * 3)
    faces = Faces(embedding=np.vstack([young, old]), taken_at=YEAR * np.array([0, 1, 1, 1.5, 12, 13, 14]))
    found, _ = examine(faces, [0, 1, 1, 1, 1, 1, 1], 0, [1])
    assert found["peer_similarity"] > found["mean_similarity"] + 0.3


def test_an_archive_shows_the_prior_no_more_strangers_than_it_has_learnt_from(embed, examine):
    faces = Faces(embedding=embed(np.arange(1000)))
    dated = Faces(embedding=faces.embedding, taken_at=1e9 + 4000.0 * np.arange(1000))
    counts = [examine(each, np.arange(1000), 0, [1])[0]["strangers"][0] for each in (faces, dated)]
    assert counts == [1000, 800]
