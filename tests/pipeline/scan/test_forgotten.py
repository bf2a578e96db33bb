"""A forgotten face stays out of an edited photo, and takes nobody else with it."""

import shutil

import pytest
from PIL import Image, ImageOps

TIME, LATER = "2020:06:01 12:30:05", "2021:07:02 09:10:11"


def edit(path, change, taken_at=None):
    with Image.open(path) as image:
        edited, exif = change(image.copy()), image.getexif()
    if taken_at:
        exif.get_ifd(0x8769)[0x9003] = taken_at
    edited.save(path, exif=exif)


def forget_leftmost(album, name):
    album.give_name("Ann", album.faces(name)[0])
    album.run("forget", "Ann", "--yes")


@pytest.mark.parametrize(
    "change",
    [
        lambda image: image.resize((640, 480)),
        lambda image: image.crop((0, 30, 300, 150)),
        lambda image: ImageOps.expand(image, (120, 0, 0, 90)),
        lambda image: image.rotate(90, expand=True),
    ],
)
def test_a_forgotten_face_stays_out_of_an_edited_photo(album, change):
    path = album.add("a.png", faces=2)
    album.scan()
    album.give_name("Bo", album.faces("a.png")[1])
    forget_leftmost(album, "a.png")
    for step in (change, lambda image: ImageOps.expand(image, 1)):
        edit(path, step)
        album.scan()
        assert album.names() == {"a.png": ["Bo"]}


def test_a_crop_that_puts_someone_in_the_forgotten_place_keeps_them(album):
    path = album.add("a.png", faces=2)
    album.scan()
    album.give_name("Bo", album.faces("a.png")[1])
    forget_leftmost(album, "a.png")
    edit(path, lambda image: image.crop((160, 0, 480, 240)))
    album.scan()
    assert album.names() == {"a.png": ["Bo"]}


@pytest.mark.parametrize(
    ("change", "taken_at"), [(lambda i: ImageOps.expand(i, (200, 0, 0, 0)), TIME), (lambda i: i, LATER)]
)
def test_a_forgotten_portrait_stays_out_when_reframed_or_dated(album, change, taken_at):
    path = album.add("a.png", taken_at=TIME)
    album.scan()
    forget_leftmost(album, "a.png")
    edit(path, change, taken_at)
    album.scan()
    assert (album.measured, album.names()) == (["a.png"], {})


def test_a_known_photo_that_takes_over_the_file_name_keeps_its_face(album):
    first, second = album.add("1.jpg"), album.add("2.jpg")
    album.scan()
    album.give_name("Bo", *album.faces("2.jpg"))
    forget_leftmost(album, "1.jpg")
    second.replace(first)
    album.scan()
    assert album.names() == {"1.jpg": ["Bo"]}


def test_a_new_photo_that_takes_over_the_file_name_keeps_its_face(album):
    album.add("1.jpg", taken_at=TIME)
    album.scan()
    forget_leftmost(album, "1.jpg")
    album.add("1.jpg", taken_at=LATER)
    album.scan()
    assert album.names() == {"1.jpg": [""]}


@pytest.mark.parametrize(
    "change",
    [
        lambda image: image,
        lambda image: image.crop((10, 30, 150, 200)),
        lambda image: image.rotate(270, expand=True),
        lambda image: image.resize((480, 360)),
    ],
)
def test_a_forgotten_portrait_stays_out_when_edited_and_moved_at_once(album, change):
    path = album.add("old/a.png")
    album.scan()
    forget_leftmost(album, "old/a.png")
    edit(path, change, TIME)
    path.rename(album.photos / "b.png")
    album.scan()
    assert (album.statuses()["b.png"], album.names()) == ("ok", {})


def test_other_shots_of_a_forgotten_person_and_of_others_are_not_erased(album, shared_data):
    shots = sorted((shared_data / "lfw1500/Bill_Clinton").iterdir())[:6]
    shutil.copyfile(shots[0], album.photos / "a.jpg")
    album.scan()
    forget_leftmost(album, "a.jpg")
    for shot in shots[1:]:
        shutil.copyfile(shot, album.photos / shot.name)
    assert "forgotten" not in album.scan().out
    assert {shot.name for shot in shots[1:]} <= set(album.names())


def test_a_forgotten_folder_s_photo_stays_out_with_new_metadata(album):
    path = album.add("private/a.png")
    album.scan()
    album.run("forget", path.parent, "--yes")
    edit(path, lambda image: image, TIME)
    path.rename(album.photos / "b.png")
    album.scan()
    assert album.statuses() == {"b.png": "forgotten"}
