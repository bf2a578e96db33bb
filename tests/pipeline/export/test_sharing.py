"""Filters, archives, versions and videos in `export folders`."""

import io
import shutil
import zipfile

import pytest
from PIL import Image

from facekin.pipeline.export.archive import zip_stream
from tests.pipeline.scan.album import tree


@pytest.fixture
def out(album):
    album.add("wedding/both.jpg", faces=2, taken_at="2020:06:01 12:00:00")
    album.add("wedding/ann.jpg", taken_at="2020:06:01 13:00:00")
    album.add("old/ann.jpg", taken_at="2005:01:01 13:00:00")
    album.add("undated.jpg")
    album.scan()
    ann, bo = album.faces("wedding/both.jpg")
    others = (album.faces(name)[0] for name in ("wedding/ann.jpg", "old/ann.jpg", "undated.jpg"))
    album.give_name("Ann", ann, *others)
    album.give_name("Bo", bo)
    return album.folder / "out"


def export(album, out, *options):
    return album.run("export", "folders", "--out", out, *options)


def files(out):
    return {name for name in tree(out) if "/." not in name}


def test_filters(album, out):
    assert "1 photo without a date" in export(album, out, "--from", "2020").err
    assert files(out) == {"Ann/ann.jpg", "Ann/both.jpg", "Bo/both.jpg"}
    export(album, out, "--in", album.photos / "wedding", "--only")
    assert files(out) == {"Ann/ann.jpg"}
    export(album, out, "--with", "Bo")
    assert files(out) == {"Ann/both.jpg", "Bo/both.jpg"}
    export(album, out, "--without", "Bo", "--to", "2010")
    assert [(out / name).resolve() for name in files(out)] == [album.photos / "old/ann.jpg"]


def test_an_archive_for_each_person_is_kept_up_to_date(album, out):
    out.mkdir()
    (out / "Bo.zip").write_text("mine")
    assert "Wrote 2 archives" in export(album, out, "--zip").out
    with zipfile.ZipFile(out / "Ann.zip") as archive:
        assert archive.namelist() == ["ann.jpg", "undated.jpg", "ann (wedding).jpg", "both.jpg"]
        assert archive.read("both.jpg") == (album.photos / "wedding/both.jpg").read_bytes()
    assert "2 up to date" in export(album, out, "--zip").out
    export(album, out, "--zip", "--to", "2010")
    assert sorted(path.name for path in out.glob("*.zip")) == ["Ann.zip", "Bo.zip"]
    assert (out / "Bo.zip").read_text() == "mine"


def test_an_archive_with_the_last_copy_of_a_photo_is_not_replaced(album, out):
    export(album, out, "--zip")
    before = (out / "Ann.zip").read_bytes()
    (album.photos / "old/ann.jpg").unlink()
    assert "last copy" in export(album, out, "--zip", "--from", "2020").err
    assert (out / "Ann.zip").read_bytes() == before


def test_a_stream_skips_what_is_gone_and_never_holds_a_whole_file(tmp_path):
    (big := tmp_path / "big.mov").write_bytes(bytes(5 << 20))
    pieces = list(zip_stream([tmp_path / "gone.jpg", big], skipped := []))
    assert (max(map(len, pieces)) < 2 << 20, len(skipped)) == (True, 1)
    assert zipfile.ZipFile(io.BytesIO(b"".join(pieces))).read("big.mov") == big.read_bytes()


def test_a_picture_is_exported_once_but_each_version_gets_its_sidecar(album):
    photo = album.add("a.jpg", size=(960, 720))
    shutil.copy(photo, album.photos / "same.jpg")
    with Image.open(photo) as image:
        image.resize((480, 360)).save(album.photos / "A small.jpg", quality=70)
    album.run("run", album.photos)
    album.give_name("Ann", *album.faces("a.jpg"))
    export(album, out := album.folder / "out")
    assert files(out) == {"Ann/a.jpg"}
    assert "Wrote 3 sidecars" in album.run("export", "xmp").out
    assert [row["version_of"] for row in album.table("photos")] == [str(photo), "", ""]


def test_videos_are_exported_and_a_clip_follows_its_still(album, portrait):
    import av

    for folder in ("one", "two"):
        album.add(f"{folder}/IMG_1.jpg")
    for name in ("two/IMG_1.mov", "film.mp4"):
        with av.open(str(album.photos / name), "w") as container:
            stream = container.add_stream("mpeg4", rate=5, width=512, height=512, bit_rate=2_000_000)
            for frame in [av.VideoFrame.from_image(portrait) for _ in range(10)] + [None]:
                container.mux(stream.encode(frame))
    album.scan()
    album.give_name("Ann", *(face for (face,) in album.sql("SELECT id FROM faces")))
    export(album, out := album.folder / "out", "--copy")
    assert files(out) == {"Ann/film.mp4", "Ann/IMG_1.jpg", "Ann/IMG_1 (two).jpg", "Ann/IMG_1 (two).mov"}
    assert [row["photo"] for row in album.table("faces") if row["second"]] == ["film.mp4"]
    assert "Wrote 2 sidecars" in album.run("export", "xmp").out
    album.run("forget", "Ann", "--yes")
    assert tree(out) == {}
