"""Time and place from a photo's name and its Takeout file."""

import json
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facekin.features.metadata.location import complete
from facekin.features.metadata.takeout import Takeout, other_parts, read_takeout, takeout_name
from facekin.features.metadata.times import time_from_name
from facekin.features.records import CaptureTime, Metadata

DAY, MOMENT = datetime(2020, 10, 18), datetime(2020, 10, 18, 14, 5, 9)
TAKEOUT = CaptureTime(datetime(2017, 7, 14, 2, 40), "takeout", "second", 0)


@pytest.fixture
def takeout(tmp_path):
    record = {
        "creationTime": {"timestamp": "1700000000"},
        "photoTakenTime": {"timestamp": "1500000000"},
        "geoData": {"latitude": 0.0, "longitude": 0.0},
        "geoDataExif": {"latitude": -33.9, "longitude": 18.4},
    }
    (tmp_path / "a.jpg.json").write_text(json.dumps(record))
    return tmp_path / "a.jpg.json"


@pytest.mark.parametrize(
    "name",
    [
        "IMG_20201018_140509.jpg",
        "IMG_20201018_140509123_HDR.jpg",
        "20201018140509.jpg",
        "2020-10-18 14.05.09.jpg",
        "photo_2020-10-18_14-05-09.jpg",
        "signal-2020-10-18-140509.jpg",
        "WhatsApp Image 2020-10-18 at 2.05.09 PM (1).jpeg",
        "Screenshot 2020-10-18 at 2.05.09\u202fPM.png",
        "Bildschirmfoto 2020-10-18 um 14.05.09.png",
    ],
)
def test_names_with_a_time(name):
    assert time_from_name(name) == CaptureTime(MOMENT, "name", "second", None)


@pytest.mark.parametrize(
    "name",
    ["IMG-20201018-WA0007.jpg", "2020-10-18 birthday.JPG", "2020.10.18_0042.jpg", "20201018_996655.jpg"],
)
def test_names_with_only_a_day(name):
    assert time_from_name(name) == CaptureTime(DAY, "name", "day", None)


def test_a_pixel_phone_names_files_in_utc():
    assert time_from_name("PXL_20201018_140509485.jpg") == CaptureTime(MOMENT, "name", "second", 0)


@pytest.mark.parametrize(
    "name",
    [
        "IMG_2020.jpg",
        "03-04-2020.jpg",
        "20201345.jpg",
        "IMG_19700101_000312.jpg",
        "120201018_n.jpg",
        "2020101855_0f3c9a1b7e_o.jpg",
        "20201018_10152345678901234_1234567890_n.jpg",
        "20201018-1f2e-4c3b-9a7d-0123456789ab.jpg",
    ],
)
def test_names_that_only_look_like_dates(name):
    assert time_from_name(name) is None


@settings(derandomize=True)
@given(st.uuids(), st.text())
def test_random_names_give_no_time_and_no_name_fails(identifier, text):
    planted = uuid.UUID("20201018" + identifier.hex[8:-1] + "f")
    assert time_from_name(f"{planted}.jpg") is None
    assert time_from_name(f"{planted.hex}.jpg") is None
    assert complete(Metadata(), Path(text)).latitude is None
    assert takeout_name(text, ()) is None


@pytest.mark.parametrize(
    ("photo", "sidecar"),
    [
        ("IMG.jpg", "IMG.jpg.json"),
        ("IMG.jpg", "IMG.jpg.supplemental-metadata.json"),
        ("IMG(1).jpg", "IMG.jpg(1).json"),
        ("IMG(2).jpg", "IMG.jpg.supplemental-metadata(2).json"),
        ("IMG-edited.jpg", "IMG.jpg.json"),
        ("IMG-modifié.jpg", "IMG.jpg.json"),
        ("PXL_20231006_063851485.PORTRAIT.jpg", "PXL_20231006_063851485.PORTRAIT.jpg.supplement.json"),
        ("IMG.jpg", "IMG.supplemental-metadata.json"),
        ("IMG(3).jpg", "IMG.supplemental-metadata(3).json"),
        ("IMG(1).jpg", "IMG(1).jpg.json"),
        ("IMG(1)-edited.jpg", "IMG.jpg(1).json"),
        ("IMG(1)-edited.jpg", "IMG(1).jpg.supplemental-metadata.json"),
        ("IMG-edited(1).jpg", "IMG.jpg.supplemental-metadata(1).json"),
        ("IMG-edited.jpg", "IMG.supplemental-metadata.json"),
        ("IMG(1).MP4", "IMG.HEIC.supplemental-metadata(1).json"),
        ("At last_.jpg", "At last..supplemental-metadata.json"),
        ("🎂" * 24 + ".jpg", "🎂" * 23 + ".json"),
        ("a" * 47 + "(1).jpg", "a" * 46 + ".json"),
        ("a" * 47 + "(1).jpg", "a" * 46 + "(1).json"),
        ("a" * 47 + ".jpg", "a" * 46 + ".json"),
    ],
)
def test_a_photo_finds_its_takeout_file(photo, sidecar):
    assert takeout_name(photo, {sidecar, "metadata.json"}) == sidecar


@pytest.mark.parametrize("photo", ["IMG(1).jpg", "IMG-2.jpg", "IMG.png"])
def test_a_photo_does_not_take_anothers_takeout_file(photo):
    assert takeout_name(photo, {"IMG.jpg.json"}) is None


def test_gaps_are_filled_from_takeout_and_then_from_the_name(takeout):
    name, own = Path("IMG_20201018_140509.jpg"), Metadata(CaptureTime(DAY, "exif"), latitude=1, longitude=2)
    assert complete(own, name) == own
    assert complete(own, name, takeout).latitude == 1
    assert complete(Metadata(), name, takeout) == Metadata(TAKEOUT, latitude=-33.9, longitude=18.4)
    assert complete(Metadata(), name).time.source == "name"
    assert complete(Metadata(), Path("IMG_0042.jpg")) == Metadata()


@pytest.mark.parametrize(
    "text", ["", "[1]", "{", '{"photoTakenTime": {"timestamp": "0"}}', '{"photoTakenTime": 5, "geoData": []}']
)
def test_a_malformed_takeout_file_says_nothing(takeout, text):
    takeout.write_text(text)
    assert read_takeout(takeout) == read_takeout(takeout.with_name("absent.json")) == Takeout()


def test_an_afternoon_of_scanning_gives_no_capture_times(takeout):
    scanner = Metadata(make="EPSON", model="Perfection V600")
    assert complete(scanner, Path("img20201018_140509.jpg")).time.source == "scanner"
    assert complete(scanner, Path("img001.jpg"), takeout).time.source == "scanner"
    assert complete(Metadata(CaptureTime(MOMENT, "exif")), Path("Scan 12.jpeg")).time.source == "scanner"
    assert complete(Metadata(), Path("Scan_20201018 (12).jpg")).time.source == "scanner"
    assert complete(Metadata(), Path("1984-07-21 scan.jpg")).time.source == "name"
    assert complete(Metadata(CaptureTime(MOMENT, "exif")), Path("Tuscany 12.jpeg")).time.source == "exif"


def test_a_date_given_to_a_scanned_print_replaces_the_scans():
    scan = Metadata(CaptureTime(MOMENT, "scanner"))
    assert complete(scan, Path("1984-07-21 beach.jpg")).time == CaptureTime(
        datetime(1984, 7, 21), "name", "day"
    )
    assert complete(scan, Path("2020-10-18-0001.jpg")).time == scan.time


def test_a_takeout_file_may_lie_in_another_part_of_the_export(tmp_path):
    albums = [
        tmp_path / part / "Takeout/Google Photos/Lake" for part in ("takeout-001", "takeout-002", "mine")
    ]
    for album in albums:
        album.mkdir(parents=True)
    assert other_parts(albums[0]) == [albums[1]]
    assert other_parts(albums[2]) == []


def google(tmp_path, taken, uploaded=datetime(2023, 5, 5, 5)):
    stamps = {"photoTakenTime": taken, "creationTime": uploaded}
    record = {
        key: {"timestamp": str(int(time.replace(tzinfo=UTC).timestamp()))} for key, time in stamps.items()
    }
    (path := tmp_path / "a.jpg.json").write_text(json.dumps(record))
    return path


def sidecar(tmp_path, value, name="exif:DateTimeOriginal"):
    (path := tmp_path / "a.jpg.xmp").write_text(
        '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" '
        'xmlns:exif="http://ns.adobe.com/exif/1.0/" '
        f'xmlns:xmp="http://ns.adobe.com/xap/1.0/"><r:Description {name}="{value}"/></r:RDF>'
    )
    return [path]


@pytest.mark.parametrize("offset", [None, 540])
@pytest.mark.parametrize("hours", [0, -9, 5.75, 12, -14])
def test_a_takeout_time_in_another_zone_is_no_correction(tmp_path, hours, offset):
    own = Metadata(CaptureTime(MOMENT, "exif", utc_offset=offset))
    assert complete(own, Path("a.jpg"), google(tmp_path, MOMENT + timedelta(hours=hours, seconds=1))) == own


@pytest.mark.parametrize("shift", [timedelta(days=-400), timedelta(days=1), timedelta(minutes=37)])
def test_a_date_corrected_in_google_photos_wins(tmp_path, shift):
    time = complete(
        Metadata(CaptureTime(MOMENT, "exif")), Path("a.jpg"), google(tmp_path, MOMENT + shift)
    ).time
    assert time == CaptureTime(MOMENT + shift, "takeout", utc_offset=0, corrected=True)


def test_the_time_of_an_upload_corrects_nothing_and_yields_to_a_name(tmp_path):
    upload, own = datetime(2023, 5, 5, 5), Metadata(CaptureTime(MOMENT, "xmp"))
    takeout = google(tmp_path, upload, upload)
    assert complete(own, Path("a.jpg"), takeout) == own
    assert complete(Metadata(), Path("IMG-20201018-WA0007.jpg"), takeout).time.local == DAY
    assert complete(Metadata(), Path("a.jpg"), takeout).time.local == upload


@pytest.mark.parametrize(
    ("value", "offset", "expected"),
    [
        ("1989-05-05T14:08:45", None, datetime(1989, 5, 5, 14, 8, 45)),
        ("1989-05-05", None, datetime(1989, 5, 5)),
        ("2020-10-18T15:05:09", None, MOMENT + timedelta(hours=1)),
        ("2020-10-18T15:05:09+02:00", 120, MOMENT + timedelta(hours=1)),
        ("2020-10-18T14:05:09.25", None, MOMENT),
        ("2020-10-18", None, MOMENT),
        ("2020-10-18T12:05:09Z", None, MOMENT),
        ("2020-10-18T21:05:09+09:00", 120, MOMENT),
        ("0000-00-00T00:00:00", None, MOMENT),
    ],
)
def test_a_sidecar_corrects_the_camera_unless_it_names_the_same_moment(tmp_path, value, offset, expected):
    own = Metadata(CaptureTime(MOMENT, "exif", utc_offset=offset))
    time = complete(own, Path("a.jpg"), None, sidecar(tmp_path, value)).time
    assert (time.local, time.corrected) == (expected, expected != MOMENT)


def test_a_sidecars_creation_date_only_fills_a_gap(tmp_path):
    sidecars, own = (
        sidecar(tmp_path, "2022-02-03T04:05:06", "xmp:CreateDate"),
        Metadata(CaptureTime(MOMENT, "exif")),
    )
    assert complete(own, Path("a.jpg"), None, sidecars) == own
    assert (
        complete(Metadata(), Path("a.jpg"), None, [tmp_path / "gone.xmp", *sidecars]).time.source == "sidecar"
    )


def test_a_clips_name_gives_the_local_time_that_its_container_lacks():
    own = Metadata(CaptureTime(MOMENT - timedelta(hours=9, seconds=-40), "container", utc_offset=0))
    assert complete(own, Path("VID_20201018_140509.mp4")).time == CaptureTime(MOMENT, "name")
    assert complete(own, Path("PXL_20201018_050509123.mp4")) == own


@pytest.mark.parametrize(
    "folder",
    [
        "2020-10-18 Lake",
        "2020/10/18",
        "2020/10-18",
        "2020/10 October/18 Lake",
        "2020/2020_10_18",
        "20201018 Wedding/Ceremony",
        "Lake 18.10.2020",
        "Lake, 18 October 2020",
        "Berlin, Oct 18, 2020",
        "Backup 2023-01-02/Photos/2020-10-18",
    ],
)
def test_a_dated_folder_dates_photos_that_have_nothing_else(folder):
    assert complete(Metadata(), Path(folder, "a.jpg")).time == CaptureTime(DAY, "folder", "day")
    assert complete(Metadata(), Path(folder, "2001-02-03.jpg")).time.source == "name"
    own = Metadata(CaptureTime(MOMENT, "exif"))
    assert complete(own, Path(folder, "a.jpg")) == own


@pytest.mark.parametrize(
    "folder",
    [
        "2020",
        "2020/10",
        "2020/13/18",
        "03-04-2020",
        "Backup 2020-10-18",
        "2020-10-18 phone export/Camera",
        "Backups/2020-10-18",
        "2020-10-18-140509",
        "takeout-20201018T140509Z-001",
        "2020-10-18/old/prints",
    ],
)
def test_folders_that_do_not_tell_the_day_of_an_event(folder):
    assert complete(Metadata(), Path(folder, "a.jpg")).time is None
