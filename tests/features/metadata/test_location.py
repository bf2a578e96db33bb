"""Time and place from a photo's name and its Takeout file."""

import json
import uuid
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facekin.features.metadata.location import complete
from facekin.features.metadata.takeout import read_takeout, takeout_name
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
    assert complete(Metadata(), text).latitude is None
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
        ("a" * 47 + ".jpg", "a" * 46 + ".json"),
    ],
)
def test_a_photo_finds_its_takeout_file(photo, sidecar):
    assert takeout_name(photo, {sidecar, "metadata.json"}) == sidecar


@pytest.mark.parametrize("photo", ["IMG(1).jpg", "IMG-2.jpg", "IMG.png"])
def test_a_photo_does_not_take_anothers_takeout_file(photo):
    assert takeout_name(photo, {"IMG.jpg.json"}) is None


def test_the_file_comes_first_then_takeout_then_the_name(takeout):
    name, own = "IMG_20201018_140509.jpg", Metadata(CaptureTime(DAY, "exif"), latitude=1, longitude=2)
    assert complete(own, name, takeout) == own
    assert complete(Metadata(), name, takeout) == Metadata(TAKEOUT, latitude=-33.9, longitude=18.4)
    assert complete(Metadata(), name).time.source == "name"
    assert complete(Metadata(), "IMG_0042.jpg") == Metadata()


@pytest.mark.parametrize(
    "text", ["", "[1]", "{", '{"photoTakenTime": {"timestamp": "0"}}', '{"photoTakenTime": 5, "geoData": []}']
)
def test_a_malformed_takeout_file_says_nothing(takeout, text):
    takeout.write_text(text)
    assert read_takeout(takeout) == read_takeout(takeout.with_name("absent.json")) == Metadata()


def test_an_afternoon_of_scanning_gives_no_capture_times(takeout):
    scanner = Metadata(make="EPSON", model="Perfection V600")
    assert complete(scanner, "img20201018_140509.jpg").time.source == "scanner"
    assert complete(scanner, "img001.jpg", takeout).time.source == "scanner"
    assert complete(Metadata(CaptureTime(MOMENT, "exif")), "Scan 12.jpeg").time.source == "scanner"
    assert complete(Metadata(), "Scan_20201018 (12).jpg").time.source == "scanner"
    assert complete(Metadata(), "1984-07-21 scan.jpg").time.source == "name"
    assert complete(Metadata(CaptureTime(MOMENT, "exif")), "Tuscany 12.jpeg").time.source == "exif"


def test_a_date_given_to_a_scanned_print_replaces_the_scans():
    scan = Metadata(CaptureTime(MOMENT, "scanner"))
    assert complete(scan, "1984-07-21 beach.jpg").time == CaptureTime(datetime(1984, 7, 21), "name", "day")
    assert complete(scan, "2020-10-18-0001.jpg").time == scan.time
