"""Versions of one picture count once and share their names and date. The frames of a burst do not."""

import random
import shutil

import pytest
from PIL import Image, ImageEnhance, ImageOps

from tests.pipeline.scan.album import LEFT, RIGHT, sidecar

TIME = "2020:06:01 12:30:05"


def save(source, name, change=lambda image: image, *, tags=True, subsecond=None, taken_at=None, quality=80):
    with Image.open(source) as image:
        edited, exif = change(image.convert("RGB")), image.getexif() if tags else Image.Exif()
    exif.get_ifd(0x8769).update({0x9291: subsecond} if subsecond else {})
    exif.get_ifd(0x8769).update({0x9003: taken_at} if taken_at else {})
    (target := source.parent / name).parent.mkdir(exist_ok=True)
    edited.save(target, exif=exif, quality=quality)
    return target


def smaller(image):
    return image.resize((480, 360))


def shifted(image):
    return image.transform(image.size, Image.Transform.AFFINE, (1, 0, 3, 0, 1, 0), fillcolor="grey")


def counted(album):
    rows = album.sql("SELECT path FROM locations JOIN photos ON id = photo WHERE counted")
    return {path.decode().removeprefix(f"{album.photos}/") for (path,) in rows}


def faces_by_name(album):
    return dict(album.sql("SELECT name, faces FROM people WHERE name NOT NULL AND faces"))


@pytest.fixture
def original(album):
    return album.add("IMG_1.jpg", faces=2, size=(640, 480), taken_at=TIME, camera="Brownie")


@pytest.mark.parametrize(
    ("name", "change", "tags"),
    [
        ("sent/IMG-20210304-WA0007.jpg", smaller, False),
        ("cloud/IMG_1.jpg", lambda image: image, True),
        ("IMG_1-edited.jpg", lambda image: ImageEnhance.Contrast(smaller(image)).enhance(1.3), True),
        ("IMG_E1.jpg", lambda image: image.crop((0, 40, 600, 400)), True),
        ("album/cropped.jpg", lambda image: image.crop((0, 40, 600, 400)), True),
        ("turned.jpg", lambda image: smaller(image).rotate(90, expand=True), False),
    ],
)
def test_a_version_is_counted_once_with_the_names_and_the_date(album, original, name, change, tags):
    album.scan()
    album.give_name("Ann", album.faces("IMG_1.jpg")[0])
    save(original, name, change, tags=tags, quality=60)
    assert "a copy or an edit of another: 1 photo" in album.scan().out
    assert (counted(album), faces_by_name(album)) == ({"IMG_1.jpg"}, {"Ann": 1})
    assert album.names()[name].count("Ann") == 1
    assert {row["taken_at"] for row in album.table("photos")} == {"2020-06-01T12:30:05"}


@pytest.mark.parametrize(
    ("name", "change", "clock"),
    [
        ("IMG_2.jpg", shifted, {}),
        ("IMG_1(0).jpg", shifted, {}),
        ("IMG_2.jpg", lambda image: image, {"taken_at": "2020:06:01 12:30:06"}),
        ("IMG_2.jpg", lambda image: image, {"taken_at": "2020:06:01 18:00:00"}),
        ("other/frame.jpg", smaller, {"taken_at": "2020:06:01 12:30:06"}),
    ],
)
def test_the_frames_of_a_burst_or_a_time_lapse_stay_apart(album, original, name, change, clock):
    save(original, name, change, **clock)
    album.scan()
    assert counted(album) == {"IMG_1.jpg", name}


def test_fractions_of_a_second_tell_frames_apart(album, original):
    save(original, "a.jpg", subsecond="10", quality=90)
    save(original, "b.jpg", subsecond="35", quality=91)
    original.unlink()
    album.scan()
    assert counted(album) == {"a.jpg", "b.jpg"}


def test_a_name_given_on_a_copy_moves_to_the_original_and_can_be_undone(album, original):
    save(original, "copy.jpg", smaller, tags=False)
    away = original.rename(album.folder / "away.jpg")
    album.scan()
    album.give_name("Ann", album.faces("copy.jpg")[1])
    away.rename(original)
    album.scan()
    assert (counted(album), faces_by_name(album)) == ({"IMG_1.jpg"}, {"Ann": 1})
    assert album.names() == {"IMG_1.jpg": ["", "Ann"], "copy.jpg": ["", "Ann"]}
    album.run("undo")
    assert album.names() == {"IMG_1.jpg": ["", ""], "copy.jpg": ["", ""]}
    album.run("redo")
    assert faces_by_name(album) == {"Ann": 1}


@pytest.mark.parametrize("command", [("scan",), ("prune", "--yes")])
def test_the_copy_inherits_the_names_when_the_original_goes(album, original, command):
    save(original, "copy.jpg", smaller, tags=False)
    album.run("run", album.photos)
    album.give_name("Ann", album.faces("IMG_1.jpg")[0])
    original.unlink()
    album.run(*command)
    assert (counted(album), album.names()["copy.jpg"]) == ({"copy.jpg"}, ["Ann", ""])
    assert faces_by_name(album) == {"Ann": 1}


def test_a_copy_that_is_then_cropped_keeps_the_name_given_on_the_original(album):
    original = album.add("a.jpg", size=(640, 480))
    copy = save(original, "sent/b.jpg", smaller)
    album.scan()
    album.give_name("Ann", *album.faces("a.jpg"))
    save(copy, "b.jpg", lambda image: image.crop((0, 20, 260, 300)))
    album.scan()
    assert album.names() == {"a.jpg": ["Ann"], "sent/b.jpg": ["Ann"]}


def test_a_larger_version_that_lacks_a_face_hides_nobody(album, original):
    save(original, "IMG_1-edited.jpg", lambda image: image.crop((0, 0, 300, 480)).resize((600, 960)))
    album.run("run", album.photos)
    assert "IMG_1.jpg" in counted(album)


def test_a_name_in_the_copy_s_sidecar_yields_to_the_user_s(album, original):
    album.scan()
    album.give_name("Ann", album.faces("IMG_1.jpg")[0])
    save(original, "copy.jpg", smaller, tags=False)
    (album.photos / "copy.jpg.xmp").write_bytes(sidecar(("Zed", *LEFT), ("Bo", *RIGHT)))
    album.scan()
    assert (album.names()["IMG_1.jpg"], faces_by_name(album)) == (["Ann", "Bo"], {"Ann": 1, "Bo": 1})


def test_forgetting_reaches_copies_old_and_new(album, original):
    save(original, "old.jpg", smaller, tags=False)
    album.scan()
    album.give_name("Ann", album.faces("IMG_1.jpg")[0])
    album.give_name("Bo", album.faces("IMG_1.jpg")[1])
    album.run("forget", "Ann", "--yes")
    assert len(album.faces("old.jpg")) == 1
    save(original, "IMG_1-edited.jpg", lambda image: ImageOps.grayscale(smaller(image)))
    album.scan()
    assert [len(album.faces(name)) for name in ("IMG_1.jpg", "IMG_1-edited.jpg")] == [1, 1]


def test_the_best_version_does_not_depend_on_the_order_of_arrival(album, original):
    files = [
        original,
        *(save(original, f"{w}.jpg", lambda i, w=w: i.resize((w, w * 3 // 4))) for w in (400, 520)),
    ]
    files = [path.rename(album.folder / path.name) for path in files]
    for seed in range(3):
        shutil.rmtree(album.library, ignore_errors=True)
        for path in album.photos.iterdir():
            path.unlink()
        for step, path in enumerate(random.Random(seed).sample(files, 3)):
            shutil.copy(path, album.photos)
            album.scan()
            if not step:
                album.give_name("Ann", album.faces(path.name)[0])
        assert (counted(album), faces_by_name(album)) == ({"IMG_1.jpg"}, {"Ann": 1})
        assert set(map(tuple, album.names().values())) == {("Ann", "")}


def test_the_real_duplicates_in_an_event_album_are_found(album, shared_data):
    copies, bursts = [("077", "132"), ("019", "143"), ("084", "147")], [("012", "089"), ("037", "081")]
    for number in (each for pair in copies + bursts for each in pair):
        shutil.copyfile(shared_data / f"artemis/{number}.jpg", album.photos / f"{number}.jpg")
    album.scan()
    kept = {name[:3] for name in counted(album)}
    assert [len(kept & set(pair)) for pair in copies + bursts] == [1, 1, 1, 2, 2]


def test_copies_that_the_user_named_differently_both_keep_their_names(album, original, monkeypatch):
    save(original, "copy.jpg", smaller, tags=False)
    with monkeypatch.context() as patch:
        patch.setattr("facekin.pipeline.library.scanned.fingerprints.any_to_compare", lambda *_: False)
        album.scan()
    album.give_name("Ann", album.faces("IMG_1.jpg")[0])
    album.give_name("Anna", album.faces("copy.jpg")[0])
    album.scan()
    assert album.names() == {"IMG_1.jpg": ["Ann", ""], "copy.jpg": ["Anna", ""]}
    album.run("merge", "Ann", "Anna")
    album.scan()
    assert (counted(album), faces_by_name(album)) == ({"IMG_1.jpg"}, {"Ann": 1})
