"""Videos in the scan, the library and the grouping's input."""

import shutil

import av
import numpy as np
import pytest
from PIL import Image

from facekin.pipeline.library import Library
from facekin.pipeline.library.grouping.snapshot import _place_video_faces, take_snapshot
from facekin.pipeline.scan import examine

RATE = 6


@pytest.fixture
def film(album, make_photo):
    """Writes a clip of shots, each given as (faces, seconds)."""

    def write(name, *shots, **tags):
        with av.open(album.photos / name, "w") as file:
            file.metadata.update(tags)
            stream = file.add_stream("mpeg4", RATE, width=320, height=240, bit_rate=2_000_000)
            for faces, seconds in shots:
                with Image.open(make_photo(album.folder / "frame.png", faces, size=(320, 240))) as image:
                    for _ in range(seconds * RATE):
                        file.mux(stream.encode(av.VideoFrame.from_image(image)))
            file.mux(stream.encode())
        return album.photos / name

    return write


def appearances(album):
    return album.sql("SELECT id FROM faces WHERE second NOT NULL ORDER BY first_second, x")


def test_faces_in_view_together_are_two_people_and_a_later_one_may_be_either(album, film):
    film("clip.mp4", (2, 2), (0, 3), (1, 2), creation_time="2021-05-06T07:08:09Z")
    assert "0 photos and 1 video, and found 3 faces" in album.scan().out
    with Library(album.library) as library:
        snapshot = take_snapshot(library)
    left, right, later = snapshot.rows_of([face for (face,) in appearances(album)])
    photo, time = snapshot.faces.photo, snapshot.faces.taken_at
    assert photo[left] == photo[right] != photo[later]
    assert [set(pair) for pair in snapshot.known.different.tolist()] == [{left, right}]
    assert 3 <= time[later] - time[left] <= 7
    assert snapshot.faces.in_utc.all()


def test_the_pairs_kept_apart_are_exactly_those_that_overlap():
    rng = np.random.default_rng(0)
    video, first = rng.integers(0, 4, 80), rng.uniform(0, 30, 80)
    last = first + rng.uniform(0, 5, 80)
    seconds = np.where((video == 0)[:, None], np.nan, np.c_[first, first, last])
    columns = {"photo": video, "seconds": seconds, "taken_at": np.zeros(80), "day_only": np.zeros(80, bool)}
    pairs = {frozenset(pair) for pair in _place_video_faces(columns).tolist()}
    together = (video[:, None] == video) & (video > 0) & (first[:, None] <= last) & (first <= last[:, None])
    assert pairs == {frozenset(pair) for pair in np.argwhere(np.triu(together, 1)).tolist()}
    same_code = columns["photo"][:, None] == columns["photo"]
    assert (together | np.outer(video == 0, video == 0))[same_code].all()


def test_videos_come_after_photos_and_stay_out_until_asked_for(album, film):
    film("a.mp4", (1, 1))
    album.add("z.jpg")
    assert "Not scanned: 1 video" in album.scan("--no-videos").out
    album.scan()
    assert album.statuses() == {"a.mp4": "video", "z.jpg": "ok"}
    album.add("zz.jpg")
    progress = album.scan("--videos").err
    assert progress.index("photos") < progress.index("videos")
    assert album.statuses()["a.mp4"] == "ok"
    album.scan("--no-videos")
    assert album.statuses()["a.mp4"] == "ok"


def test_a_name_outlasts_a_move_new_tags_and_measuring_again(album, film):
    shots = (1, 1), (0, 3), (1, 1)
    clip = film("a.mp4", *shots)
    album.scan()
    album.give_name("Ann", *appearances(album)[1])
    clip.rename(album.photos / "b.mp4")
    assert "1 moved or copied" in album.scan().out
    film("b.mp4", *shots, title="Holiday")
    album.scan()
    album.sql("UPDATE photos SET measured_by = '{}'")
    assert "1 video" in album.scan().out
    assert [(float(row["second"]) > 3, row["name"]) for row in album.table("faces")] == [
        (False, ""),
        (True, "Ann"),
    ]


def test_a_forgotten_appearance_stays_out_and_spares_another_in_the_same_spot(album, film):
    shots = (1, 1), (0, 3), (1, 1)
    film("a.mp4", *shots)
    album.scan()
    album.give_name("Ann", *appearances(album)[0])
    album.give_name("Bo", *appearances(album)[1])
    album.run("forget", "Ann", "--yes")
    album.sql("UPDATE photos SET measured_by = '{}'")
    album.scan()
    film("a.mp4", *shots, title="Holiday")
    album.scan()
    assert [float(row["second"]) > 3 for row in album.table("faces")] == [True]


def test_a_short_clip_beside_its_still_is_one_item_until_the_still_goes(album, film):
    film("IMG_1.MOV", (1, 2))
    film("IMG_2.MOV", (1, 6))
    album.scan()
    still = album.add("IMG_1.jpg")
    album.add("IMG_2.jpg")
    album.scan()
    assert album.statuses() == {"IMG_1.jpg": "ok", "IMG_1.MOV": "live", "IMG_2.jpg": "ok", "IMG_2.MOV": "ok"}
    assert album.sql("SELECT still FROM locations WHERE still NOT NULL") == [(bytes(still),)]
    still.unlink()
    album.scan()
    assert album.statuses()["IMG_1.MOV"] == "ok"


def test_a_live_photo_is_paired_by_its_id_whatever_the_names(album, shared_data):
    shutil.copyfile(shared_data / "videos/IMG_7943.HEIC", album.photos / "still.heic")
    shutil.copyfile(shared_data / "videos/IMG_7943_HEVC.MOV", album.photos / "clip.mov")
    album.scan()
    assert album.statuses() == {"still.heic": "ok", "clip.mov": "live"}


def test_a_huge_video_is_known_from_samples(tmp_path):
    with (path := tmp_path / "big.mov").open("wb") as file:
        file.truncate(1 << 28)
    digest, data = examine._read(path)
    with path.open("r+b") as file:
        file.seek(-5, 2)
        file.write(b"title")
    assert data is None
    assert examine._read(path)[0] != digest
